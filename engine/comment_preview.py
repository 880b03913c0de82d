"""Doc comments as they would be inserted, for the user to read first."""

import textwrap
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from ..common.errors import InputError
from ..syntax.edits import Edit
from ..syntax.positions import LINE_END
from .doc_comments import GeneratedComment, create_comment_edits
from .parsed_file import ParsedFile


class CommentPreview(NamedTuple):
    generated: GeneratedComment
    edit: Edit
    text: str
    """The whole comment with its delimiters, dedented and with LF line endings."""


def create_preview(source: ParsedFile, generated: GeneratedComment) -> CommentPreview:
    """Raise `InputError` if the comment cannot be inserted in `source`."""
    [preview] = _create_all_previews(source, [generated])
    return preview


def create_previews(
    source: ParsedFile, comments: Sequence[GeneratedComment]
) -> list[CommentPreview]:
    """Return a preview for each of the `comments` that can be inserted, and omit the others."""
    with suppress(InputError):  # Validating all edits together parses the file only once.
        return _create_all_previews(source, comments)
    previews: list[CommentPreview] = []
    for generated in comments:
        with suppress(InputError):
            previews.append(create_preview(source, generated))
    return previews


def _create_all_previews(
    source: ParsedFile, comments: Sequence[GeneratedComment]
) -> list[CommentPreview]:
    edits = create_comment_edits(source, [(item.function, item.comment) for item in comments])
    return [
        CommentPreview(generated, edit, _dedent_inserted_text(source, edit))
        for generated, edit in zip(comments, edits, strict=True)
    ]


def _dedent_inserted_text(source: ParsedFile, edit: Edit) -> str:
    # The first line of the text has no indentation of its own.
    text = source.lines.get_indentation(edit.start) + edit.text
    return textwrap.dedent(LINE_END.sub("\n", text)).strip()
