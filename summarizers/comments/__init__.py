"""Doc comments from a model that reads context: candidates, their selection, and tags."""
