"""The code2vec tokenizer: whole tokens and paths as input, one whole name as output."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from ...syntax.languages import Language
from ...syntax.subtokens import split_lowercase, to_camel_case
from ..generation.constraints import MIN_PROBABILITY, ConstraintContext, DecodingConstraints
from ..runtime.base import Array
from ..tokenization.encoding import Encoding
from ..tokenization.path_contexts import extract_path_contexts, hash_paths
from ..tokenization.tokenizer import Tokenizer
from ..tokenization.vocabulary import (
    EOS,
    MAX_OOV_TOKENS,
    PATH_BUCKETS,
    SPECIAL_TOKENS,
    UNKNOWN,
    TokenIds,
)


class SingleTokenConstraints(DecodingConstraints):
    """Allows one vocabulary entry, followed by EOS."""

    def apply(
        self,
        probabilities: Array,
        prefixes: Sequence[TokenIds],
        contexts: Sequence[ConstraintContext],
    ) -> Array:
        allowed = np.zeros((2, probabilities.shape[1]), np.float32)
        allowed[0, len(SPECIAL_TOKENS) : -MAX_OOV_TOKENS] = allowed[1, EOS] = 1
        steps = [min(1, len(prefix)) for prefix in prefixes]
        return (probabilities + MIN_PROBABILITY) * allowed[steps]


def normalize_name(name: str) -> str:
    return to_camel_case(split_lowercase(name))


class Code2VecTokenizer(Tokenizer):
    @cached_property
    def _source_token_ids(self) -> dict[str, int]:
        return {token: index for index, token in enumerate(self.vocabulary.tokens)}

    def encode(self, function: str, language: Language) -> Encoding:
        tokens, left_indices, paths, right_indices, is_truncated = extract_path_contexts(function)
        ids = np.array(
            [self._source_token_ids.get("".join(subtokens), UNKNOWN) for subtokens in tokens]
        )
        buckets = 1 + hash_paths(paths) % (PATH_BUCKETS - 1)
        return Encoding.from_rows(
            np.column_stack((ids[left_indices], buckets, ids[right_indices])), is_truncated
        )

    def encode_label(self, label: str, encoding: Encoding) -> TokenIds:
        ids = self.vocabulary.ids
        return (ids.get(label) or ids.get(normalize_name(label), UNKNOWN),)

    def decode(self, token_ids: TokenIds, encoding: Encoding) -> str:
        return self.vocabulary.words[token_ids[0]]

    def encode_target(self, label: str, encoding: Encoding) -> TokenIds:
        token_ids = self.encode_label(label, encoding)
        return () if UNKNOWN in token_ids else token_ids

    def create_constraints(self) -> DecodingConstraints:
        return SingleTokenConstraints()


TOKENIZER_CLASS = Code2VecTokenizer
