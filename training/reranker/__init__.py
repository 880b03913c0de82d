"""Training of the workspace name reranker, on whole projects."""
