"""Threads, progress and ONNX Runtime settings."""
