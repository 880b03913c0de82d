"""Compares the words of a doc comment with the words of its function."""

import re
from collections.abc import Collection, Sequence
from itertools import dropwhile, takewhile

from ...common.english import stem_word
from ...syntax.functions import Function
from ...syntax.java.methods import CONSTRUCTOR_KINDS
from ...syntax.languages import Language
from ...syntax.method_subtokens import SELF_SUBTOKEN, Subtoken, mask_function
from ...syntax.signature import Signature, parse_signature
from ...syntax.subtokens import get_stems, split_lowercase

_GENERIC_WORDS = frozenset(
    "a an the this that these its it s of for to in on at by with from into as is are be has "
    "have been if whether true false or and not otherwise given specified provided "
    "current new value values object instance method function property field attribute "
    "get set return getter setter retrieve check test determine indicate use used using will "
    "associated create represent flag".split()
)
_GENERIC_STEMS = frozenset(map(stem_word, _GENERIC_WORDS))
# These words can make a summary false, but they are not enough to make it informative.
_BOILERPLATE_WORDS = (
    "main entry point static helper utility accessor constructing called when convert "
    "representation all list type class entity element event number up"
)
_BOILERPLATE_STEMS = frozenset(map(stem_word, _BOILERPLATE_WORDS.split()))
_MIN_ABBREVIATION_LENGTH = 3
_CONSTRUCTION = re.compile(
    r"(?i)(?:creates?|constructs?|initiali[sz]es?|instantiates?|builds?|(?:\w+ )?constructor)\b"
)
_CONSTRUCTION_WORDS = "constructor construct initialize initialise instantiate build default"


def get_content_stems(text: str) -> list[str]:
    """Return the stems of the words of `text`, in order, except those that fit any function."""
    stems = (stem_word(word) for word in split_lowercase(text) if word not in _GENERIC_WORDS)
    return [stem for stem in stems if stem not in _GENERIC_STEMS]


def matches_any(stem: str, stems: Collection[str]) -> bool:
    """Whether `stem` is in `stems`, or abbreviates or expands one, like "arg" and "argument"."""
    return stem in stems or any(
        min(len(stem), len(other)) >= _MIN_ABBREVIATION_LENGTH
        and (stem.startswith(other) or other.startswith(stem))
        for other in stems
    )


def get_code_stems(function: str, language: Language, class_name: str) -> set[str]:
    """Return the stems of all the code of `function`, of its name and of `class_name`."""
    masked = mask_function(function, language)
    words = [subtoken.text for subtoken in masked.subtokens]
    return set(map(stem_word, words + split_lowercase(f"{masked.name} {class_name}")))


def is_constructor(code: Sequence[Subtoken]) -> bool:
    name = next((subtoken for subtoken in code if subtoken.text == SELF_SUBTOKEN), None)
    return name is not None and name.role[1] in CONSTRUCTOR_KINDS


def describes_construction(summary: str) -> bool:
    """Whether `summary` starts as that of a constructor does."""
    return _CONSTRUCTION.match(summary) is not None


def get_name_stems(function: str, language: Language, class_name: str) -> set[str]:
    """Return the stems of the name and the result type of `function`, and of `class_name`.

    For a constructor, add those of the words that fit any constructor.
    """
    masked = mask_function(function, language)
    words = list(takewhile(SELF_SUBTOKEN.__ne__, (item.text for item in masked.subtokens)))
    if is_constructor(masked.subtokens):
        words += _CONSTRUCTION_WORDS.split()
    return set(map(stem_word, words + split_lowercase(f"{masked.name} {class_name}")))


def get_declaration_stems(function: str, language: Language, class_name: str) -> set[str]:
    """Return the stems of `get_name_stems`, and those of the parameters of `function`."""
    stems, depth = get_name_stems(function, language, class_name), 0
    subtokens = mask_function(function, language).subtokens
    for subtoken in dropwhile(lambda item: item.text != SELF_SUBTOKEN, subtokens):
        stems.add(stem_word(subtoken.text))
        depth += subtoken.after.count("(") - subtoken.after.count(")")
        if depth <= 0 or "{" in subtoken.after:
            break
    return stems


def find_new_stems(text: str, known_stems: Collection[str]) -> set[str]:
    """Return the content stems of `text` that match none of `known_stems`."""
    return {stem for stem in get_content_stems(text) if not matches_any(stem, known_stems)}


def count_unmatched(phrases: Sequence[str], stems: Collection[str]) -> int:
    """Return the number of `phrases` in which no word matches one of `stems`."""
    return sum(not any(matches_any(stem, stems) for stem in get_stems(text)) for text in phrases)


def get_signature(function: str, language: Language) -> Signature:
    return parse_signature(Function(language, "", 0, 0, function))


def is_complete(summary: str, name: str, signature: Signature) -> bool:
    """Whether `summary` covers all words of `name`, and all parameters or none.

    A one-word `name` may be paraphrased. But without a result or two parameters, as in
    `save(file)`, nothing identifies the object of its verb, so no summary counts as complete.
    """
    stems, parameter_count = get_stems(summary), len(signature.parameters)
    if 0 < count_unmatched(signature.parameters, stems) < parameter_count:
        return False
    if len(split_lowercase(name)) > 1 or signature.is_constructor:
        return not find_new_stems(name, stems)
    return signature.returns or parameter_count > 1


def is_informative(summary: str, name_stems: Collection[str]) -> bool:
    """Whether `summary` has a content word that is not boilerplate and not in `name_stems`."""
    return not find_new_stems(summary, name_stems) <= _BOILERPLATE_STEMS
