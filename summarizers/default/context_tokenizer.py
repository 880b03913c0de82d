"""A function and its context, as the `default` model reads them.

The input is a start row, the function with its name masked, and then these segments:

| Segment                              | Names | Summaries | Tags |
|--------------------------------------|-------|-----------|------|
| The declared name                    |       | yes       | yes  |
| The parameter's name                 |       |           | yes  |
| The class name, then its supertypes  | yes   | yes       | yes  |
| Call sites, each after its caller    | yes   |           |      |
| Neighbors: the file's, then the rest | names | summaries |      |
"""

from collections.abc import Collection, Sequence
from typing import Literal, NamedTuple

from ...syntax.context import CallSite, ClassName, MethodInput, Neighbor, Scope, Supertypes
from ...syntax.java.masking import MASK_TOKEN, METHOD_NAME_TOKEN
from ...syntax.languages import LANGUAGES, Language
from ...syntax.method_subtokens import (
    MAX_BODY_SUBTOKENS,
    UNKNOWN_SUBTOKEN,
    Subtoken,
    mask_function,
    truncate_body,
)
from ...syntax.subtokens import split_lowercase
from ...syntax.summary_words import split_summary
from ..comments.rules import create_comment_rules
from ..tokenization.encoding import Encoding, ExtendedVocabulary
from ..tokenization.tokenizer import Tokenizer
from ..tokenization.vocabulary import SPECIAL_TOKENS, START_TOKEN_IDS, Vocabulary
from . import feature_ids as ids
from .tokenizer import get_code_features

ANY_GROUNDING = 4

_OUTPUT_KINDS = ("name", "summary", "parameter", "return")
_MAX_NAME, _MAX_CLASS_NAME, _MAX_SUPERTYPES, _MAX_PARAMETER, _MAX_SUMMARY = 7, 5, 7, 4, 28
_DECLARED_NAME, _PARAMETER_NAME, _CLASS_NAME, _SUPERTYPES, _CALLER_NAME = range(5)
_NEIGHBOR_NAME = {Scope.FILE: 5, Scope.WORKSPACE: 6}
_NEIGHBOR_SUMMARY = {Scope.FILE: 7, Scope.WORKSPACE: 8}


class OutputRequest(NamedTuple):
    """What the model is asked to write."""

    kind: Literal["name", "summary", "parameter", "return"]
    grounding: int = ANY_GROUNDING
    """How many content words may be absent from the function and its class: 0 to 3, or any."""
    parameter: str = ""
    """The name of the parameter to describe."""
    reads_neighbors: bool = True


class ContextTokenizer(Tokenizer):
    reads_context = True

    def encode(self, function: str, language: Language) -> Encoding:
        return self.encode_input(MethodInput(function, language))

    def encode_input(self, method: MethodInput) -> Encoding:
        is_name = self.task == "name"
        request = OutputRequest("name") if is_name else OutputRequest("summary", grounding=0)
        return self.encode_request(method, request)

    def encode_request(self, method: MethodInput, request: OutputRequest) -> Encoding:
        is_name, is_tag = request.kind == "name", request.kind in ("parameter", "return")
        method = method.for_task(reads_name=not is_name)
        function = mask_function(method.text, method.language)
        body = truncate_body(function.subtokens)
        classes = [item for item in method.context if isinstance(item, ClassName | Supertypes)]
        neighbors = [item for item in method.context if isinstance(item, Neighbor) and not is_tag]
        verb_form = self._verb_forms.get(method.language)
        is_imperative = bool(
            verb_form and verb_form.detect_imperative(n.summary for n in neighbors)
        )
        if not request.reads_neighbors:
            method, neighbors = method.with_context(classes), []
        name = [] if is_name else _split_name(function.name, _MAX_NAME)

        builder = _InputBuilder(self.vocabulary)
        builder.add_start(method, request)
        builder.add_body(body, [neighbor for neighbor in neighbors if neighbor.rank == 0])
        builder.add_segment(name, _DECLARED_NAME)
        builder.add_segment(_split_name(request.parameter, _MAX_PARAMETER), _PARAMETER_NAME)
        for item in classes:
            if isinstance(item, ClassName):
                builder.add_segment(_split_name(item.text, _MAX_CLASS_NAME), _CLASS_NAME)
            else:
                builder.add_segment(_split_name(item.text, _MAX_SUPERTYPES), _SUPERTYPES)
        for item in method.context:
            if isinstance(item, CallSite):
                builder.add_call_site(item)
        visible = {*name, *(subtoken.text for subtoken in body)}
        for neighbor in neighbors:
            builder.add_neighbor(neighbor, visible)

        # A comment may spell these identifiers, and no others.
        identifiers = [] if is_name else [function.name]
        identifiers += (subtoken.identifier for subtoken in body)
        identifiers += (name for item in classes for name in item.text.split(", "))
        comment_rules = (
            None
            if is_name
            else create_comment_rules(
                name, function.subtokens, method.language, is_tag, is_imperative
            )
        )
        return Encoding.from_rows(
            builder.rows,
            len(function.subtokens) > MAX_BODY_SUBTOKENS,
            tuple(builder.vocabulary.oov_tokens),
            tuple(
                identifier
                for identifier in dict.fromkeys(identifiers)
                if identifier not in ("", METHOD_NAME_TOKEN, MASK_TOKEN)
            ),
            method.language,
            comment_rules,
        )


