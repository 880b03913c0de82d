"""Vocabularies, special tokens and size limits.

An out-of-vocabulary (OOV) subtoken gets a per-method ID after the vocabulary's last, so that the
model can copy it.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

Task = Literal["name", "comment"]
TokenIds = tuple[int, ...]

PAD, UNKNOWN, EOS, JOIN, SELF, START_NAME, START_COMMENT = range(7)
SPECIAL_TOKENS = ("<pad>", "<unknown>", "<end>", "<join>", "<self>", "<name>", "<comment>")
START_TOKEN_IDS: dict[Task, int] = {"name": START_NAME, "comment": START_COMMENT}
MAX_OUTPUT_TOKENS: dict[Task, int] = {"name": 8, "comment": 36}
"""Including EOS."""

MAX_OOV_TOKENS = 48
STOP_WORDS = frozenset(
    "a an the of for to in on at by with from and or if that is as its given specified whether "
    "when which into than".split()
)

# Constants shared by a tokenizer and its model, which must not import each other.
SHAPE_BUCKETS = 128  # extreme: subtoken shapes and punctuation
NODE_LABEL_BUCKETS = 1024  # code2vec, code2seq and sequence-gnn: AST node labels
MAX_PATH_NODES = 9  # code2vec and code2seq: both leaves and seven nodes between them
MAX_WHOLE_TOKENS = 8000  # code2vec
PATH_BUCKETS = 12_000  # code2vec
MAX_CONTEXT_SUBTOKENS = 4  # code2seq: per token


@dataclass(frozen=True)
class Vocabulary:
    words: list[str]
    spellings: dict[str, str] = field(default_factory=dict)
    """The usual capitalization of words that are not lowercase in summaries, such as URL."""
    tokens: list[str] = field(default_factory=list)
    """The input vocabulary, for a model whose input and output vocabularies differ."""
    ids: dict[str, int] = field(init=False, repr=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "ids", {word: index for index, word in enumerate(self.words)})

    def __len__(self) -> int:
        return len(self.words)

    def to_dict(self) -> dict[str, object]:
        return {"words": self.words, "spellings": self.spellings, "tokens": self.tokens}

    def encode(self, words: Sequence[str], oov_tokens: Sequence[str]) -> list[int]:
        """Return the IDs of `words`, with `UNKNOWN` for those in neither vocabulary."""
        oov_ids = {word: len(self) + index for index, word in enumerate(oov_tokens)}
        return [self.ids.get(word) or oov_ids.get(word, UNKNOWN) for word in words]

    def decode(self, token_ids: Sequence[int], oov_tokens: Sequence[str]) -> list[str]:
        size = len(self)
        return [
            self.words[token_id] if token_id < size else oov_tokens[token_id - size]
            for token_id in token_ids
        ]
