"""Handlers of the commands of workspace/executeCommand."""
