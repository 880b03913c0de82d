"""Runs exported graphs with stored weights on ONNX Runtime."""

import os
from collections.abc import Mapping, Sequence
from typing import cast

import numpy as np

# ONNX Runtime sends telemetry unless this variable is set before it is imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnxruntime
from onnxruntime.capi.onnxruntime_pybind11_state import Fail

from .base import Array, GraphName, InferenceBackend
from .graphs import INT8_ENCODER, ExportedGraphs

# If the host program imported ONNX Runtime earlier, this disables the nonessential events.
onnxruntime.disable_telemetry_events()


class OnnxBackend(InferenceBackend):
    def __init__(
        self, exported: ExportedGraphs, weights: Mapping[str, Array], use_int8: bool = False
    ) -> None:
        """`use_int8` selects the int8 encoder, which only the `default` architecture has."""

        def load_graph(name: str) -> _Graph:
            keys = exported.weight_keys[name]
            return _Graph(exported.graphs[name], {key: weights[key] for key in keys})

        self.max_batch_tokens, self._use_int8 = exported.max_batch_tokens, use_int8
        self._graphs: dict[GraphName, _Graph] = {
            "encode": load_graph(INT8_ENCODER if use_int8 else "encode"),
            "decode": load_graph("decode"),
            "probabilities": load_graph("probabilities"),
        }

    def run(self, graph_name: GraphName, *arrays: Array) -> list[Array]:
        graph = self._graphs[graph_name]
        if graph_name == "encode" and self._use_int8:  # it takes one method per call
            outputs = [graph.run([source[None]]) for source in arrays[0]]
            return list(map(np.concatenate, zip(*outputs, strict=True)))
        return graph.run(arrays)


class _Graph:
    def __init__(self, graph: bytes, weights: Mapping[str, Array]) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.enable_mem_pattern = False  # it caches a plan for every input shape
        options.enable_cpu_mem_arena = False  # an arena retains its peak allocation
        float_weights = [array.astype(np.float32, copy=False) for array in weights.values()]
        values = list(map(onnxruntime.OrtValue.ortvalue_from_numpy, float_weights))
        options.add_external_initializers(list(weights), values)  # the session copies them
        try:
            self._session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
        except Fail as error:
            raise RuntimeError(f"the weights do not match the ONNX graph: {error}") from error
        # An input is named `input_INDEX`. The graph omits those that it does not use.
        self._inputs = [
            (node.name, int(node.name.removeprefix("input_")), node.shape)
            for node in self._session.get_inputs()
        ]

    def run(self, arrays: Sequence[Array]) -> list[Array]:
        # The first decoding step has no `past`, so it gets one with 0 steps.
        inputs = {
            name: arrays[index]
            if index < len(arrays)
            else np.zeros((len(arrays[0]), shape[1], 0, shape[3]), np.float32)
            for name, index, shape in self._inputs
        }
        return cast(list[Array], self._session.run(None, inputs))
