"""Makes a summary start with an imperative verb ("Return") or a third-person one ("Returns")."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from ...common.english import to_third_person
from ...syntax.languages import Language
from ..runtime.base import Array
from ..tokenization.encoding import Encoding
from ..tokenization.vocabulary import JOIN, SPECIAL_TOKENS, UNKNOWN, Vocabulary

_MIN_ODDS = 0.02  # Below this, the word is not used as a verb, as in "Post-process" or "Map of".


class VerbFormMap(NamedTuple):
    """The token IDs of verbs in the other form, and of the same verbs in the required form."""

    source_ids: Array
    target_ids: Array

    def merge(self, probabilities: Array) -> None:
        """Move the probability of each source token to its target token, in place."""
        is_verb = probabilities[self.target_ids] >= _MIN_ODDS * probabilities[self.source_ids]
        source_ids, target_ids = self.source_ids[is_verb], self.target_ids[is_verb]
        probabilities[target_ids] += probabilities[source_ids]
        probabilities[source_ids] = 0


class VerbForm:
    """`is_imperative` is the default form, which an encoding's `comment_rules` can override."""

    def __init__(self, vocabulary: Vocabulary, verbs: Sequence[str], is_imperative: bool) -> None:
        self._vocabulary, self._is_imperative = vocabulary, is_imperative
        pairs = [(verb, to_third_person(verb)) for verb in verbs]
        # Both tables are keyed by whether the target form is the imperative.
        self._conversions = {False: dict(pairs), True: {third: base for base, third in pairs}}
        ids = vocabulary.ids
        self._id_pairs = {
            form: np.array(
                [(ids[old], ids[new]) for old, new in words.items() if old in ids and new in ids],
                np.int64,
            ).reshape(-1, 2)
            for form, words in self._conversions.items()
        }

    def detect_imperative(self, summaries: Iterable[str]) -> bool:
        """Whether most `summaries` start with an imperative verb. A tie gives the default."""
        first_words = [summary.partition(" ")[0].lower() for summary in summaries]
        imperative_count = sum(word in self._conversions[False] for word in first_words)
        margin = imperative_count - sum(word in self._conversions[True] for word in first_words)
        return margin > 0 if margin else self._is_imperative

    def create_token_map(self, encoding: Encoding) -> VerbFormMap | None:
        if (form := self._select_form(encoding)) is None:
            return None
        forward, backward = self._conversions[form], self._conversions[not form]
        pairs = {(backward[word], word) for word in encoding.oov_tokens if word in backward}
        pairs |= {(word, forward[word]) for word in encoding.oov_tokens if word in forward}
        oov_pairs = (self._vocabulary.encode(pair, encoding.oov_tokens) for pair in pairs)
        return VerbFormMap(
            *np.vstack([self._id_pairs[form], *(ids for ids in oov_pairs if UNKNOWN not in ids)]).T
        )

    def apply_form(self, words: list[str], encoding: Encoding) -> list[str]:
        """Convert the first of `words` if its required form has no token to decode it with."""
        form = self._select_form(encoding)
        verb = self._conversions[form].get(words[0]) if words and form is not None else None
        # A second verb would have to agree, and only the model can inflect it.
        is_simple = "and" not in words and words[1:2] not in ([SPECIAL_TOKENS[JOIN]], ["-"], ["/"])
        is_converted = verb and is_simple and self._lacks_token(verb, encoding)
        return [verb, *words[1:]] if verb and is_converted else words

    def revert_form(self, words: list[str], encoding: Encoding) -> list[str]:
        """The inverse of `apply_form`."""
        form = self._select_form(encoding)
        verb = self._conversions[not form].get(words[0]) if words and form is not None else None
        return [verb, *words[1:]] if verb and self._lacks_token(words[0], encoding) else words

    def _select_form(self, encoding: Encoding) -> bool | None:
        """Whether the output is imperative; None for a tag description, which has no verb."""
        if (rules := encoding.comment_rules) is None:
            return self._is_imperative
        return None if rules.is_tag else rules.is_imperative

    def _lacks_token(self, word: str, encoding: Encoding) -> bool:
        return self._vocabulary.encode([word], encoding.oov_tokens) == [UNKNOWN]


VerbForms = Mapping[Language, VerbForm]


def load_verb_forms(vocabulary: Vocabulary, settings: Mapping[str, Any]) -> VerbForms:
    """With empty `settings` the result is empty, and the model's verbs are not converted."""
    return {
        language: VerbForm(vocabulary, settings["verbs"], is_imperative)
        for language, is_imperative in settings.get("is_imperative", {}).items()
    }
