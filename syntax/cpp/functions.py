"""C++ function definitions, and the comments that headers keep on their declarations."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from ..doc_parser import BANNER_LINE, is_banner
from ..functions import Function
from ..limits import check_file_limits
from ..parser import SiblingIndex, get_node_text, parse, query_nodes
from ..positions import LINE_END
from .preprocessing import MaskedSource, mask_source

CLASS_KINDS = ("class_specifier", "struct_specifier", "union_specifier")
_PREFIX_KINDS = ("linkage_specification", "friend_declaration", "template_declaration")
_NAME_KINDS = ("identifier", "field_identifier", "operator_name", "operator_cast")
_TRANSPARENT_DECLARATORS = ("parenthesized_declarator", "attributed_declarator")
_DOXYGEN_START = re.compile(r"/\*\*\s")
_COMMENT_END = re.compile(r"\*/[ \t]*\r?\n?[ \t]*\Z")
_DOXYGEN_LINE = re.compile(r"\s*(?:(?:///|//!|/\*[*!]).*\w|/\*[*!]\s*$)")


def parse_cpp(text: str) -> Node:
    """Parse `text` with its macros masked, as they make the grammar lose whole classes."""
    return parse(mask_source(text).text, "cpp")


def find_cpp_functions(text: str) -> list[Function]:
    return _find_functions(text, "function_definition")


def find_cpp_declarations(text: str) -> list[Function]:
    """Return the functions that are declared without a body."""
    check_file_limits(text, "cpp")
    return _find_functions(text, "declaration", "field_declaration")


def walk_declarators(declaration: Node) -> Iterator[Node]:
    """Yield the nested declarators from the outermost inward, and last the name, if any."""
    node = declaration.child_by_field_name("declarator")
    while node is not None:
        yield node
        if node.type in _NAME_KINDS:
            return
        # An abstract declarator has no name: an identifier in it is an array size.
        suffixes = ("declarator",) if "abstract" in node.type else ("declarator", *_NAME_KINDS)
        unlabeled = (child for child in node.named_children if child.type.endswith(suffixes))
        node = (
            node.child_by_field_name("declarator")
            or node.child_by_field_name("name")
            or next(unlabeled, None)
        )


def find_function_declarator(node: Node) -> Node | None:
    """Return the declarator with the function's own parameters, or None if `node` is no function.

    That is the one nearest the name: `int (*f(bool))(int)` is a function, `int (*f)(int)` is not.
    """
    function_declarator = None
    for declarator in walk_declarators(node):
        if declarator.type == "operator_cast":
            nested = walk_declarators(declarator)
            return next((inner for inner in nested if "function" in inner.type), None)
        if declarator.type == "function_declarator":
            if function_declarator:  # a macro call supplies the name, as in `void NAME(x)(int)`
                return None
            function_declarator = declarator
        elif declarator.type.endswith("declarator") and (
            declarator.type not in _TRANSPARENT_DECLARATORS
        ):
            function_declarator = None
    return function_declarator


def _find_functions(text: str, *kinds: str) -> list[Function]:
    masked = mask_source(text)
    siblings = SiblingIndex()
    functions = (
        _create_function(node, text, masked, siblings)
        for node in query_nodes(parse(masked.text, "cpp"), "cpp", *kinds)
        if node.type != "function_definition" or node.child_by_field_name("body")
    )
    return [function for function in functions if function]


def _create_function(
    node: Node, text: str, masked: MaskedSource, siblings: SiblingIndex
) -> Function | None:
    if (declarator := find_function_declarator(node)) is None:
        return None
    *outer_declarators, name_node = walk_declarators(node)
    is_conversion = name_node.type == "operator_cast"
    # Any other without a return type is a constructor, a destructor or a macro such as TEST(a, b).
    if name_node.type not in _NAME_KINDS or not (is_conversion or node.child_by_field_name("type")):
        return None
    name_end = declarator.start_byte if is_conversion else name_node.end_byte
    name = text[name_node.start_byte : name_end].rstrip()
    class_name = ""
    for outer in outer_declarators:
        if scope := outer.child_by_field_name("scope"):
            class_name = get_node_text(scope, text).partition("<")[0]
    declaration = node
    while declaration.parent and declaration.parent.type == "template_declaration":
        declaration = declaration.parent
    if class_node := _find_enclosing_class(declaration):
        class_name_node = class_node.child_by_field_name("name")
        class_name = get_node_text(class_name_node, text) if class_name_node else ""
        is_public = _is_public_member(declaration, class_node, masked.text, siblings)
    else:
        is_static = any(get_node_text(child, text) == "static" for child in node.children)
        is_public = not is_static and not _is_in_anonymous_namespace(declaration)
    if name == class_name.partition("<")[0]:
        return None
    outermost = declaration
    while outermost.parent and outermost.parent.type in _PREFIX_KINDS:
        outermost = outermost.parent
    start = masked.find_declaration_start(declaration.start_byte, node.end_byte)
    prefix_start = masked.find_declaration_start(outermost.start_byte, node.end_byte)
    return Function(
        language="cpp",
        name=name,
        name_start=name_node.start_byte,
        start=start,
        text=text[start : declaration.end_byte],
        doc=_find_comment_above(outermost, prefix_start, text, siblings)
        or _find_doxygen_before(start, text),
        class_name=class_name,
        is_public=is_public,
        is_override=any(child.type == "virtual_specifier" for child in declarator.children),
        has_syntax_error=declaration.has_error,
        prefix_length=start - prefix_start,
    )


def _find_enclosing_class(member: Node) -> Node | None:
    body = member.parent
    while body is not None and body.type.startswith("preproc_"):
        body = body.parent
    parent = body.parent if body else None
    return parent if parent and parent.type in CLASS_KINDS else None


def _is_public_member(member: Node, class_node: Node, text: str, siblings: SiblingIndex) -> bool:
    node: Node | None = member
    while node is not None and node != class_node:
        if specifier := next(siblings.iter_preceding(node, "access_specifier"), None):
            return get_node_text(specifier, text) == "public"
        node = node.parent
    return class_node.type != "class_specifier"


def _is_in_anonymous_namespace(node: Node) -> bool:
    scope = node.parent
    while scope is not None:
        if scope.type == "namespace_definition" and scope.child_by_field_name("name") is None:
            return True
        scope = scope.parent
    return False


def _find_comment_above(node: Node, start: int, text: str, siblings: SiblingIndex) -> str | None:
    """Return the consecutive comments directly above `start`; C++ has no single doc syntax."""
    comment_start = start
    for comment in siblings.iter_preceding_comments(node):
        gap = text[comment.end_byte : comment_start]
        before = text[max(0, comment.start_byte - 200) : comment.start_byte].rstrip(" \t")
        is_detached = max(gap.count("\n"), gap.count("\r")) > 1
        is_trailing = before[-1:] not in ("", "\n", "\r") and not _DOXYGEN_START.match(
            text, comment.start_byte
        )
        if is_detached or is_trailing:
            break
        comment_start = comment.start_byte
    doc = text[comment_start:start].rstrip()
    return doc if doc and not is_cpp_banner(doc) else None


def is_cpp_banner(comment: str) -> bool:
    """Like `is_banner`, but a Doxygen comment that is framed by slashes is no banner."""
    text_lines = (line for line in LINE_END.split(comment) if not BANNER_LINE.match(line))
    return is_banner(comment) and not any(map(_DOXYGEN_LINE.match, text_lines))


def _find_doxygen_before(start: int, text: str) -> str | None:
    """Search the text: near an unknown macro, the parser may attach the comment to another node."""
    if (end := _COMMENT_END.search(text, max(0, start - 200), start)) is None:
        return None
    comment_start = max(0, text.rfind("/*", 0, end.start()))
    return text[comment_start:start].rstrip() if _DOXYGEN_START.match(text, comment_start) else None
