"""Decoding constraints: masks on the next-token probabilities at each step."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ...syntax.java.lexer import RESERVED
from ...syntax.subtokens import split_lowercase
from ...syntax.summary_words import PUNCTUATION
from ..runtime.base import Array
from ..tokenization.encoding import CommentRules, Encoding
from ..tokenization.vocabulary import (
    EOS,
    JOIN,
    MAX_OOV_TOKENS,
    MAX_OUTPUT_TOKENS,
    SPECIAL_TOKENS,
    STOP_WORDS,
    UNKNOWN,
    Task,
    TokenIds,
    Vocabulary,
)
from .verb_form import VerbFormMap, VerbForms

Compounds = Mapping[TokenIds, set[int]]
"""Maps each run of subtokens in a function's identifiers to the subtokens that follow it there."""

MIN_PROBABILITY = 1e-30
"""Added to every token, so that one remains when all the likely tokens are banned."""

_CONNECTIVES = ("and", "or", ",", "/")
_RETURN_VERBS = ("return", "returns", "get", "gets")
_MIN_SENTENCE_WORDS, _MIN_TAG_WORDS = 3, 2
_ANY_TOKEN, _NO_NUMBER, _ONLY_EOS, _NO_TOKEN = range(4)


class ConstraintContext(NamedTuple):
    """The data about one function that the constraints need."""

    compounds: Compounds
    verb_form_map: VerbFormMap | None = None
    comment_rules: CommentRules | None = None


class DecodingConstraints(ABC):
    def create_context(self, encoding: Encoding, /) -> ConstraintContext:
        return ConstraintContext({})

    @abstractmethod
    def apply(
        self,
        probabilities: Array,
        prefixes: Sequence[TokenIds],
        contexts: Sequence[ConstraintContext],
    ) -> Array:
        """In each row of `probabilities`, zero the tokens that cannot follow that row's prefix."""


