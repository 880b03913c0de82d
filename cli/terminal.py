"""Terminal output: styled text, errors, JSON, code excerpts and progress bars."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from rich.console import Console
from rich.text import Text

from ..common.display_text import escape_control_characters
from ..engine.highlighting import TextRun
from ..training.progress import Progress

_CONSOLE_OPTIONS: dict[str, Any] = {
    "markup": False,
    "highlight": False,
    "emoji": False,
    "soft_wrap": True,
}
stdout_console = Console(**_CONSOLE_OPTIONS)
stderr_console = Console(stderr=True, **_CONSOLE_OPTIONS)

_ROLE_STYLES = {"feature": "bold black on yellow", "region": "", "rest": "dim"}


def print_styled(*parts: str | tuple[str, str]) -> None:
    """Print one line, with control characters escaped. A part is text or (text, style)."""
    pairs = ((part, "") if isinstance(part, str) else part for part in parts)
    stdout_console.print(
        Text.assemble(*((escape_control_characters(text), style) for text, style in pairs))
    )


def print_error(error: object) -> None:
    stderr_console.print(
        Text.assemble(
            ("namelens: ", "bold red"), escape_control_characters(str(error)).replace("\n", " ")
        )
    )


def print_status(message: str) -> None:
    stderr_console.print(Text(f"namelens: {message}", "dim"))


def print_json(value: dict[str, Any]) -> None:
    """An unknown probability is NaN, which JSON lacks, so it is printed as null."""
    print(json.dumps(json.loads(json.dumps(value), parse_constant=lambda _: None)), flush=True)


def print_excerpt(lines: list[list[TextRun]], first_line: int) -> None:
    """Print `lines`, numbered from `first_line`. Without color, carets mark the key features."""
    width = len(str(first_line + len(lines))) + 2
    for line_number, runs in enumerate(lines, start=first_line):
        print_styled(
            (f"{line_number:>{width}} | ", "dim"),
            *((run.text, _ROLE_STYLES[run.role]) for run in runs),
        )
        if (stdout_console.color_system is None or stdout_console.no_color) and (
            carets := format_carets(runs)
        ):
            print_styled(f"{'':>{width}} | {carets}")


def format_carets(runs: list[TextRun]) -> str:
    """Return a line with a caret under each character of the key features in `runs`."""
    return "".join(" ^"[run.role == "feature"] * Text(run.text).cell_len for run in runs).rstrip()


class FileProgress:
    """A progress bar on stderr, for more than one file and only on a terminal."""

    def __init__(self, file_count: int) -> None:
        self._file_count, self._completed_count = file_count, 0

    def advance(self) -> None:
        self._completed_count += 1

    @contextmanager
    def show(self) -> Iterator[None]:
        """Show the bar during the block, which must not print."""
        if self._file_count < 2 or not stderr_console.is_interactive:
            yield
            return
        from rich.progress import BarColumn, MofNCompleteColumn
        from rich.progress import Progress as ProgressDisplay

        columns = (BarColumn(), MofNCompleteColumn(), "files")
        display = ProgressDisplay(
            *columns, console=stderr_console, transient=True, auto_refresh=False
        )
        display.add_task("", total=self._file_count, completed=self._completed_count)
        with display:
            yield


@contextmanager
def show_progress() -> Iterator[Progress]:
    """Yield a callback that shows one progress bar per stage on stderr."""
    from rich import progress as rich_progress

    columns = (
        rich_progress.TextColumn("{task.description}", markup=False),
        rich_progress.BarColumn(),
        rich_progress.TaskProgressColumn(),
        rich_progress.TimeRemainingColumn(elapsed_when_finished=True),
    )
    with rich_progress.Progress(*columns, console=stderr_console, refresh_per_second=2) as display:
        task_ids: dict[str, rich_progress.TaskID] = {}

        def update_progress(stage: str, completed: float, total: float) -> None:
            key = stage.partition(" (")[0]
            if key not in task_ids:
                task_ids[key] = display.add_task(stage)
            display.update(task_ids[key], description=stage, completed=completed, total=total)

        yield update_progress
