"""Describes what a Java method does: when it does nothing, what it resets, and what it calls."""

import re
from collections.abc import Sequence

from tree_sitter import Node

from ..parser import find_descendants, get_code_children
from ..subtokens import get_stems
from .conditions import describe_condition, quote_code
from .scope import CONSTANT, CallerScope, find_exits, format_code

_MAX_RESETS = 2
_RESET = re.compile(r"((?:this\.)?([a-z]\w*))(?:\s*=\s*(null|true|false|0|-1)|\.clear\(\));")
_NEGATION = re.compile(r" not (?!`null`)| at most | at least |differs")
_EMPTY_ARGUMENT = re.compile(r"[\w.<>]*\.(?:empty\w*|of)\(\)|new [\w.]+(?:<\w*>)?\(\)")


def describe_skipped_body(scope: CallerScope, statements: Sequence[Node]) -> str | None:
    """Recognize a method without a result whose only side effects are in one final `if`."""
    *before, last = statements
    condition = last.child_by_field_name("condition")
    if last.type != "if_statement" or last.child_by_field_name("alternative") or not condition:
        return None
    if any(find_descendants(last, ["throw_statement"])):  # "Does nothing" misdescribes a check.
        return None
    for statement in before:
        if statement.type != "local_variable_declaration" or scope.has_side_effects(statement):
            return None
        scope.advance(statement)
    positive, negative = (describe_condition(scope, condition, flag) for flag in (False, True))
    if positive is None or negative is None:
        return None
    if len(_NEGATION.findall(negative)) > len(_NEGATION.findall(positive)):
        return f"Does nothing unless {positive}."
    return f"Does nothing if {negative}."


def describe_delegation(scope: CallerScope, statement: Node, name: str) -> str | None:
    """Recognize a call of an overload of the method or constructor `name`, with default values."""
    is_constructor = statement.type == "explicit_constructor_invocation"
    call = statement if is_constructor else next(iter(get_code_children(statement)), statement)
    if is_constructor:
        is_overload = scope.get_field_text(call, "constructor") == "this"
    else:
        is_overload = (
            call.type == "method_invocation"
            and scope.get_field_text(call, "name") == name
            and scope.get_field_text(call, "object") in ("", "this")
        )
    nodes = get_code_children(call.child_by_field_name("arguments")) if is_overload else []
    arguments = [scope.get_text(node) for node in nodes]
    defaults = [node for node in nodes if scope.get_text(node) not in scope.parameters]
    is_quotable = all(_is_default_value(scope, node) or scope.get_code(node) for node in defaults)
    if not is_quotable or not any(_is_default_value(scope, node) for node in defaults):
        return None
    # `new` would not compile for an abstract class, or for a private constructor.
    callee = "this" if is_constructor else name
    code = format_code(f"{callee}({', '.join(arguments)})", max_length=90)
    return code and f"Equivalent to `{code}`."


def describe_resets(scope: CallerScope, statements: Sequence[Node], name: str) -> str | None:
    """Describe the fields that the method `name` always resets, unless `name` mentions them."""
    resets: list[str] = []
    local_names = {
        scope.get_field_text(declarator, "name")
        for statement in statements
        for declarator in find_descendants(statement, ["variable_declarator"])
    }
    if any(find_exits(statement) for statement in statements[:-1]):
        return None
    # Read backwards, because a later call or assignment could change the field again.
    later_code = ""
    for statement in reversed(statements):
        code = scope.get_text(statement)
        match = _RESET.fullmatch(code)
        if match and match[1] not in (*local_names, *scope.parameters):
            field, value = match[2], match[3]
            is_named = not get_stems(field).isdisjoint(get_stems(name))
            if not is_named and not re.search(rf"\b{field}\b", later_code):
                resets.append(
                    f"sets `{field}` to {quote_code(value)}" if value else f"clears `{field}`"
                )
        elif not _has_known_effects(scope, statement):
            break
        later_code += f" {code}"
    # Naming some of many resets would suggest that there are no others.
    reset_count = sum(bool(_RESET.fullmatch(scope.get_text(node))) for node in statements)
    if not resets or reset_count > _MAX_RESETS or len(resets) == len(statements):
        return None
    return f"Also {' and '.join(reversed(resets))}."


def _is_default_value(scope: CallerScope, node: Node) -> bool:
    """Whether `node` is a constant, an empty object, or an expression without a parameter."""
    text = scope.get_text(node)
    if CONSTANT.fullmatch(text) or _EMPTY_ARGUMENT.fullmatch(text):
        return True
    names = map(scope.get_text, find_descendants(node, ["identifier"]))
    return scope.get_code(node) is not None and set(names).isdisjoint(scope.parameters)


def _has_known_effects(scope: CallerScope, statement: Node) -> bool:
    """Whether `statement` has no side effect but assignments."""
    calls = find_descendants(statement, ["method_invocation"])
    return not any(map(scope.has_side_effects, calls))
