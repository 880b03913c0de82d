"""Extracts a name, a summary or a tag description from a chat model's reply."""

import math
import re
import unicodedata
from itertools import accumulate
from typing import NamedTuple

from ...common.display_text import truncate
from ...common.probability import UNKNOWN_PROBABILITY
from ...syntax.java.masking import MASK_TOKEN, METHOD_NAME_TOKEN

_MAX_REPLY_LENGTH = 4000
_MAX_SENTENCE_LENGTH = 300

_REASONING = re.compile(r"\A.*</think>|<think>.*\Z", re.DOTALL)
_FENCED_BLOCK = re.compile(r"```(?:[\w+#-]*[ \t]*\r?\n)?(.*?)(?:```|\Z)", re.DOTALL)
_NAME = r"(?<![\w@$])([^\W\d][\w$]{0,99})(?![\w$])"
_CALL = re.compile(rf"{_NAME}\(")
# In order of reliability.
_NAME_PATTERNS = (
    re.compile(rf"\A\W*{_NAME}\W*\Z"),
    re.compile(rf"(?m)^[ \t`*\"']*{_NAME}(?:\(\))?[ \t\r`*\"';]*$"),
    re.compile(rf"(?:[`\"'“‘]|\*\*){_NAME}(?:\([^()\n]*\))?(?:[`\"'”’]|\*\*)(?!:|\w)"),  # noqa: RUF001
    _CALL,
    re.compile(rf"(?=[a-z]+[A-Z_]){_NAME}"),
    re.compile(rf"(?im)(?::|\b(?:is|be|it|called|named|suggest))\s+{_NAME}[.!]?\s*$"),
)
_PLACEHOLDERS = frozenset({METHOD_NAME_TOKEN, MASK_TOKEN})

_DOC_COMMENT = re.compile(r'/\*[*!](.*?)(?:\*/|\Z)|"""(.*?)(?:"""|\Z)', re.DOTALL)
_MARGIN = re.compile(r"(?m)^[ \t]*(?:(?:\*+|-|#+|>)(?=\s|$)|//+)[ \t]*")
_INTRODUCTION = re.compile(
    r"(?i)\A(?:\s*(?:sure|certainly|of course|okay|ok)[!,.]|[^\n]*:[ \t*]*\r?\n"
    r"|\s*here(?: is|'s)[^:\n]*:|\W*(?:summary|description|return value|parameter[^:\n]*)\W?:\**"
    r"|\s*[@\\](?:brief|returns?|param \w+))+"
)
_PARAGRAPH_END = re.compile(r"\n\s*(?:\n|[@\\:]\w)")
_SENTENCE_END = re.compile(r"(?<!\be\.g)(?<!\bi\.e)[.!?](?=\s|\Z)")
_INLINE_MARKUP = re.compile(r"\{@\w+\s+([^{}]*)\}|\[([^\[\]]*)\]\([^()]*\)|\*\*([^*]+)\*\*|`")
_SUBJECT = re.compile(r"(?i)\A(?:this|the) (?:\S+ )?(?:method|function) (?=\w+s\b)")


class Reply(NamedTuple):
    text: str
    tokens: tuple[tuple[str, float], ...] = ()
    """The text and the log-probability of each token, if the server reports them."""
    is_truncated: bool = False

    @property
    def answer(self) -> str:
        """The text without a reasoning block."""
        return _REASONING.sub("", self.text).strip()[:_MAX_REPLY_LENGTH]


def extract_name(reply: Reply) -> str | None:
    """Return the identifier that `reply` proposes, or None."""
    answer = reply.answer
    code = next((match[1] for match in _FENCED_BLOCK.finditer(answer)), "")
    # In code, only the declaration counts: its body has other identifiers.
    code_match = _NAME_PATTERNS[0].search(code) or _CALL.search(code)
    prose = _FENCED_BLOCK.sub("\n", answer) if code_match else _FENCED_BLOCK.sub(r"\1", answer)
    if not code and re.match(r"[^\n`.]*\([^\n]*(?:\{|\):|;)\s*$", answer, re.MULTILINE):
        code_match, prose = _CALL.search(answer), ""
    matches = (match for pattern in _NAME_PATTERNS for match in pattern.finditer(prose))
    names = (match[1] for match in (code_match, *matches) if match)
    return next((name for name in names if name not in _PLACEHOLDERS), None)


def extract_summary(reply: Reply) -> str | None:
    """Return one sentence of plain text with a final period, or None."""
    sentence = _SUBJECT.sub("", _extract_sentence(reply))
    return f"{sentence[0].upper()}{sentence[1:]}." if sentence else None


def extract_description(reply: Reply) -> str | None:
    """Return a phrase for a tag, without a final period, or None."""
    phrase = _extract_sentence(reply)
    return re.sub(r"\A[A-Z](?=[a-z]*\b)", lambda match: match[0].lower(), phrase) or None


def compute_name_probability(reply: Reply, name: str) -> float:
    """Return the probability of the tokens that spell `name`, and of the token that ends it."""
    token_text = "".join(text for text, _ in reply.tokens)
    answer_start = token_text.rfind("</think>") + 1
    match = re.compile(rf"(?<!\w){re.escape(name)}(?!\w)").search(token_text, answer_start)
    if match is None:
        return UNKNOWN_PROBABILITY
    ends = accumulate(len(text) for text, _ in reply.tokens)
    log_probability = sum(
        score
        for (text, score), end in zip(reply.tokens, ends, strict=True)
        if end > match.start() and end - len(text) <= match.end()
    )
    return math.exp(min(log_probability, 0))


def compute_mean_probability(reply: Reply) -> float:
    """Return the geometric mean over the tokens, because the product mostly measures the length."""
    if not reply.tokens:
        return UNKNOWN_PROBABILITY
    return math.exp(min(sum(score for _, score in reply.tokens) / len(reply.tokens), 0))


def _extract_sentence(reply: Reply) -> str:
    """Return the first sentence of the doc comment, the code block or the prose in `reply`."""
    text = reply.answer
    if comment := _DOC_COMMENT.search(text):
        text = comment[1] or comment[2] or ""
    elif block := _FENCED_BLOCK.search(text):
        is_code = re.search(r"(?m)[;{]\s*$|^\s*def ", block[1])
        text = _FENCED_BLOCK.sub("\n", text) if is_code else block[1]
    text = _INTRODUCTION.sub("", _MARGIN.sub("", text).strip()).strip()
    paragraph = _PARAGRAPH_END.split(text, 1)[0]
    paragraph = _INLINE_MARKUP.sub(lambda match: "".join(match.groups("")), paragraph)
    if quoted := re.fullmatch(r'["“]([^"]*)["”]\.?', paragraph):
        paragraph = quoted[1]
    sentence = _SENTENCE_END.split(paragraph, 1)[0]
    visible = "".join(
        character
        for character in " ".join(sentence.split())
        if not unicodedata.category(character).startswith("C")
    )
    return truncate(visible, _MAX_SENTENCE_LENGTH) if any(map(str.isalpha, visible)) else ""
