"""The Transformer's encoder with int8 matrix products and ONNX Runtime's fused operators.

It exists only to be exported: in torch, the operators return zeros. The graph quantizes the stored
weights itself, and ONNX Runtime folds that into constants when it loads the graph.

Rounding turns a last-bit difference into a visible one, so the graph encodes one method per call,
without its padding. Its output is then bitwise independent of the batch. The decoder stays in
float32, because stepwise decoding and teacher forcing differ in their last bits.
"""

from copy import deepcopy
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from ..modeling.seq2seq import LayerState, create_additive_mask, layer_norm
from ..tokenization.vocabulary import PAD
from .model import Transformer

_MAX_WEIGHT = 64
"""Without VNNI, x86 adds two uint8-by-int8 products in 16 bits: 2 * 255 * 64 does not saturate."""
_MAX_ACTIVATION = 255
_MIN_SCALE = 1e-12


class _Operator(torch.autograd.Function):
    """Traces as one ONNX node, whose output has the shape and type of `example_output`."""

    @staticmethod
    def forward(_: Any, name: str, attributes: Any, example_output: Tensor, *inputs: Tensor) -> Any:
        return torch.zeros_like(example_output)

    @staticmethod
    def symbolic(graph: Any, name: str, attributes: Any, example_output: Any, *inputs: Any) -> Any:
        output_type = example_output.type()
        if output_type.dim() is not None:
            output_type = output_type.with_sizes([None] * output_type.dim())
        return graph.op(name, *inputs, **attributes).setType(output_type)


def _apply_operator(name: str, example_output: Tensor, *inputs: Tensor, **attributes: int) -> Any:
    typed_attributes = {f"{key}_i": value for key, value in attributes.items()}
    return _Operator.apply(name, typed_attributes, example_output, *inputs)


class _Int8Linear(nn.Module):
    """A linear layer with one weight scale per output, and one activation scale per method."""

    def __init__(self, linear: Any) -> None:
        super().__init__()
        self.weight: Tensor = linear.weight

    def forward(self, x: Tensor) -> Tensor:
        name = "com.microsoft::DynamicQuantizeMatMul"
        return _apply_operator(name, x @ self.weight.T, x, *self._quantize_weight())

    def apply_to_nonnegative(self, x: Tensor) -> Tensor:
        """Like `forward`, with one activation scale per position, for a heavy-tailed `x` >= 0."""
        scales = x.amax(-1, keepdim=True) * (1 / _MAX_ACTIVATION) + _MIN_SCALE
        levels = _apply_operator("QuantizeLinear", x.to(torch.uint8), x, scales.view(-1), axis=1)
        weight, weight_scales = self._quantize_weight()
        name, inputs = "com.microsoft::MatMulIntegerToFloat", (levels, weight, torch.tensor(1.0))
        return _apply_operator(name, x @ self.weight.T, *inputs, weight_scales) * scales

    def _quantize_weight(self) -> tuple[Tensor, Tensor]:
        scales = self.weight.abs().amax(1) / _MAX_WEIGHT + _MIN_SCALE
        return (self.weight.T / scales).round().to(torch.int8), scales


class _Int8EncoderLayer(nn.Module):
    """`_EncoderLayer` for one method without padding. It has the same weight keys."""

    def __init__(self, layer: Any) -> None:
        super().__init__()
        self.attention, self.feed_forward = layer.attention, layer.feed_forward

    def forward(self, x: Tensor, rotation: LayerState, _: Tensor) -> Tensor:
        width, heads = int(x.shape[-1]), self.attention.heads

        def rotate(vectors: Tensor) -> Tensor:
            name, start = "com.microsoft::RotaryEmbedding", torch.tensor([0])
            return _apply_operator(name, x, vectors, start, *rotation, num_heads=heads)

        queries, keys, values = self.attention.project(layer_norm(x)).split([width] * 3, -1)
        inputs = rotate(queries), rotate(keys), values
        attended = _apply_operator("com.microsoft::MultiHeadAttention", x, *inputs, num_heads=heads)
        x = x + self.attention.out(attended)
        hidden = self.feed_forward.up(layer_norm(x)).relu()
        return x + self.feed_forward.down.apply_to_nonnegative(hidden * hidden)


class Int8Encoder(nn.Module):
    """Has the outputs of `ExportWrapper.encode`, for a `source` of one padded method."""

    def __init__(self, network: Transformer) -> None:
        super().__init__()
        self.network = deepcopy(network)
        for module in list(self.network.modules()):
            for name, child in module.named_children():
                if isinstance(child, nn.Linear):
                    setattr(module, name, _Int8Linear(child))
        self.network.encoder = nn.ModuleList(map(_Int8EncoderLayer, self.network.encoder))
        # The operator takes each frequency once, and the sines without a sign.
        frequency_count = network.cos.shape[1] // 2
        self._rotation = network.cos[:, frequency_count:], network.sin[:, frequency_count:]

    def forward(self, source: Tensor) -> list[Tensor]:
        token_ids = source[..., 0]
        is_token = token_ids != PAD
        length, padding_mask = is_token.sum(), create_additive_mask(is_token)[:, None, None]
        x = self.network.embed_source(source[:, :length])
        states, layers = self.network.run_encoder(x, self._rotation, padding_mask)
        padding = (0, 0, 0, source.shape[1] - length)
        states, *key_values = (
            functional.pad(tensor, padding)  # pyright: ignore[reportArgumentType]
            for tensor in (states, *(tensor for layer in layers for tensor in layer))
        )
        return [token_ids, states, padding_mask, *key_values]
