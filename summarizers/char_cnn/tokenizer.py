"""The char-cnn tokenizer: source text as bytes, summaries as subwords, and their constraints.

The output vocabulary is open. A frequent word is one token. Any other word is a sequence of
subwords and bytes between `BEGIN_SUBWORDS` and `END_SUBWORDS`. A UTF-8 byte is stored in the
vocabulary as the Latin-1 character with the same code.
"""

import re
from collections.abc import Sequence

import numpy as np

from ...syntax.java.masking import MASK_TOKEN_PATTERN, strip_comments
from ...syntax.languages import Language
from ...syntax.subtokens import capitalize_first
from ..generation.constraints import (
    MIN_PROBABILITY,
    ConstraintContext,
    DecodingConstraints,
    find_ngram_continuations,
)
from ..runtime.base import Array
from ..tokenization.encoding import Encoding
from ..tokenization.tokenizer import Tokenizer
from ..tokenization.vocabulary import (
    EOS,
    MAX_OOV_TOKENS,
    SPECIAL_TOKENS,
    STOP_WORDS,
    UNKNOWN,
    TokenIds,
    Vocabulary,
)

BEGIN_SUBWORDS, END_SUBWORDS, FIRST_BYTE_ID = range(len(SPECIAL_TOKENS), len(SPECIAL_TOKENS) + 3)
BASE_TOKENS = (*SPECIAL_TOKENS, "<begin spell>", "<end spell>", *map(chr, range(256)))
MAX_SUBWORD_LENGTH = 20

_MIN_SUMMARY_TOKENS = 3
_MAX_SUMMARY_TOKENS = 48  # including EOS
_MAX_SOURCE_BYTES = 300
_START_CHARACTER = "\x02"
_NAME_BEFORE_PARENTHESIS = re.compile(rb"(?<![@\w.])[\w\x01]+\(")
_STRING = r"""(?:"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+')"""
# A string that starts a line or follows a colon, and ends its line, may be a docstring.
_PYTHON_COMMENT = re.compile(
    rf"""[ru]?(?:"{{3}}[\s\S]*?"{{3}}|'{{3}}[\s\S]*?'{{3}})|#.*"""
    rf"""|(?:^|(?<=:))[ \t]*+[ru]?{_STRING}(?=[ \t]*+(?:#|\r?$))|({_STRING})""",
    re.MULTILINE,
)
_REDUNDANT_SPACE = re.compile(r"(?<!\w) | (?!\w)")

# Decoder states. The last three are inside a subword sequence.
_MID_SENTENCE, _MAY_END, _MUST_END, _OPENED, _MAY_CLOSE, _MUST_CLOSE = range(6)


class CharacterTokenizer(Tokenizer):
    has_enumerable_encodings = False

    def encode(self, function: str, language: Language) -> Encoding:
        """Return one row per byte: its value, and 1 if it is in the probable function name."""
        if language == "python":
            code = _PYTHON_COMMENT.sub(lambda match: match.group(1) or " ", function)
        else:
            code = strip_comments(function)
        code = _REDUNDANT_SPACE.sub("", " ".join(code.replace("\0", " ").split()))
        code = MASK_TOKEN_PATTERN.sub(chr(UNKNOWN), code)
        all_bytes = (_START_CHARACTER + code).encode(errors="replace")
        input_bytes = all_bytes[:_MAX_SOURCE_BYTES]
        rows = np.zeros((len(input_bytes), 2), np.int16)
        rows[:, 0] = np.frombuffer(input_bytes, np.uint8)
        if name_match := _NAME_BEFORE_PARENTHESIS.search(input_bytes):
            rows[slice(*name_match.span()), 1] = 1
        return Encoding.from_rows(rows, len(all_bytes) > len(input_bytes))

    def encode_label(self, label: str, encoding: Encoding) -> TokenIds:
        return encode_subwords(label.removesuffix("."), self.vocabulary)[: _MAX_SUMMARY_TOKENS - 1]

    def decode(self, token_ids: TokenIds, encoding: Encoding) -> str:
        return capitalize_first(decode_subwords(token_ids, self.vocabulary)).rstrip(".,:; ") + "."

    def encode_target(self, label: str, encoding: Encoding) -> TokenIds:
        token_ids = encode_subwords(capitalize_first(label), self.vocabulary)
        return token_ids if len(token_ids) < _MAX_SUMMARY_TOKENS else ()

    def create_constraints(self) -> DecodingConstraints:
        return _SubwordConstraints(self.vocabulary)


