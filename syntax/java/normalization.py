"""Rewrites valid Java that tree-sitter-java rejects into equivalent syntax that it accepts.

Every rewrite preserves length, so node offsets are valid in the original text. A rewrite either
erases tokens, which then have no node, or replaces tokens with one identifier. Expressions that
can call a method and the names of declarations are never erased.
"""

import re
from collections.abc import Iterator

from ..edits import Edit, apply_edits
from ..parser import FILLER
from .lexer import (
    PRIMITIVES,
    TOKEN,
    decode_unicode_escapes,
    is_comment,
    is_identifier,
    match_brackets,
)

_SUPPORTED_LITERAL = re.compile(r"""("{3}|["'])(?:(?!\1)[^\\]|\\(?!uu).)*+\1""", re.DOTALL)
_DECIMAL_INTEGER = re.compile(r"[1-9]\d*(?:_\d+)*[lL]?")
_PUNCTUATION = re.compile(r"[-+*/%&|^~!?:=<>.@]+")
_CONTEXTUAL_KEYWORDS = frozenset({"record", "open", "module", "sealed", "with", "yield"})
_TYPE_ARGUMENT_TOKENS = PRIMITIVES | {*",.<>[]?", "extends", "super"}
_SENTINEL_COUNT = 3


def normalize_unicode_escapes(text: str) -> str:
    """Replace each token that contains a Unicode escape with an ASCII token of the same kind."""
    edits = (
        Edit(start, end, _decode_fixed_token(token) or _fill_token(token))
        for start, end, token in _find_escaped_tokens(text)
    )
    return apply_edits(text, edits)


def decode_fixed_tokens(text: str) -> str:
    """Decode the Unicode escapes in keywords, operators, numbers and whitespace, with padding."""
    if "\\u" not in text:
        return text
    edits = (
        Edit(start, end, _decode_fixed_token(token) or token)
        for start, end, token in _find_escaped_tokens(text)
    )
    return apply_edits(text, edits)


def _find_escaped_tokens(text: str) -> Iterator[tuple[int, int, str]]:
    """Yield (start, end, token). Adjacent punctuation is one token, since `+=` cannot be padded."""
    spans: list[tuple[int, int]] = []
    punctuation_end = None
    for match in TOKEN.finditer(text):
        start, end = match.span()
        if _PUNCTUATION.fullmatch(decode_unicode_escapes(match.group())):
            if start == punctuation_end:
                start = spans.pop()[0]
            punctuation_end = end
        spans.append((start, end))
    return ((start, end, token) for start, end in spans if "\\u" in (token := text[start:end]))


def _decode_fixed_token(token: str) -> str | None:
    """Return None for an identifier, a comment, or a string or character literal."""
    decoded = decode_unicode_escapes(token)
    is_name = is_identifier(token) and decoded != "yield"  # it may start a yield statement
    if not decoded.isascii() or is_name or is_comment(token) or decoded[0] in "\"'":
        return None
    return decoded.replace("\r", "\n").ljust(len(token))


def _fill_token(token: str) -> str:
    """Keep the delimiters of a comment or literal, and replace the rest with `FILLER`."""
    decoded = decode_unicode_escapes(token)
    if decoded.startswith("//"):
        return "//".ljust(len(token), FILLER)
    if decoded.startswith("/*"):
        return "/*".ljust(len(token) - 2, FILLER) + "*/"
    if not decoded.startswith(('"', "'")):
        return FILLER * len(token)
    if _SUPPORTED_LITERAL.fullmatch(token):
        return token
    return decoded[0].ljust(len(token) - 1, FILLER) + decoded[0]


def normalize_syntax(text: str) -> str:
    """Rewrite the constructs that the grammar lacks. `text` may also have real syntax errors."""
    return _Normalizer(text).normalize()


