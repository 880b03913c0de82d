"""The `compare` command."""

from pathlib import Path
from typing import Annotated

from rich.table import Table
from rich.text import Text
from typer import Option

from ..common.display_text import append_percent, truncate
from ..common.errors import InputError, ModelServerError
from ..engine.api import Engine, find_model
from ..engine.parsed_file import ParsedFile
from ..engine.results import FileExplanation, ModelResult
from ..syntax.functions import Function
from ..syntax.languages import NAME_LANGUAGES
from ..syntax.subtokens import is_same_name
from .explain import explanation_to_json
from .options import Json, TargetArguments
from .suggest import names_to_json
from .targets import Targets, format_location, get_location_fields
from .terminal import format_carets, print_json, print_styled, stdout_console

_MAX_LABEL_LENGTH = 24
_MAX_FEATURE_LENGTH = 30
_MAX_NAME_LENGTH = 60


def compare(
    arguments: TargetArguments,
    models: Annotated[
        list[str] | None,
        Option(
            "--model",
            metavar="NAME|DIRECTORY",
            help="May be repeated.",
            show_default="every bundled name model",
        ),
    ] = None,
    as_json: Json = False,
) -> None:
    """Show each name model's prediction and key features for a function, side by side."""
    engine = Engine(None, "default")
    model_names = [find_model(model).name for model in models or ()]
    targets = Targets(arguments, NAME_LANGUAGES)
    for source, method in targets.iter_functions():
        try:
            results = engine.compare(source, method, models=model_names)
        except ModelServerError:
            raise
        except InputError as error:
            targets.report_error(f"{format_location(source, method)}: {error}")
        else:
            (_print_comparison_json if as_json else _print_comparison)(source, method, results)
    targets.exit_command()


def _print_comparison_json(
    source: ParsedFile, method: Function, results: list[ModelResult]
) -> None:
    models = [
        {"model": result.model, "names": names_to_json(result.names)}
        | explanation_to_json(FileExplanation(source, method, result.explanation))
        for result in results
    ]
    print_json(get_location_fields(source, method) | {"models": models})


def _print_comparison(source: ParsedFile, method: Function, results: list[ModelResult]) -> None:
    """Print a table of predictions, then the method with one line of carets per model."""
    print_styled((f"{format_location(source, method)} ", "dim"), (method.name, "bold"))
    print_styled()
    labels = [truncate(Path(result.model).name, _MAX_LABEL_LENGTH) for result in results]
    table = Table("  Model", "Prediction", "", "Status", "Key features", box=None, pad_edge=False)
    for label, result in zip(labels, results, strict=True):
        top_suggestion, explanation = result.names[0], result.explanation
        style = "bold green" if is_same_name(top_suggestion.text, method.name) else "bold cyan"
        key_features = FileExplanation(source, method, explanation).key_feature_texts
        features = (truncate(text, _MAX_FEATURE_LENGTH) for text in key_features)
        table.add_row(
            Text(f"  {label}"),
            Text(truncate(top_suggestion.text, _MAX_NAME_LENGTH), style),
            append_percent("", top_suggestion.probability),
            explanation.status,
            Text(" · ".join(features)),
        )
    stdout_console.print(table, soft_wrap=False)
    print_styled()
    width = max(map(len, labels)) + 2
    excerpts = [FileExplanation(source, method, result.explanation).excerpt for result in results]
    first_line = source.lines.get_position(method.start)[0] + 1
    for line_number, runs_by_model in enumerate(zip(*excerpts, strict=True), start=first_line):
        line = "".join(run.text for run in runs_by_model[0])
        print_styled((f"{line_number:>{width}} | ", "dim"), line)
        for label, runs in zip(labels, runs_by_model, strict=True):
            if carets := format_carets(runs):
                print_styled((f"{label:>{width}} | ", "dim"), (carets, "bold yellow"))
    print_styled()
