"""Renders variants of a C++ function."""
