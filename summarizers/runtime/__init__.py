"""Inference backends: ONNX Runtime and torch."""
