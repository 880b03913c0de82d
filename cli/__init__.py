"""The command line: parses arguments, and prints results as text, JSON or SARIF."""
