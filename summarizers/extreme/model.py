"""Convolutions gated by a GRU's state give attention weights, copy weights and a copy gate."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from ..modeling.rnn import select_last_state, to_past_state
from ..modeling.seq2seq import (
    Convolution,
    DecoderOutput,
    EncoderOutput,
    LayerState,
    Seq2SeqModel,
    compute_gated_copy_logits,
    create_additive_mask,
    create_embedding,
    layer_norm,
)
from ..tokenization.vocabulary import PAD, SHAPE_BUCKETS

_KERNEL_SIZES = (18, 19, 2)
_HEADS = 3  # attention weights, copy weights and the copy gate
_SCALE = 30  # without it, unit-norm features need very large weights for peaked attention


@dataclass(frozen=True)
class ExtremeConfig:
    vocabulary: int
    width: int = 160
    """The embedding width. The filter count of each convolution is 2/5 of it."""


class Extreme(Seq2SeqModel):
    source_columns = 2
    max_batch_tokens = 2048
    has_copy_mechanism = has_copy_gate = True

    def __init__(self, config: ExtremeConfig) -> None:
        super().__init__(config, config.width)
        filter_count = config.width * 2 // 5
        self.marks = create_embedding(SHAPE_BUCKETS, config.width)
        self.first = Convolution(config.width, filter_count, _KERNEL_SIZES[0])
        self.second = Convolution(filter_count, filter_count, _KERNEL_SIZES[1])
        self.heads = nn.Parameter(torch.randn(_HEADS, _KERNEL_SIZES[2], filter_count) * 0.1)
        self.gate_bias = nn.Parameter(torch.full((1,), -2.0))
        self.gru = nn.GRU(config.width, filter_count, batch_first=True)
        self.dropout = nn.Dropout(0.05)

    def encode(self, source: Tensor) -> EncoderOutput:
        """`source` is [B, S, 2]: each position's token ID, and its shape or punctuation bucket."""
        source_ids = source[..., 0]
        is_token = (source_ids != PAD)[..., None]
        tokens = layer_norm(
            self.embed(source_ids) + functional.embedding(source[..., 1], self.marks)
        )
        tokens = tokens * is_token
        hidden = self.first(tokens)
        hidden = functional.leaky_relu(hidden, 0.1) * is_token
        features = self.second(self.dropout(hidden)) * is_token
        # The state only scales each filter, so it can scale the last convolution's kernels instead.
        keys = torch.cat((features, functional.pad(features, (0, 0, -1, 1))), -1)
        squared_norms = features.float().square().sum(1)[..., None]
        return EncoderOutput(
            source_ids,
            tokens,
            create_additive_mask(is_token.transpose(1, 2)),
            [(keys, squared_norms)],
        )

    def decode(
        self,
        encoder_output: EncoderOutput,
        decoder_ids: Tensor,
        past: list[LayerState] | None = None,
    ) -> DecoderOutput:
        zeros = self.heads.new_zeros(decoder_ids.shape[0], self.gru.hidden_size)
        states, final_state = self.gru(
            layer_norm(self.embed(decoder_ids)),
            select_last_state(zeros, past[0][0] if past else None),
        )
        states = states.float().reshape(encoder_output.states.shape[0], -1, states.shape[-1])
        keys, squared_norms = encoder_output.layers[0]
        kernels = (states[:, :, None, None] * self.heads).flatten(1, 2).flatten(2)
        scores = (kernels @ keys.transpose(1, 2)).unflatten(1, (-1, _HEADS))
        norms = (states.square() @ squared_norms + 1e-6).sqrt()[..., None]
        attention_logits, copy_logits, gate_logits = (_SCALE * scores / norms).unbind(2)
        attended = (attention_logits + encoder_output.padding_mask).softmax(
            -1
        ) @ encoder_output.states
        gate = (gate_logits + encoder_output.padding_mask).amax(-1, keepdim=True) + self.gate_bias
        return (
            attended.view(*decoder_ids.shape, -1),
            compute_gated_copy_logits(copy_logits, gate, encoder_output).view(
                *decoder_ids.shape, -1
            ),
            [(to_past_state(final_state), to_past_state(final_state))],
        )


CONFIG_CLASS = ExtremeConfig
MODEL_CLASS = Extreme
