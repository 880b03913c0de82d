"""Summarizes an explanation in one English sentence."""

from ..common.display_text import format_percent, truncate
from ..common.probability import Suggestion
from ..syntax.context import ContextItem, ContextKind, Neighbor, Scope
from .explanation import Explanation
from .renderers import build_tree
from .roles import Role, classify_tokens

_MAX_CLAUSES = 3
_MAX_OBJECTS_PER_CLAUSE = 2
_MAX_CODE_WIDTH = 40
_MIN_RESEMBLANCE = 0.4
"""The cosine similarity from which a method is said to resemble a neighbor."""


_ITEM_ROLES: dict[ContextKind, Role] = {
    "class": Role.CLASS,
    "file": Role.FILE,
    "supertypes": Role.SUPERTYPES,
    "call-site": Role.CALL_SITE,
    "neighbor": Role.NEIGHBOR,
    "documented-neighbor": Role.NEIGHBOR,
}
_WEAK_EVIDENCE = {
    "the signature": {Role.PARAMETER, Role.EXCEPTION, Role.RETURN_TYPE, Role.MODIFIER},
    "the enclosing class": {Role.CLASS, Role.SUPERTYPES},
    "the name of the file": {Role.FILE},
    "the structure of the code": {Role.SYNTAX},
}


def describe_explanation(explanation: Explanation, method_text: str) -> str:
    """Return a sentence, without a final period, about the most informative key features.

    `method_text` is the method that was explained. The result is plain text with code in backticks.
    """
    if explanation.status == "prior":
        return "No evidence: the model predicts this for an empty method too"
    is_weak, evidence = _describe_evidence(explanation, method_text)
    return f"Weak evidence: {evidence}" if is_weak else f"Because it {evidence}"


def describe_contrast(
    explanation: Explanation, method_text: str, preferred: Suggestion, other: Suggestion
) -> str:
    """Like `describe_explanation`, for a result of `explain_contrast` and its two names."""
    first, second = (
        f"`{truncate(name.text, _MAX_CODE_WIDTH)}` ({format_percent(name.probability)})"
        for name in (preferred, other)
    )
    preference = f"The model prefers {first} to {second}"
    if explanation.status == "prior":
        return f"{preference} whatever the code: it does so for an empty method too"
    is_weak, evidence = _describe_evidence(explanation, method_text)
    return f"{preference} {'on weak evidence:' if is_weak else 'because the code'} {evidence}"


def _describe_evidence(explanation: Explanation, method_text: str) -> tuple[bool, str]:
    """Return whether the evidence is weak, and its sources if so, or else a verb phrase."""
    key_spans = {(feature.start, feature.end) for feature in explanation.features}
    tree = build_tree(method_text, reads_name=True, language=explanation.language)
    mentions = sorted(
        (tree.spans[token], role, method_text[slice(*span)])
        for token, role, span in classify_tokens(tree, explanation.language)
        if tree.spans[token] in key_spans
    )
    objects: dict[Role, list[str]] = {role: [] for role in Role}
    for _, role, code in mentions:
        objects[role].append(code)
    for item in explanation.context:
        objects[_get_item_role(item)] += item.text.split(", ")
    # An identifier is mentioned once, in its most specific role.
    specific = {
        method_text[slice(*span)] for span, role, _ in mentions if role is not Role.REFERENCE
    }
    objects[Role.REFERENCE] = [code for code in objects[Role.REFERENCE] if code not in specific]
    roles = [role for role in Role if objects[role]]

    if set(roles) <= set().union(*_WEAK_EVIDENCE.values()):
        sources = [source for source, weak in _WEAK_EVIDENCE.items() if not weak.isdisjoint(roles)]
        return True, f"only {_join_phrases(sources)}"
    roles = [role for role in roles if role not in (Role.MODIFIER, Role.SYNTAX)]
    clauses = [f"{role.value} {_format_objects(objects[role])}" for role in roles[:_MAX_CLAUSES]]
    if roles == [Role.CALL, Role.RETURN_TYPE]:
        return_type = _format_objects(objects[Role.RETURN_TYPE])
        return False, f"{clauses[0]} in a method that returns {return_type}"
    return False, _join_phrases(clauses)


def _get_item_role(item: ContextItem) -> Role:
    # The reranker's items have a similarity too, and come from the workspace.
    if getattr(item, "similarity", 1.0) < _MIN_RESEMBLANCE:
        is_in_file = isinstance(item, Neighbor) and item.scope is Scope.FILE
        return Role.SAME_FILE if is_in_file else Role.SAME_WORKSPACE
    return _ITEM_ROLES[item.kind]


def _format_objects(codes: list[str]) -> str:
    quoted = list(dict.fromkeys(f"`{truncate(code, _MAX_CODE_WIDTH)}`" for code in codes))
    if len(quoted) > _MAX_OBJECTS_PER_CLAUSE + 1:
        quoted[_MAX_OBJECTS_PER_CLAUSE:] = [f"{len(quoted) - _MAX_OBJECTS_PER_CLAUSE} more"]
    return _join_phrases(quoted)


def _join_phrases(phrases: list[str]) -> str:
    *leading, last = phrases
    if not leading:
        return last
    separator = ", and " if any(" and " in phrase for phrase in phrases) else " and "
    return ", ".join(leading) + separator + last
