"""The `suggest` and `summarize` commands."""

import sys
from dataclasses import dataclass
from typing import Annotated

from typer import Option

from ..common.display_text import append_percent
from ..common.encoding import decode_source
from ..common.errors import InputError
from ..engine.api import TEXT_MODEL, Engine
from ..engine.name_analysis import describe_unsupported_language, list_name_languages
from ..engine.parsed_file import ParsedFile
from ..engine.results import NameResult, Suggestion
from ..syntax.functions import Function
from ..syntax.languages import Language
from .bulk import FileTask, process_targets
from .options import Json, Model, TargetArguments, Workspace
from .targets import Target, Targets, format_location, get_location_fields
from .terminal import print_json, print_status, print_styled

# Verdict: (label, style).
_VERDICT_LABELS = {
    "agrees": ("agrees    ", "green"),
    "differs": ("predicted ", "cyan"),
    "contract": ("predicted ", "cyan"),
    "rename": ("better?   ", "bold yellow"),
}


def suggest(
    arguments: TargetArguments,
    model: Model = "default",
    workspace: Workspace = None,
    as_json: Json = False,
    include_comments: Annotated[
        bool, Option("--comments/--no-comments", help="Suggest doc comments too.")
    ] = True,
) -> None:
    """Suggest a name and a doc comment for each function."""
    targets = Targets(arguments)
    print_result = _print_suggestions_json if as_json else _print_suggestions
    task = _SuggestTask(list_name_languages(model), include_comments)
    reported_languages = {*task.name_languages}
    for target, rows in process_targets(targets, task, model, workspace):
        if target.language not in reported_languages:
            reported_languages.add(target.language)
            report = print_status if include_comments else targets.report_error
            report(describe_unsupported_language(model, target.language))
        for row in rows:
            print_result(target.source, *row)
    targets.exit_command()


type _Row = tuple[Function, NameResult | None, Suggestion | None]


@dataclass(frozen=True)
class _SuggestTask(FileTask[list[_Row]]):
    name_languages: tuple[Language, ...]
    include_comments: bool

    def run(self, engine: Engine, target: Target) -> list[_Row]:
        source, functions = target.source, target.functions
        name_results = comments = [None] * len(functions)
        if source.language in self.name_languages:
            name_results = engine.suggest_names(source, functions)
        if self.include_comments:
            comments = engine.suggest_comments(source, functions)
        return list(zip(functions, name_results, comments, strict=True))

    def is_forced(self, target: Target) -> bool:
        return True


def summarize(model: Model = TEXT_MODEL, as_json: Json = False) -> None:
    """Summarize the code on standard input in one sentence. It may be in any language."""
    engine = Engine(None, model)
    if sys.stdin.isatty():
        raise InputError("expected code on standard input, as in `namelens summarize < query.sql`")
    try:
        text = decode_source(sys.stdin.buffer.read()).text
    except InputError as error:
        raise InputError(f"standard input: {error}") from error
    summary = engine.summarize(text, model)
    if as_json:
        print_json({"comment": summary})
    else:
        print_styled(summary)


def names_to_json(names: list[Suggestion]) -> list[dict[str, object]]:
    return [{"name": name.text, "probability": name.probability} for name in names]


def _print_suggestions_json(
    source: ParsedFile,
    function: Function,
    name_result: NameResult | None,
    comment: Suggestion | None,
) -> None:
    result = get_location_fields(source, function)
    result["names"] = names_to_json(name_result.names if name_result else [])
    if name_result:
        result["verdict"] = name_result.verdict
    if comment:
        result |= {"comment": comment.text, "comment_probability": comment.probability}
    print_json(result)


def _print_suggestions(
    source: ParsedFile,
    function: Function,
    name_result: NameResult | None,
    comment: Suggestion | None,
) -> None:
    print_styled((f"{format_location(source, function)} ", "dim"), (function.name, "bold"))
    if name_result and (function.language == "java" or name_result.verdict != "contract"):
        top_name, *other_names = (
            append_percent(name.text, name.probability) for name in name_result.names
        )
        label, style = _VERDICT_LABELS[name_result.verdict]
        print_styled("  ", (label + top_name, style), (f"   {', '.join(other_names)}", "dim"))
    if comment:
        print_styled(("  doc       ", "dim"), comment.text)
