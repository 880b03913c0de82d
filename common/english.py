"""English word forms: stems, verb conjugation and indefinite articles."""

import re
from collections.abc import Collection
from functools import lru_cache
from itertools import product

_ENDING = re.compile(r"(?<=..)(?:ies|ied|ing|es|ed|(?<!s)s|[ey])$")


@lru_cache(maxsize=1 << 16)
def stem_word(word: str) -> str:
    return _ENDING.sub("", word)


_NO_THIRD_PERSON = re.compile("(?:ss|is|us|ias|ways|^[hw]?as)$", re.IGNORECASE)
_SUBORDINATE = re.compile(r"(?=\b(?:if|that|which|whether|when|where|until|unless)\b)")
_LEADING_VERBS = re.compile(r"^\w+s(?:(?:/|, |,? (?:and|or) )\w+s)*(?= |\.$)")
_LATER_VERB = re.compile(
    r"(?:(?<= and )|(?<= or )|(?<= then )|(?<=, ))"
    r"\w+s(?= (?:the|an?|all|any|it|its|them|true|false|null)\b)"
)


def to_third_person(verb: str) -> str:
    return re.sub("(s|sh|ch|x|zz|o)$", r"\1e", re.sub("(?<=[^aeiou])y$", "ie", verb)) + "s"


def to_base_form(verb: str) -> str:
    """Return the base form of a third-person `verb`, and any other word unchanged."""
    if _NO_THIRD_PERSON.search(verb):
        return verb
    singular = re.sub("(?<=..)ies$", "ys", verb)
    return re.sub("(ss|sh|(?<!ca)ch|x|zz|o|cus|lias)es$|s$", r"\1", singular, flags=re.IGNORECASE)


def to_imperative(sentence: str) -> str:
    """`Opens it and returns a reader` becomes `Open it and return a reader`."""
    leading = _LEADING_VERBS.match(sentence)
    if not leading or _NO_THIRD_PERSON.search(leading.group()):
        return sentence
    # The verbs of a subordinate clause have a subject of their own.
    main, *rest = _SUBORDINATE.split(sentence[leading.end() :], maxsplit=1)
    first = re.sub(r"\w+", lambda word: to_base_form(word.group()), leading.group())
    return "".join([first, _LATER_VERB.sub(lambda word: to_base_form(word.group()), main), *rest])


_VOWEL_SOUND = r"(?i:(?!one|once|eu|and\b|or\b)(?:[aeio]|un[^ai]|up))"
_A = re.compile(rf"(?<!\S)a(?= {_VOWEL_SOUND})")
_AN = re.compile(rf"(?<!\S)an(?= {_VOWEL_SOUND})")


def fix_articles(sentence: str, identifiers: Collection[str]) -> str:
    """Replace "a" by "an" before a vowel sound, unless `a` is one of the `identifiers`."""
    return sentence if "a" in identifiers else _A.sub("an", sentence)


def get_article_variants(sentence: str) -> list[str]:
    """Return every sentence that `fix_articles` maps to `sentence`, including itself."""
    first, *rest = _AN.split(sentence)
    endings = product(*(("an" + fragment, "a" + fragment) for fragment in rest))
    return [first + "".join(ending) for ending in endings]
