"""Tracks which expressions of a function body a caller could evaluate before the call."""

import re
from collections.abc import Collection, Iterator

from tree_sitter import Node

from ..languages import Language
from ..parser import COMMENT_KINDS, find_descendants, get_code_children, get_node_text

BLOCK_KINDS = ("block", "constructor_body", "compound_statement")
DEFERRED_KINDS = ("lambda_expression", "class_body")
"""Their code does not run where it is written."""
CONSTANT = re.compile(
    r"-?\d[\w.]*|null|nullptr|true|false|\"[^\"]*\"|'[^']+'"
    r"|(?:\w+(?:\.|::))*[A-Z][A-Z\d_]+|[\w.]+\.class"
)

_MAX_CODE_LENGTH = 48
_DECLARATION_KINDS = ("variable_declarator", "init_declarator", "declaration")
_ASSIGNMENT_KINDS = ("assignment_expression", "update_expression")
_CALL_KINDS = ("method_invocation", "call_expression", "explicit_constructor_invocation")
_UNQUOTABLE_KINDS = (
    *DEFERRED_KINDS,
    *_ASSIGNMENT_KINDS,
    *COMMENT_KINDS,
    "switch_expression",
    "multiline_string_fragment",
)
_PRIMARY_KINDS = ("method_invocation", "field_access", "identifier", "array_access")
# By convention, a method with such a name changes no state.
_QUERY_NAME = re.compile(
    r"(?:get(?!And|Or(?!Default))|is|has|can|contains|equals|to|as|empty)(?:[A-Z]\w*)?"
    r"|compareTo|size|length|exists|startsWith|endsWith|matches|(?:i|lastI)ndexOf|charAt|trim|of|valueOf"
    r"|name|ordinal|min|max|abs|sqrt|pow|round|floor|ceil|\w+Value|keySet|values|singleton\w*"
)
_CHECK_NAME = re.compile(
    r"(?:require|assert)(?:[A-Z]\w*)?|check(?:Not\w+|\w*Index|Argument|State|Closed|Open|Range)"
)
_LOCK_RESOURCE = re.compile(r"try\s*\(\w*Lock \w+ = [\w.]+\(\)\)")
_LOG_CALL = re.compile(r"(?i)(?:this\.)?_?(?:log|logger)\.\w+\(|\w+\.printStackTrace\(\)")


class CallerScope:
    """The state of a body after the statements passed to `advance`."""

    def __init__(self, text: str, language: Language, parameters: Collection[str]) -> None:
        self.text, self.language, self.parameters = text, language, parameters
        self._hidden_names: set[str] = set()
        self._initializers: dict[str, str] = {}
        self._mutated_names: set[str] = set()
        self.has_changed_state = False

    def get_text(self, node: Node | None) -> str:
        return get_node_text(node, self.text) if node else ""

    def get_field_text(self, node: Node, field_name: str) -> str:
        return self.get_text(node.child_by_field_name(field_name))

    def advance(self, statement: Node) -> None:
        """Account for the variables that `statement` declares or assigns, and its side effects."""
        if is_guard(statement):  # Its branch exits, so only its condition precedes what follows.
            statement = statement.child_by_field_name("condition") or statement
        has_side_effects = self.has_side_effects(statement)
        for node in find_descendants(statement, (*_DECLARATION_KINDS, *_ASSIGNMENT_KINDS)):
            fields = map(node.child_by_field_name, ("name", "declarator", "left"))
            target = next(filter(None, fields), node)
            if target.type == "field_access" or not (
                name := self.get_text(next(find_descendants(target, ["identifier"]), None))
            ):
                continue
            value = node.child_by_field_name("value") if node.parent == statement else None
            code = self.get_code(value) if value and value.type in _PRIMARY_KINDS else None
            self._hidden_names.add(name)
            self._initializers.pop(name, None)
            if code:
                self._initializers[name] = code
        for test in find_descendants(statement, ["instanceof_expression"]):
            for pattern in get_code_children(test)[1:]:
                self._hidden_names.update(map(self.get_text, _find_variables(pattern)))
        if has_side_effects:
            self.has_changed_state = True
            self._initializers.clear()
            self._mutated_names.update(map(self.get_text, _find_variables(statement)))

    def has_side_effects(self, node: Node) -> bool:
        """Whether `node` assigns, or calls anything but a query, a check or a logger."""
        for child in find_descendants(node, (*_CALL_KINDS, *_ASSIGNMENT_KINDS), DEFERRED_KINDS):
            callee = self.get_field_text(child, "name") or self.get_field_text(child, "function")
            name = re.split(r"\W", callee)[-1]
            is_harmless = _QUERY_NAME.fullmatch(name) or _CHECK_NAME.fullmatch(name)
            if not is_harmless and not self.is_log_call(child):
                return True
        return False

    def is_log_call(self, node: Node) -> bool:
        return _LOG_CALL.match(self.get_text(node)) is not None

    def get_code(self, node: Node) -> str | None:
        """Return `node` on one line, with each local variable replaced by its initializer.

        Return None if it is long, has side effects, or may have had another value at the call.
        """
        if self.has_side_effects(node) or any(find_descendants(node, _UNQUOTABLE_KINDS)):
            return None
        if self.has_changed_state and not self._is_unaffected(node):
            return None
        parts: list[str] = []
        offset = node.start_byte
        for variable in _find_variables(node):
            if (name := self.get_text(variable)) in self._hidden_names:
                if name not in self._initializers:
                    return None
                parts += self.text[offset : variable.start_byte], self._initializers[name]
                offset = variable.end_byte
        return format_code("".join([*parts, self.text[offset : node.end_byte]]))

    def _is_unaffected(self, node: Node) -> bool:
        """Whether `node` reads only constants, and parameters that no side effect can reach."""
        if CONSTANT.fullmatch(self.get_text(node)):
            return True
        names = [self.get_text(variable) for variable in _find_variables(node)]
        if node.type == "identifier":
            return names[0] in self.parameters
        calls = find_descendants(node, ["method_invocation"])
        return (
            all(call.child_by_field_name("object") for call in calls)
            and not any(find_descendants(node, ["this", "super"]))
            and all(
                name[0].isupper() or (name in self.parameters and name not in self._mutated_names)
                for name in names
            )
        )


