"""Domain files in; an automaton of their sentences out."""
