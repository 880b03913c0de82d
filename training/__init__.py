"""Corpus building, dataset preprocessing, the trainer, calibration and index building."""
