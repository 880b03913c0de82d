"""Describes a Java or C++ condition in English, exactly or not at all."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from tree_sitter import Node

from ..parser import get_code_children
from .scope import CONSTANT, CallerScope, get_operator, strip_parentheses

MAX_TESTS = 3

_MAX_LENGTH = 110
_NEGATIONS = {"==": "!=", "!=": "==", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}
_MIRRORED = {"<": ">", ">": "<", "<=": ">=", ">=": "<="}
_RELATIONS = {
    "==": "is",
    "!=": "is not",
    "<": "is less than",
    "<=": "is at most",
    ">": "is greater than",
    ">=": "is at least",
}
_VARIABLE_RELATIONS = {"==": "is the same as", "!=": "differs from"}
_SIGNS = {"<": "is negative", "<=": "is not positive", ">": "is positive", ">=": "is not negative"}
_EMPTINESS = {"==": "is empty", "<=": "is empty", "!=": "is not empty", ">": "is not empty"}
_SIZE = re.compile(r"(?!this(?:\.|->)(?:length|size)\b)([\w.()]+)(?:\.|->)(length|size)(?:\(\))?")
# "Is directory" would need an article, so only adjectives and participles match.
_ADJECTIVE_CALL = re.compile(
    r"(?:([\w.()]+)(?:\.|->))?"
    r"(?:is(Empty|Blank|Open|Ready|Valid|Present|Active|[A-Z][a-z]{2,}(?:[^e]ed|ble))|(empty))\(\)"
)
_NULL_TEST = re.compile(r"(`[^`]+`) is `null`")
_UTILITY_CLASS = re.compile(r"\w*Utils?|Objects|Strings")
_NULL_OR_EMPTY = ("is `null` or empty", "is neither `null` nor empty")
_NULL_OR_BLANK = ("is `null` or blank", "is neither `null` nor blank")
_UTILITY_TESTS = {
    "isNull": ("is `null`", "is not `null`"),
    "nonNull": ("is not `null`", "is `null`"),
    "isEmpty": _NULL_OR_EMPTY,
    "isNullOrEmpty": _NULL_OR_EMPTY,
    "isNotEmpty": _NULL_OR_EMPTY[::-1],
    "hasLength": _NULL_OR_EMPTY[::-1],
    "isBlank": _NULL_OR_BLANK,
    "isNotBlank": _NULL_OR_BLANK[::-1],
    "hasText": _NULL_OR_BLANK[::-1],
}
_VERBS = {
    "equals": ("equals", "does not equal"),
    "contains": ("contains", "does not contain"),
    "containsKey": ("has the key", "does not have the key"),
    "startsWith": ("starts with", "does not start with"),
    "endsWith": ("ends with", "does not end with"),
}


class _Test(NamedTuple):
    subject: str
    predicate: str


def describe_condition(scope: CallerScope, condition: Node, is_negated: bool = False) -> str | None:
    """Describe a chain of tests that are all joined by `&&`, or all by `||`."""
    tests: list[_Test] = []
    conjunctions: set[str] = set()
    stack = [(condition, is_negated)]
    while stack:
        node, is_negated = stack.pop()
        node = strip_parentheses(node)
        children, operator = get_code_children(node), get_operator(node)
        if operator == "!":
            stack += ((child, not is_negated) for child in children)
        elif operator in ("&&", "||"):
            conjunctions.add("and" if (operator == "&&") != is_negated else "or")
            stack += ((child, is_negated) for child in reversed(children))
        elif len(tests) < MAX_TESTS and (test := _describe_test(scope, node, is_negated)):
            tests.append(test)
        else:
            return None
    has_alternative = any(" or " in test.predicate for test in tests)
    if len(conjunctions) > 1 or not tests or (has_alternative and "and" in conjunctions):
        return None
    description = _join_tests(tests, "".join(conjunctions))
    if "and" not in conjunctions:
        description = _merge_null_tests([" ".join(test) for test in tests]) or description
    return description if len(description) <= _MAX_LENGTH else None


def join_conditions(conditions: Sequence[str]) -> str:
    """Return "if A, or if B" for `conditions` that are each sufficient."""
    conditions = list(dict.fromkeys(conditions))
    return "if " + (_merge_null_tests(conditions) or ", or if ".join(conditions[:MAX_TESTS]))


def describe_value(scope: CallerScope, node: Node) -> str | None:
    code = scope.get_code(strip_parentheses(node))
    if code and (match := _SIZE.fullmatch(code)):
        return f"the {match[2]} of {quote_code(match[1])}"
    return code and quote_code(code)


def quote_code(code: str) -> str:
    """Put `code` in backticks, unless it is `this` or a decimal number."""
    code = "null" if code in ("nullptr", "NULL") else code
    if code == "this":
        return "this object"
    return code if re.fullmatch(r"-?\d+(?:\.\d+)?", code) else f"`{code}`"


def _merge_null_tests(conditions: Sequence[str]) -> str | None:
    """Return "`a`, `b` or `c` is `null`" if all of several `conditions` are null tests."""
    subjects = [match[1] for match in map(_NULL_TEST.fullmatch, conditions) if match]
    if len(subjects) < max(len(conditions), 2):
        return None
    return f"{', '.join(subjects[:-1])} or {subjects[-1]} is `null`"


def _join_tests(tests: list[_Test], conjunction: str) -> str:
    """Join `tests`, without repeating a subject: "`name` is `null` or empty"."""
    parts = [" ".join(tests[0])]
    for previous, test in pairwise(tests):
        if test.subject != previous.subject:
            parts.append(" ".join(test))
        elif previous.predicate.startswith("is ") and not previous.predicate.startswith("is not "):
            parts.append(test.predicate.removeprefix("is "))
        else:
            parts.append(test.predicate)
    return f" {conjunction} ".join(parts)


def _describe_test(scope: CallerScope, node: Node, is_negated: bool) -> _Test | None:
    operands, operator = get_code_children(node), get_operator(node)
    verb = "is not" if is_negated else "is"
    if operator in _NEGATIONS and len(operands) == 2:
        operator = _NEGATIONS[operator] if is_negated else operator
        return _describe_comparison(scope, operands[0], operator, operands[1])
    if node.type == "instanceof_expression":
        value, type_name = describe_value(scope, operands[0]), scope.get_field_text(node, "right")
        is_simple = re.fullmatch(r"[\w.]+", type_name) and len(operands) == 2
        return _Test(value, f"{verb} an instance of `{type_name}`") if value and is_simple else None
    code = scope.get_code(node)
    if code is None or CONSTANT.fullmatch(code):
        return None
    match = _ADJECTIVE_CALL.fullmatch(code)
    if match and match[1] != "super":
        return _Test(quote_code(match[1] or "this"), f"{verb} {(match[2] or match[3]).lower()}")
    if scope.language == "cpp":  # The value may also be a pointer or a number.
        return _Test(f"`{code}`", f"{verb} set") if node.type == "identifier" else None
    if node.type == "method_invocation" and (test := _describe_call(scope, node, is_negated)):
        return test
    return _Test(f"`{code}`", "is `false`" if is_negated else "is `true`")


def _describe_comparison(
    scope: CallerScope, left: Node, operator: str, right: Node
) -> _Test | None:
    if CONSTANT.fullmatch(scope.get_text(left)) and not CONSTANT.fullmatch(scope.get_text(right)):
        left, right, operator = right, left, _MIRRORED.get(operator, operator)
    if ".compareTo(" in scope.get_text(left):  # Its sign would need to be explained.
        return None
    subject, value = describe_value(scope, left), describe_value(scope, right)
    if subject is None or value is None:
        return None
    if value == "0" and operator in _EMPTINESS and subject.startswith("the "):
        return _Test(subject.partition(" of ")[2], _EMPTINESS[operator])
    if value == "0" and operator in _SIGNS:
        return _Test(subject, _SIGNS[operator])
    is_variable = not CONSTANT.fullmatch(scope.get_text(right)) and value != "`null`"
    if is_variable and operator in _VARIABLE_RELATIONS:
        return _Test(subject, f"{_VARIABLE_RELATIONS[operator]} {value}")
    return _Test(subject, f"{_RELATIONS[operator]} {value}")


def _describe_call(scope: CallerScope, call: Node, is_negated: bool) -> _Test | None:
    receiver, name = call.child_by_field_name("object"), scope.get_field_text(call, "name")
    arguments = get_code_children(call.child_by_field_name("arguments"))
    if receiver is None or receiver.type == "super" or len(arguments) != 1:
        return None
    [argument] = arguments
    if _UTILITY_CLASS.fullmatch(scope.get_text(receiver)):
        subject = describe_value(scope, argument) if name in _UTILITY_TESTS else None
        return _Test(subject, _UTILITY_TESTS[name][is_negated]) if subject else None
    if name not in _VERBS:
        return None
    if name == "equals" and CONSTANT.fullmatch(scope.get_text(receiver)):
        receiver, argument = argument, receiver
    subject, value = describe_value(scope, receiver), describe_value(scope, argument)
    return _Test(subject, f"{_VERBS[name][is_negated]} {value}") if subject and value else None
