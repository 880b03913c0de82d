"""Java: lexing, method extraction, name masking and rename."""
