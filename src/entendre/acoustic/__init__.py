"""Acoustic models: audio in, a score for each unit at each frame out."""
