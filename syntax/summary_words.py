"""Splits a summary into the tokens that a model uses for input and output."""

import re

from .subtokens import split_lowercase

JOIN_WORD = "<join>"
"""Separates two subtokens of one identifier."""

PUNCTUATION = (",", "-", "/", "'s", "'t")
_PARENTHETICAL = re.compile(r"\s*\([^()]*\)")
_QUOTE = re.compile(r"\"|(?<!\w)'|'(?!\w)|[\[\]]")
_QUALIFIER = re.compile(r"\b(?:\w{2,}(?:\.|::|#))+(?=[A-Za-z]\w)")
_CLAUSE_END = re.compile(r"[;:] | -+ ")
_TOKEN = re.compile(r"'[st]\b|\w+|\S")


def tokenize_summary(summary: str) -> list[str]:
    """Return the tokens of the main clause, without parentheticals, quotes or qualifiers."""
    plain_text = _QUALIFIER.sub("", _QUOTE.sub("", _PARENTHETICAL.sub("", summary)))
    return _TOKEN.findall(_CLAUSE_END.split(plain_text)[0].rstrip(". ,"))


def split_summary(summary: str) -> list[str] | None:
    """Return lower-case words, or None if `summary` has punctuation outside `PUNCTUATION`."""
    words: list[str] = []
    for token in tokenize_summary(summary):
        parts = [token] if token in PUNCTUATION else split_lowercase(token)
        if not parts:
            return None
        for part in parts:
            words += part, JOIN_WORD
        words.pop()
    return words