TOKENIZER_CLASS = CharacterTokenizer


def encode_subwords(text: str, vocabulary: Vocabulary) -> TokenIds:
    """Return the token IDs of `text`. `decode_subwords` restores it exactly."""
    token_ids: list[int] = []
    for word in text.encode(errors="surrogatepass").decode("latin-1").split(" "):
        subwords = _encode_word(word, vocabulary)
        token_ids += subwords if len(subwords) == 1 else (BEGIN_SUBWORDS, *subwords, END_SUBWORDS)
    return tuple(token_ids)


def _encode_word(word: str, vocabulary: Vocabulary) -> list[int]:
    """Return the subword IDs of `word`, by greedy longest match."""
    token_ids: list[int] = []
    start = 0
    while start < len(word):
        end = min(len(word), start + MAX_SUBWORD_LENGTH)
        while vocabulary.ids.get(word[start:end], 0) < FIRST_BYTE_ID:
            end -= 1
        token_ids.append(vocabulary.ids[word[start:end]])
        start = end
    return token_ids


def decode_subwords(token_ids: TokenIds, vocabulary: Vocabulary) -> str:
    words: list[str] = []
    is_inside_word = False
    for token_id in token_ids:
        if not is_inside_word:
            words.append("")
        if token_id in (BEGIN_SUBWORDS, END_SUBWORDS):
            is_inside_word = token_id == BEGIN_SUBWORDS
        else:
            words[-1] += vocabulary.words[token_id]
    return " ".join(words).encode("latin-1").decode(errors="surrogatepass")


class _SubwordConstraints(DecodingConstraints):
    """Requires printable text, balanced subword delimiters, and no repeated n-grams."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        text_mask = np.ones(len(vocabulary) + MAX_OOV_TOKENS, np.float32)
        text_mask[:FIRST_BYTE_ID] = text_mask[-MAX_OOV_TOKENS:] = 0
        text_mask[FIRST_BYTE_ID:][:256][[*range(ord("!")), *range(ord("~") + 1, 256)]] = 0
        self._state_masks = np.tile(text_mask, (6, 1))
        self._state_masks[[_MUST_END, _MUST_CLOSE]] = 0
        self._state_masks[[_MID_SENTENCE, _MAY_END], BEGIN_SUBWORDS] = 1
        self._state_masks[[_MAY_END, _MUST_END], EOS] = 1
        self._state_masks[[_MAY_CLOSE, _MUST_CLOSE], END_SUBWORDS] = 1
        self._stop_words = {vocabulary.ids[word] for word in STOP_WORDS if word in vocabulary.ids}

    def apply(
        self,
        probabilities: Array,
        prefixes: Sequence[TokenIds],
        contexts: Sequence[ConstraintContext],
    ) -> Array:
        mask = self._state_masks[list(map(self._get_state, prefixes))]
        for row, prefix in enumerate(prefixes):
            repeats = {*find_ngram_continuations(prefix, 1)} - self._stop_words | {
                *find_ngram_continuations(prefix, 2),
                *prefix[-1:],
            }
            # Bytes and subword delimiters repeat in normal text, so only their 4-grams are banned.
            mask[row, [token_id for token_id in repeats if token_id >= len(BASE_TOKENS)]] = 0
            long_repeats = {*find_ngram_continuations(prefix, 3)} - {END_SUBWORDS}
            mask[row, [token_id for token_id in long_repeats if token_id >= BEGIN_SUBWORDS]] = 0
        return (probabilities + MIN_PROBABILITY) * mask

    def _get_state(self, prefix: TokenIds) -> int:
        remaining_tokens = _MAX_SUMMARY_TOKENS - 1 - len(prefix)
        if prefix.count(BEGIN_SUBWORDS) > prefix.count(END_SUBWORDS):
            if remaining_tokens <= 1:
                return _MUST_CLOSE
            return _OPENED if prefix[-1] == BEGIN_SUBWORDS else _MAY_CLOSE
        if remaining_tokens < 3:
            return _MUST_END
        is_complete = len(prefix) >= _MIN_SUMMARY_TOKENS and prefix[-1] not in self._stop_words
        return _MAY_END if is_complete else _MID_SENTENCE
