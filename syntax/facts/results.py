"""Describes what a Java method returns: in a special case, or in every case."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tree_sitter import Node

from ..parser import find_descendants, get_code_children
from .conditions import MAX_TESTS, describe_condition, describe_value, join_conditions, quote_code
from .exceptions import NO_MATCH, describe_caught_types, find_enclosing_try, get_catch_clauses
from .scope import (
    CONSTANT,
    CallerScope,
    find_exits,
    format_code,
    get_operator,
    get_result,
    get_statements,
    is_guard,
    is_search_loop,
    strip_parentheses,
)

BOOLEAN_VALUES = ("`true`", "`false`")

_EMPTY_VALUES = {
    r"Collections\.(?:<.*>)?emptyList\(\)|(?:Immutable)?List\.of\(\)|new \w+List<.*>\(0?\)": (
        "an empty list"
    ),
    r"Collections\.(?:<.*>)?emptySet\(\)|(?:Immutable)?Set\.of\(\)|new \w+Set<.*>\(0?\)": (
        "an empty set"
    ),
    r"Collections\.(?:<.*>)?emptyMap\(\)|(?:Immutable)?Map\.of\(\)|new \w+Map<.*>\(0?\)": (
        "an empty map"
    ),
    r"new [\w.]+\[0\]": "an empty array",
    r"Optional\w*\.(?:empty|absent)\(\)": "an empty optional",
    r"(?:Stream|Flux|Mono)\.empty\(\)": "an empty result",
    r'""': "an empty string",
}
_FIELD = r"(?:this\.)?[a-z]\w*"
_WRAPPED_RESULTS = {
    rf"(?:Collections\.)?unmodifiable\w+\({_FIELD}(?:\.\w+\(\))?\)": "an unmodifiable view",
    r"(?:Collections\.)?unmodifiable\w+\(.*\)": "unmodifiable",
    rf"(?:Immutable)?(?:List|Set|Map)\.copyOf\({_FIELD}\)": "an unmodifiable copy",
}
_COPY = re.compile(
    # The argument must be named like a collection: it could also be a capacity or a comparator.
    r"new (?:Array|Linked|Hash|Tree)\w*(?:List|Set|Map)<.*>"
    rf"\({_FIELD}(?:s|List|Set|Map|\.values\(\)|\.keySet\(\))\)|{_FIELD}\.clone\(\)"
)
_ARITHMETIC_OPERATORS = ("+", "-", "*", "/", "%")
_NUMERIC_TYPES = ("int", "long", "float", "double")


class SpecialCase(NamedTuple):
    value: str
    """Empty if the method has no result."""
    condition: str
    """Starts with "if"."""
    is_exhaustive: bool = True
    """False if the code also returns `value` under other conditions."""

    def describe(self) -> str:
        condition = self.condition if self.is_exhaustive else f"(for example, {self.condition})"
        return f"{self.value} {condition}"


class _Branch(NamedTuple):
    condition: Node
    is_negated: bool
    result: Node
    """An expression, or a `return` statement without one."""


def list_results(statements: Sequence[Node]) -> list[Node]:
    """Return the expressions that `statements` may return; `a ? b : c` counts as `b` and `c`."""
    results: list[Node] = []
    stack = [
        result
        for statement in statements
        for node in find_exits(statement)
        for result in get_code_children(node)
    ]
    while stack:
        result = strip_parentheses(stack.pop())
        if result.type == "ternary_expression":
            stack += get_code_children(result)[1:]
        else:
            results.append(result)
    return results


def find_special_case(scope: CallerScope, statements: Sequence[Node]) -> SpecialCase | None:
    """Return the first constant or parameter that the method returns early, and when it does.

    For a method without a result, return when it exits before any side effect.
    """
    results = list_results(statements)
    is_selection = all(scope.get_text(result) in scope.parameters for result in results)
    if results and (len(results) == 1 or is_selection):
        return None
    value, conditions = "", list[str]()
    for index, statement in enumerate(statements):
        following = statements[index + 1 :]
        for branch in _find_branches(scope, statement, following):
            branch_value = _describe_special_value(scope, branch.result)
            condition = describe_condition(scope, branch.condition, branch.is_negated)
            if branch_value is not None and condition and (not conditions or branch_value == value):
                value = branch_value
                conditions.append(condition)
                break
        else:
            if find_exits(statement):
                break
        if find_exits(statement) and not is_guard(statement):
            break
        scope.advance(statement)
    if not conditions or len(conditions) > MAX_TESTS:
        return None
    if value not in BOOLEAN_VALUES and _describe_loop_default(scope, statements) == value:
        conditions.append(NO_MATCH)
    value_count = [_describe_constant(scope, result) for result in results].count(value)
    return SpecialCase(value, join_conditions(conditions), value_count <= len(conditions))


def find_search_miss(scope: CallerScope, statements: Sequence[Node]) -> SpecialCase | None:
    """Recognize a loop that returns the first match, followed by the result for no match."""
    value = _describe_loop_default(scope, statements)
    if not value or value in BOOLEAN_VALUES or any(map(find_exits, statements[:-2])):
        return None
    return SpecialCase(value, f"if {NO_MATCH}")


def find_fallback(scope: CallerScope, statements: Sequence[Node]) -> SpecialCase | None:
    """Recognize `catch` clauses that all return the same constant or parameter."""
    attempt = find_enclosing_try(scope, statements)
    if attempt is None:
        return None
    for statement in statements:
        scope.advance(statement)
    following = statements[statements.index(attempt) + 1 :]
    clauses, values = get_catch_clauses(attempt), set[str | None]()
    for clause in clauses:
        steps = [*get_statements(clause.child_by_field_name("body")), *following]
        step = next((step for step in steps if not scope.is_log_call(step)), None)
        result = step and get_result(step)
        values.add(result and _describe_special_value(scope, result))
    exceptions = describe_caught_types(scope, clauses)
    if len(values) == 1 and (value := values.pop()) and exceptions:
        article = "an" if exceptions.strip("`")[0] in "AEIOUe" else "a"
        return SpecialCase(value, f"if {article} {exceptions} occurs")
    return None


def describe_expression(scope: CallerScope, result: Node, result_type: str) -> str | None:
    """Describe the only `result` of a method, if it is a comparison or a formula."""
    result = strip_parentheses(result)
    if result_type == "boolean" and result.type in ("binary_expression", "instanceof_expression"):
        condition = describe_condition(scope, result)
        # A call would expose the implementation, and "`a` is `true`" would only repeat the code.
        is_prose = condition and not any(code in condition for code in ("(", *BOOLEAN_VALUES))
        return f"whether {condition}" if is_prose else None
    if result_type in _NUMERIC_TYPES and get_operator(result) in _ARITHMETIC_OPERATORS:
        has_call = any(find_descendants(result, ["method_invocation"]))
        return (
            describe_value(scope, result)
            if result.type == "binary_expression" and not has_call
            else None
        )
    return None


def describe_ownership(scope: CallerScope, result: Node) -> str | None:
    """Say whether the only `result` of a method is a view or a copy."""
    code = scope.get_text(result)
    for pattern, description in _WRAPPED_RESULTS.items():
        if re.fullmatch(pattern, code):
            return f"The result is {description}."
    return "The result is a copy." if _COPY.fullmatch(code) else None


def describe_lazy_initialization(scope: CallerScope, statements: Sequence[Node]) -> str | None:
    """Recognize `if (field == null) field = ...; return field;`."""
    if len(statements) != 2 or statements[0].type != "if_statement" or find_exits(statements[0]):
        return None
    name = scope.get_text(get_result(statements[1])).removeprefix("this.")
    if not name.isidentifier() or name in scope.parameters:
        return None
    field = rf"(?:this\.)?{name}"
    test = scope.get_field_text(statements[0], "condition")
    assignments = find_descendants(statements[0], ["assignment_expression"])
    if re.fullmatch(rf"\(\s*(?:{field}\s*==\s*null|null\s*==\s*{field})\s*\)", test) and any(
        re.fullmatch(field, scope.get_field_text(node, "left"))
        and not CONSTANT.fullmatch(scope.get_field_text(node, "right"))
        for node in assignments
    ):
        return "The result is initialized lazily and then cached."
    return None


def _find_branches(
    scope: CallerScope, statement: Node, following: Sequence[Node]
) -> Iterator[_Branch]:
    """Yield the branches of `statement` that only return. `following` are the next statements."""
    result = get_result(statement)
    choice = result if result and result.type == "ternary_expression" else statement
    if choice.type not in ("if_statement", "ternary_expression"):
        return
    condition = choice.child_by_field_name("condition")
    for field_name, is_negated in (("consequence", False), ("alternative", True)):
        branch = choice.child_by_field_name(field_name)
        if branch and choice.type == "ternary_expression":
            result = strip_parentheses(branch)
        else:
            steps = get_statements(branch) if branch else following
            step = next((step for step in steps if not scope.is_log_call(step)), None)
            result = step and get_result(step)
        if condition and result:
            yield _Branch(condition, is_negated, result)


def _describe_loop_default(scope: CallerScope, statements: Sequence[Node]) -> str | None:
    """Describe the constant that is returned after a final search loop."""
    if len(statements) < 2 or not is_search_loop(statements[-2]):
        return None
    result = get_result(statements[-1])
    return result and _describe_constant(scope, result)


def _describe_special_value(scope: CallerScope, result: Node) -> str | None:
    if result.type == "return_statement":
        return None if scope.has_changed_state else ""
    if scope.get_text(result) in scope.parameters:
        return describe_value(scope, result)
    return _describe_constant(scope, result)


def _describe_constant(scope: CallerScope, result: Node) -> str | None:
    code = format_code(scope.get_text(result)) or ""
    for pattern, description in _EMPTY_VALUES.items():
        if re.fullmatch(pattern, code):
            return description
    return quote_code(code) if CONSTANT.fullmatch(code) else None