class SubtokenConstraints(DecodingConstraints):
    """Names are legal camelCase. Sentences are complete, with no repeat or invented identifier."""

    def __init__(self, vocabulary: Vocabulary, task: Task, verb_forms: VerbForms) -> None:
        self._vocabulary, self._verb_forms = vocabulary, verb_forms
        self._task: Task = task
        self._numbers = self._get_ids(word for word in vocabulary.words if word.isdigit())
        self._keywords = self._get_ids(RESERVED)
        self._punctuation = self._get_ids(PUNCTUATION) | {JOIN}
        self._stop_words = self._get_ids(STOP_WORDS)
        self._connectives = self._get_ids(_CONNECTIVES)
        self._return_verbs = self._get_ids(_RETURN_VERBS)
        self._alternative_starts = list(self._get_ids((",", "or")))
        self._masks = np.ones((4, len(vocabulary) + MAX_OOV_TOKENS), np.float32)
        input_only = {*range(len(SPECIAL_TOKENS))} - {EOS, JOIN}
        self._masks[:, [*input_only, *(self._punctuation if task == "name" else ())]] = 0
        self._masks[_NO_NUMBER, list(self._numbers)] = 0
        self._masks[_ONLY_EOS:] = 0
        self._masks[_ONLY_EOS, EOS] = 1

    def create_context(self, encoding: Encoding, /) -> ConstraintContext:
        compounds: dict[TokenIds, set[int]] = {}
        for identifier in encoding.identifiers if self._task == "comment" else ():
            ids = tuple(self._vocabulary.encode(split_lowercase(identifier), encoding.oov_tokens))
            for end in range(1, len(ids)):
                for start in range(end if ids[end] != UNKNOWN else 0):
                    compounds.setdefault(ids[start:end], set()).add(ids[end])
        verb_form = self._verb_forms.get(encoding.language)
        token_map = verb_form.create_token_map(encoding) if verb_form else None
        return ConstraintContext(compounds, token_map, encoding.comment_rules)

    def apply(
        self,
        probabilities: Array,
        prefixes: Sequence[TokenIds],
        contexts: Sequence[ConstraintContext],
    ) -> Array:
        for row, prefix, context in zip(probabilities, prefixes, contexts, strict=True):
            if context.verb_form_map and not prefix:
                context.verb_form_map.merge(row)
            mask, exceptions = self._select_mask(prefix), self._find_exceptions(prefix, context)
            if context.comment_rules and mask != _NO_TOKEN:
                exceptions += self._apply_comment_rules(row, prefix, context.comment_rules)
            exception_values = row[exceptions] + MIN_PROBABILITY if mask == _NO_TOKEN else 0
            row[:-MAX_OOV_TOKENS] += MIN_PROBABILITY
            row *= self._masks[mask]
            row[exceptions] = exception_values
        if self._task == "comment":
            # With a tiny vocabulary, every word can be banned.
            probabilities[:, EOS] += MIN_PROBABILITY / 1000
        return probabilities

    def _get_ids(self, words: Iterable[str]) -> frozenset[int]:
        ids = self._vocabulary.ids
        return frozenset(ids[word] for word in words if word in ids)

    def _select_mask(self, prefix: TokenIds) -> int:
        if prefix[-1:] == (JOIN,):
            return _NO_TOKEN
        if len(prefix) >= MAX_OUTPUT_TOKENS[self._task] - 1:
            return _ONLY_EOS
        return _NO_NUMBER if not prefix or prefix[-1] in self._numbers else _ANY_TOKEN

    def _find_exceptions(self, prefix: TokenIds, context: ConstraintContext) -> list[int]:
        """Return the allowed tokens if `prefix` ends in `JOIN`, and otherwise the banned ones."""
        if not prefix:
            return [EOS, *self._punctuation]
        last = prefix[-1]
        if last == JOIN:
            return list(context.compounds.get(_get_last_compound(prefix[:-1]), ()))
        if self._task == "comment":
            return self._find_banned_in_sentence(prefix, context)
        is_keyword = len(prefix) == 1 and last in self._keywords
        return [last, *find_ngram_continuations(prefix, 1), *[EOS] * is_keyword]

    def _find_banned_in_sentence(self, prefix: TokenIds, context: ConstraintContext) -> list[int]:
        last, compound = prefix[-1], _get_last_compound(prefix)
        # "of the" may occur twice; "the buffer" may not.
        repeats = {*find_ngram_continuations(prefix, 1)} - self._stop_words
        repeats.update(find_ngram_continuations(prefix, 2))
        banned = [last, compound[0], *repeats - {JOIN}]
        is_tag = context.comment_rules is not None and context.comment_rules.is_tag
        if not is_tag:  # A tag starts with an article, and a sentence with its main verb.
            banned.append(prefix[0])
        if compound not in context.compounds:
            banned.append(JOIN)
        if last in self._punctuation:
            banned += self._punctuation
        if len(prefix) > 1 and (last in self._connectives or prefix[-3:-2] == (last,)):
            banned.append(prefix[-2])
        remaining_count = MAX_OUTPUT_TOKENS["comment"] - 1 - len(prefix)
        if remaining_count == 1:
            banned += self._punctuation | self._stop_words
        word_count = len(prefix) - 2 * prefix.count(JOIN)
        is_short = word_count < (_MIN_TAG_WORDS if is_tag else _MIN_SENTENCE_WORDS)
        is_incomplete = last in self._punctuation or (
            last in self._stop_words and len(compound) == 1
        )
        if remaining_count and (is_short or is_incomplete):
            banned.append(EOS)
        return banned

    def _apply_comment_rules(self, row: Array, prefix: TokenIds, rules: CommentRules) -> list[int]:
        """Return the tokens that contradict the code. May move probability in `row` to `EOS`."""
        banned = list(self._get_ids(rules.banned_words))
        if not prefix:
            banned += self._get_ids(rules.banned_first_words)
        elif not rules.has_alternatives and (rules.is_tag or prefix[0] in self._return_verbs):
            # The sentence ends where an invented ", or null if ..." would start.
            row[EOS] += row[self._alternative_starts].sum()
            banned += self._alternative_starts
        return banned


def _get_last_compound(prefix: TokenIds) -> TokenIds:
    """Return the subtokens of the identifier that ends `prefix`, without the `JOIN` tokens."""
    start = len(prefix) - 1
    while start >= 2 and prefix[start - 1] == JOIN:
        start -= 2
    return prefix[start::2]


def find_ngram_continuations(prefix: TokenIds, length: int) -> list[int]:
    """Return the tokens that follow earlier occurrences of the last `length` tokens of `prefix`."""
    return [
        prefix[index + length]
        for index in range(len(prefix) - length)
        if prefix[index : index + length] == prefix[-length:]
    ]
