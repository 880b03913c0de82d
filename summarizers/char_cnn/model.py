"""Character convolutions, pooled into a thought vector that initializes an LSTM decoder."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from ..modeling.rnn import run_lstm_steps
from ..modeling.seq2seq import (
    Convolution,
    DecoderOutput,
    EncoderOutput,
    LayerState,
    Seq2SeqModel,
    create_additive_mask,
    create_embedding,
    layer_norm,
)
from ..tokenization.vocabulary import PAD

_KERNEL_SIZES = (3, 5, 7, 9)


@dataclass(frozen=True)
class CharCnnConfig:
    vocabulary: int
    width: int = 320
    """The width of the thought vector and the LSTM. The token embedding width is 2/5 of it, the
    character embedding width 1/10, and the filter count of each convolution 3/5."""


def _max_pool(x: Tensor, padding_mask: Tensor) -> Tensor:
    """Return the maximum of `x` [B, S, D] over S. Adaptive pooling is faster than `max`."""
    if torch.onnx.is_in_onnx_export():  # ONNX has no adaptive pooling
        return (x + padding_mask).amax(1)
    image = (x + padding_mask.to(x.dtype))[:, None].permute(0, 3, 1, 2)
    return functional.adaptive_max_pool2d(image, 1).flatten(1)


class CharCnn(Seq2SeqModel):
    source_columns = 2
    max_batch_tokens = 4096

    def __init__(self, config: CharCnnConfig) -> None:
        width = config.width
        token_width, character_width, filter_count = (
            width * 2 // 5,
            max(8, width // 10),
            width * 3 // 5,
        )
        super().__init__(config, token_width)
        self.characters = create_embedding(256, character_width)
        self.convolutions = nn.ModuleList(
            Convolution(character_width, filter_count, kernel_size) for kernel_size in _KERNEL_SIZES
        )
        self.thought = nn.Linear(2 * len(_KERNEL_SIZES) * filter_count, width)
        self.lstm = nn.LSTM(token_width, width, batch_first=True)
        # A positive forget-gate bias preserves the thought vector until the end of the summary.
        nn.init.constant_(self.lstm.get_parameter("bias_hh_l0")[width : 2 * width], 2.0)
        self.writer = nn.Linear(width, token_width, bias=False)
        self.dropout = nn.Dropout(0.05)

    def encode(self, source: Tensor) -> EncoderOutput:
        """`source` is [B, S, 2]: each byte, and whether it is in the probable function name."""
        is_token = source[..., :1] != PAD
        x = layer_norm(functional.embedding(source[..., 0], self.characters)) * is_token
        padding_mask, name_mask = (
            create_additive_mask(is_token),
            create_additive_mask(source[..., 1:] > 0),
        )
        # Pooling discards positions, so the probable name is also pooled separately.
        features = (convolution(x) for convolution in self.convolutions)
        pooled = [
            _max_pool(feature_map, mask).relu()
            for feature_map in features
            for mask in (padding_mask, name_mask)
        ]
        thought = self.thought(layer_norm(torch.cat(pooled, -1)))
        return EncoderOutput(
            source[:, :0, 0], thought[:, None], padding_mask, [(thought.tanh(), thought)]
        )

    def decode(
        self,
        encoder_output: EncoderOutput,
        decoder_ids: Tensor,
        past: list[LayerState] | None = None,
    ) -> DecoderOutput:
        states, new_past = run_lstm_steps(
            self.lstm, layer_norm(self.embed(decoder_ids)), encoder_output, past
        )
        states = self.writer(self.dropout(layer_norm(states)))
        return states, states[..., :0], new_past


CONFIG_CLASS = CharCnnConfig
MODEL_CLASS = CharCnn
