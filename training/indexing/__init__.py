"""Explaining training methods in bulk, for the index behind `why`."""
