"""The block tags of a Javadoc or Doxygen comment."""

import re
from typing import Literal, NamedTuple

from .doc_parser import extract_first_sentence
from .positions import Span

TagKind = Literal["parameter", "type-parameter", "return", "exception"]

_KINDS: dict[str, TagKind] = {
    "param": "parameter",
    "tparam": "type-parameter",
    "return": "return",
    "returns": "return",
    "throw": "exception",
    "throws": "exception",
    "exception": "exception",
}
# The alternatives before the tag skip code examples, in which `@` starts no tag.
_TAG = re.compile(
    r"\{@(?:[^{}]|\{[^{}]*\})*\}|<pre\b.*?</pre>|```.*?```|`[^`\n]*`|[@\\]code\b.*?[@\\]endcode"
    r"|(?<![^\s*/!])(?:@|\\(?![cpab] |ref ))(?P<tag>[a-z]+)(?:\s?\[[a-z, ]+\])?",
    re.DOTALL,
)
_NAME = re.compile(r"[ \t]+(?P<name><\s*[\w$]+\s*>|[\w$]+(?:(?:\.|::)[\w$]+)*)")
_MARGIN = re.compile(r"\s*[\r\n]\s*(?:\*+|//[/!]?)?")
_TRAILER = " \t\r\n*/!"


class DocTag(NamedTuple):
    kind: TagKind
    name: str
    """Without angle brackets. Empty for a return value, or if the tag lacks one."""
    description: str
    """The first sentence as plain text. Empty if there is none, or it is uninformative."""
    span: Span
    """Of the whole tag, as offsets into the comment."""
    name_span: Span


def parse_doc_tags(doc: str) -> list[DocTag]:
    """Return the parameter, return and exception tags of the comment `doc`, in order."""
    matches = [match for match in _TAG.finditer(doc) if match["tag"]]
    ends = [*(match.start() for match in matches[1:]), len(doc)]
    tags: list[DocTag] = []
    for match, end in zip(matches, ends, strict=False):
        if not (kind := _KINDS.get(match["tag"])):
            continue
        end = match.end() + len(doc[match.end() : end].rstrip(_TRAILER))
        name_match = _NAME.match(doc, match.end(), end) if kind != "return" else None
        name_span = Span(*name_match.span("name")) if name_match else Span(match.end(), match.end())
        name = doc[name_span.start : name_span.end]
        text = _MARGIN.sub(" ", doc[name_span.end : end]).strip().lstrip("-: ")
        tags.append(
            DocTag(
                "type-parameter" if name.startswith("<") else kind,
                name.strip("<> "),
                extract_first_sentence(text, min_word_count=2) or "",
                Span(match.start(), end),
                name_span,
            )
        )
    return tags
