"""Frame scores and an automaton in; the best paths, with times and confidences, out."""
