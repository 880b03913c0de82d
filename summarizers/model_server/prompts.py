"""Builds chat prompts from a `MethodInput`, with the masking and context of the bundled model.

A prompt starts with its constant part, which a server's prompt cache then computes only once.
"""

import textwrap
from collections.abc import Iterable, Iterator

from ...syntax.context import CallSite, ClassName, MethodInput, Neighbor, Supertypes
from ...syntax.java.masking import MASK_TOKEN, METHOD_NAME_TOKEN
from ...syntax.languages import Language
from ...syntax.masking import mask_function_name, strip_comments
from ...syntax.method_subtokens import UNKNOWN_SUBTOKEN, Subtoken
from ...syntax.positions import LINE_END

Prompt = tuple[tuple[str, str], ...]
"""The role and the content of each message."""

MAX_CODE_LENGTH = 6000
_TAIL_LENGTH = 1200
_IS_FIRST_SUBTOKEN = 2  # a bit of `Subtoken.shape`

_LANGUAGE_NAMES: dict[Language, str] = {"java": "Java", "python": "Python", "cpp": "C++"}
_NAME_QUESTION = "Name:"
_SUMMARY_QUESTION = "Summary:"
_RETURN_QUESTION = "Return value:"
_PARAMETER_QUESTION = "Parameter `{}`:"

# One example in each language: its code and its name.
_EXAMPLES: dict[Language, tuple[str, str]] = {
    "java": (
        "int {}(Order order) {{\n    return (int) order.items().filter(Item::isLate).count();\n}}",
        "countLateItems",
    ),
    "python": (
        "def {}(order):\n    return sum(item.is_late for item in order.items)",
        "count_late_items",
    ),
    "cpp": (
        "int {}(const Order& order) {{\n    return ranges::count_if(order.items, is_late);\n}}",
        "count_late_items",
    ),
}


def create_name_prompt(method: MethodInput) -> Prompt:
    example, name = _EXAMPLES[method.language]
    return _create_prompt(
        f"You name {_LANGUAGE_NAMES[method.language]} functions. Reply with only the best name "
        f"for the function {METHOD_NAME_TOKEN}.",
        [(f"{example.format(METHOD_NAME_TOKEN)}\n{_NAME_QUESTION}", name)],
        f"{_format_input(method, reads_name=False)}\n{_NAME_QUESTION}",
    )


def create_summary_prompt(method: MethodInput) -> Prompt:
    example, name = _EXAMPLES[method.language]
    verb = "Count" if method.language == "python" else "Counts"
    return _create_prompt(
        f"You document {_LANGUAGE_NAMES[method.language]} functions. Reply with only the first "
        "sentence of the doc comment, in plain text. State only what the code shows.",
        [(f"{example.format(name)}\n{_SUMMARY_QUESTION}", f"{verb} the late items of an order.")],
        f"{_format_input(method, reads_name=True)}\n{_SUMMARY_QUESTION}",
    )


def create_tag_prompt(method: MethodInput, parameter: str | None) -> Prompt:
    """Ask for a description of `parameter` or, if it is None, of the return value."""
    example, name = _EXAMPLES[method.language]
    code = example.format(name)
    classes = (item for item in method.context if isinstance(item, ClassName | Supertypes))
    question = _PARAMETER_QUESTION.format(parameter) if parameter else _RETURN_QUESTION
    return _create_prompt(
        f"You document {_LANGUAGE_NAMES[method.language]} functions. Reply with only a short "
        "phrase that describes the given parameter or the return value, in plain text.",
        [
            (f"{code}\n{_PARAMETER_QUESTION.format('order')}", "the order to inspect"),
            (f"{code}\n{_RETURN_QUESTION}", "the number of late items"),
        ],
        f"{_format_input(method.with_context(classes), reads_name=True)}\n{question}",
    )


def prepare_code(method: MethodInput, reads_name: bool) -> str:
    """Return the code without comments or indentation, and without its name unless `reads_name`."""
    prepare = strip_comments if reads_name else mask_function_name
    first, *rest = (line.rstrip() for line in LINE_END.split(prepare(method.text, method.language)))
    body = textwrap.dedent("\n".join(filter(None, rest)))
    if method.language == "python":  # no closing brace marks the indentation of the header
        body = textwrap.indent(body, "    ")
    return f"{first}\n{body}".strip()


def _create_prompt(instruction: str, examples: Iterable[tuple[str, str]], request: str) -> Prompt:
    turns = (turn for pair in examples for turn in zip(("user", "assistant"), pair, strict=True))
    system = f"{instruction} `{MASK_TOKEN}` stands for an unknown token."
    # A file with invalid UTF-8 is decoded to surrogates, which a request cannot encode.
    return (("system", system), *turns, ("user", request.encode(errors="replace").decode()))


def _format_input(method: MethodInput, reads_name: bool) -> str:
    code = prepare_code(method, reads_name)
    if len(code) > MAX_CODE_LENGTH:
        code = f"{code[: MAX_CODE_LENGTH - _TAIL_LENGTH]}\n...\n{code[-_TAIL_LENGTH:]}"
    return "\n".join([*_format_context(method.for_task(reads_name)), code])


def _format_context(method: MethodInput) -> Iterator[str]:
    similar_names: list[str] = []
    for item in method.context:
        match item:
            case ClassName():
                yield f"{item.kind.title()}: {item.text}"
            case Supertypes():
                yield f"Supertypes: {item.text}"
            case CallSite():
                yield f"Called in {item.text}: {_format_subtokens(item.subtokens)}"
            case Neighbor() if item.summary:
                yield f"Similar function {item.text}: {item.summary}"
            case Neighbor():
                similar_names.append(item.text)
            case _:
                pass
    if similar_names:
        yield f"Similar functions: {', '.join(dict.fromkeys(similar_names))}"


def _format_subtokens(subtokens: Iterable[Subtoken]) -> str:
    """Return approximate code. A subtoken keeps at most three of the punctuation tokens."""
    parts: list[str] = []
    for subtoken in subtokens:
        if subtoken.identifier and not subtoken.shape & _IS_FIRST_SUBTOKEN:
            parts += subtoken.after
            continue
        separator = " " if parts and parts[-1][-1:].isalnum() else ""
        text = MASK_TOKEN if subtoken.text == UNKNOWN_SUBTOKEN else subtoken.text
        parts += separator + (subtoken.identifier or text), *subtoken.after
    return "".join(parts)
