"""Renders variants of a Python function."""
