"""Metrics, baselines and the key-feature study, on held-out projects."""
