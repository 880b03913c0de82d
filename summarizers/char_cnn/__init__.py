"""A comment model with character input and an open output vocabulary."""
