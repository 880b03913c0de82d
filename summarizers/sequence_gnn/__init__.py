"""Sequence GNN (Fernandes et al., 2019): an RNN, a gated graph network, a pointer decoder."""
