"""Rewrites a similar method's name by substituting the queried method's identifiers."""

from collections.abc import Sequence
from difflib import SequenceMatcher

from ...syntax.java.lexer import RESERVED, is_identifier
from ...syntax.subtokens import Subtokens, get_subtokens, to_camel_case

_MAX_ALIGNED_TOKENS = 48
_MAX_NAME_SUBTOKENS = 7


def rewrite_name(
    name: str, neighbor_tokens: Sequence[str], query_tokens: Sequence[str]
) -> str | None:
    """Return the neighbor's `name` as it would be for the query, or None if nothing changes.

    `fetchWidth` becomes `fetchHeight` if `query_tokens` has `height` where `neighbor_tokens` has
    `width`.
    """
    original = get_subtokens(name)
    replaceable = _collect_subtokens(neighbor_tokens).intersection(original)
    replaceable -= _collect_subtokens(query_tokens)
    if not replaceable:
        return None
    subtokens = list(original)
    for old_token, new_token in _align_tokens(neighbor_tokens, query_tokens).items():
        removed, inserted = _diff_subtokens(old_token, new_token)
        if inserted and replaceable.intersection(removed, subtokens):
            indexes = [index for index, subtoken in enumerate(subtokens) if subtoken in removed]
            subtokens[indexes[0] : indexes[-1] + 1] = inserted
    new_name = to_camel_case(subtokens)
    if (
        tuple(subtokens) == original
        or len(subtokens) > _MAX_NAME_SUBTOKENS
        or not is_identifier(new_name)
    ):
        return None
    # If no subtoken of the name remains, only a body of the same length supports the new name.
    has_same_length = len(_drop_keywords(neighbor_tokens)) == len(_drop_keywords(query_tokens))
    return new_name if has_same_length or not set(subtokens).isdisjoint(original) else None


def _collect_subtokens(tokens: Sequence[str]) -> set[str]:
    return {subtoken for token in set(tokens) for subtoken in get_subtokens(token)}


def _align_tokens(neighbor_tokens: Sequence[str], query_tokens: Sequence[str]) -> dict[str, str]:
    """Map each token that only the neighbor has to the first query token that replaces it."""
    old = _drop_keywords(neighbor_tokens[:_MAX_ALIGNED_TOKENS])
    new = _drop_keywords(query_tokens[:_MAX_ALIGNED_TOKENS])
    replacements: dict[str, str] = {}
    opcodes = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    for tag, old_start, old_end, new_start, new_end in opcodes:
        if tag != "replace":
            continue
        # Paired from the end, where `this.a.b` and `b` agree.
        pairs = zip(old[old_start:old_end][::-1], new[new_start:new_end][::-1], strict=False)
        for old_token, new_token in pairs:
            if old_token not in query_tokens and _is_type(old_token) == _is_type(new_token):
                replacements.setdefault(old_token, new_token)
    return replacements


def _drop_keywords(tokens: Sequence[str]) -> list[str]:
    return [token for token in tokens if token not in RESERVED]


def _is_type(token: str) -> bool:
    return token[0].isupper() and not token.isupper()


def _diff_subtokens(old_token: str, new_token: str) -> tuple[Subtokens, Subtokens]:
    """Return the subtokens of each token, without their common prefix and suffix."""
    old, new = get_subtokens(old_token), get_subtokens(new_token)
    while old and new and old[0] == new[0]:
        old, new = old[1:], new[1:]
    while old and new and old[-1] == new[-1]:
        old, new = old[:-1], new[:-1]
    return old, new
