"""The prompts of `document --interactive`: accept, edit or skip each comment, or quit."""

import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Literal

from ..common.display_text import format_percent, truncate
from ..common.errors import InputError
from ..engine.comment_preview import create_preview
from ..engine.doc_comments import GeneratedComment
from ..engine.highlighting import build_excerpt
from ..syntax.doc_formatter import DocComment
from ..syntax.positions import Span
from .targets import Target, format_location
from .terminal import print_error, print_excerpt, print_styled

Choice = Literal["accept", "edit", "skip", "quit"]
StopReason = Literal["quit", "end of input", "interrupt"]

_CHOICES: tuple[Choice, ...] = ("accept", "edit", "skip", "quit")
_MAX_EXCERPT_LINES = 20
_MAX_LABEL_WIDTH = 60


class CommentReview:
    """Asks about comments file by file, until `stop_reason` is set."""

    def __init__(self) -> None:
        """Raise `InputError` unless stdin and stdout are a terminal."""
        if not all(stream and stream.isatty() for stream in (sys.stdin, sys.stdout)):
            raise InputError("--interactive needs a terminal; use --write or the diff instead")
        self.stop_reason: StopReason | None = None

    def select_comments(
        self, target: Target, comments: Sequence[GeneratedComment]
    ) -> list[GeneratedComment]:
        """Return the accepted `comments` as edited, including those from before a stop."""
        accepted: list[GeneratedComment] = []
        try:
            for number, generated in enumerate(comments, start=1):
                if reviewed := self._review_comment(target, generated, f"{number}/{len(comments)}"):
                    accepted.append(reviewed)
                if self.stop_reason:
                    break
        except (EOFError, KeyboardInterrupt) as error:
            print_styled()
            self.stop_reason = "end of input" if isinstance(error, EOFError) else "interrupt"
        return accepted

    def _review_comment(
        self, target: Target, generated: GeneratedComment, counter: str
    ) -> GeneratedComment | None:
        """Return the comment if the user accepts it."""
        source, function = target.source, generated.function
        text = create_preview(source, generated).text
        print_styled()
        print_styled(
            (f"{format_location(source, function)} ", "dim"),
            (function.name, "bold"),
            (f"  {counter}, confidence {format_percent(generated.probability)}", "dim"),
        )
        excerpt = build_excerpt(source.lines, function, (), [Span(function.start, function.end)])
        first_line = source.lines.get_position(function.start)[0] + 1
        print_excerpt(excerpt[:_MAX_EXCERPT_LINES], first_line)
        if len(excerpt) > _MAX_EXCERPT_LINES:
            print_styled((f"  … {len(excerpt)} lines in all", "dim"))
        _print_comment(text)
        while (choice := _read_choice()) == "edit":
            edited = generated._replace(comment=_edit_comment(generated.comment))
            try:
                preview = create_preview(source, edited)
                target.file.encode_text(source.path, source.text + preview.text)
            except InputError as error:
                print_error(error)
            else:
                generated, text = edited, preview.text
            _print_comment(text)
        if choice == "quit":
            self.stop_reason = "quit"
        return generated if choice == "accept" else None


def _print_comment(text: str) -> None:
    print_styled()
    for line in text.split("\n"):
        print_styled((f"  + {line}", "green"))
    print_styled()


def _read_choice() -> Choice:
    """Prompt until the answer is a choice or a prefix of one. An empty answer decides nothing."""
    while True:
        answer = input("[a]ccept, [e]dit, [s]kip or [q]uit? ").strip().lower()
        for choice in _CHOICES:
            if answer and choice.startswith(answer):
                return choice


def _edit_comment(comment: DocComment) -> DocComment:
    """Prompt for each description. They are plain text, which the formatter escapes."""

    def edit_tags(label: str, descriptions: Mapping[str, str]) -> dict[str, str]:
        return {name: _edit_text(f"{label} {name}", text) for name, text in descriptions.items()}

    print_styled(
        (
            "Type plain text. An empty line keeps the current text.",
            "dim",
        )
    )
    return replace(
        comment,
        summary=_edit_text("Summary", comment.summary),
        details=comment.details and _edit_text("Details", comment.details),
        type_parameters=edit_tags("Type parameter", comment.type_parameters),
        parameters=edit_tags("Parameter", comment.parameters),
        returns=None if comment.returns is None else _edit_text("Returns", comment.returns),
        exceptions=edit_tags("Throws", comment.exceptions),
    )


def _edit_text(label: str, text: str) -> str:
    """Return the line that the user enters, or `text` for an empty one."""
    _set_initial_input(text)
    try:
        return input(f"{truncate(label, _MAX_LABEL_WIDTH)}: ").strip() or text
    finally:
        _set_initial_input("")


def _set_initial_input(text: str) -> None:
    """Make `input` start with `text`, ready for editing. Windows has no readline module."""
    with suppress(ImportError):
        import readline

        readline.set_startup_hook(lambda: readline.insert_text(text))