def format_code(code: str, max_length: int = _MAX_CODE_LENGTH) -> str | None:
    """Return `code` on one line, or None if it is too long or cannot be put in backticks."""
    code = re.sub(r"\s*[\r\n]\s*", " ", re.sub(r"(?<=\()\s*[\r\n]\s*|\s*[\r\n]\s*(?=\.)", "", code))
    return code if len(code) <= max_length and code.isprintable() and "`" not in code else None


def get_statements(node: Node | None) -> list[Node]:
    """Return the statements of a block, or `node` itself if it is a single statement."""
    return [node] if node and node.type not in BLOCK_KINDS else get_code_children(node)


def unwrap_locks(statements: list[Node], text: str) -> list[Node]:
    """Return the statements under a lock, if that is all that `statements` do."""
    while len(statements) == 1 and (
        statements[0].type == "synchronized_statement"
        or (
            _LOCK_RESOURCE.match(get_node_text(statements[0], text))
            and statements[0].child_count == 3
        )
    ):
        statements = get_statements(statements[0].child_by_field_name("body"))
    return statements


def get_result(statement: Node) -> Node | None:
    """Return the expression of a `return`, or `statement` itself if it returns no value."""
    if statement.type != "return_statement":
        return None
    return strip_parentheses(next(iter(get_code_children(statement)), statement))


def is_guard(statement: Node) -> bool:
    """Whether `statement` is an `if` without `else` that ends in its only exit."""
    if statement.type != "if_statement" or statement.child_by_field_name("alternative"):
        return False
    *before, last = get_statements(statement.child_by_field_name("consequence")) or [statement]
    return last.type in ("return_statement", "throw_statement") and not any(map(find_exits, before))


def is_search_loop(statement: Node) -> bool:
    """Whether `statement` is a loop that only a final `if (...) return ...;` exits early."""
    if statement.type not in ("enhanced_for_statement", "for_statement"):
        return False
    steps = get_statements(statement.child_by_field_name("body"))
    exits = list(find_descendants(statement, ("return_statement", "break_statement")))
    return (
        len(exits) == 1 and bool(steps) and is_guard(steps[-1]) and find_exits(steps[-1]) == exits
    )


def find_exits(node: Node) -> list[Node]:
    """Return the `return` statements in `node`, except those of lambdas and nested classes."""
    return list(find_descendants(node, ["return_statement"], DEFERRED_KINDS))


def get_operator(node: Node) -> str:
    operator = node.child_by_field_name("operator")
    return operator.type if operator else ""


def strip_parentheses(node: Node) -> Node:
    while node.type in ("parenthesized_expression", "condition_clause"):
        if len(children := get_code_children(node)) != 1:
            break
        [node] = children
    return node


def _find_variables(node: Node) -> Iterator[Node]:
    """Yield the identifiers in `node` that are not the name of a method or a qualified field."""
    member_offsets = {
        member.start_byte
        for parent in find_descendants(node, ("method_invocation", "field_access"))
        if (member := parent.child_by_field_name("name") or parent.child_by_field_name("field"))
    }
    identifiers = find_descendants(node, ["identifier"])
    return (identifier for identifier in identifiers if identifier.start_byte not in member_offsets)
