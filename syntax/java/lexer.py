"""A regular-expression lexer for Java, which also works on text with syntax errors."""

import re


def _build_character_pattern(character: str) -> str:
    """Match `character` or its Unicode escape, which Java decodes before it tokenizes."""
    return rf"(?:\\u+(?i:{ord(character):04x})|{re.escape(character)})"


_SLASH, _STAR, _BACKSLASH, _QUOTE = map(_build_character_pattern, '/*\\"')
_UNICODE_ESCAPE = r"\\u+[0-9a-fA-F]{4}"
_ESCAPED_NEWLINE = r"\\u+000[aAdD]"
_ORDINARY_ESCAPE = rf"(?!\\u+005[cC]){_UNICODE_ESCAPE}"
_ESCAPE_SEQUENCE = rf"(?:{_BACKSLASH}(?:{_UNICODE_ESCAPE}|.))"
_TEXT_BLOCK_QUOTES = _QUOTE * 3


def _build_literal_pattern(quote: str) -> str:
    delimiter = _build_character_pattern(quote)
    escape = rf"(?!{delimiter})(?:{_ORDINARY_ESCAPE}|{_ESCAPE_SEQUENCE})"
    return rf"{delimiter}(?:[^{quote}\\\r\n]++|{escape})*+{delimiter}?"


COMMENT = (
    rf"{_SLASH}(?:{_SLASH}(?:[^\\\r\n]++|(?!{_ESCAPED_NEWLINE})\\\\?)*+"
    rf"|{_STAR}(?:[^*\\]++|(?!{_STAR}{_SLASH})(?:\*|\\\\?))*+(?:{_STAR}{_SLASH})?)"
)
LITERAL = (
    rf"{_TEXT_BLOCK_QUOTES}(?:[^\"\\]++|(?!{_TEXT_BLOCK_QUOTES})"
    rf"(?:{_ORDINARY_ESCAPE}|(?s:{_ESCAPE_SEQUENCE})|\"))*+{_TEXT_BLOCK_QUOTES}"
    rf"|{_build_literal_pattern('"')}|{_build_literal_pattern("'")}"
)
# Everything except whitespace and ASCII punctuation: identifiers may contain combining marks and
# currency signs.
_WORD_CHARACTER = r"[^\s\ufeff\x00-#%-/:-@\[-^`{-\x7f]"
_ESCAPED_WORD_CHARACTER = r"\\u+(?i:00(?:24|3\d|[46][1-9a-f]|[57][\da]|5f)|(?!00[0-7])[\da-f]{4})"
_WORD = rf"(?:{_WORD_CHARACTER}++|{_ESCAPED_WORD_CHARACTER})++"
TOKEN = re.compile(rf"{_WORD}|(?=[/\"'\\])(?:{COMMENT}|{LITERAL}|{_UNICODE_ESCAPE})|::|->|\S")
_ESCAPE_OR_BACKSLASH_PAIR = re.compile(rf"\\\\|({_UNICODE_ESCAPE})")
_CURRENCY_SIGN = re.compile(r"[¢-¥\u20a0-\u20bf]")

PRIMITIVES = frozenset("boolean byte char double float int long short void".split())
MODIFIERS = frozenset(
    "abstract default final native private protected public static strictfp synchronized "
    "transient volatile".split()
)
RESERVED = (
    PRIMITIVES
    | MODIFIERS
    | frozenset(
        "assert break case catch class const continue do else enum extends false finally for "
        "goto if implements import instanceof interface new null package return super switch "
        "this throw throws true try while".split()
    )
)
BRACKET = re.compile(rf"([(){{}}\[\]])|(?=[/\"'\\])(?:{COMMENT}|{LITERAL})")
"""Matches comments, literals and brackets, and captures only the brackets."""


def decode_unicode_escapes(text: str) -> str:
    def decode_match(match: re.Match[str]) -> str:
        return chr(int(match.group()[-4:], 16)) if match.group(1) else match.group()

    return _ESCAPE_OR_BACKSLASH_PAIR.sub(decode_match, text) if "\\" in text else text


def match_brackets(tokens: list[str], opening: str, closing: str) -> dict[int, int]:
    """Map the index of each matched `opening` token to the index of its `closing` token."""
    closing_indexes: dict[int, int] = {}
    stack: list[int] = []
    for index, token in enumerate(tokens):
        if token == opening:
            stack.append(index)
        elif token == closing and stack:
            closing_indexes[stack.pop()] = index
    return closing_indexes


def is_comment(token: str) -> bool:
    return decode_unicode_escapes(token).startswith(("//", "/*"))


def is_identifier(token: str) -> bool:
    token = decode_unicode_escapes(token)
    letters = token if token.isascii() else _CURRENCY_SIGN.sub("S", token)
    return letters.replace("$", "S").isidentifier() and token not in RESERVED


def is_method_name(name: str) -> bool:
    """Whether `name` can be a new name. `yield` can be declared but not called unqualified."""
    return is_identifier(name) and "\\" not in name and name not in ("_", "yield")
