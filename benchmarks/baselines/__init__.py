"""Baseline explanation methods, from third-party libraries."""