class _Normalizer:
    """Indexes refer to tokens, and ranges of them are half-open."""

    def __init__(self, text: str) -> None:
        self._matches = [match for match in TOKEN.finditer(text) if not is_comment(match.group())]
        # Sentinels make lookahead, and lookbehind from index 0, safe without bounds checks.
        self._tokens = [match.group() for match in self._matches] + [""] * _SENTINEL_COUNT
        self._closing_parentheses = match_brackets(self._tokens, "(", ")")
        self._closing_braces = match_brackets(self._tokens, "{", "}")
        self._output = bytearray(text, "ascii")

    def normalize(self) -> str:
        index = 0
        while index < len(self._matches):
            index = self._normalize_at(index)
        return self._output.decode("ascii")

    def _normalize_at(self, index: int) -> int:
        """Rewrite the construct that starts at `index`, and return the next index to visit."""
        tokens = self._tokens
        previous, token, following = tokens[index - 1], tokens[index], tokens[index + 1]
        if token in ("instanceof", "case"):
            end = self._normalize_pattern(index + 1)
            while token == "case" and end and tokens[end] == ",":
                # `case A _, B _` cannot bind a variable, so the first pattern represents all.
                start, end = end, self._normalize_pattern(end + 1)
                self._erase(start, end or start)
        elif token == "@" and following == "interface":
            self._normalize_annotation_type(index)
        elif token == "@":
            end = self._skip_annotations(index)
            if previous == "|" or tokens[end : end + 3] == [".", ".", "."]:
                self._erase(index, end)
            return max(end, index + 1)
        elif token in ("super", "this") and following == "(" and previous != "{":
            # A method call, unlike a constructor call, may follow other statements.
            self._replace_with_identifier(index, index + 1)
        elif token == "<" and previous in (";", "{", "}"):
            end = self._skip_type_arguments(index)
            if tokens[end] in ("super", "this"):
                self._erase(index, end)
        elif token == "module" and previous == "import" and is_identifier(following):
            self._erase(index, index + 1)
        elif token in _CONTEXTUAL_KEYWORDS and (
            following == ":" or previous in ("break", "continue")
        ):
            self._replace_with_identifier(index, index + 1)
        elif token[0].isdigit() and "_" in token and not _DECIMAL_INTEGER.fullmatch(token):
            self._output[slice(*self._matches[index].span())] = token.replace("_", "0").encode()
        elif token == "\x1a" and not following:  # Java ignores a final Ctrl-Z
            self._erase(index, index + 1)
        return index + 1

    def _normalize_pattern(self, index: int) -> int | None:
        """Return the end of the pattern at `index`, or None if there is no pattern."""
        tokens = self._tokens
        depth = 0
        while True:
            type_start = self._skip_annotations(index)
            if tokens[type_start] == "final":
                type_start = self._skip_annotations(type_start + 1)
            type_end = self._skip_type(type_start)
            if type_end == type_start:
                return None
            self._erase(index, type_start)
            index = type_end + 1
            if tokens[type_end] == "(":
                self._replace_with_identifier(type_start, self._skip_name(type_start))
                depth += 1
                if tokens[index] != ")":
                    continue
            elif tokens[type_start] == "_":
                index = type_end
            elif not is_identifier(tokens[type_end]):
                return None
            elif tokens[type_end] == "when" and tokens[index] in ("->", ":", "when"):
                self._replace_with_identifier(type_end, index)
            while depth and tokens[index] == ")":
                depth, index = depth - 1, index + 1
            if not depth:
                return index
            if tokens[index] != ",":
                return None
            index += 1

    def _normalize_annotation_type(self, index: int) -> None:
        """Rewrite an `@interface` that declares a record as an interface."""
        tokens = self._tokens
        members = list(self._find_member_tokens(index + 3))
        if not any(tokens[member_index] == "record" for member_index in members):
            return
        self._erase(index, index + 1)
        default_start = None
        for member_index in members:
            if tokens[member_index] == "default":
                default_start = member_index
            elif tokens[member_index] == ";" and default_start:
                self._erase(default_start, member_index)
                default_start = None

    def _find_member_tokens(self, opening_brace: int) -> Iterator[int]:
        """Yield the indexes inside the braces, except those inside nested braces."""
        index = opening_brace + 1
        end = self._closing_braces.get(opening_brace, index)
        while index < end:
            yield index
            index = self._closing_braces.get(index, index) + 1

    def _skip_name(self, index: int) -> int:
        """Skip a simple or qualified name, whose first token the caller has checked."""
        while self._tokens[index + 1] == "." and is_identifier(self._tokens[index + 2]):
            index += 2
        return index + 1

    def _skip_annotations(self, index: int) -> int:
        while self._tokens[index] == "@" and is_identifier(self._tokens[index + 1]):
            index = self._skip_name(index + 1)
            index = self._closing_parentheses.get(index, index - 1) + 1
        return index

    def _skip_type(self, start: int) -> int:
        """Return the end of the type at `start`, or `start` if there is no type."""
        tokens = self._tokens
        index = start
        while is_identifier(tokens[index]) or tokens[index] in PRIMITIVES:
            index = self._skip_annotations(self._skip_type_arguments(index + 1))
            while tokens[index : index + 2] == ["[", "]"]:
                index = self._skip_annotations(index + 2)
            if tokens[index] != ".":
                return index
            index = self._skip_annotations(index + 1)
        return start

    def _skip_type_arguments(self, start: int) -> int:
        """Return the end of the type arguments at `start`, or `start` if there are none."""
        if self._tokens[start] != "<":
            return start
        index, depth = start + 1, 1
        while depth:
            index = self._skip_annotations(index)
            token = self._tokens[index]
            if token not in _TYPE_ARGUMENT_TOKENS and not is_identifier(token):
                return start
            depth += (token == "<") - (token == ">")
            index += 1
        return index

    def _erase(self, start: int, end: int) -> None:
        for match in self._matches[start:end]:
            self._output[slice(*match.span())] = b" " * len(match.group())

    def _replace_with_identifier(self, start: int, end: int) -> None:
        first, last = self._matches[start].start(), self._matches[end - 1].end()
        self._output[first:last] = FILLER.encode() * (last - first)
