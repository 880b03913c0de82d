"""Exports a torch network to ONNX graphs without weights. Requires the `train` extra.

python -m namelens.summarizers.runtime.export    exports the graphs of the bundled models again
"""

import io
import shutil
import warnings

import onnx
import torch
from torch import Tensor, nn

from ..default.int8_encoder import Int8Encoder
from ..default.model import Transformer
from ..modeling.seq2seq import Seq2SeqModel
from ..registry import ARCHITECTURES
from ..storage import ModelInfo, find_model, list_bundled_models
from .base import GraphName
from .export_wrapper import ExportWrapper
from .graphs import BUNDLED_GRAPH_DIRECTORY, INT8_ENCODER, ExportedGraphs, get_archive_name

_OPSET_VERSION = 20


def export_model(model_info: ModelInfo) -> ExportedGraphs:
    return export_network(
        ARCHITECTURES[model_info.architecture].create_model(model_info.settings["sizes"])
    )


def export_network(network: Seq2SeqModel) -> ExportedGraphs:
    """Return the graphs of `network`. The values of its weights do not matter."""
    network.eval().requires_grad_(False)
    example_inputs = _create_example_inputs(network)
    onnx_models: dict[str, onnx.ModelProto] = {
        graph_name: _trace_graph(ExportWrapper(network, graph_name), inputs)
        for graph_name, inputs in example_inputs.items()
    }
    if isinstance(network, Transformer):
        [(source, _)] = example_inputs["encode"]
        inputs = [(source[:1], {1: "positions"})]
        onnx_models[INT8_ENCODER] = _trace_graph(Int8Encoder(network), inputs)
    graphs: dict[str, bytes] = {}
    weight_keys: dict[str, list[str]] = {}
    for graph_name, onnx_model in onnx_models.items():
        weight_keys[graph_name] = _externalize_weights(onnx_model.graph, network)
        graphs[graph_name] = onnx_model.SerializeToString()
    return ExportedGraphs(graphs, weight_keys, network.max_batch_tokens)


_ExampleInput = tuple[Tensor, dict[int, str]]
"""An example input tensor, and the names of its dynamic dimensions by index."""


def _create_example_inputs(network: Seq2SeqModel) -> dict[GraphName, list[_ExampleInput]]:
    def encode(position_count: int) -> tuple[Tensor, list[Tensor]]:
        source = torch.ones(3, position_count, network.source_columns, dtype=torch.long)
        return source, ExportWrapper(network, "encode")(source)

    def find_position_axes(tensor: Tensor, longer: Tensor) -> dict[int, str]:
        return {i: "positions" for i, size in enumerate(tensor.shape) if size != longer.shape[i]}

    (source, encoder_output), (_, longer_output) = encode(11), encode(12)
    decoder_ids = torch.ones(6, 5, dtype=torch.long)
    states, copy_logits, *past = ExportWrapper(network, "decode")(decoder_ids, *encoder_output)
    copy_axes = {0: "outputs"} | find_position_axes(encoder_output[0], longer_output[0])
    return {
        "encode": [(source, {0: "methods", 1: "positions"})],
        "decode": [
            (decoder_ids, {0: "rows", 1: "steps"}),
            *(
                (tensor, {0: "methods"} | find_position_axes(tensor, longer))
                for tensor, longer in zip(encoder_output, longer_output, strict=True)
            ),
            *((tensor[:, :, [0] * 7], {0: "rows", 2: "past"}) for tensor in past),
        ],
        "probabilities": [
            (states.flatten(0, 1), {0: "outputs"}),
            (copy_logits.flatten(0, 1), copy_axes),
            (encoder_output[0].repeat(10, 1), copy_axes),
        ],
    }


def _trace_graph(wrapper: nn.Module, example_inputs: list[_ExampleInput]) -> onnx.ModelProto:
    """Trace `wrapper` with the TorchScript exporter. Its weights become inputs of the graph.

    The `torch.export` exporter is over ten times slower, and fails on code2seq's LSTM.
    """
    tensors, dimensions = zip(*example_inputs, strict=True)
    dynamic_axes = {f"input_{index}": axes for index, axes in enumerate(dimensions)}
    output = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            wrapper.eval(),
            tuple(tensor.clone() for tensor in tensors),
            output,  # pyright: ignore[reportArgumentType]
            input_names=list(dynamic_axes),
            dynamic_axes=dynamic_axes,
            opset_version=_OPSET_VERSION,
            export_params=False,
            do_constant_folding=False,
            dynamo=False,
        )
    onnx_model = onnx.load_from_string(output.getvalue())
    # The exporter's inferred shapes have sizes of the example. ONNX Runtime infers them again.
    onnx_model.graph.ClearField("value_info")
    for value in onnx_model.graph.output:
        value.type.tensor_type.ClearField("shape")
    return onnx_model


def _externalize_weights(graph: onnx.GraphProto, network: Seq2SeqModel) -> list[str]:
    """Turn the weight inputs of `graph` into external initializers, and return their keys."""
    weights = network.state_dict()
    keys = {f"network.{key}": key for key in weights}
    used_names = {name for node in graph.node for name in node.input}
    used_keys = [key for name, key in keys.items() if name in used_names]
    for value in [value for value in graph.input if value.name in keys]:
        graph.input.remove(value)
    for node in graph.node:
        node.input[:] = [keys.get(name, name) for name in node.input]
        node.name = ""
    for key in used_keys:
        graph.initializer.add(
            name=key,
            dims=weights[key].shape,
            data_type=onnx.TensorProto.FLOAT,
            data_location=onnx.TensorProto.EXTERNAL,
        ).external_data.add(key="location", value="weights")
    return used_keys


if __name__ == "__main__":
    shutil.rmtree(BUNDLED_GRAPH_DIRECTORY)
    for bundled_info in map(find_model, list_bundled_models()):
        export_model(bundled_info).write(BUNDLED_GRAPH_DIRECTORY / get_archive_name(bundled_info))
