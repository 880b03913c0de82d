"""Statistics of the key features of a model, over many methods."""
