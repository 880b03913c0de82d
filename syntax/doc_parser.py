"""The summary sentence of a Javadoc comment, a docstring or a C++ comment."""

import html
import re
from collections.abc import Iterable

from .languages import Language
from .positions import LINE_END
from .support import get_support

_MAX_WORD_COUNT = 30
_MARGIN = re.compile(r"^\s*(?:/\*[*!]*<?|//[/!]*<?|\*+(?!/))|\*+/\s*$")
_BRIEF = re.compile(r"^[@\\](?:brief|short)\b:?\s*|</?summary>")
_SECTION = re.compile(
    r"[@\\](?![cpab] |ref )[a-zA-Z]+|:(?:param|return|type|raise|arg)|>>>|\.\. |[-=*~#/]{3}"
    r"|(?:Args|Arguments|Returns|Raises|Parameters|Examples?|Usage|Note):"
)
_LINK = re.compile(r"\{@link(?:plain)?\s+([^\s(}]*)(?:\([^)]*\))?\s*([^}]*)\}")
_INLINE_RETURN = re.compile(r"^\{@return\s+(.*)\}")
_INLINE_CODE = re.compile(r"\{@(?:code|literal|value|summary)\s*#?([^}]*)\}")
_BLOCK_HTML = re.compile(r"(?i)</?(?:p|pre|ul|ol|li|table|h\d|br|div)\b[^>]*>")
_INLINE_HTML = re.compile(r"(?i)</?(?:a|b|i|u|em|strong|code|tt|span|var|sup|sub|cite)\b[^>]*>")
_ROLE = re.compile(r"(?::[\w:]+:|\b[LC](?=\{))[`{][~.]*([^`}<]*?)\s*(?:<[^>]*>)?[`}]")
_DOXYGEN_WORD = re.compile(r"[@\\](?:[cpab]|ref) ")
BANNER_LINE = re.compile(r"\s*//(?://|.*\s///+\s*$)")
_SEPARATOR = re.compile(r"//[-/*=#~_\s]{4,}")
_SENTENCE_END = re.compile(r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)[.!?](?:\s|$)")
_UNINFORMATIVE = re.compile(
    r"(?i)inheritdoc|\b(?:todo|fixme|xxx|copyright|licensed|spdx|non-javadoc|nolint|deprecated)\b"
    r"|auto-?generated|(?:was|is) generated|created (?:by|on)|document me|description of the"
    r"|insert the method|^see\b|^note\b|https?:|[;{}]$|\{@"
)


def extract_summary(doc: str, language: Language) -> str | None:
    """Return the first sentence as plain text without its period, or None if uninformative."""
    return extract_first_sentence(get_support(language).extract_first_paragraph(doc))


def extract_first_sentence(text: str, min_word_count: int = 3) -> str | None:
    """Like `extract_summary`, for a `text` that has no comment delimiters."""
    sentence = _SENTENCE_END.split(_strip_markup(text), maxsplit=1)[0].strip(" :")
    is_english = sentence.isascii() and sentence[:1].isalpha()
    has_usual_length = min_word_count <= len(sentence.split()) <= _MAX_WORD_COUNT
    is_informative = is_english and has_usual_length and not _UNINFORMATIVE.search(sentence)
    return sentence if is_informative else None


def is_banner(comment: str) -> bool:
    """Whether `comment` is a separator or a section title underlined with slashes."""
    last_line = LINE_END.split(comment.strip())[-1]
    return bool(BANNER_LINE.match(last_line) or _SEPARATOR.fullmatch(comment))


def strip_comment_margins(comment: str) -> list[str]:
    """Return the lines of a `/* */` or `//` comment without its delimiters."""
    lines = LINE_END.split(comment)
    return ["" if BANNER_LINE.match(line) else _MARGIN.sub("", line) for line in lines]


def join_first_paragraph(lines: Iterable[str]) -> str:
    """Join `lines` up to the first blank line or section heading that follows text."""
    paragraph: list[str] = []
    for line in (_BRIEF.sub("", line.strip()).strip() for line in lines):
        if _SECTION.match(line) or (paragraph and not line):
            break
        if line:
            paragraph.append(line)
    return " ".join(paragraph)


def _strip_markup(text: str) -> str:
    text = next((block for block in _BLOCK_HTML.split(text) if block.strip()), "")
    text = _INLINE_CODE.sub(r"\1", _LINK.sub(_get_link_text, _INLINE_HTML.sub("", text)))
    text = _INLINE_RETURN.sub(r"Returns \1.", text.strip())
    text = _DOXYGEN_WORD.sub("", _ROLE.sub(r"\1", text)).replace("`", "")
    return " ".join(html.unescape(text).split())


def _get_link_text(link: re.Match[str]) -> str:
    return link.group(2) or get_simple_name(link.group(1))


def get_simple_name(reference: str) -> str:
    return re.split(r"[.#]", reference)[-1]
