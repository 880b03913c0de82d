"""The rule for a summary that describes another function of the same file."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from operator import ne
from typing import NamedTuple

from ..common.english import stem_word
from ..syntax.doc_parser import extract_summary
from ..syntax.edits import Edit
from ..syntax.functions import Function
from ..syntax.positions import Span
from ..syntax.subtokens import ACCESSOR_VERBS, get_stems, get_subtokens
from .antonyms import are_antonyms
from .findings import Finding, Fix
from .stale_tag import find_doc_start

_GENERIC_STEMS = ACCESSOR_VERBS | get_stems(
    "a an the to of by as for with from in on at or and all has do new value impl internal"
)
_PLAIN_TEXT = re.compile(r"[A-Za-z0-9 ,.()'_-]+")
"""Needs no escaping in any kind of doc comment."""
_TWO_LETTER_WORDS = frozenset(("id", "in", "on", "to", "up"))
_MAX_COPIES = 6
"""A summary on more functions is boilerplate, such as "Delegates to the reader"."""
_MIN_MARGIN = 2.0


class SummaryCandidate(NamedTuple):
    """A summary that fits the name of `origin`, which has it too, and not that of `function`."""

    function: Function
    origin: Function
    summary: str
    foreign_words: list[str]
    """The words of `summary` that are from the name of `origin` alone."""
    corrected: str | None
    """`summary` with those words replaced, if the two names correspond word for word."""


def find_summary_candidates(functions: Sequence[Function]) -> Iterator[SummaryCandidate]:
    """Yield the copied summaries among `functions`, for a model to confirm."""
    groups: dict[str, list[Function]] = defaultdict(list)
    for function in functions:
        if function.doc and (summary := extract_summary(function.doc, function.language)):
            groups[summary].append(function)
    for summary, group in groups.items():
        # A deprecated function is often an alias that keeps an older name.
        origins = [origin for origin in group if "Deprecated" not in origin.annotations]
        for function in group if len({member.name for member in group}) <= _MAX_COPIES else ():
            candidates = (_compare_names(function, origin, summary) for origin in origins)
            if candidate := next(filter(None, candidates), None):
                yield candidate


def confirm_summary(
    text: str, candidate: SummaryCandidate, replacement: str | None, margin: float
) -> Finding | None:
    """Report `candidate`, from the file `text`, with `replacement` as its fix if there is one.

    `margin` is the summary's log-probability for the origin minus that for the function.
    """
    function, words = candidate.function, " ".join(candidate.foreign_words)
    doc_start = find_doc_start(text, function)
    if margin < _MIN_MARGIN or doc_start is None or function.doc is None:
        return None
    message = (
        f'the summary of `{function.name}` says "{words}", like that of `{candidate.origin.name}`'
    )
    suggestion = replacement and f"{replacement}."
    offset = function.doc.find(candidate.summary)
    if offset < 0:  # It has markup or line breaks, which an edit would lose.
        span = Span(doc_start, doc_start + len(function.doc))
        return Finding("stale-summary", function, message, suggestion=suggestion, doc_span=span)
    span = Span(doc_start + offset, doc_start + offset + len(candidate.summary))
    fix = None
    if replacement and _PLAIN_TEXT.fullmatch(replacement):
        fix = Fix(f'Change the summary to "{replacement}"', Edit(*span, replacement))
    return Finding("stale-summary", function, message, fix, suggestion, doc_span=span)


def _compare_names(function: Function, origin: Function, summary: str) -> SummaryCandidate | None:
    name, origin_name = get_subtokens(function.name), get_subtokens(origin.name)
    stems, origin_stems = get_stems(function.name), get_stems(origin.name)
    summary_stems = get_stems(summary)

    def is_mentioned(stem: str) -> bool:
        """A name may abbreviate the word, as `max` does "maximum"."""
        return stem in summary_stems or (
            len(stem) > 2 and any(other.startswith(stem) for other in summary_stems)
        )

    unique = stems - origin_stems - _GENERIC_STEMS
    if len(name) == len(origin_name) > 1 and name[:-1] == origin_name[:-1]:
        unique = stems - origin_stems  # A generic word distinguishes `setValue` from `setType`.
    origin_only = origin_stems - stems - _GENERIC_STEMS
    foreign = set(filter(is_mentioned, origin_only))
    # A C function may prefix a word with a letter, as `aread` does for an asynchronous read.
    foreign -= {stem_word(word[1:]) for word in name}
    if not foreign or all(map(is_mentioned, unique)):
        return None
    # The summary must fit the name of the origin clearly better.
    if 2 * len(foreign) < len(origin_only) or 2 * sum(map(is_mentioned, unique)) > len(unique):
        return None
    # A word of the function's own code or class may well describe it, as for an alias.
    code = function.text.replace(function.doc or "", "")
    # For names that differ in one word, only the signature or a call of `origin` counts.
    is_parallel = (
        len(name) == len(origin_name) and sum(map(ne, name, origin_name, strict=True)) == 1
    )
    if is_parallel and f"{origin.name}(" not in code:
        code = code.partition("\n" if function.language == "python" else "{")[0]
    if foreign <= get_stems(code) | get_stems(function.class_name):
        return None
    # Two verbs are often synonyms, as "add" and "write" are.
    if foreign == {stem_word(origin_name[0])} and not are_antonyms(stem_word(name[0]), *foreign):
        return None
    replacements = {old: new for old, new in zip(origin_name, name, strict=False) if old != new}
    words = [word for word in origin_name if stem_word(word) in foreign]
    corrected = None
    # A subtoken such as the `co` of `getCoDimension` is no word of a sentence.
    are_words = all(len(word) != 2 or word in _TWO_LETTER_WORDS for word in replacements.values())
    if len(name) == len(origin_name) and set(replacements) == set(words) and are_words:
        corrected = re.sub(
            "[A-Za-z]+", lambda match: _replace_word(match.group(), replacements), summary
        )
    return SummaryCandidate(
        function, origin, summary, words, corrected if corrected != summary else None
    )


def _replace_word(word: str, replacements: dict[str, str]) -> str:
    """Replace `word`, or its form with a final "s", in the same case."""
    lower = word.lower()
    suffix = "" if lower in replacements else "s"
    new = replacements.get(lower.removesuffix(suffix))
    if new is None:
        return word
    new += suffix
    return new.upper() if word.isupper() else new.capitalize() if word[0].isupper() else new
