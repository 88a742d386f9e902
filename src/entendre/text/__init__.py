"""Text: tags, normalisation, numbers, and what is particular to a language."""
