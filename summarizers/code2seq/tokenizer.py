"""The code2seq tokenizer: one row per path context, with subtoken IDs and node labels."""

import numpy as np

from ...syntax.languages import Language
from ..tokenization.encoding import Encoding
from ..tokenization.path_contexts import extract_path_contexts
from ..tokenization.tokenizer import Tokenizer
from ..tokenization.vocabulary import MAX_CONTEXT_SUBTOKENS, PAD


class Code2SeqTokenizer(Tokenizer):
    def encode(self, function: str, language: Language) -> Encoding:
        tokens, left_indices, paths, right_indices, is_truncated = extract_path_contexts(function)
        padding = [PAD] * MAX_CONTEXT_SUBTOKENS
        subtoken_ids = np.array(
            [
                (self.vocabulary.encode(token, ()) + padding)[:MAX_CONTEXT_SUBTOKENS]
                for token in tokens
            ]
        )
        return Encoding.from_rows(
            np.hstack((subtoken_ids[left_indices], subtoken_ids[right_indices], paths)),
            is_truncated,
        )


TOKENIZER_CLASS = Code2SeqTokenizer
