"""The predictions shown for each function, shared by code lenses and inlay hints."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..common.display_text import format_percent
from ..engine.doc_comments import lacks_comment, should_offer_comment
from ..engine.parsed_file import ParsedFile
from ..engine.results import Suggestion, Verdict
from ..engine.workers.client import Priority
from ..syntax.functions import Function
from .documents import Document
from .state import Server

_NAMES_PER_REFRESH = 256
_COMMENTS_PER_REFRESH = 48
# Must be below the size of the prediction caches, or each edit would predict everything again.
MAX_ANNOTATIONS = 5000


@dataclass(frozen=True)
class MethodAnnotation:
    function: Function
    verdict: Verdict | None
    name: Suggestion | None
    """The top name suggestion, unless it is pending or must not be suggested."""
    comment: Suggestion | None
    """The suggested comment, if it passes `should_show_comment`."""
    is_comment_pending: bool


async def build_annotations(
    server: Server, document: Document, functions: Sequence[Function], can_refresh: bool
) -> list[MethodAnnotation]:
    """Return the annotations of `functions`, awaiting names but not comments.

    If the client `can_refresh`, only the first batch of names is awaited. The other names and
    the comments are predicted in the background, followed by a refresh request.
    """
    name_cache, source = server.session.brief_name_cache, document.source
    functions = functions[:MAX_ANNOTATIONS]
    methods = [function for function in functions if gets_name_advice(document, function)]
    uncached = [method for method in methods if name_cache.get_current(source, method) is None]
    awaited_count = _NAMES_PER_REFRESH if can_refresh else len(uncached)
    await name_cache.get(source, uncached[:awaited_count], Priority.NAMES)
    await server.session.revalidate_comments(source, functions[:_NAMES_PER_REFRESH])
    annotations = [_create_annotation(server, source, function) for function in functions]
    if server.settings.quiet:
        annotations = [annotation for annotation in annotations if annotation.verdict == "rename"]
    pending_names = uncached[awaited_count:]
    pending_comments = [
        annotation.function for annotation in annotations if annotation.is_comment_pending
    ]
    if (can_refresh or server.shows_inlay_hints) and (pending_names or pending_comments):
        server.spawn_task(_predict_remaining(server, source, pending_names, pending_comments))
    return annotations


def gets_name_advice(document: Document, function: Function) -> bool:
    return document.supports_names and not function.is_comment_only


def _create_annotation(server: Server, source: ParsedFile, function: Function) -> MethodAnnotation:
    comment_cache = server.session.comment_cache
    name_result = server.session.brief_name_cache.get_latest(source, function)
    needs_comment = server.settings.comment_lens and lacks_comment(source, function)
    comment = comment_cache.get_latest(source, function) if needs_comment else None
    return MethodAnnotation(
        function,
        verdict=name_result.verdict if name_result else None,
        name=name_result.displayed_name if name_result else None,
        comment=comment if comment and should_show_comment(server, function, comment) else None,
        is_comment_pending=needs_comment and comment_cache.get_current(source, function) is None,
    )


def should_show_comment(server: Server, function: Function, comment: Suggestion) -> bool:
    """Return whether `comment` meets the user's threshold and the rule of `document`."""
    meets_threshold = comment.probability >= server.settings.threshold
    return meets_threshold and should_offer_comment(function, comment)


async def _predict_remaining(
    server: Server,
    source: ParsedFile,
    pending_names: list[Function],
    pending_comments: list[Function],
) -> None:
    """Predict one batch, names before comments, and then request a refresh."""
    session = server.session
    await session.brief_name_cache.get(
        source, pending_names[:_NAMES_PER_REFRESH], Priority.INTERACTIVE
    )
    if not pending_names:
        await session.comment_cache.get(
            source, pending_comments[:_COMMENTS_PER_REFRESH], Priority.BACKGROUND
        )
    server.refresh_annotations()


def format_name_title(annotation: MethodAnnotation, threshold: float) -> str | None:
    """Return the title of the name suggestion, or None if it is not to be shown."""
    suggestion = annotation.name
    if suggestion is None or annotation.verdict == "contract":
        return None
    confidence = format_percent(suggestion.probability)
    if annotation.verdict == "agrees":
        return f"✓ name agrees {confidence}"
    if suggestion.probability < threshold:
        return None
    if annotation.verdict == "rename":
        return f"Better name? {suggestion.text} {confidence}"
    return f"predicted {suggestion.text} {confidence}"
