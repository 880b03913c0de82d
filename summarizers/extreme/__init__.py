"""Extreme summarization (Allamanis et al., 2016): convolutional attention with copying."""
