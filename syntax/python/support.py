"""The `LanguageSupport` of Python."""

import re
from collections.abc import Iterable, Sequence

from tree_sitter import Node

from ..doc_formatter import DocComment
from ..doc_parser import join_first_paragraph
from ..edits import Edit
from ..functions import Function
from ..java.lexer import LITERAL
from ..positions import LINE_END, LineIndex
from ..signature import Signature
from ..support import LanguageSupport
from ..tokens import Token, mask_name_tokens
from .docstring_parts import parse_python_signature, strip_quotes
from .docstring_writer import create_docstring_edit
from .functions import find_docstring, find_python_functions, join_bracketed_lines
from .references import find_declared_name, find_references


class PythonSupport(LanguageSupport):
    bracket_pattern = re.compile(rf"#[^\r\n]*|'''[\s\S]*?'''|{LITERAL}|([(){{}}\[\]])")

    def normalize_file(self, text: str) -> str:
        return join_bracketed_lines(text)

    def find_docstring(self, node: Node) -> Node | None:
        return find_docstring(node)

    def find_references(self, tokens: Sequence[Token]) -> set[int]:
        return find_references(tokens)

    def find_declared_name(self, function: str, tokens: Sequence[Token]) -> str:
        return find_declared_name(tokens)

    def find_functions(self, text: str) -> tuple[list[Function], Iterable[Function]]:
        return find_python_functions(text), []

    def parse_signature(self, function: Function) -> Signature:
        return parse_python_signature(function)

    def mask_name(self, function: str) -> tuple[str, list[Token]]:
        return mask_name_tokens(function, "python")

    def extract_first_paragraph(self, doc: str) -> str:
        return join_first_paragraph(LINE_END.split(strip_quotes(doc)))

    def create_doc_edit(self, lines: LineIndex, function: Function, comment: DocComment) -> Edit:
        return create_docstring_edit(lines, function, comment)


SUPPORT = PythonSupport()
