"""One module for each format. A reader yields entries, which `corpus.read` checks and turns into rows."""
