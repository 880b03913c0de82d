"""Renders variants of a Java method from subsets of its tokens."""
