"""The spelling of function names: case styles, and the names that a language prescribes."""

import keyword
import re
from collections import Counter
from collections.abc import Iterable
from typing import Literal, NamedTuple

from .languages import Language
from .subtokens import capitalize_first, split_method_name, to_camel_case

Case = Literal["snake", "camel", "pascal"]

_SPECIAL_NAMES: dict[Language, re.Pattern[str]] = {
    "python": re.compile(r"__\w+__\Z"),
    "cpp": re.compile(r"operator\b"),
}
# With the words of special names, which a model learns without their punctuation.
_RESERVED_NAMES: dict[Language, frozenset[str]] = {
    "python": frozenset(keyword.kwlist).union(
        "repr str eq ne lt le gt ge getitem setitem delitem getattr setattr delattr getstate "
        "setstate aenter aexit aiter anext len bool iter hash".split()
    ),
    "cpp": frozenset(
        "and auto bool break case catch char class const continue default delete do double else "
        "enum export extern false float for friend goto if inline int long namespace new not "
        "operator or private protected public register return short signed sizeof static struct "
        "switch template this throw true try union unsigned using virtual void while xor".split()
    ),
}


class NameStyle(NamedTuple):
    case: Case = "snake"
    prefix: str = ""
    """The leading underscores."""


def is_special_name(name: str, language: Language) -> bool:
    """Whether `name` is that of a Python special method or a C++ operator."""
    return language in _SPECIAL_NAMES and bool(_SPECIAL_NAMES[language].match(name))


def is_reserved_name(name: str, language: Language) -> bool:
    """Whether `name` is a keyword, or a special name without its punctuation."""
    return name in _RESERVED_NAMES.get(language, ()) or name == "Operator"


def detect_case(name: str) -> Case | None:
    """Return None for a name that fits several styles, such as `size` or `ID`."""
    name = name.strip("_")
    if name.isupper() or not name.isidentifier():
        return None
    if name[0].isupper():
        return "pascal"
    return "camel" if not name.islower() else "snake" if "_" in name else None


def count_cases(names: Iterable[str]) -> Counter[Case]:
    return Counter(case for name in names if (case := detect_case(name)))


def select_name_style(name: str, file_cases: Counter[Case], language: Language) -> NameStyle:
    """Return the style for a replacement of `name`, in a file whose names have `file_cases`.

    That is its own case if another function has it too, since a file may mix two styles, and
    otherwise the most frequent one. The prefix is its own, because it states the visibility.
    """
    if is_special_name(name, language):
        name = ""
    own_case, prefix = detect_case(name), name[: len(name) - len(name.lstrip("_"))]
    other_cases = file_cases - count_cases([name])
    if name.islower() and own_case is None:
        del other_cases["pascal"]
    if own_case and (own_case in other_cases or not other_cases):
        return NameStyle(own_case, prefix)
    return NameStyle(other_cases.most_common(1)[0][0] if other_cases else "snake", prefix)


def apply_name_style(name: str, style: NameStyle) -> str:
    """Spell the subtokens of `name`, which may be in any style, in `style`."""
    stripped = name.strip("_")
    is_capitalized = not stripped[:3].isupper()  # `GetXY`, but not `URLFor`
    subtokens = split_method_name(
        stripped[:1].lower() + stripped[1:] if is_capitalized else stripped
    )
    if not subtokens:
        return name
    if style.case == "snake":
        return style.prefix + re.sub(r"_(?=\d)", "", "_".join(subtokens))
    camel_case = to_camel_case(subtokens)
    return style.prefix + (capitalize_first(camel_case) if style.case == "pascal" else camel_case)
