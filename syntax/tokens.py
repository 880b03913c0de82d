"""Extracts a function's tokens, each with its node type, parent type and field name."""

from typing import NamedTuple

from .java.masking import METHOD_NAME_TOKEN
from .languages import Language
from .parser import COMMENT_KINDS, count_errors, parse
from .support import get_support


class Token(NamedTuple):
    text: str
    kind: str
    parent: str
    """The type of the parent node."""
    field: str | None
    """The token's field name or, if it has none, the parent node's field name."""


DOCUMENTED_KINDS = frozenset({"function_definition", "class_definition"})
"""The types of the nodes that can have a docstring."""

_SKIPPED_KINDS = COMMENT_KINDS | {"escape_sequence", "line_continuation"}


def tokenize_code(function: str, language: Language) -> list[Token]:
    """Return the tokens in source order, excluding comments and docstrings."""
    return locate_tokens(function, language)[0]


def locate_tokens(function: str, language: Language) -> tuple[list[Token], list[int]]:
    """Return the result of `tokenize_code`, and the start offset of each token."""
    support = get_support(language)
    cursor = parse(function, language).walk()
    tokens: list[Token] = []
    offsets: list[int] = []
    parent_kinds = [""]
    parent_fields: list[str | None] = [None]
    docstring_ids: set[int] = set()
    while (node := cursor.node) is not None:
        kind = node.type
        if kind not in _SKIPPED_KINDS and not (docstring_ids and node.id in docstring_ids):
            field = cursor.field_name
            if kind != "string_content" and cursor.goto_first_child():
                parent_kinds.append(kind)
                parent_fields.append(field)
                if kind in DOCUMENTED_KINDS and (docstring := support.find_docstring(node)):
                    docstring_ids.add(docstring.id)
                continue
            if text := function[node.start_byte : node.end_byte]:
                tokens.append(Token(text, kind, parent_kinds[-1], field or parent_fields[-1]))
                offsets.append(node.start_byte)
        while not cursor.goto_next_sibling():
            if not cursor.goto_parent():
                return tokens, offsets
            parent_kinds.pop()
            parent_fields.pop()
    return tokens, offsets


def find_name_tokens(
    function: str, tokens: list[Token], language: Language
) -> tuple[str, list[int]]:
    """Return the declared name, and the indexes in `tokens` of its declaration and references."""
    support = get_support(language)
    name, references = support.find_declared_name(function, tokens), support.find_references(tokens)
    return name, [index for index in sorted(references) if tokens[index].text == name]


def mask_name_tokens(function: str, language: Language) -> tuple[str, list[Token]]:
    """Return the declared name, and the tokens with its declaration and references masked."""
    tokens = tokenize_code(function, language)
    name, indexes = find_name_tokens(function, tokens, language)
    for index in indexes:
        tokens[index] = tokens[index]._replace(text=METHOD_NAME_TOKEN)
    return name, tokens


def has_same_tokens(before: str, after: str, language: Language) -> bool:
    """Whether `after` has the same tokens as `before`, and no additional syntax errors."""

    def get_token_texts(text: str) -> list[str]:
        return [token.text for token in tokenize_code(text, language)]

    before, after = map(get_support(language).normalize_file, (before, after))
    has_no_new_errors = count_errors(after, language) <= count_errors(before, language)
    return has_no_new_errors and get_token_texts(after) == get_token_texts(before)
