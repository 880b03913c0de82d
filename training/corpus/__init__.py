"""From repositories to distinct methods, split by project."""
