"""Statements about a function that follow from its syntax tree. Code in them is in backticks."""
