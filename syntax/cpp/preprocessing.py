"""Masks the macros and conditionals that the C++ grammar cannot parse. Offsets are preserved."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from ..edits import Edit, apply_edits
from ..java.lexer import COMMENT, LITERAL
from ..positions import Span

_NON_CODE = re.compile(
    rf'{COMMENT}|R"(?P<delimiter>[^\s()]{{0,16}})\([\s\S]*?(?:\)(?P=delimiter)"|\Z)'
    rf"|(?P<number>\b\d[\w']*)|{LITERAL}"
    rf"|#[ \t]*(?P<directive>\w*)(?:{COMMENT}|{LITERAL}|\\\r?\n|[^\r\n])*+"
)
_FALSE_CONDITION = re.compile(r"#[ \t]*if[ \t]+0[ \t]*(?:/|\Z)")
_PARENTHESES = r"\((?:[^(){};]|\((?:[^(){};]|\([^(){};]*+\))*+\))*+\)"
_MACRO = re.compile(rf"\b_*[A-Z][A-Z0-9_]{{2,}}\b(?!::|<)(?:[ \t]*{_PARENTHESES})?")
_MACRO_SEQUENCE = re.compile(rf"(?:{_MACRO.pattern}\s*)++")
_QUALIFIED_NAME = r"(?:::)?\w++(?:::\w++)*+"
_TYPE = (
    rf"(?:const\s+)?(?!(?:const|volatile|operator)\b){_QUALIFIED_NAME}"
    r"(?:<[^;{}]{0,200}?>[\w:]*+)?"
)
_FUNCTION_NAME = r"(?:\w++(?:<[^;{}()]{0,200}>)?::)*+(?:operator\b|(?!noexcept\b)\w++\s*\()"
_DECLARATION = re.compile(
    r"(?:const\s+)?(?:void|bool|char|short|int|long|unsigned|signed|float|double|auto|static"
    r"|inline|virtual|explicit|constexpr|consteval|extern|friend|template|typename|typedef|using"
    r"|class|struct|enum|namespace|public|protected|private|signals)\b"
    rf"|operator\s+(?!new\b|delete\b)\w|{_TYPE}(?:[\s*&]|\bconst\b)++{_FUNCTION_NAME}"
)
_DECLARATOR = re.compile(rf"(?:[\s*&]|\bconst\b)*+{_FUNCTION_NAME}")
_CLASS_NAME = re.compile(r"\b(?:class|struct)\s+(\w+)")
_CONSTRUCTOR = re.compile(r"~?(\w++)\s*\(")
_FRIEND_ATTRIBUTE = re.compile(r"\[\[[^][]*+\]\](?=\s*friend\b)")  # the grammar lacks it
_TRAILING_MACROS = re.compile(
    r"\b(?:operator\s*(?:\(\)|[^\w\s(]{1,3})|(?!return\b)(?=\w*?[a-z])\w++)\s*"
    rf"{_PARENTHESES}"
    r"(?:\s*(?:const|noexcept|override|final)\b)*+\s*"
    rf"({_MACRO_SEQUENCE.pattern})(?=[{{;=]|:(?!:)|->|(?:override|final)\b)"
)
_CLASS_MACRO = re.compile(
    rf"\b(?:class|struct)[ \t]+(\w+(?:{_PARENTHESES})?)"
    r"(?=[ \t]+(?!final\b)\w+\s*(?:final\s*)?[:{](?!:))"
)
_KNOWN_MACRO = re.compile(
    r"\b[A-Z][A-Z0-9_]*_(?:EXPORTS?|API|INLINE|NAMESPACE_(?:BEGIN|END))\b(?![ \t]*\()"
)
_QT_SLOTS = re.compile(r"\b(?:public|protected|private)\s+(slots|Q_SLOTS)(?=\s*:(?!:))")
_QT_SIGNALS = re.compile(r"(?<=[\s;{}])(?:signals|Q_SIGNALS)(?=[ \t]*:\s)")
_STANDALONE_MACRO = re.compile(
    r"NAMESPACE|BEGIN|\bEND|_END|PUSH|POP|PRAGMA|WARNING|DIAGNOSTIC|DECLARE|DEFINE|DISALLOW"
    r"|DISABLE_COPY|\bQ_(?:OBJECT|GADGET|PROPERTY|ENUM|FLAG|INTERFACES|CLASSINFO)"
)
_BLANK_LINE = re.compile(r"(?:\r\n|\r(?!\n)|\n)[ \t]*[\r\n]")


@dataclass
class _Branch:
    """One branch of a conditional, with a summary of the code that it contains."""

    directive: Span
    brace_balance: int = 0
    has_closing_brace: bool = False
    last_character: str = ""

    @property
    def is_fragment(self) -> bool:
        """Whether the branch holds only part of a declaration or statement."""
        return self.brace_balance != 0 or not (self.has_closing_brace or self.last_character == ";")

    def add_code(self, code: str) -> None:
        self.brace_balance += code.count("{") - code.count("}")
        self.has_closing_brace |= "}" in code
        self.last_character = code.rstrip()[-1:] or self.last_character

    def add_branch(self, nested: "_Branch") -> None:
        self.brace_balance += nested.brace_balance
        self.has_closing_brace |= nested.has_closing_brace
        self.last_character = nested.last_character or self.last_character


@dataclass
class MaskedSource:
    text: str
    """The source with spaces in place of the masked spans."""
    _macro_starts: dict[int, int]
    """By the offset of the token that follows the macro."""
    _conditionals: dict[int, Span]
    """From `#if` to `#endif`, by the offset of the first token of the retained branch."""

    def find_declaration_start(self, start: int, end: int) -> int:
        """Extend `start` over the masked macros and conditionals that belong to the declaration."""
        while True:
            if (conditional := self._conditionals.get(start)) and conditional.end <= end:
                start = conditional.start
            elif start in self._macro_starts:
                start = self._macro_starts[start]
            else:
                return start


def mask_source(text: str) -> MaskedSource:
    code, directives = _extract_code(text)
    spans: list[Span] = []
    conditionals: dict[int, Span] = {}
    for before, after in _find_fragment_conditionals(text, code, directives):
        spans += before, after
        conditionals[_skip_whitespace(text, before.end)] = Span(before.start, after.end)
    code = _blank_spans(code, spans)
    flattened = _blank_spans(text, spans)
    signal_labels = [
        Edit(*match.span(), "public".ljust(len(match.group())))
        for match in _QT_SIGNALS.finditer(code)
    ]
    spans = [Span(*match.span(1)) for match in _QT_SLOTS.finditer(code)]
    code = _blank_spans(apply_edits(code, signal_labels), spans)
    for pattern in (_CLASS_MACRO, _TRAILING_MACROS):
        spans += (Span(*match.span(1)) for match in pattern.finditer(code))
    leading_macros = set(_find_leading_macros(_blank_spans(code, spans)))
    macro_starts: dict[int, int] = {}
    for start, end in leading_macros:
        next_token = _skip_whitespace(flattened, end)
        name = text[start:end].partition("(")[0]
        if not _STANDALONE_MACRO.search(name) and not _BLANK_LINE.search(text, end, next_token):
            macro_starts[next_token] = start
    masked = _blank_spans(apply_edits(flattened, signal_labels), [*spans, *leading_macros])
    return MaskedSource(masked, macro_starts, conditionals)


def _skip_whitespace(text: str, offset: int) -> int:
    while text[offset : offset + 1].isspace():
        offset += 1
    return offset


def _blank_spans(text: str, spans: list[Span]) -> str:
    """Replace `spans`, which may overlap, with spaces."""
    edits: list[Edit] = []
    offset = 0
    for start, end in sorted(spans):
        start, offset = max(start, offset), max(end, offset)
        edits.append(Edit(start, offset, " " * (offset - start)))
    return apply_edits(text, edits)


def _extract_code(text: str) -> tuple[str, list[re.Match[str]]]:
    """Return `text` with its comments, literals and directives blanked, and the directives."""
    matches = [match for match in _NON_CODE.finditer(text) if not match["number"]]
    code = _blank_spans(text, [Span(*match.span()) for match in matches])
    return code, [match for match in matches if match["directive"]]


def _find_fragment_conditionals(
    text: str, code: str, directives: list[re.Match[str]]
) -> Iterator[tuple[Span, Span]]:
    """For each conditional that splits a declaration, yield the spans around its first branch."""
    stack: list[list[_Branch]] = []
    offset = 0
    for directive in directives:
        keyword, span = directive["directive"], Span(*directive.span())
        if stack:
            stack[-1][-1].add_code(code[offset : span.start])
        offset = span.end
        if keyword.startswith("if"):
            stack.append([_Branch(span)])
        elif stack and keyword.startswith(("else", "elif")):
            stack[-1].append(_Branch(span))
        elif stack and keyword == "endif":
            branches = stack.pop()
            start = branches[0].directive.start
            if len(branches) > 1 and _FALSE_CONDITION.match(text, *branches[0].directive):
                del branches[0]
            if stack:
                stack[-1][-1].add_branch(branches[0])
            nonempty = (branch for branch in branches if branch.last_character)
            if branches[0].last_character and all(branch.is_fragment for branch in nonempty):
                next_directive = branches[1].directive if len(branches) > 1 else span
                yield Span(start, branches[0].directive.end), Span(next_directive.start, span.end)


def _find_leading_macros(code: str) -> Iterator[Span]:
    """Yield the macros and attributes before a declaration that cannot be its return type."""
    class_names = set(_CLASS_NAME.findall(code))
    for sequence in _MACRO_SEQUENCE.finditer(code):
        macros = [Span(*match.span()) for match in _MACRO.finditer(code, *sequence.span())]
        constructor = _CONSTRUCTOR.match(code, sequence.end())
        is_constructor = constructor is not None and constructor[1] in class_names
        if is_constructor or _DECLARATION.match(code, sequence.end()):
            yield from macros
        elif _DECLARATOR.match(code, sequence.end()):
            yield from macros[:-1]
    for pattern in (_KNOWN_MACRO, _FRIEND_ATTRIBUTE):
        yield from (Span(*match.span()) for match in pattern.finditer(code))