class _InputBuilder:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self.rows: list[tuple[int, ...]] = []
        self.vocabulary = ExtendedVocabulary(vocabulary)

    def add_start(self, method: MethodInput, request: OutputRequest) -> None:
        self.rows.append(
            (
                START_TOKEN_IDS["name" if request.kind == "name" else "comment"],
                ids.LANGUAGE + LANGUAGES.index(method.language),
                ids.TASK + _OUTPUT_KINDS.index(request.kind),
                ids.GROUNDING + request.grounding,
                ids.SCOPE + method.scope,
                ids.NO_FEATURE,
            )
        )

    def add_body(self, body: Sequence[Subtoken], closest: Sequence[Neighbor]) -> None:
        """Mark each subtoken that the `closest` neighbor of either scope has too."""
        for subtoken in body:
            token_id, flags = self.vocabulary.get_token_id(subtoken.text), 0
            for neighbor in closest if token_id >= len(SPECIAL_TOKENS) else ():
                flags |= neighbor.scope * (subtoken.text in neighbor.subtokens)
            self.rows.append((token_id, *get_code_features(subtoken), ids.BODY_FLAGS + flags))

    def add_segment(self, words: Sequence[str], segment: int) -> None:
        for index, word in enumerate(words):
            marker = ids.SEGMENT + 2 * segment + (index == 0)
            self.rows.append((self.vocabulary.get_token_id(word), marker, *[ids.NO_FEATURE] * 4))

    def add_call_site(self, site: CallSite) -> None:
        self.add_segment(_split_name(site.text, _MAX_NAME), _CALLER_NAME)
        self.rows += (
            (
                self.vocabulary.get_token_id(subtoken.text),
                *get_code_features(subtoken),
                ids.CALL_SITE,
            )
            for subtoken in site.subtokens
        )

    def add_neighbor(self, neighbor: Neighbor, visible: Collection[str]) -> None:
        """Mark each word that is in the neighbor's code, in `visible`, or in its class name."""
        name = _split_name(neighbor.text, _MAX_NAME)
        summary = (split_summary(neighbor.summary) or [])[:_MAX_SUMMARY] if neighbor.summary else []
        code = neighbor.subtokens.union(name) if summary else neighbor.subtokens
        class_name = _split_name(neighbor.class_name, _MAX_CLASS_NAME)
        flags = (
            neighbor.has_same_signature
            + 2 * neighbor.is_override
            + 4 * neighbor.shares_supertype
            + 8 * neighbor.is_name_taken
            + 16 * neighbor.vote_bucket
        )
        for words, segments in ((name, _NEIGHBOR_NAME), (summary, _NEIGHBOR_SUMMARY)):
            for index, word in enumerate(words):
                token_id = self.vocabulary.get_token_id(word)
                word_flags = (word in code) + 2 * (word in visible) + 4 * (word in class_name)
                self.rows.append(
                    (
                        token_id,
                        ids.SEGMENT + 2 * segments[neighbor.scope] + (index == 0),
                        ids.SIMILARITY + neighbor.similarity_bucket,
                        ids.NEIGHBOR_FLAGS + flags,
                        ids.WORD_FLAGS + word_flags * (token_id >= len(SPECIAL_TOKENS)),
                        ids.RANK + neighbor.rank,
                    )
                )


def _split_name(name: str, max_length: int) -> list[str]:
    words = split_lowercase(name)[:max_length]
    return [UNKNOWN_SUBTOKEN if word == MASK_TOKEN else word for word in words]
