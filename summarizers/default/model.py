"""An encoder-decoder Transformer with a copy mechanism.

Shapes: B methods, S source length, T target length, D width, H heads. The attribute names of
parameters and layers are the keys of stored weights, and must not change.
"""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from ..modeling.seq2seq import (
    MASK_VALUE,
    DecoderOutput,
    EncoderOutput,
    LayerState,
    Seq2SeqModel,
    create_additive_mask,
    create_embedding,
    layer_norm,
)
from ..tokenization.vocabulary import PAD
from .feature_ids import FEATURE_COUNT, FEATURES_PER_POSITION

_MAX_POSITIONS, _MAX_OUTPUT_POSITIONS = 288, 64
_DROPOUT = 0.05


@dataclass(frozen=True)
class TransformerConfig:
    vocabulary: int
    """The vocabulary size. The field names are keys in a model's header."""
    width: int = 256
    heads: int = 4
    encoder_layers: int = 5
    decoder_layers: int = 2


def _create_linear(input_size: int, output_size: int, zero_init: bool = False) -> nn.Linear:
    layer = nn.Linear(input_size, output_size, bias=False)
    if zero_init:
        nn.init.zeros_(layer.weight)
    return layer


def _apply_rotary_embedding(x: Tensor, rotation: LayerState) -> Tensor:
    """`x` is [B, H, positions, D/H], and `rotation` the cosines and sines [positions, D/H]."""
    cos, sin = rotation
    first, second = x.split([int(x.shape[-1]) // 2] * 2, dim=-1)
    return x * cos.to(x.dtype) + torch.cat((second, first), dim=-1) * sin.to(x.dtype)


def _compute_attention(queries: Tensor, keys: Tensor, values: Tensor, mask: Tensor) -> Tensor:
    """Return the heads' outputs, concatenated as [B, queries, D]. `mask` is added to the scores."""
    if queries.requires_grad:  # fused for training only, so that the ONNX export does not change
        heads = functional.scaled_dot_product_attention(queries, keys, values, mask.to(keys.dtype))
        return heads.transpose(1, 2).flatten(2)
    if queries.is_cuda and queries.shape[2] == 1:  # a GPU is slow at batched one-row products
        scores = (queries * keys).sum(-1)[:, :, None] * queries.shape[-1] ** -0.5 + mask
        return (scores.softmax(-1).mT * values).sum(2).flatten(1)[:, None].to(values.dtype)
    scores = queries @ keys.transpose(-1, -2) * int(queries.shape[-1]) ** -0.5 + mask
    return (scores.softmax(-1).to(values.dtype) @ values).transpose(1, 2).flatten(2)


class _SharedMaskDropout(nn.Dropout):
    """Uses one mask for all positions, because random number generation is slow on a CPU."""

    def forward(self, input: Tensor) -> Tensor:
        if not (self.training and self.p):
            return input
        return input * super().forward(torch.ones_like(input[:, :1]))


class _SelfAttention(nn.Module):
    def __init__(self, config: TransformerConfig) -> None:
        super().__init__()
        self.heads = config.heads
        self.project = _create_linear(config.width, 3 * config.width)
        self.out = _create_linear(config.width, config.width, zero_init=True)
        self.dropout = _SharedMaskDropout(_DROPOUT)

    def forward(
        self, x: Tensor, rotation: LayerState, mask: Tensor, past: LayerState | None = None
    ) -> tuple[Tensor, LayerState]:
        heads = self.project(layer_norm(x)).unflatten(-1, (3 * self.heads, -1)).transpose(1, 2)
        queries, keys, values = heads.split([self.heads] * 3, dim=1)
        queries, keys = (
            _apply_rotary_embedding(queries, rotation),
            _apply_rotary_embedding(keys, rotation),
        )
        if past is not None:
            keys, values = torch.cat((past[0], keys), 2), torch.cat((past[1], values), 2)
        attention_output = self.out(_compute_attention(queries, keys, values, mask))
        return x + self.dropout(attention_output), (keys, values)


class _CrossAttention(nn.Module):
    def __init__(self, config: TransformerConfig) -> None:
        super().__init__()
        self.heads = config.heads
        self.query = _create_linear(config.width, config.width)
        self.key_value = _create_linear(config.width, 2 * config.width)
        self.out = _create_linear(config.width, config.width, zero_init=True)

    def project_key_values(self, states: Tensor) -> LayerState:
        heads = self.key_value(states).unflatten(-1, (2 * self.heads, -1)).transpose(1, 2)
        keys, values = heads.split([self.heads] * 2, dim=1)
        return keys.contiguous(), values.contiguous()

    def forward(self, x: Tensor, key_values: LayerState, padding_mask: Tensor) -> Tensor:
        # A method's beams become extra queries, so they share its keys and values without a copy.
        queries = self.query(layer_norm(x)).view(
            padding_mask.shape[0], -1, self.heads, key_values[0].shape[-1]
        )
        return x + self.out(
            _compute_attention(queries.transpose(1, 2), *key_values, padding_mask)
        ).view(x.shape)


class _FeedForward(nn.Module):
    def __init__(self, config: TransformerConfig) -> None:
        super().__init__()
        self.up = _create_linear(config.width, 3 * config.width)
        self.down = _create_linear(3 * config.width, config.width, zero_init=True)
        self.dropout = _SharedMaskDropout(_DROPOUT)

    def forward(self, x: Tensor) -> Tensor:
        hidden = self.up(layer_norm(x)).relu()
        return x + self.dropout(self.down(hidden * hidden))


class _EncoderLayer(nn.Module):
    def __init__(self, config: TransformerConfig) -> None:
        super().__init__()
        self.attention = _SelfAttention(config)
        self.feed_forward = _FeedForward(config)

    def forward(self, x: Tensor, rotation: LayerState, padding_mask: Tensor) -> Tensor:
        return self.feed_forward(self.attention(x, rotation, padding_mask)[0])


class _DecoderLayer(nn.Module):
    def __init__(self, config: TransformerConfig) -> None:
        super().__init__()
        self.attention = _SelfAttention(config)
        self.source = _CrossAttention(config)
        self.feed_forward = _FeedForward(config)

    def forward(
        self,
        x: Tensor,
        rotation: LayerState,
        causal_mask: Tensor,
        key_values: LayerState,
        padding_mask: Tensor,
        past: LayerState | None,
    ) -> tuple[Tensor, LayerState]:
        x, cache = self.attention(x, rotation, causal_mask, past)
        return self.feed_forward(self.source(x, key_values, padding_mask)), cache


class Transformer(Seq2SeqModel):
    source_columns = 1 + FEATURES_PER_POSITION
    has_copy_mechanism = True
    cos: Tensor
    sin: Tensor
    causal_mask: Tensor

    def __init__(self, config: TransformerConfig) -> None:
        width = config.width
        super().__init__(config, width)
        self.encoder_state_count = config.decoder_layers
        # The feature embedding, and the scales of the previous and the next token's embeddings.
        self.traits = create_embedding(FEATURE_COUNT, width, 0.015)
        self.neighbours = create_embedding(2, width, 0.2)
        self.encoder = nn.ModuleList(_EncoderLayer(config) for _ in range(config.encoder_layers))
        self.decoder = nn.ModuleList(_DecoderLayer(config) for _ in range(config.decoder_layers))
        self.recall = _create_linear(width, width, zero_init=True)
        self.writer = _create_linear(width, width)
        self.pointer = _create_linear(width, width)
        frequency_count = width // config.heads // 2
        angles = torch.arange(_MAX_POSITIONS)[:, None] * 1000 ** -(
            torch.arange(frequency_count) / frequency_count
        )
        self.register_buffer("cos", angles.cos().repeat(1, 2), persistent=False)
        self.register_buffer("sin", torch.cat((-angles.sin(), angles.sin()), 1), persistent=False)
        causal_mask = torch.full((_MAX_OUTPUT_POSITIONS, _MAX_OUTPUT_POSITIONS), MASK_VALUE).triu(1)
        self.register_buffer("causal_mask", causal_mask, persistent=False)

    def get_compilable_layers(self) -> list[nn.Module]:
        # Compiled embedding gradients are slower than torch's own.
        return [*self.encoder, *self.decoder]

    def encode(self, source: Tensor) -> EncoderOutput:
        """`source` is [B, S, 6]: each position's token ID and its five feature IDs."""
        token_ids = source[..., 0]
        padding_mask = create_additive_mask(token_ids != PAD)[:, None, None]
        rotation = self.cos[: source.shape[1]], self.sin[: source.shape[1]]
        states, key_values = self.run_encoder(self.embed_source(source), rotation, padding_mask)
        return EncoderOutput(token_ids, states, padding_mask, key_values)

    def embed_source(self, source: Tensor) -> Tensor:
        token_ids = source[..., 0]
        embeddings = self.embed(token_ids) * (token_ids != PAD)[..., None]
        padded = functional.pad(embeddings, (0, 0, 1, 1))
        features = functional.embedding(source[..., 1:], self.traits).sum(2)
        return layer_norm(
            embeddings
            + features
            + padded[:, :-2] * self.neighbours[0]
            + padded[:, 2:] * self.neighbours[1]
        )

    def run_encoder(
        self, x: Tensor, rotation: LayerState, padding_mask: Tensor
    ) -> tuple[Tensor, list[LayerState]]:
        """Return the encoder states of embeddings `x`, and each decoder layer's keys and values."""
        for layer in self.encoder:
            x = layer(x, rotation, padding_mask)
        states = layer_norm(x)
        key_values = [
            module.project_key_values(states)
            for module in self.decoder.modules()
            if isinstance(module, _CrossAttention)
        ]
        return states, key_values

    def decode(
        self, memory: EncoderOutput, previous: Tensor, past: list[LayerState] | None = None
    ) -> DecoderOutput:
        method_count, (row_count, step_count) = memory.source_ids.shape[0], previous.shape
        # Selective read: the mean encoder state of the positions that hold the previous token.
        matches = (previous.reshape(method_count, -1, 1) == memory.source_ids[:, None]).float()
        matched_states = matches / matches.sum(-1, keepdim=True).clamp(min=1) @ memory.states
        x = layer_norm(self.embed(previous))
        x = x + self.recall(matched_states).view(row_count, step_count, -1)
        start = past[0][0].shape[2] if past else 0
        end = start + step_count
        rotation = self.cos[start:end], self.sin[start:end]
        causal_mask = self.causal_mask[start:end, :end]
        caches: list[LayerState] = []
        for index, layer in enumerate(self.decoder):
            cache = past[index] if past else None
            x, cache = layer(
                x, rotation, causal_mask, memory.layers[index], memory.padding_mask, cache
            )
            caches.append(cache)
        x = layer_norm(x)
        copy_queries = self.pointer(x).view(method_count, -1, self.config.width)
        copy_logits = copy_queries @ memory.states.transpose(1, 2) * self.config.width**-0.5
        copy_logits = copy_logits + memory.get_copy_mask()
        return self.writer(x), copy_logits.view(row_count, step_count, -1), caches


CONFIG_CLASS = TransformerConfig
MODEL_CLASS = Transformer
