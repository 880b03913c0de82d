"""The `why` command."""

from pathlib import Path
from typing import Annotated

from typer import Option

from ..common.errors import InputError
from ..engine.api import open_engine
from ..engine.example_loader import load_example
from ..engine.highlighting import build_excerpt
from ..engine.results import MATCH_DESCRIPTIONS, Example, FileExplanation
from ..engine.workers.example_service import example_to_json
from ..syntax.languages import NAME_LANGUAGES
from .explain import iter_explanations, print_key_features
from .options import Clones, Json, Model, TargetArguments, Workspace
from .targets import Targets, get_location_fields
from .terminal import print_error, print_excerpt, print_json, print_styled


def why(
    arguments: TargetArguments,
    model: Model = "default",
    workspace: Workspace = None,
    as_json: Json = False,
    show_source: Annotated[
        bool, Option("--show", help="Print each example, downloading files that no clone has.")
    ] = False,
    clones: Clones = None,
) -> None:
    """List the workspace and training methods behind a function's predicted name."""
    targets = Targets(arguments, NAME_LANGUAGES)
    with open_engine(model, workspace) as engine:
        for file_explanation, explain_result in iter_explanations(targets, engine.why):
            examples = explain_result.examples
            if explain_result.index_error:
                raise InputError(explain_result.index_error)
            if as_json:
                result = get_location_fields(file_explanation.source, file_explanation.method)
                result["prediction"] = file_explanation.explanation.prediction
                result["summary"] = file_explanation.summary
                result["examples"] = list(map(example_to_json, examples))
                print_json(result)
            else:
                _print_examples(file_explanation, examples, show_source, clones or [])
    targets.exit_command()


def _print_examples(
    file_explanation: FileExplanation,
    examples: list[Example],
    show_source: bool,
    clones: list[Path],
) -> None:
    print_key_features(file_explanation)
    for rank, example in enumerate(examples, start=1):
        _print_example(rank, example)
        if show_source:
            _print_example_source(example, clones)
    if not examples:
        print_styled("  No training method has similar key features.")
    print_styled()


def _print_example(rank: int, example: Example) -> None:
    origin = example.origin
    is_weak = example.match == "features-only"
    print_styled(
        f"  {rank}. ",
        (example.name, "bold"),
        f" in {origin.repository}" + (f" ({origin.licence})" if origin.licence else ""),
        (f"  {MATCH_DESCRIPTIONS[example.match]}", "yellow" if is_weak else "green"),
        f"  similarity {example.similarity:.2f}",
    )
    if example.features:
        print_styled("     key features: ", " · ".join(dict.fromkeys(example.features)))
    location = example.url or f"{Path(origin.directory, example.path)}:{example.line}"
    print_styled((f"     {location}", "dim"))


def _print_example_source(example: Example, clones: list[Path]) -> None:
    try:
        loaded = load_example(example, clones)
    except InputError as error:
        print_error(error)
        return
    lines = loaded.source.lines
    first_line = lines.get_position(loaded.method.start)[0] + 1
    print_excerpt(build_excerpt(lines, loaded.method, loaded.features), first_line)
    print_styled()
