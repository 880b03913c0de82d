"""Runs a network in torch, as the reference for its exported graphs."""

import torch
from namelens.summarizers.runtime.base import InferenceBackend
from namelens.summarizers.runtime.export_wrapper import ExportWrapper


class TorchBackend(InferenceBackend):
    def __init__(self, network):
        self._network = network.eval().requires_grad_(False)
        self.max_batch_tokens = network.max_batch_tokens

    def run(self, graph_name, *arrays):
        tensors = ExportWrapper(self._network, graph_name)(*map(torch.from_numpy, arrays))
        return [tensor.numpy() for tensor in tensors]
