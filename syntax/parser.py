"""Parses with tree-sitter. The input is normalized to ASCII, so byte offsets count characters."""

import importlib
import re
import threading
from bisect import bisect_left
from collections.abc import Collection, Iterator
from functools import cache, lru_cache
from itertools import takewhile

import tree_sitter
from tree_sitter import Node

from .languages import Language
from .limits import check_declaration_depth
from .support import get_support

COMMENT_KINDS = frozenset({"comment", "line_comment", "block_comment"})
FILLER = "Z"
"""Replaces an identifier character that the parser does not support."""

_UNSUPPORTED_CHARACTER = re.compile(r"[^\x01-\x7f]|\r(?!\n)")
_thread_parsers = threading.local()
_MIN_CACHED_CHARACTERS = 2000  # most functions are shorter, and would evict their file


@cache
def _load_grammar(language: Language) -> tree_sitter.Language:
    return tree_sitter.Language(importlib.import_module(f"tree_sitter_{language}").language())


def _replace_character(match: re.Match[str]) -> str:
    character = match.group()
    if character == "\r":
        return "\n"
    return " " if character.isspace() or character in "\ufeff\x00" else FILLER


def parse(text: str, language: Language) -> Node:
    """Return the root node. `Node.text` is normalized, so slice `text` for a node's source."""
    return (_parse_text if len(text) < _MIN_CACHED_CHARACTERS else _parse_cached)(text, language)


def _parse_text(text: str, language: Language) -> Node:
    normalized = _UNSUPPORTED_CHARACTER.sub(_replace_character, text)
    return get_support(language).reparse(normalized, parse_ascii(normalized, language))


# The functions, the classes and the lint rules of a file all read its tree.
_parse_cached = lru_cache(maxsize=2)(_parse_text)


def parse_ascii(text: str, language: Language) -> Node:
    parsers = vars(_thread_parsers)
    if language not in parsers:
        parsers[language] = tree_sitter.Parser(_load_grammar(language))
    return parsers[language].parse(text.encode("ascii")).root_node


def get_node_text(node: Node, text: str) -> str:
    return text[node.start_byte : node.end_byte]


def find_descendants(
    root: Node, kinds: Collection[str], within: Collection[str] = ()
) -> Iterator[Node]:
    """Yield nodes with a type in `kinds`, in source order. Do not descend into `within` types."""
    stack = [root]
    while stack:
        node = stack.pop()
        kind = node.type
        if kind in kinds:
            yield node
        if kind not in within or node is root:
            stack.extend(reversed(node.named_children))


@cache
def _compile_query(language: Language, kinds: tuple[str, ...]) -> tree_sitter.Query:
    return tree_sitter.Query(_load_grammar(language), " ".join(f"({kind}) @node" for kind in kinds))


def query_nodes(root: Node, language: Language, *kinds: str) -> list[Node]:
    """Like `find_descendants`, but with a native query, which is faster on a whole file.

    Raises `InputError` if the matches nest deeper than `MAX_DECLARATION_DEPTH`.
    """
    return list(_run_query(root, language, kinds))


@lru_cache(maxsize=8)
def _run_query(root: Node, language: Language, kinds: tuple[str, ...]) -> list[Node]:
    nodes = tree_sitter.QueryCursor(_compile_query(language, kinds)).captures(root).get("node", [])
    nodes.sort(key=lambda node: node.start_byte)
    check_declaration_depth(node.byte_range for node in nodes)
    return nodes


def count_errors(text: str, language: Language) -> int:
    error_count = 0
    stack = [parse(text, language)]
    while stack:
        node = stack.pop()
        error_count += node.is_error or node.is_missing
        stack.extend(child for child in node.children if child.has_error)
    return error_count


def get_code_children(node: Node | None) -> list[Node]:
    """Return the named children of `node` that are not comments."""
    children = node.named_children if node else []
    return [child for child in children if child.type not in COMMENT_KINDS]


class SiblingIndex:
    """Iterates over preceding siblings; tree-sitter's `prev_sibling` takes linear time.

    It caches child lists by node ID, so an instance is valid for one tree only.
    """

    def __init__(self) -> None:
        self._children: dict[tuple[int, str | None], list[Node]] = {}

    def iter_preceding(self, node: Node, kind: str | None = None) -> Iterator[Node]:
        """Yield the preceding siblings, nearest first. `kind` filters them by node type."""
        if (parent := node.parent) is None:
            return
        key = parent.id, kind
        if key not in self._children:
            self._children[key] = [
                sibling for sibling in parent.children if kind in (None, sibling.type)
            ]
        children = self._children[key]
        preceding_count = bisect_left(
            children, node.start_byte, key=lambda sibling: sibling.start_byte
        )
        yield from map(children.__getitem__, reversed(range(preceding_count)))

    def iter_preceding_comments(self, node: Node) -> Iterator[Node]:
        """Yield the comments that directly precede `node`, nearest first."""
        return takewhile(lambda sibling: sibling.type in COMMENT_KINDS, self.iter_preceding(node))
