"""A tanh layer per path context, attention pooling, and a softmax over names."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from ..modeling.seq2seq import (
    DecoderOutput,
    EncoderOutput,
    LayerState,
    Seq2SeqModel,
    create_additive_mask,
    create_embedding,
    layer_norm,
    repeat_for_beams,
)
from ..tokenization.vocabulary import MAX_WHOLE_TOKENS, PAD, PATH_BUCKETS, START_NAME


@dataclass(frozen=True)
class Code2VecConfig:
    vocabulary: int
    width: int = 128
    """The width of the code vector. Token and path embeddings have 3/8 of it."""


class Code2Vec(Seq2SeqModel):
    source_columns = 3
    max_batch_tokens = 8192
    encoder_state_count = 0

    def __init__(self, config: Code2VecConfig) -> None:
        super().__init__(config, config.width)
        embedding_width = config.width * 3 // 8
        self.tokens = create_embedding(MAX_WHOLE_TOKENS, embedding_width)
        self.paths = create_embedding(PATH_BUCKETS, embedding_width)
        # The context projection is split, so that each unique path is projected once.
        self.from_tokens = nn.Linear(2 * embedding_width, config.width, bias=False)
        self.from_path = nn.Linear(embedding_width, config.width, bias=False)
        self.attention = nn.Parameter(torch.zeros(config.width))
        self.dropout = nn.Dropout(0.1)
        self.ending = nn.Parameter(torch.randn(config.width))

    def encode(self, source: Tensor) -> EncoderOutput:
        """`source` is [B, contexts, 3]: left token, path, right token."""
        unique_paths, path_indices = source[..., 1].flatten().unique(return_inverse=True)
        paths = self.from_path(
            self.dropout(layer_norm(functional.embedding(unique_paths, self.paths)))
        )
        tokens = layer_norm(functional.embedding(source[..., ::2], self.tokens)).flatten(2)
        contexts = self.from_tokens(self.dropout(tokens)) + functional.embedding(
            path_indices.view_as(source[..., 1]), paths
        )
        contexts = contexts.tanh()
        padding_mask = create_additive_mask(source[..., 1] != PAD)
        code_vector = (contexts @ self.attention + padding_mask).softmax(-1)[:, None] @ contexts
        return EncoderOutput(source[:, :0, 0], code_vector.float(), padding_mask, [])

    def decode(
        self,
        encoder_output: EncoderOutput,
        decoder_ids: Tensor,
        past: list[LayerState] | None = None,
    ) -> DecoderOutput:
        # A name is one token, so the second step only has to predict EOS.
        code_vector = repeat_for_beams(encoder_output.states, decoder_ids.shape[0])
        states = torch.where(
            decoder_ids[..., None] == START_NAME, layer_norm(code_vector), self.ending
        )
        return states, states[..., :0], []


CONFIG_CLASS = Code2VecConfig
MODEL_CLASS = Code2Vec
