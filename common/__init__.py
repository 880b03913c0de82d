"""Errors, atomic writes, file encodings, git and English word forms."""
