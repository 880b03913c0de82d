"""textDocument/codeLens and codeLens/resolve: one line of code lenses per function."""

from collections.abc import Iterator
from contextlib import suppress

from lsprotocol import types as lsp

from ...common.display_text import truncate
from ...common.errors import InputError
from ...engine.results import Suggestion
from ...engine.workers.client import Priority
from ..commands.arguments import (
    EXPLAIN,
    INSERT_COMMENT,
    RENAME,
    WHY,
    create_command,
    create_command_argument,
    find_target,
)
from ..documents import Document
from ..method_annotations import (
    MethodAnnotation,
    build_annotations,
    format_name_title,
    gets_name_advice,
    should_show_comment,
)
from ..state import Server

_MAX_COMMENT_LENGTH = 44


async def get_code_lenses(server: Server, params: lsp.CodeLensParams) -> list[lsp.CodeLens]:
    document = server.get_supported_document(params.text_document.uri)
    if document is None:
        return []
    can_refresh = server.supports("workspace.code_lens.refresh_support")
    functions = document.source.documentable_functions
    annotations = await build_annotations(server, document, functions, can_refresh)
    previous_names = document.comment_lens_names
    document.comment_lens_names = {
        annotation.function.name
        for annotation in annotations
        if annotation.comment
        or (annotation.is_comment_pending and annotation.function.name in previous_names)
    }
    return [
        lens
        for annotation in annotations
        for lens in _create_lenses(server, document, annotation, can_refresh)
    ]


def _create_lenses(
    server: Server, document: Document, annotation: MethodAnnotation, can_refresh: bool
) -> Iterator[lsp.CodeLens]:
    settings, function = server.settings, annotation.function
    name_range = document.get_name_range(function)
    argument = create_command_argument(document, function)

    def create_lens(title: str, command: str, **options: bool) -> lsp.CodeLens:
        return lsp.CodeLens(
            range=name_range,
            command=lsp.Command(title=title, command=command, arguments=[argument | options]),
        )

    if gets_name_advice(document, function):
        # The explain lens is always present, so that the layout does not shift during typing.
        explain_command = EXPLAIN if settings.why_lens else WHY
        title = format_name_title(annotation, settings.threshold) if settings.name_lens else None
        can_rename = server.can_apply_edits and not function.is_override
        if title and annotation.verdict in ("differs", "rename") and can_rename:
            yield create_lens(title, RENAME, choose=True)
        elif title:
            yield create_lens(title, explain_command)
        if settings.explain_lens:
            yield create_lens("Explain", explain_command)
        if settings.why_lens:
            yield create_lens("Why", WHY)
    if not server.can_apply_edits:
        return
    if annotation.is_comment_pending and not can_refresh:
        yield lsp.CodeLens(range=name_range, data=argument)
    elif annotation.comment:
        yield create_lens(_format_comment_title(annotation.comment), INSERT_COMMENT)
    elif annotation.is_comment_pending and function.name in document.comment_lens_names:
        yield create_lens("Add doc: …", INSERT_COMMENT)  # a placeholder, against layout shifts


def _format_comment_title(comment: Suggestion) -> str:
    return f"Add doc: {truncate(comment.text, _MAX_COMMENT_LENGTH)}"


async def resolve_code_lens(server: Server, lens: lsp.CodeLens) -> lsp.CodeLens:
    """Resolve a comment lens. Only clients without refresh support get unresolved lenses."""
    if lens.command is not None:
        return lens
    command = lsp.Command(title="", command="")
    with suppress(InputError):  # the function has been deleted
        document, function, _ = find_target(server, [lens.data])
        [comment] = await server.session.comment_cache.get(
            document.source, [function], Priority.BACKGROUND
        )
        if should_show_comment(server, function, comment):
            title = _format_comment_title(comment)
            command = create_command(document, function, title, INSERT_COMMENT)
    return lsp.CodeLens(range=lens.range, command=command)
