"""The ONNX graphs of the pretrained recognisers, written from their checkpoints without torch."""
