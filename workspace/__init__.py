"""File discovery, the workspace index and neighbor retrieval."""
