"""The language server: converts LSP messages to engine calls, and results to LSP messages."""
