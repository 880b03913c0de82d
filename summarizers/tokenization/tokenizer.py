"""Converts between text and a network's token IDs, for one task."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from ...common.english import fix_articles, get_article_variants
from ...syntax.context import MethodInput
from ...syntax.languages import Language
from ...syntax.subtokens import (
    capitalize_first,
    split_lowercase,
    split_method_name,
    split_subtokens,
    to_camel_case,
)
from ...syntax.summary_words import JOIN_WORD, PUNCTUATION, split_summary
from ..generation.verb_form import VerbForms
from .encoding import Encoding
from .vocabulary import MAX_OUTPUT_TOKENS, STOP_WORDS, UNKNOWN, Task, TokenIds, Vocabulary

if TYPE_CHECKING:
    from ..generation.constraints import DecodingConstraints

_WORD_BEFORE_MINUS = re.compile(rf"\b({'|'.join(sorted(STOP_WORDS))}|[Rr]eturns?|,)(?=-\d)")


class Tokenizer(ABC):
    """A label has one token per word, unless a subclass overrides that."""

    has_enumerable_encodings = True
    """Whether `get_label_encodings` finds every token sequence that decodes to a label."""
    reads_context = False

    def __init__(
        self, vocabulary: Vocabulary, task: Task, verb_forms: VerbForms | None = None
    ) -> None:
        self.vocabulary, self._verb_forms = vocabulary, verb_forms or {}
        self.task: Task = task

    @abstractmethod
    def encode(self, function: str, language: Language) -> Encoding: ...

    def encode_input(self, method: MethodInput) -> Encoding:
        return self.encode(method.text, method.language)

    def encode_label(self, label: str, encoding: Encoding) -> TokenIds:
        words = split_method_name(label) if self.task == "name" else split_summary(label) or []
        if verb_form := self._verb_forms.get(encoding.language):
            words = verb_form.revert_form(words, encoding)
        return tuple(
            self.vocabulary.encode(words[: MAX_OUTPUT_TOKENS[self.task] - 1], encoding.oov_tokens)
        )

    def decode(self, token_ids: TokenIds, encoding: Encoding) -> str:
        words = self.vocabulary.decode(token_ids, encoding.oov_tokens)
        if self.task == "name":
            return to_camel_case(words)
        if verb_form := self._verb_forms.get(encoding.language):
            words = verb_form.apply_form(words, encoding)
        sentence = detokenize_summary(words, encoding.identifiers, self.vocabulary.spellings)
        return fix_articles(sentence, encoding.identifiers)

    def get_label_encodings(self, label: str, encoding: Encoding) -> tuple[TokenIds, ...]:
        """Return the token sequences that decode to `label`: none if it has an unknown word."""
        outputs = (self.encode_label(variant, encoding) for variant in get_article_variants(label))
        return tuple(ids for ids in outputs if self.decode(ids, encoding) == label)

    def encode_target(self, label: str, encoding: Encoding) -> TokenIds:
        """Return the training target for `label`; empty if it is too long, short or unknown."""
        is_name = self.task == "name"
        words = split_lowercase(label) if is_name else split_summary(label) or []
        token_ids = tuple(self.vocabulary.encode(words, encoding.oov_tokens))
        is_usable = is_name or (len(token_ids) >= 3 and token_ids.count(UNKNOWN) <= 1)
        return token_ids if is_usable and len(token_ids) < MAX_OUTPUT_TOKENS[self.task] else ()

    def create_constraints(self) -> "DecodingConstraints":
        from ..generation.constraints import SubtokenConstraints

        return SubtokenConstraints(self.vocabulary, self.task, self._verb_forms)


def detokenize_summary(
    words: Sequence[str], identifiers: Iterable[str], spellings: Mapping[str, str]
) -> str:
    """Join `words` into a sentence, spelling joined words as they are in `identifiers`."""
    groups: list[list[str]] = []
    for index, word in enumerate(words):
        if index and words[index - 1] == JOIN_WORD:
            groups[-1].append(word)
        elif word != JOIN_WORD:
            groups.append([word])
    source_spellings = _index_spellings(identifiers)
    sentence = ""
    for group in groups:
        key = tuple(group)
        if len(group) > 1:
            text = source_spellings.get(key) or to_camel_case(group)
        else:
            text = spellings.get(group[0]) or group[0]
            text = text if sentence else capitalize_first(text)
        omits_space = text in PUNCTUATION or sentence[-1:] in ("", "-", "/")
        sentence += text if omits_space else f" {text}"
    return _WORD_BEFORE_MINUS.sub(r"\1 ", sentence) + "."


def _index_spellings(identifiers: Iterable[str]) -> dict[tuple[str, ...], str]:
    """Map subtokens to identifiers and their parts: `getInputStream` also gives `InputStream`."""
    identifier_spellings: dict[tuple[str, ...], str] = {}
    parts: dict[tuple[str, ...], str] = {}
    for identifier in identifiers:
        words, key = split_subtokens(identifier), tuple(split_lowercase(identifier))
        identifier_spellings.setdefault(key, identifier)
        for start in range(len(words)):
            for end in range(start + 2, len(words) + 1):
                separator = "_" if "_" in identifier.strip("_") else ""
                parts.setdefault(key[start:end], separator.join(words[start:end]))
    return parts | identifier_spellings
