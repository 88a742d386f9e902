"""Distillation: a large model's domain and its labels for raw audio teach a small end-to-end model."""
