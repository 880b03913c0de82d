"""textDocument/completion: names in a method declaration, and the summary after `/**`."""

from lsprotocol import types as lsp

from ...common.display_text import format_percent
from ...engine.completion import find_name_site, find_summary_site
from ...engine.workers.client import Priority
from ..state import Server

OPTIONS = lsp.CompletionOptions(trigger_characters=["*"])


async def get_completions(server: Server, params: lsp.CompletionParams) -> list[lsp.CompletionItem]:
    document = server.get_supported_document(params.text_document.uri)
    if document is None or document.source.language != "java" or not server.settings.completions:
        return []
    offset, session = document.to_offset(params.position), server.session
    if site := find_summary_site(document.source, offset):
        [comment] = await session.comment_cache.get(site.source, [site.method], Priority.NAMES)
        candidates = [(comment, site.format_summary(comment.text), lsp.CompletionItemKind.Text)]
    elif (site := find_name_site(document.source, offset)) and not site.method.is_override:
        [analysis] = await session.name_cache.get(site.source, [site.method], Priority.NAMES)
        candidates = [(name, name.text, lsp.CompletionItemKind.Method) for name in analysis.names]
    else:
        return []
    prefix = document.source.text[site.span.start : offset]
    return [
        lsp.CompletionItem(
            label=suggestion.text,
            kind=kind,
            detail=f"namelens {format_percent(suggestion.probability)}",
            sort_text=f"0{rank}",
            filter_text=_build_filter_text(prefix, suggestion.text),
            text_edit=lsp.TextEdit(range=document.to_range(site.span), new_text=new_text),
        )
        for rank, (suggestion, new_text, kind) in enumerate(candidates)
    ]


def _build_filter_text(prefix: str, label: str) -> str:
    """Clients hide an item whose filter text does not match the `prefix` before the cursor."""
    return label if label.startswith(prefix) else prefix + label
