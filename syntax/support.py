"""The operations that differ by language. Each language's package implements them once."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, ClassVar

from tree_sitter import Node

from .edits import Edit
from .functions import Function
from .languages import Language
from .positions import LineIndex

if TYPE_CHECKING:
    from .doc_formatter import DocComment
    from .signature import Signature
    from .tokens import Token

SELF_RECEIVERS = ("this", "super", "self", "cls")


class LanguageSupport(ABC):
    bracket_pattern: ClassVar[re.Pattern[str]]
    """Matches comments, literals and brackets, and captures only the brackets."""

    def reparse(self, text: str, root: Node) -> Node:
        """Return a better tree than `root` for the ASCII `text`, where the grammar lacks syntax."""
        return root

    def normalize_file(self, text: str) -> str:
        """Return `text`, with the same length, in the form in which its functions are parsed."""
        return text

    def find_docstring(self, node: Node) -> Node | None:
        """Return the descendant of `node` that is its doc comment but parses as code."""
        return None

    def is_self_call(self, tokens: "Sequence[Token]", index: int) -> bool:
        """Whether the identifier at `index` is declared, or called without another receiver."""
        if index + 1 == len(tokens) or tokens[index + 1].text != "(":
            return False
        previous = tokens[max(index - 1, 0)].text
        if previous in (".", "->"):
            return tokens[max(index - 2, 0)].text in SELF_RECEIVERS
        return previous not in ("new", "@")

    def find_references(self, tokens: "Sequence[Token]") -> set[int]:
        """Return the indexes of the tokens that may name a function of the same class or file."""
        return {index for index in range(len(tokens)) if self.is_self_call(tokens, index)}

    def find_declared_name(self, function: str, tokens: "Sequence[Token]") -> str:
        """Return the name of `function`, which has `tokens`, even if it has syntax errors."""
        return self.mask_name(function)[0]

    @abstractmethod
    def find_functions(self, text: str) -> tuple[list[Function], Iterable[Function]]:
        """Return the definitions in source order, and the methods that have no body."""

    @abstractmethod
    def parse_signature(self, function: Function) -> "Signature":
        """Return the parts of `function` that get doc tags."""

    @abstractmethod
    def mask_name(self, function: str) -> "tuple[str, list[Token]]":
        """Return the declared name, and the tokens with it and its recursive calls masked."""

    @abstractmethod
    def extract_first_paragraph(self, doc: str) -> str:
        """Return the start of the doc comment `doc` on one line, without its delimiters."""

    @abstractmethod
    def create_doc_edit(self, lines: LineIndex, function: Function, comment: "DocComment") -> Edit:
        """Return the edit that inserts `comment` for `function` in the file `lines`."""


@cache
def get_support(language: Language) -> LanguageSupport:
    return import_module(f".{language}.support", __package__).SUPPORT
