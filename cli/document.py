"""The `document` command: generated doc comments, written to files or printed as a diff."""

import io
import os
import sys
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import accumulate
from typing import Annotated

from typer import Option

from ..common.display_text import format_percent
from ..common.encoding import UNKNOWN_ENCODING, read_source
from ..common.errors import InputError
from ..engine.api import Engine
from ..engine.doc_comments import GeneratedComment, create_comment_edits
from ..engine.parsed_file import ParsedFile
from ..syntax.edits import Edit, apply_edits
from .bulk import FileTask, process_targets
from .comment_review import CommentReview
from .options import Json, Model, TargetArguments, Workspace
from .targets import Target, Targets, format_count, format_location, get_location_fields
from .terminal import print_json, print_status, print_styled, stdout_console

_DIFF_STYLES = {"+": "green", "-": "red", "@": "cyan"}
_DIFF_CONTEXT_LINES = 3


def document(
    arguments: TargetArguments,
    model: Model = "default",
    workspace: Workspace = None,
    as_json: Json = False,
    write: Annotated[
        bool, Option("--write", help="Modify the files instead of printing a diff.")
    ] = False,
    include_private: Annotated[
        bool, Option("--private", help="Include functions that are not public.")
    ] = False,
    include_all: Annotated[
        bool, Option("--all", help="Include overrides, tests and unlikely or redundant comments.")
    ] = False,
    tags: Annotated[
        bool, Option("--tags/--no-tags", help="Describe parameters, results and exceptions.")
    ] = True,
    interactive: Annotated[
        bool,
        Option("--interactive", help="Accept, edit or skip each comment, and write the files."),
    ] = False,
) -> None:
    """Write a doc comment for each public function that has none."""
    if interactive and as_json:
        raise InputError("--interactive cannot be combined with --json")
    review = CommentReview() if interactive else None
    targets = Targets(arguments, with_comment_only=True)
    task = _DocumentTask(include_private, include_all, tags)
    results = process_targets(targets, task, model, workspace, modifies_files=write or interactive)
    with closing(results):
        for target, comments in results:
            if review:
                _review_and_save(review, targets, target, comments)
                if review.stop_reason:
                    break
                continue
            source = target.source
            try:
                comments = _drop_misdecoded(targets, target, comments)
                edits = _create_edits(source, comments)
                if write and edits:
                    _save_file(target, apply_edits(source.text, edits))
                elif edits:  # a diff must fail wherever --write does
                    target.file.encode_text(source.path, apply_edits(source.text, edits))
            except InputError as error:
                targets.report_error(error)
                continue
            if as_json:
                for item in comments:
                    print_json(get_location_fields(source, item.function) | _get_json_fields(item))
            elif edits and not write:
                _print_diff(target, edits)
            elif edits:
                _print_added_count(source, len(comments))
            if target.has_line_number and not as_json:
                _print_confidences(source, comments)
    if review and review.stop_reason == "interrupt":
        raise KeyboardInterrupt
    if review and review.stop_reason == "end of input":
        targets.report_error("the input ended before the last comment; accepted ones were kept")
    targets.print_summary()
    targets.exit_command()


def _review_and_save(
    review: CommentReview, targets: Targets, target: Target, comments: list[GeneratedComment]
) -> None:
    """Write the `comments` that the user accepts. If writing fails, print them as a diff."""
    source, edits = target.source, []
    try:
        comments = _drop_misdecoded(targets, target, comments)
        _create_edits(source, comments)  # reports a syntax error before the first prompt
        if edits := _create_edits(source, review.select_comments(target, comments)):
            _save_file(target, apply_edits(source.text, edits))
            _print_added_count(source, len(edits))
    except (InputError, OSError) as error:
        if edits:
            _print_diff(target, edits)
        targets.report_error(error)


def _print_added_count(source: ParsedFile, count: int) -> None:
    print_styled(f"{source.path}: {format_count(count, 'comment')} added")


@dataclass(frozen=True)
class _DocumentTask(FileTask[list[GeneratedComment]]):
    include_private: bool
    include_all: bool
    include_tags: bool

    def run(self, engine: Engine, target: Target) -> list[GeneratedComment]:
        """Return the comments to insert in `target`.

        If it is forced, the filters on visibility, overrides, probability and redundancy are off.
        """
        is_forced = self.is_forced(target)
        functions = [
            function
            for function in target.functions
            if (
                function.doc is None or target.has_line_number
                if is_forced
                else self.include_private or function.is_public
            )
        ]
        return engine.document(
            target.source, functions, include_all=is_forced, include_tags=self.include_tags
        )

    def is_forced(self, target: Target) -> bool:
        return self.include_all or target.has_line_number


def _drop_misdecoded(
    targets: Targets, target: Target, comments: list[GeneratedComment]
) -> list[GeneratedComment]:
    """Report and drop each comment that depends on a guessed encoding."""
    valid_comments: list[GeneratedComment] = []
    for item in comments:
        function, comment, _ = item
        generated = [comment.summary, comment.returns or "", *comment.parameters.values()]
        if target.file.depends_on_guess("".join([function.text, *generated])):
            targets.report_error(
                f"{format_location(target.source, function)}: no comment added: {UNKNOWN_ENCODING}"
            )
        else:
            valid_comments.append(item)
    return valid_comments


