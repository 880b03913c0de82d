"""The `LanguageSupport` of Java."""

import html
import re
from collections.abc import Iterable, Sequence
from itertools import takewhile

from tree_sitter import Node

from ..doc_formatter import DocComment, create_block_comment_edit
from ..doc_parser import get_simple_name, is_banner, join_first_paragraph, strip_comment_margins
from ..edits import Edit
from ..functions import Function
from ..parser import find_descendants, get_code_children, get_node_text, parse, parse_ascii
from ..positions import LineIndex
from ..signature import Signature
from ..support import SELF_RECEIVERS, LanguageSupport
from ..tokens import Token, tokenize_code
from .constructors import wrap_in_class
from .lexer import BRACKET
from .masking import mask_method
from .methods import CONSTRUCTOR_KINDS, find_java_methods, get_parameter_names
from .normalization import normalize_syntax, normalize_unicode_escapes

_ESCAPED_DELIMITER = re.compile(r"\\u+(?i:00(?:0a|0d|22|27|2a|2f|5c))")
_MARKDOWN_BLOCK = re.compile(r"#{1,6} |```|[-*+] |1[.)] |[>|]")
_MARKDOWN_INLINE = re.compile(
    r"(?P<ticks>`+)(?P<code>.+?)(?P=ticks)|\\(?P<escaped>[^\w\s])"
    r"|\[(?P<label>[^][]+)\](?:\([^)]*\)|\[[^]]*\])"
    r"|(?<![\w\]])\[`?(?P<reference>[\w.#/$]+)(?:\([^)]*\))?`?\]"
    r"|(?<![\w*])(?P<marker>\*{1,3}|_{1,3})(?P<emphasis>[^\s*_].{0,200}?)(?<!\s)(?P=marker)(?!\w)"
)


class JavaSupport(LanguageSupport):
    bracket_pattern = BRACKET

    def reparse(self, text: str, root: Node) -> Node:
        # An escaped delimiter can turn what parses as a comment or a literal into code.
        if "\\u" in text and (root.has_error or _ESCAPED_DELIMITER.search(text)):
            text = normalize_unicode_escapes(text)
            root = parse_ascii(text, "java")
        if root.has_error and (rewritten := normalize_syntax(text)) != text:
            root = parse_ascii(rewritten, "java")
        return root

    def is_self_call(self, tokens: Sequence[Token], index: int) -> bool:
        if index >= 2 and tokens[index - 1].text == "::":
            return tokens[index - 2].text in SELF_RECEIVERS
        return super().is_self_call(tokens, index)

    def find_functions(self, text: str) -> tuple[list[Function], Iterable[Function]]:
        return find_java_methods(text)

    def parse_signature(self, function: Function) -> Signature:
        return _parse_java_signature(function)

    def mask_name(self, function: str) -> tuple[str, list[Token]]:
        name, code, is_constructor = mask_method(function)
        if is_constructor:
            # The slice removes the tokens of the enclosing class.
            return name, tokenize_code(wrap_in_class(code), "java")[3:-1]
        return name, tokenize_code(code, "java")

    def extract_first_paragraph(self, doc: str) -> str:
        lines = [] if is_banner(doc) else strip_comment_margins(doc)
        if not doc.startswith("///"):
            return join_first_paragraph(lines)
        prose = takewhile(lambda line: not _MARKDOWN_BLOCK.match(line.strip()), lines)
        return _MARKDOWN_INLINE.sub(_render_markdown_inline, join_first_paragraph(prose))

    def create_doc_edit(self, lines: LineIndex, function: Function, comment: DocComment) -> Edit:
        return create_block_comment_edit(
            lines, function, comment, escape_javadoc, _format_code, "@param <{}>"
        )


SUPPORT = JavaSupport()


def escape_javadoc(summary: str) -> str:
    # javac reads \u as an escape even in a comment.
    escaped = html.escape(summary, quote=False)
    return escaped.replace("\\", "&#92;").replace("@", "&#64;").replace("*/", "*&#47;")


def _format_code(code: str) -> str:
    # `{@code}` has no escapes.
    if re.search(r"[{}@\\]|\*/", code):
        return f"<code>{escape_javadoc(code)}</code>"
    return f"{{@code {code}}}"


def _render_markdown_inline(match: re.Match[str]) -> str:
    if literal := match["code"] or match["escaped"]:
        return html.escape(literal)  # so that `List<B>` is not stripped as an HTML tag
    return match["label"] or match["emphasis"] or get_simple_name(match["reference"])


def _get_names(nodes: list[Node], kind: str, text: str) -> tuple[str, ...]:
    """Return the first name of type `kind` in each node, outside annotations and default values."""
    skipped = ("modifiers", "annotation", "marker_annotation", "parameter_list")
    names = (next(find_descendants(node, [kind], within=skipped), None) for node in nodes)
    return tuple(get_node_text(name, text) for name in names if name)


def _parse_java_signature(function: Function) -> Signature:
    text = wrap_in_class(function.text)
    kinds = ["method_declaration", *CONSTRUCTOR_KINDS]
    method = next(find_descendants(parse(text, "java"), kinds), None)
    if method is None:
        return Signature()
    parameters = get_parameter_names(method.child_by_field_name("parameters"), text)
    type_parameters = get_code_children(method.child_by_field_name("type_parameters"))
    return_type = method.child_by_field_name("type")
    throws = next((child for child in method.children if child.type == "throws"), None)
    return Signature(
        type_parameters=_get_names(type_parameters, "type_identifier", text),
        parameters=parameters or function.record_components,
        returns=return_type is not None and return_type.type != "void_type",
        exceptions=tuple(
            get_node_text(node, text).split()[-1] for node in get_code_children(throws)
        ),
        is_constructor=method.type in CONSTRUCTOR_KINDS,
    )
