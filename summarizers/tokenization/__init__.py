"""Conversion between text and token IDs, shared by the architectures."""
