"""Splitting identifiers into subtokens, joining them, and comparing names by them."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

from ..common.english import stem_word
from .java.lexer import TOKEN
from .java.masking import mask_method_name

# Matched against one class letter per character: U upper case, l any other letter, d digit,
# m a mark that belongs to the letter before it, as vowels do in Hindi and Thai.
# The last capital of an acronym starts the next subtoken, unless a plural s follows.
_SUBTOKEN = re.compile(r"U{2,}s(?![ls])|U+(?![ls])|U?[ls][lsm]*|d+")


def _classify_character(character: str) -> str:
    if character.isalpha():
        return "U" if character.isupper() else "s" if character == "s" else "l"
    if unicodedata.category(character) in ("Mn", "Mc"):
        return "m"
    return "d" if character.isdigit() else " "


@lru_cache(maxsize=1 << 16)
def split_subtokens(identifier: str) -> tuple[str, ...]:
    """`utf8ToUTF16` gives utf, 8, To, UTF, 16."""
    text = unicodedata.normalize("NFC", identifier)
    classes = "".join(map(_classify_character, text))
    return tuple(text[match.start() : match.end()] for match in _SUBTOKEN.finditer(classes))


def split_lowercase(identifier: str) -> list[str]:
    return [subtoken.lower() for subtoken in split_subtokens(identifier)]


def capitalize_first(subtoken: str) -> str:
    return subtoken[:1].upper() + subtoken[1:]


def to_camel_case(subtokens: Sequence[str]) -> str:
    return "".join(
        capitalize_first(subtoken) if index else subtoken
        for index, subtoken in enumerate(subtokens)
    )


def is_same_name(first: str, second: str) -> bool:
    """Whether two names are equal apart from case and separators."""
    return "".join(split_lowercase(first)) == "".join(split_lowercase(second))


def split_method_name(name: str) -> list[str]:
    """Like `split_lowercase`, but the exact inverse of `to_camel_case` for its results."""
    subtokens = split_lowercase(name)
    if to_camel_case(subtokens) == name:
        return subtokens
    letters = split_lowercase(re.sub(r"(?=[A-Z])", " ", name))  # getXY is get, x, y
    return (
        letters if to_camel_case(letters) == name and not re.search("[A-Z]{3}", name) else subtokens
    )


Subtokens = tuple[str, ...]

ACCESSOR_VERBS = frozenset({"get", "set", "is"})
PREDICATE_VERBS = frozenset("is has can should was are contains".split())

_MAX_CHARACTERS = 20_000


@lru_cache(maxsize=1 << 16)
def get_subtokens(text: str) -> Subtokens:
    """Return the lower-case subtokens of `text`, cached."""
    return tuple(split_lowercase(text))


def get_stems(text: str) -> set[str]:
    return set(map(stem_word, split_lowercase(text)))


def get_first_subtoken(name: str) -> str:
    return next(iter(get_subtokens(name)), "")


@lru_cache(maxsize=1 << 16)
def compute_subtoken_f1(first: str, second: str) -> float:
    """Return the F1 score between the subtoken sets of two names."""
    first_set, second_set = set(get_subtokens(first)), set(get_subtokens(second))
    return 2 * len(first_set & second_set) / (len(first_set) + len(second_set) or 1)


def tokenize_masked(method: str) -> list[str]:
    """Return the tokens of the first `_MAX_CHARACTERS` of `method`, with its name masked."""
    return TOKEN.findall(mask_method_name(method[:_MAX_CHARACTERS]))
