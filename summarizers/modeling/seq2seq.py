"""The base class of all models: an encoder-decoder that generates a token or copies one.

Shapes: B methods, S source positions, T output positions, D width, V vocabulary size.
Parameter and submodule attribute names are the keys of stored weights, and must not change.
"""

from abc import ABC, abstractmethod
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from ..tokenization.vocabulary import MAX_OOV_TOKENS, SPECIAL_TOKENS, UNKNOWN

MASK_VALUE = -1e9

LayerState = tuple[Tensor, Tensor]
"""Keys and values, or an LSTM's state and cell. The first dimension is the method or the beam.

In a decoder's `past`, both tensors are [B * beams, heads, steps, width].
"""

DecoderOutput = tuple[Tensor, Tensor, list[LayerState]]
"""States [B * beams, T, D], copy logits [B * beams, T, S], and the `past` of the next step."""


class EncoderOutput(NamedTuple):
    source_ids: Tensor  # [B, S], or [B, 0] for a model without a copy mechanism
    states: Tensor  # [B, S, D]
    padding_mask: Tensor  # added to attention scores
    layers: list[LayerState]

    def get_copy_mask(self) -> Tensor:
        """Return the additive mask [B, 1, S] that prevents copying of special tokens."""
        return create_additive_mask(self.source_ids >= len(SPECIAL_TOKENS))[:, None]


def create_additive_mask(allowed: Tensor) -> Tensor:
    return torch.where(allowed, 0.0, MASK_VALUE)


def layer_norm(x: Tensor) -> Tensor:
    return functional.layer_norm(x, [int(x.shape[-1])])  # the export needs a constant width


def repeat_for_beams(x: Tensor, row_count: int) -> Tensor:
    """Return `x` [B, ...] as [`row_count`, ...], with one copy of a method's row per beam."""
    return x[torch.arange(row_count, device=x.device) // (row_count // x.shape[0])]


def create_embedding(row_count: int, width: int, scale: float = 0.04) -> nn.Parameter:
    return nn.Parameter(torch.randn(row_count, width) * scale)


class Seq2SeqModel(nn.Module, ABC):
    """Holds the tied token embedding (`words`) and the OOV token embedding (`slots`)."""

    source_columns: int
    """The number of IDs per source position."""
    max_batch_tokens = 1024
    """The source tokens per inference batch, chosen so that a batch fits in the CPU cache."""
    train_batch_size = 60
    """The examples per training batch on a CPU."""
    encoder_state_count = 1
    """The length of `EncoderOutput.layers`."""
    has_copy_mechanism = False
    """If true, column 0 of `source` holds token IDs, which the decoder can copy."""
    has_copy_gate = False
    """If true, the copy logits are log-probabilities plus the log-odds of copying."""

    def __init__(self, config: Any, embedding_width: int) -> None:
        super().__init__()
        self.config = config
        self.words = create_embedding(config.vocabulary, embedding_width)
        self.word_bias = nn.Parameter(torch.zeros(config.vocabulary))
        if self.has_copy_mechanism:
            self.slots = create_embedding(MAX_OOV_TOKENS, embedding_width)

    @abstractmethod
    def encode(self, source: Tensor, /) -> EncoderOutput:
        """Encode `source` [B, S, columns], which is padded with zeros."""

    @abstractmethod
    def decode(
        self,
        encoder_output: EncoderOutput,
        decoder_ids: Tensor,
        past: list[LayerState] | None = None,
        /,
    ) -> DecoderOutput:
        """Decode the token IDs `decoder_ids` [B * beams, T], continuing from the cache `past`."""

    def get_compilable_layers(self) -> list[nn.Module]:
        """Return the submodules that train faster with `torch.compile`."""
        return []

    def embed(self, token_ids: Tensor) -> Tensor:
        """Embed `token_ids`. An OOV token is the sum of `UNKNOWN` and its row of `slots`."""
        if not self.has_copy_mechanism:
            return functional.embedding(token_ids, self.words)
        vocabulary_size = len(self.words)
        vocabulary_ids = torch.where(token_ids < vocabulary_size, token_ids, UNKNOWN)
        return functional.embedding(vocabulary_ids, self.words) + functional.embedding(
            (token_ids - vocabulary_size + 1).clamp(min=0), functional.pad(self.slots, (0, 0, 1, 0))
        )

    def compute_vocabulary_logits(self, states: Tensor) -> Tensor:
        logits = functional.linear(states, self.words, self.word_bias).float()
        return logits.log_softmax(-1) if self.has_copy_gate else logits

    def compute_probabilities(
        self, states: Tensor, copy_logits: Tensor, source_ids: Tensor
    ) -> Tensor:
        """Return the distribution [N, V + MAX_OOV_TOKENS] over generated and copied tokens.

        `states` is [N, D]; `copy_logits` and `source_ids` are [N, S].
        """
        vocabulary_size = len(self.words)
        logits = torch.cat((self.compute_vocabulary_logits(states), copy_logits.float()), -1)
        joint = logits.softmax(-1)
        return functional.pad(joint[:, :vocabulary_size], (0, MAX_OOV_TOKENS)).scatter_add_(
            1, source_ids, joint[:, vocabulary_size:]
        )

    def compute_losses(
        self, states: Tensor, copy_logits: Tensor, source_ids: Tensor, targets: Tensor
    ) -> Tensor:
        """Return the negative log-likelihood of `targets` [N] under `compute_probabilities`."""
        vocabulary_size = len(self.words)
        logits = self.compute_vocabulary_logits(states)
        generated = logits.gather(1, targets.clamp(max=vocabulary_size - 1)[:, None])[:, 0]
        log_normalizer = logits.logsumexp(-1)
        if not self.has_copy_mechanism:
            return log_normalizer - generated
        log_normalizer = torch.logaddexp(log_normalizer, copy_logits.logsumexp(-1))
        generated = generated.masked_fill(targets >= vocabulary_size, MASK_VALUE)
        copied = copy_logits.masked_fill(source_ids != targets[:, None], MASK_VALUE).logsumexp(-1)
        return log_normalizer - torch.logaddexp(generated, copied)


def compute_gated_copy_logits(
    scores: Tensor, gate: Tensor, encoder_output: EncoderOutput
) -> Tensor:
    """Return copy logits from attention `scores` [B, T, S] and the log-odds `gate` [B, T, 1]."""
    mask = encoder_output.get_copy_mask()
    return (scores + mask).log_softmax(-1) + gate + mask


class Convolution(nn.Linear):
    """A length-preserving 1-D convolution of [B, S, D]. Its weight is 2-D, as Muon requires."""

    def __init__(self, input_size: int, filter_count: int, kernel_size: int) -> None:
        super().__init__(kernel_size * input_size, filter_count)
        self._kernel_size = kernel_size

    def forward(self, input: Tensor) -> Tensor:
        padded = functional.pad(input, (0, 0, (self._kernel_size - 1) // 2, self._kernel_size // 2))
        # A channels-last 2-D convolution of height 1 needs no copy of the input.
        kernel = self.weight.view(len(self.weight), 1, self._kernel_size, -1).permute(0, 3, 1, 2)
        image = padded[:, None].permute(0, 3, 1, 2)
        return functional.conv2d(image, kernel, self.bias)[:, :, 0].transpose(1, 2)
