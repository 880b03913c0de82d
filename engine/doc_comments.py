"""Decides which doc comments to offer, and creates the edits that insert them."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from ..common.errors import InputError
from ..summarizers.base import (
    MIN_COMMENT_PROBABILITY,
    ClassifiedComment,
    Suggestion,
    TagDescriptions,
)
from ..summarizers.comments.content import (
    describes_construction,
    get_name_stems,
    is_complete,
    is_informative,
)
from ..syntax.doc_formatter import DocComment, create_doc_edit
from ..syntax.edits import Edit, apply_edits
from ..syntax.facts.analysis import THIS_RESULT, find_facts
from ..syntax.functions import Function
from ..syntax.signature import parse_signature
from ..syntax.tag_descriptions import create_tagged_comment
from ..syntax.tokens import has_same_tokens
from .parsed_file import ParsedFile

# With facts, the summary may restate the name, and such a summary is rarely false.
_MIN_PROBABILITY_WITH_FACTS = 0.85
# A model without context estimates whether the author would write the same, which is much rarer.
_MIN_MATCH_PROBABILITY = 0.2
_CLAIMS_NEW_OBJECT = re.compile(r"(?:Create|Construct|Cop[yi])|Returns? a (?:new|copy)")
# Python takes the docstring from the implementation, the getter or the wrapped function.
_DOC_IGNORING_DECORATORS = frozenset({"overload", "setter", "deleter", "wraps"})


class GeneratedComment(NamedTuple):
    function: Function
    comment: DocComment
    probability: float
    """Of the summary; see `Suggestion.probability`."""


def should_offer_comment(function: Function, summary: Suggestion, with_facts: bool = True) -> bool:
    """Whether to show the comment with `summary` unasked, in a code lens or from `document`.

    The summary must be likely true, and the comment must say more than the name: in its facts
    (see `find_facts`), if it is written `with_facts`, or else in the summary itself.
    """
    is_classified = isinstance(summary, ClassifiedComment)
    probability = summary.probability
    if probability < (_MIN_PROBABILITY_WITH_FACTS if is_classified else _MIN_MATCH_PROBABILITY):
        return False
    if function.is_constructor and not describes_construction(summary.text):
        return False
    facts = find_facts(function)
    if facts.always_throws:  # The summary would describe what the function does not do.
        return False
    if facts.result == THIS_RESULT and _CLAIMS_NEW_OBJECT.match(summary.text):
        return False
    if with_facts and facts.is_informative:
        return True
    if is_classified and not (
        probability >= MIN_COMMENT_PROBABILITY
        and is_complete(summary.text, function.name, parse_signature(function))
    ):
        return False
    name_stems = get_name_stems(function.text, function.language, function.class_name)
    return is_informative(summary.text, name_stems)


def lacks_comment(source: ParsedFile, function: Function) -> bool:
    """Whether `function` has no doc comment, inherits none and is not in an exempt file."""
    if function.doc is not None or function.is_override or source.is_exempt:
        return False
    has_ignored_doc = not _DOC_IGNORING_DECORATORS.isdisjoint(function.annotations)
    return not has_ignored_doc and not source.inherits_doc(function)


def add_tags(
    source: ParsedFile, generated: GeneratedComment, descriptions: TagDescriptions
) -> GeneratedComment:
    """Describe every tag: with the model's `descriptions`, and otherwise from the code."""
    function, comment, probability = generated
    tagged = create_tagged_comment(
        source.text, function, comment.summary, descriptions.parameters, descriptions.returns
    )
    if function.language == "python" and (tagged.parameters or tagged.returns):
        tagged = replace(tagged, docstring_style=source.docstring_style)
    return GeneratedComment(function, tagged, probability)


def create_comment_edits(
    source: ParsedFile, comments: Sequence[tuple[Function, DocComment]]
) -> list[Edit]:
    """Return one edit per function. Raise `InputError` if the edits would change the code."""
    edits = [create_doc_edit(source.lines, function, comment) for function, comment in comments]
    if edits and not has_same_tokens(source.text, apply_edits(source.text, edits), source.language):
        raise InputError("a comment there would change how the code parses; fix its syntax first")
    return edits
