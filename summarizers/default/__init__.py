"""The default model: one Transformer with a copy mechanism, for names and comments."""
