"""Derives from a function's code what its doc comment must not say."""

from collections.abc import Sequence
from itertools import pairwise

from ...syntax.languages import Language
from ...syntax.method_subtokens import SELF_SUBTOKEN, Subtoken
from ..tokenization.encoding import CommentRules
from .content import is_constructor

_RETURN_WORDS = ("return", "returns", "returned", "returning")
_GETTER_VERBS, _SETTER_VERBS = ("get", "gets"), ("set", "sets")
_NULL_WORDS = {"null", "nullptr", "nullable", "none"}
_BRANCH_WORDS = {"if", "or", "switch", "case", "catch", "except", "default", "else"}
_BRANCH_OPERATORS = {"?", "||", "|", "<=", ">="}
# Each group of words is a claim, which needs one of the given subtokens in the code.
_REQUIRED_EVIDENCE = (
    (("null",), _NULL_WORDS),
    (("throws", "thrown"), {"throw", "throws", "raise", "assert", "check", "require", "fail"}),
    (("deprecated",), {"deprecated"}),
    (("alias",), {"alias", "aliases"}),
    (("self",), {"self"}),
    (("todo", "fixme", "javadoc"), set[str]()),
)


def create_comment_rules(
    name: Sequence[str],
    code: Sequence[Subtoken],
    language: Language,
    is_tag: bool,
    is_imperative: bool,
) -> CommentRules:
    """`name` is the function's name in lower-case subtokens, and `code` its untruncated code."""
    words = {*name, *(subtoken.text for subtoken in code)}
    banned_words = [
        word for claim, evidence in _REQUIRED_EVIDENCE if not evidence & words for word in claim
    ]
    banned_first_words: list[str] = []
    if is_constructor(code):
        banned_first_words += _RETURN_WORDS + _GETTER_VERBS + _SETTER_VERBS
    elif _is_void(code, language):
        banned_first_words += _RETURN_WORDS + (() if "get" in name else _GETTER_VERBS)
        banned_words += () if "return" in name else _RETURN_WORDS
    elif name[:1] in (["get"], ["is"], ["has"]):
        banned_first_words += _SETTER_VERBS
    has_alternatives = not words.isdisjoint(_BRANCH_WORDS | _NULL_WORDS) or any(
        not _BRANCH_OPERATORS.isdisjoint(subtoken.after) for subtoken in code
    )
    return CommentRules(
        tuple(banned_words), tuple(banned_first_words), has_alternatives, is_tag, is_imperative
    )


def _is_void(code: Sequence[Subtoken], language: Language) -> bool:
    if language == "python":
        # A function that only raises is abstract, and its overrides may return a value.
        return not any(subtoken.text in ("return", "yield", "raise") for subtoken in code)
    for subtoken, following in pairwise(code):
        if subtoken.text == "void" and not subtoken.identifier and not subtoken.after:
            return True
        if following.text == SELF_SUBTOKEN:
            break
    return False
