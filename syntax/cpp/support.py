"""The `LanguageSupport` of C++."""

import re
from collections.abc import Iterable, Sequence
from itertools import chain

from tree_sitter import Node

from ..doc_formatter import DocComment, create_block_comment_edit
from ..doc_parser import join_first_paragraph, strip_comment_margins
from ..edits import Edit
from ..functions import Function
from ..java.lexer import BRACKET
from ..masking import extract_function_name
from ..parser import find_descendants, get_code_children, get_node_text
from ..positions import LineIndex
from ..signature import Signature
from ..support import LanguageSupport
from ..tokens import Token, tokenize_code
from .functions import (
    find_cpp_declarations,
    find_cpp_functions,
    find_function_declarator,
    is_cpp_banner,
    parse_cpp,
    walk_declarators,
)
from .preprocessing import mask_source
from .references import find_declared_name, find_references

_FRIEND = re.compile(r"\bfriend\b")
# `void` may be followed by a calling convention, or be the argument of an export macro.
_VOID_RETURN_TYPE = re.compile(r"\b(?:void|VOID)\)?(?:\s+\w+)*\s*\Z")


class CppSupport(LanguageSupport):
    bracket_pattern = BRACKET

    def normalize_file(self, text: str) -> str:
        return mask_source(text).text

    def find_references(self, tokens: Sequence[Token]) -> set[int]:
        return find_references(tokens)

    def find_declared_name(self, function: str, tokens: Sequence[Token]) -> str:
        return find_declared_name(function, tokens)

    def find_functions(self, text: str) -> tuple[list[Function], Iterable[Function]]:
        # `map` defers the second parse until a caller iterates.
        return find_cpp_functions(text), chain.from_iterable(map(find_cpp_declarations, [text]))

    def parse_signature(self, function: Function) -> Signature:
        return _parse_cpp_signature(function.text)

    def mask_name(self, function: str) -> tuple[str, list[Token]]:
        # Parse again: near a macro, error recovery depends on the length of the name.
        name, masked = extract_function_name(function, "cpp")
        tokens = tokenize_code(masked, "cpp")
        return name or find_declared_name(function, tokens), tokens

    def extract_first_paragraph(self, doc: str) -> str:
        return "" if is_cpp_banner(doc) else join_first_paragraph(strip_comment_margins(doc))

    def create_doc_edit(self, lines: LineIndex, function: Function, comment: DocComment) -> Edit:
        return create_block_comment_edit(
            lines, function, comment, _escape_doxygen, _format_code, "@tparam {}"
        )


SUPPORT = CppSupport()


def _escape_doxygen(summary: str) -> str:
    escaped = re.sub(r"[\\@<>&#%$]", r"\\\g<0>", summary)
    return escaped.replace("*/", "* /").replace("/*", "/ *")


def _format_code(code: str) -> str:
    # A Markdown code span has no escapes.
    return _escape_doxygen(code) if re.search(r"[\\@]|\*/|/\*", code) else f"`{code}`"


def _parse_cpp_signature(text: str) -> Signature:
    text = _FRIEND.sub("", text)  # invalid outside a class
    definition = next(find_descendants(parse_cpp(text), ["function_definition"]), None)
    declarator = find_function_declarator(definition) if definition else None
    if definition is None or declarator is None:
        return Signature()
    template = definition.parent.child_by_field_name("parameters") if definition.parent else None
    return Signature(
        type_parameters=_get_cpp_parameter_names(template, text),
        parameters=_get_cpp_parameter_names(declarator.child_by_field_name("parameters"), text),
        returns=_returns_value(definition, declarator, text),
    )


def _get_cpp_parameter_names(parameter_list: Node | None, text: str) -> tuple[str, ...]:
    names = map(_find_cpp_parameter_name, get_code_children(parameter_list))
    return tuple(get_node_text(name, text) for name in names if name and "identifier" in name.type)


def _find_cpp_parameter_name(parameter: Node) -> Node | None:
    if parameter.type == "template_template_parameter_declaration":
        parameter = parameter.named_children[-1]
    if parameter.type == "optional_type_parameter_declaration":
        return parameter.child_by_field_name("name")
    is_type = "type_parameter" in parameter.type
    candidates = get_code_children(parameter) if is_type else list(walk_declarators(parameter))
    return candidates[-1] if candidates else None


def _returns_value(definition: Node, declarator: Node, text: str) -> bool:
    outermost = next(
        node for node in walk_declarators(definition) if node.type != "attributed_declarator"
    )
    if outermost != declarator:  # a pointer, a reference or a conversion operator
        return True
    for child in declarator.children:
        if child.type == "trailing_return_type":
            return get_node_text(child, text).removeprefix("->").strip() != "void"
    return_type = definition.child_by_field_name("type")
    if return_type and return_type.type == "placeholder_type_specifier":
        statements = find_descendants(
            definition, ["return_statement"], within=["lambda_expression"]
        )
        return any(map(get_code_children, statements))
    return not _VOID_RETURN_TYPE.search(text, 0, declarator.start_byte)
