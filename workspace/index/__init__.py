"""The index of the workspace's own methods."""
