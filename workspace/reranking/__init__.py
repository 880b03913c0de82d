"""Reranking of a model's names with those of similar methods in the workspace."""
