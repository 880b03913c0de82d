"""A function's code as subtokens with syntactic features, for models and for retrieval.

Punctuation has no subtoken of its own. It is a feature of the subtokens next to it, which halves
the length of the sequence.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from .java.lexer import MODIFIERS
from .java.masking import MASK_TOKEN, METHOD_NAME_TOKEN
from .languages import Language
from .subtokens import split_subtokens
from .support import get_support
from .tokens import Token

SELF_SUBTOKEN, UNKNOWN_SUBTOKEN = "<self>", "<unknown>"
MAX_BODY_SUBTOKENS = 111
NEW, REPEATED, LOCAL = range(3)

_TAIL_SUBTOKENS = 24  # The end of a body has the return value, which predicts the name.
_MAX_SUBTOKENS_PER_TOKEN = 8
_IS_LAST, _IS_FIRST = 1, 2
_DECLARATION_KINDS = frozenset(
    {"formal_parameter", "variable_declarator", "enhanced_for_statement", "catch_formal_parameter"}
)


class Subtoken(NamedTuple):
    text: str
    """In lower case."""
    shape: int
    """Below 16: its case, and its position in the token."""
    occurrence: int
    """`NEW`, `REPEATED` or, for a declared variable, `LOCAL`."""
    role: tuple[str, str, str | None]
    """The token's node type (empty for a keyword), its parent's type, and its field name."""
    before: str | None
    """The punctuation token that precedes it."""
    after: tuple[str, ...]
    """Up to three punctuation tokens that follow it."""
    identifier: str
    """The identifier that it is part of, or an empty string."""
    is_self_call: bool
    """Whether that identifier may name a function of the same class or file."""


class MaskedFunction(NamedTuple):
    name: str
    subtokens: tuple[Subtoken, ...]
    """The declared name and its self-references are `SELF_SUBTOKEN`."""
    signature: str
    """The result and parameter types."""


@lru_cache(maxsize=512)
def mask_function(text: str, language: Language) -> MaskedFunction:
    """Split the function `text` into subtokens, without its comments or its own name."""
    name, tokens = get_support(language).mask_name(text)
    return MaskedFunction(name, tuple(split_tokens(tokens, language)), _get_signature(tokens))


def split_tokens(tokens: Sequence[Token], language: Language) -> list[Subtoken]:
    references = get_support(language).find_references(tokens)
    subtokens: list[Subtoken] = []
    punctuation: list[str] = []
    occurrences: dict[str, int] = {}

    def attach_punctuation() -> None:
        if subtokens and punctuation:
            last = subtokens[-1]
            subtokens[-1] = Subtoken(*last[:5], tuple(punctuation[:3]), *last[6:])

    for index, (text, kind, parent, field) in enumerate(tokens):
        parts = split_with_shapes(text) if kind != "string_start" else ()
        if not parts:
            punctuation.append(text if text == kind else kind)
            continue
        if kind == "final":
            continue
        attach_punctuation()
        before = punctuation[-1] if punctuation else None
        punctuation.clear()
        role = ("" if text == kind else kind, parent, field)
        identifier = text if kind.endswith("identifier") and text != MASK_TOKEN else ""
        occurrence = occurrences.get(text, NEW)
        if identifier and occurrence != LOCAL:
            is_declaration = field == "name" and parent in _DECLARATION_KINDS
            occurrences[text] = LOCAL if is_declaration else REPEATED
        is_call = bool(identifier) and index in references
        for part, shape in parts:
            subtokens.append(
                Subtoken(part, shape, occurrence, role, before, (), identifier, is_call)
            )
            before = None
    attach_punctuation()
    return subtokens


@lru_cache(maxsize=1 << 16)
def split_with_shapes(token: str) -> tuple[tuple[str, int], ...]:
    """Return each subtoken of `token` in lower case, with its `Subtoken.shape`."""
    if token == METHOD_NAME_TOKEN:
        return ((SELF_SUBTOKEN, _IS_FIRST + _IS_LAST),)
    parts = split_subtokens(token[:200])[:_MAX_SUBTOKENS_PER_TOKEN]
    return tuple(
        (
            UNKNOWN_SUBTOKEN if part.lower() == MASK_TOKEN else part.lower(),
            4 * _get_case(part) + _IS_FIRST * (index == 0) + _IS_LAST * (index == len(parts) - 1),
        )
        for index, part in enumerate(parts)
    )


def truncate_body[T](body: Sequence[T]) -> Sequence[T]:
    """Keep the start and the end of a `body` of more than `MAX_BODY_SUBTOKENS` subtokens."""
    if len(body) <= MAX_BODY_SUBTOKENS:
        return body
    return [*body[: MAX_BODY_SUBTOKENS - _TAIL_SUBTOKENS], *body[-_TAIL_SUBTOKENS:]]


def mask_calls(subtokens: Sequence[Subtoken], name: str) -> tuple[list[Subtoken], list[int]]:
    """Replace each call of `name` by one `SELF_SUBTOKEN`; also return the indexes of those."""
    masked: list[Subtoken] = []
    call_indexes: list[int] = []
    for subtoken in subtokens:
        if not (subtoken.is_self_call and subtoken.identifier == name):
            masked.append(subtoken)
        elif subtoken.shape & _IS_FIRST:
            call_indexes.append(len(masked))
            shape = _IS_FIRST + _IS_LAST
            masked.append(
                Subtoken(SELF_SUBTOKEN, shape, NEW, *subtoken[3:6], METHOD_NAME_TOKEN, True)
            )
        else:
            masked[-1] = masked[-1]._replace(after=subtoken.after)
    return masked, call_indexes


def _get_case(part: str) -> int:
    return 3 if part.isdigit() else 2 if part.isupper() else 1 if part[0].isupper() else 0


def _get_signature(tokens: Sequence[Token]) -> str:
    """Return the result and parameter types, without identifiers, modifiers or annotations."""
    parts: list[str] = []
    depth, is_after_name = 0, False
    for text, kind, parent, _ in tokens:
        if kind != "identifier" and text not in MODIFIERS and "annotation" not in parent:
            parts.append(text)
        if is_after_name:
            depth += (text == "(") - (text == ")")
            if depth == 0:
                break
        is_after_name = is_after_name or text == METHOD_NAME_TOKEN
    return " ".join(parts)
