"""Summed subtoken embeddings per token, a BiLSTM per path, and an attention decoder."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ..modeling.rnn import AttentionDecoder, BidirectionalLSTM
from ..modeling.seq2seq import (
    DecoderOutput,
    EncoderOutput,
    LayerState,
    Seq2SeqModel,
    create_additive_mask,
    create_embedding,
    layer_norm,
)
from ..tokenization.vocabulary import MAX_CONTEXT_SUBTOKENS, MAX_PATH_NODES, NODE_LABEL_BUCKETS, PAD

_HASH_MULTIPLIER = 0x2545F4914F6CDD1D


@dataclass(frozen=True)
class Code2SeqConfig:
    vocabulary: int
    width: int = 256
    """The width of a path context and of the decoder. Subtoken embeddings have half of it; node
    embeddings and each LSTM direction have a quarter."""


def find_unique_rows(rows: Tensor) -> LayerState:
    """Return the unique `rows` and the inverse indices, by a 64-bit hash of each row.

    This is many times faster than `unique(dim=0)`.
    """
    multipliers = rows.new_tensor(np.full(int(rows.shape[1]), _HASH_MULTIPLIER).cumprod().tolist())
    # ONNX Runtime's `sum` does not wrap around on overflow, but its `cumsum` does.
    hashes, inverse = (rows * multipliers).cumsum(-1)[:, -1].unique(return_inverse=True)
    row_indices = torch.arange(rows.shape[0], device=rows.device)
    return rows[torch.empty_like(hashes).scatter_(0, inverse, row_indices)], inverse


class Code2Seq(Seq2SeqModel):
    source_columns = 2 * MAX_CONTEXT_SUBTOKENS + MAX_PATH_NODES
    max_batch_tokens = 6400
    train_batch_size = 180  # a larger batch shares more paths

    def __init__(self, config: Code2SeqConfig) -> None:
        width = config.width
        super().__init__(config, width // 2)
        self.nodes = create_embedding(NODE_LABEL_BUCKETS, width // 4)
        self.path_reader = BidirectionalLSTM(width // 4, width // 4)
        # The context projection is split, so that each unique path and token is projected once.
        self.from_path = nn.Linear(width // 2, width)
        self.from_token = nn.Linear(width // 2, 2 * width, bias=False)
        self.decoder = AttentionDecoder(width // 2, width, dropout=0.05)
        self.writer = nn.Linear(width, width // 2, bias=False)

    def encode(self, source: Tensor) -> EncoderOutput:
        """`source` is [B, contexts, columns]: left subtokens, right subtokens, then path nodes."""
        tokens, nodes = (
            source[..., : 2 * MAX_CONTEXT_SUBTOKENS],
            source[..., 2 * MAX_CONTEXT_SUBTOKENS :],
        )
        paths, path_indices = find_unique_rows(nodes.flatten(0, 1))
        tokens, token_indices = find_unique_rows(tokens.reshape(-1, MAX_CONTEXT_SUBTOKENS))
        token_embeddings = (self.embed(tokens) * (tokens != PAD)[..., None]).sum(1)
        token_projections = self.from_token(layer_norm(token_embeddings)).view(
            -1, self.config.width
        )
        left_indices, right_indices = 2 * token_indices[::2], 2 * token_indices[1::2] + 1
        contexts = (
            functional.embedding(path_indices, self.from_path(self._encode_paths(paths)))
            + functional.embedding(left_indices, token_projections)
            + functional.embedding(right_indices, token_projections)
        )
        contexts = contexts.tanh().view(*source.shape[:2], -1)
        is_context = (nodes[..., 0] != PAD)[:, None]
        mean = ((is_context / is_context.sum(-1, keepdim=True)) @ contexts)[:, 0]
        return EncoderOutput(
            source[:, :0, 0], contexts, create_additive_mask(is_context), [(mean, mean)]
        )

    def _encode_paths(self, paths: Tensor) -> Tensor:
        lengths = (paths != PAD).sum(1).clamp(min=1)
        forward_states, backward_states = self.path_reader(
            layer_norm(functional.embedding(paths, self.nodes)), lengths
        )
        last_indices = (lengths - 1)[:, None, None].expand(-1, 1, forward_states.shape[-1])
        return layer_norm(
            torch.cat((forward_states.gather(1, last_indices)[:, 0], backward_states[:, 0]), -1)
        )

    def decode(
        self,
        encoder_output: EncoderOutput,
        decoder_ids: Tensor,
        past: list[LayerState] | None = None,
    ) -> DecoderOutput:
        states, new_past = self.decoder(layer_norm(self.embed(decoder_ids)), encoder_output, past)
        states = self.writer(states).view(*decoder_ids.shape, -1)
        return states, states[..., :0], new_past


CONFIG_CLASS = Code2SeqConfig
MODEL_CLASS = Code2Seq
