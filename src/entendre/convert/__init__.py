"""Pretrained models, converted to ONNX."""
