"""The parts of variant rendering that all languages share."""
