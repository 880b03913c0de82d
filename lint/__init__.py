"""Rules on names and doc comments, their exemptions and the ignore file."""
