"""Command IDs, and the `{uri, position}` argument that identifies a command's target function."""

from collections.abc import Sequence
from typing import Any

from lsprotocol import types as lsp

from ...common.errors import InputError
from ...syntax.functions import Function
from ..documents import Document
from ..state import Server

EXPLAIN = "namelens.explain"
WHY = "namelens.why"
INSERT_COMMENT = "namelens.insertComment"
SUGGEST_COMMENT = "namelens.suggestComment"
DOCUMENT_FILE = "namelens.documentFile"
OPEN_EXAMPLE = "namelens.openExample"
RENAME = "namelens.rename"
RENAME_OPTIONS = "namelens.renameOptions"
KEEP_NAME = "namelens.keepName"
COMPARE = "namelens.compare"
SUMMARIZE = "namelens.summarize"
ASK = "namelens.ask"
LIST_SERVER_MODELS = "namelens.listServerModels"
ADD_MODEL_SERVER = "namelens.addModelServer"


def create_command_argument(document: Document, function: Function) -> dict[str, Any]:
    start = document.to_position(function.name_start)
    position = {"line": start.line, "character": start.character}
    return {"uri": document.uri, "position": position, "name": function.name}


def create_command(
    document: Document, function: Function, title: str, command: str, **options: object
) -> lsp.Command:
    """Return a command on `function`. The `options` become further keys of its argument."""
    argument = create_command_argument(document, function) | options
    return lsp.Command(title=title, command=command, arguments=[argument])


def parse_position(value: object) -> lsp.Position:
    match value:
        case {"line": int(line), "character": int(character)} if (
            0 <= line < 2**31 and 0 <= character < 2**31
        ):
            return lsp.Position(line=line, character=character)
        case _:
            raise InputError(f"a position must be a zero-based {{line, character}}, not {value!r}")


def find_document(server: Server, uri: str) -> Document:
    document = server.documents.get(uri)
    if document is None or not document.is_supported:
        raise InputError(f"{uri} is not an open Java, Python or C++ file")
    return document


def find_target(
    server: Server, arguments: Sequence[Any]
) -> tuple[Document, Function, dict[str, Any]]:
    """Return the document and function that a command's `arguments` identify, and its options."""
    match arguments:
        case [{"uri": str(uri), "position": raw_position} as options]:
            position = parse_position(raw_position)
        case _:
            raise InputError("the command takes one argument, {uri, position}")
    document = find_document(server, uri)
    function = document.find_function_at(position, with_comment_only=True)
    # The position of a stale code lens can be wrong, so a unique name takes precedence.
    if "name" in options and (function is None or function.name != options["name"]):
        functions = document.source.documentable_functions
        matches = [candidate for candidate in functions if candidate.name == options["name"]]
        function = matches[0] if len(matches) == 1 else None
    if function is None:
        raise InputError(f"there is no method on line {position.line + 1}")
    return document, function, options


def find_name_target(
    server: Server, params: lsp.ExecuteCommandParams
) -> tuple[Document, Function, dict[str, Any]]:
    """Like `find_target`, for a command that requires name predictions."""
    document, method, options = find_target(server, params.arguments or [])
    if method.is_comment_only:
        kind = "a constructor" if method.is_constructor else "a method without a body"
        raise InputError(f"{method.name} is {kind}, which gets only a doc comment")
    return document, method, options


def resolve_in_latest_version(
    server: Server, document: Document, function: Function
) -> tuple[Document, Function]:
    """Return the latest version of `document`, and `function` in that version.

    Raises `InputError` unless the function's text occurs exactly once in both versions.
    """
    latest = server.documents.get(document.uri)
    if latest is document:
        return document, function
    matches = _find_identical_functions(latest, function) if latest else []
    was_unique = len(_find_identical_functions(document, function)) == 1
    if latest is None or len(matches) != 1 or not was_unique:
        raise InputError(f"{function.name} was modified during the request; try again")
    return latest, matches[0]


def _find_identical_functions(document: Document, function: Function) -> list[Function]:
    functions = document.source.documentable_functions
    return [candidate for candidate in functions if candidate.text == function.text]
