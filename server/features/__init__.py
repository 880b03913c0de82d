"""Handlers of LSP requests and notifications."""
