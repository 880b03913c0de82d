"""The parts of a Python function that a docstring describes, and their existing descriptions."""

import re
from contextlib import suppress
from typing import NamedTuple

import docstring_parser
from tree_sitter import Node

from ..doc_parser import extract_first_sentence
from ..functions import Function
from ..parser import find_descendants, get_code_children, get_node_text
from ..signature import Signature
from .functions import parse_python

_QUOTES = re.compile(r"""\A[a-zA-Z]{0,2}("{3}|'{3}|["'])|("{3}|'{3}|["'])\Z""")
_RECEIVERS = ("self", "cls", "mcs", "mcls", "metacls")
_NESTED_SCOPES = ("function_definition", "class_definition", "lambda")
_NO_VALUE_TYPE = re.compile(r"(?:\w+\.)?(?:None|NoReturn|Never)")


def strip_quotes(docstring: str) -> str:
    return _QUOTES.sub("", docstring)


class Parameter(NamedTuple):
    asterisks: str
    annotation: str
    is_boolean: bool
    """Whether its annotation is `bool` or, without one, its default is `True` or `False`."""


class Header(NamedTuple):
    parameters: dict[str, Parameter]
    """By name, without the receiver."""
    return_annotation: str
    returns: bool
    """Whether the function returns a value. A generator does not."""


def parse_python_signature(function: Function) -> Signature:
    header = parse_header(function.text)
    return Signature(parameters=tuple(header.parameters), returns=header.returns)


def parse_header(text: str) -> Header:
    """Parse the function `text`. Each annotation is joined into one line."""
    definition = next(find_descendants(parse_python(text), ["function_definition"]), None)
    if definition is None:
        return Header({}, "", returns=False)

    def get_field_text(node: Node, field: str) -> str:
        child = node.child_by_field_name(field)
        return " ".join(get_node_text(child, text).split()).strip("\"'") if child else ""

    parameters: dict[str, Parameter] = {}
    for index, node in enumerate(get_code_children(definition.child_by_field_name("parameters"))):
        identifier = next(find_descendants(node, ["identifier"]), None)
        name = get_node_text(identifier, text) if identifier else ""
        if identifier and (index or name not in _RECEIVERS):
            asterisks = text[node.start_byte : identifier.start_byte].strip()
            annotation = get_field_text(node, "type")
            is_boolean = (annotation or get_field_text(node, "value")) in ("bool", "True", "False")
            parameters[name] = Parameter(asterisks, annotation, is_boolean)
    return_annotation = get_field_text(definition, "return_type")
    return Header(parameters, return_annotation, _returns_value(definition, return_annotation))


def _returns_value(definition: Node, annotation: str) -> bool:
    exits = list(find_descendants(definition, ["return_statement", "yield"], _NESTED_SCOPES))
    if any(node.type == "yield" for node in exits):
        return False
    if annotation:
        return not _NO_VALUE_TYPE.fullmatch(annotation)
    return any(value.type != "none" for node in exits for value in get_code_children(node))


def parse_docstring_descriptions(doc: str) -> list[tuple[str, str]]:
    """Return (parameter name, first sentence) pairs. The name is empty for the return value."""
    entries: list[tuple[str, str | None]] = []
    with suppress(docstring_parser.ParseError, IndexError):
        parsed = docstring_parser.parse(strip_quotes(doc))
        entries += (
            (parameter.arg_name.lstrip("\\*"), parameter.description)
            for parameter in parsed.params
            if parameter.args[0] != "attribute" and parameter.arg_name.lstrip("\\*")
        )
        # With several entries, each describes only one element of the returned tuple.
        if len(parsed.many_returns) == 1:
            entries.append(("", parsed.many_returns[0].description))
    return [
        (name, sentence)
        for name, text in entries
        if (sentence := extract_first_sentence((text or "").split("\n\n")[0], min_word_count=2))
    ]
