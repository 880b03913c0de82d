"""Batching, beam search and decoding constraints, shared by the architectures."""