def _get_json_fields(generated: GeneratedComment) -> dict[str, object]:
    _, comment, probability = generated
    return {
        "comment": comment.summary,
        "probability": round(probability, 4),
        "details": comment.details,
        "parameters": comment.parameters,
        "returns": comment.returns,
        "throws": comment.exceptions,
    }


def _print_confidences(source: ParsedFile, comments: list[GeneratedComment]) -> None:
    """Print to stderr, so that a diff on stdout still applies."""
    for function, _, probability in comments:
        line_number = source.get_line_number(function)
        print_status(f"line {line_number}: confidence {format_percent(probability)}")


def _create_edits(source: ParsedFile, comments: list[GeneratedComment]) -> list[Edit]:
    try:
        return create_comment_edits(source, [(item.function, item.comment) for item in comments])
    except InputError as error:
        raise InputError(f"{source.path}: {error}") from error


def _save_file(target: Target, text: str) -> None:
    path = target.source.path
    if read_source(path) != target.file:
        raise InputError(f"{path}: the file was modified during the command, and was not written")
    target.file.save(path, text)


def _print_diff(target: Target, edits: list[Edit]) -> None:
    bom = "\ufeff" if target.file.bom else ""
    shifted_edits = (Edit(start + len(bom), end + len(bom), text) for start, end, text in edits)
    name = target.source.path.as_posix()
    name += "\t" * (" " in name)  # without the tab, `patch` ends the name at the space
    header = [f"--- {name}\n", f"+++ {name}\n"]
    hunks = list(format_hunks(bom + target.file.text, shifted_edits))
    if stdout_console.is_terminal:
        for line in header + hunks:
            print_styled((line.rstrip("\r\n"), _DIFF_STYLES.get(line[0], "")))
        return
    # The hunks use the file's encoding, so that `patch` can apply them.
    encoding = (
        "utf-8" if target.file.encoding.startswith(("utf-16", "utf-32")) else target.file.encoding
    )
    sys.stdout.buffer.write("".join(header).encode(errors="surrogateescape"))
    sys.stdout.buffer.write("".join(hunks).encode(encoding))
    sys.stdout.buffer.flush()


def format_hunks(text: str, edits: Iterable[Edit]) -> Iterator[str]:
    """Yield the lines of a unified diff that applies `edits` to `text`, without the file header.

    difflib would have to search for the edits, which takes quadratic time.
    """
    diff_lines = list(_iter_diff_lines(text, edits))
    old_counts = [0, *accumulate(line[0] != "+" for line in diff_lines)]
    new_counts = [0, *accumulate(line[0] != "-" for line in diff_lines)]
    hunk_bounds: list[list[int]] = []
    for index, line in enumerate(diff_lines):
        if line[0] == " ":
            continue
        if not hunk_bounds or index - _DIFF_CONTEXT_LINES > hunk_bounds[-1][1]:
            hunk_bounds.append([max(0, index - _DIFF_CONTEXT_LINES), 0])
        hunk_bounds[-1][1] = min(len(diff_lines), index + _DIFF_CONTEXT_LINES + 1)
    for start, end in hunk_bounds:
        old_range, new_range = (
            f"{counts[start] + 1},{counts[end] - counts[start]}"
            for counts in (old_counts, new_counts)
        )
        yield f"@@ -{old_range} +{new_range} @@\n"
        for line in diff_lines[start:end]:
            yield line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n"


def _split_lines(text: str) -> list[str]:
    """Split `text` after each LF only, as `patch` does."""
    return io.StringIO(text, "\n").readlines()


def _iter_diff_lines(text: str, edits: Iterable[Edit]) -> Iterator[str]:
    """Yield every old and new line, prefixed with a space, a minus or a plus."""
    lines = _split_lines(text)
    offsets = [0, *accumulate(map(len, lines[:-1]))]
    pending_edits = sorted(edits, reverse=True)
    next_line = 0
    while pending_edits:
        # Group the edits that share lines, with offsets relative to the group's first line.
        start = end = bisect_right(offsets, pending_edits[-1].start) - 1
        group: list[Edit] = []
        while pending_edits and (
            bisect_right(offsets, pending_edits[-1].start) <= max(end, start + 1)
        ):
            edit = pending_edits.pop()
            end = bisect_right(offsets, edit.end)
            group.append(Edit(edit.start - offsets[start], edit.end - offsets[start], edit.text))
        yield from (f" {line}" for line in lines[next_line:start])
        old_lines = lines[start:end]
        yield from _diff_block(old_lines, _split_lines(apply_edits("".join(old_lines), group)))
        next_line = end
    yield from (f" {line}" for line in lines[next_line:])


def _diff_block(old: list[str], new: list[str]) -> Iterator[str]:
    """Yield the diff lines of one block, with the common prefix and suffix as context."""
    prefix_length = len(os.path.commonprefix([old, new]))
    suffix_length = len(
        os.path.commonprefix([old[prefix_length:][::-1], new[prefix_length:][::-1]])
    )
    yield from (f" {line}" for line in old[:prefix_length])
    yield from (f"-{line}" for line in old[prefix_length : len(old) - suffix_length])
    yield from (f"+{line}" for line in new[prefix_length : len(new) - suffix_length])
    yield from (f" {line}" for line in old[len(old) - suffix_length :])
