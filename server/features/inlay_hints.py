"""textDocument/inlayHint: the suggestions, for editors without code lenses."""

from lsprotocol import types as lsp

from ...common.display_text import truncate
from ..method_annotations import build_annotations, format_name_title
from ..state import Server

_MAX_COMMENT_LENGTH = 48


async def get_inlay_hints(server: Server, params: lsp.InlayHintParams) -> list[lsp.InlayHint]:
    document = server.get_supported_document(params.text_document.uri)
    if document is None or not server.shows_inlay_hints:
        return []
    source, settings = document.source, server.settings
    visible_functions = [
        function
        for function in source.functions
        if params.range.start.line <= source.get_line_number(function) - 1 <= params.range.end.line
    ]
    can_refresh = server.supports("workspace.inlay_hint.refresh_support")
    hints: list[lsp.InlayHint] = []
    for annotation in await build_annotations(server, document, visible_functions, can_refresh):
        title = format_name_title(annotation, settings.threshold) if settings.name_lens else None
        comment = annotation.comment
        comment_title = f"doc: {truncate(comment.text, _MAX_COMMENT_LENGTH)}" if comment else None
        if label := " · ".join(filter(None, (title, comment_title))):
            # A hint at the end of the line does not shift the code.
            line_index = source.get_line_number(annotation.function) - 1
            position = document.to_position(source.lines.get_line_span(line_index).end)
            hints.append(lsp.InlayHint(position=position, label=label, padding_left=True))
    return hints
