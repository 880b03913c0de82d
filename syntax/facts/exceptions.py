"""Describes when a Java or C++ function throws, and which exceptions a Java method swallows."""

import re
from collections.abc import Iterator, Sequence

from tree_sitter import Node

from ..parser import find_descendants, get_code_children
from .conditions import MAX_TESTS, describe_condition, describe_value, join_conditions
from .scope import DEFERRED_KINDS, CallerScope, find_exits, get_statements, is_guard, is_search_loop

ALWAYS = "always"
NO_MATCH = "there is no match"

# Guard calls whose first argument must hold, or must not be null.
_CONDITION_CHECKS = {
    "checkArgument": "IllegalArgumentException",
    "checkState": "IllegalStateException",
}
_NULL_CHECK = "requireNonNull"
_SIMPLE_KINDS = {"expression_statement", "local_variable_declaration", "declaration"}
_CONDITIONAL_KINDS = (*DEFERRED_KINDS, "ternary_expression", "binary_expression")


def always_throws(statements: Sequence[Node]) -> bool:
    """Whether `statements` end in a `throw`, and none of them returns or loops."""
    kinds = [statement.type for statement in statements]
    return kinds[-1:] == ["throw_statement"] and set(kinds[:-1]) <= _SIMPLE_KINDS


def find_throw_conditions(scope: CallerScope, statements: Sequence[Node]) -> dict[str, str]:
    """Map exception types to descriptions such as "if `size` is negative".

    Only the top-level `statements` are read, so no `catch` can intervene.
    """
    if always_throws(statements):
        exception = _get_exception_type(scope, statements[-1])
        return {exception: ALWAYS} if exception else {}
    conditions: dict[str, list[str]] = {}
    for index, statement in enumerate(statements):
        for exception, condition in _find_guards(scope, statement, statements[index + 1 :]):
            conditions.setdefault(exception, []).append(condition)
        # After a `return`, a later condition no longer implies the exception.
        if find_exits(statement):
            break
        scope.advance(statement)
    return {exception: join_conditions(phrases) for exception, phrases in conditions.items()}


def describe_swallowed_exceptions(scope: CallerScope, statements: Sequence[Node]) -> str | None:
    """Describe the `catch` clauses, if they only log or return."""
    attempt = find_enclosing_try(scope, statements)
    clauses = get_catch_clauses(attempt) if attempt else []
    outcomes: set[str] = set()
    for clause in clauses:
        steps = get_statements(clause.child_by_field_name("body"))
        log_calls = [step for step in steps if scope.is_log_call(step)]
        if any(step.type != "return_statement" for step in steps if step not in log_calls):
            return None
        outcomes.add("logged and not rethrown" if log_calls else "ignored")
    exceptions = describe_caught_types(scope, clauses)
    return f"Any {exceptions} is {outcomes.pop()}." if exceptions and len(outcomes) == 1 else None


def find_enclosing_try(scope: CallerScope, statements: Sequence[Node]) -> Node | None:
    """Return the `try` among `statements`, if the others have no side effect and no `throw`."""
    active = [
        statement
        for statement in statements
        if scope.has_side_effects(statement)
        or any(find_descendants(statement, ("throw_statement", "catch_clause")))
    ]
    if len(active) != 1 or not active[0].type.startswith("try"):
        return None
    # A `finally` clause can throw, or replace the result.
    return None if active[0].children[-1].type == "finally_clause" else active[0]


def get_catch_clauses(statement: Node) -> list[Node]:
    return [child for child in statement.named_children if child.type == "catch_clause"]


def describe_caught_types(scope: CallerScope, clauses: Sequence[Node]) -> str | None:
    """Return, for example, "`IOException` or `ParseException`"; None for too many types."""
    names = [
        scope.get_text(name)
        for clause in clauses
        for name in get_code_children(next(find_descendants(clause, ["catch_type"]), None))
    ]
    if "Exception" in names and "Throwable" not in names:
        return "exception"
    return " or ".join(f"`{name}`" for name in names) if 0 < len(names) < MAX_TESTS else None


def _find_guards(
    scope: CallerScope, statement: Node, following: Sequence[Node]
) -> Iterator[tuple[str, str]]:
    """Yield the exception type and the condition of each guard that `statement` always runs."""
    if statement.type == "if_statement" and (
        condition := statement.child_by_field_name("condition")
    ):
        consequence = get_statements(statement.child_by_field_name("consequence"))
        alternative = get_statements(statement.child_by_field_name("alternative"))
        if is_guard(statement) and find_exits(statement):
            alternative = following
        for steps, is_negated in ((consequence, False), (alternative, True)):
            exception = always_throws(steps) and _get_exception_type(scope, steps[-1])
            if exception and (phrase := describe_condition(scope, condition, is_negated)):
                yield exception, phrase
    elif is_search_loop(statement) and always_throws(following):
        if exception := _get_exception_type(scope, following[-1]):
            yield exception, NO_MATCH
    elif statement.type in _SIMPLE_KINDS:
        for call in find_descendants(statement, ["method_invocation"], _CONDITIONAL_KINDS):
            arguments = get_code_children(call.child_by_field_name("arguments"))
            callee = scope.get_field_text(call, "name") if arguments else ""
            if callee == _NULL_CHECK and (value := describe_value(scope, arguments[0])):
                yield "NullPointerException", f"{value} is `null`"
            elif callee in _CONDITION_CHECKS and (
                phrase := describe_condition(scope, arguments[0], is_negated=True)
            ):
                yield _CONDITION_CHECKS[callee], phrase


def _get_exception_type(scope: CallerScope, statement: Node) -> str | None:
    """Return the type that a `throw` constructs, as written; None for a variable or a factory."""
    for value in get_code_children(statement):
        if value.type == "object_creation_expression":
            return scope.get_field_text(value, "type")
        # C++ has no syntax that distinguishes a constructor from a factory function.
        name = scope.get_text(value).partition("(")[0].strip()
        is_type = re.fullmatch(r"std::\w+|(?!\w*(?:Make|Create))[A-Z]\w*(?:Error|Exception)", name)
        if value.type == "call_expression" and is_type:
            return name
    return None
