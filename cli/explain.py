"""The `explain` command."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Annotated, Any

from typer import Option

from ..common.errors import InputError, ModelServerError
from ..engine.api import open_engine
from ..engine.contrast import validate_against
from ..engine.parsed_file import ParsedFile
from ..engine.results import (
    STATUS_DESCRIPTIONS,
    ContextLocation,
    ExplainResult,
    FileExplanation,
)
from ..engine.variant_display import describe_placeholders, split_variant
from ..syntax.functions import Function
from ..syntax.languages import NAME_LANGUAGES, Language
from ..syntax.positions import LINE_END, LineIndex, Span
from .options import Json, Model, TargetArguments, Workspace
from .suggest import names_to_json
from .targets import Targets, format_location, get_location_fields
from .terminal import print_excerpt, print_json, print_styled


def explain(
    arguments: TargetArguments,
    model: Model = "default",
    workspace: Workspace = None,
    as_json: Json = False,
    comment: Annotated[
        bool, Option("--comment", help="Explain the comment instead of the name.")
    ] = False,
    thorough: Annotated[bool, Option("--thorough", help="Use a larger search budget.")] = False,
    against: Annotated[
        str | None,
        Option(metavar="NAME", help="Explain why the model prefers its prediction to this name."),
    ] = None,
) -> None:
    """Show the tokens that determine the model's prediction for a function."""
    if against is not None:
        validate_against(against, comment)
    targets = Targets(arguments, NAME_LANGUAGES)
    with open_engine(model, workspace) as engine:
        explain_method = partial(
            engine.explain, comment=comment, thorough=thorough, against=against
        )
        for file_explanation, _ in iter_explanations(targets, explain_method):
            if as_json:
                location = get_location_fields(file_explanation.source, file_explanation.method)
                print_json(location | explanation_to_json(file_explanation))
            else:
                _print_explanation(file_explanation)
    targets.exit_command()


def iter_explanations(
    targets: Targets, explain_method: Callable[[ParsedFile, Function], ExplainResult]
) -> Iterator[tuple[FileExplanation, ExplainResult]]:
    """Yield each target method's explanation and result. Report and skip a method that fails."""
    for source, method in targets.iter_functions():
        try:
            result = explain_method(source, method)
            yield FileExplanation(source, method, result.explanation, result.contrast), result
        except ModelServerError:
            raise
        except InputError as error:
            targets.report_error(f"{format_location(source, method)}: {error}")


def _span_to_json(lines: LineIndex, span: Span) -> dict[str, Any]:
    (line, column), (end_line, end_column) = map(lines.get_position, span)
    return {
        "text": lines.text[span.start : span.end],
        "line": line + 1,
        "column": column + 1,
        "end_line": end_line + 1,
        "end_column": end_column + 1,
    }


def _context_to_json(items: list[ContextLocation]) -> list[dict[str, Any]]:
    return [item._asdict() | {"path": str(item.path)} for item in items]


def explanation_to_json(file_explanation: FileExplanation) -> dict[str, Any]:
    explanation, lines = file_explanation.explanation, file_explanation.source.lines
    fields: dict[str, Any] = {
        "prediction": explanation.prediction,
        "summary": file_explanation.summary,
        "status": explanation.status,
        "features": [_span_to_json(lines, span) for span in file_explanation.features],
        "context": _context_to_json(file_explanation.context),
        "region": [_span_to_json(lines, span) for span in file_explanation.region],
        "sufficient": explanation.sufficient,
        "remainder": explanation.remainder,
        "remainder_context": _context_to_json(file_explanation.remainder_context),
        "remainder_prediction": explanation.remainder_prediction,
        "partly_read": explanation.is_partly_read,
        "variants": explanation.variants,
        "seconds": round(explanation.seconds, 4),
    }
    if contrast := file_explanation.contrast:
        fields["against"] = contrast.against
        fields["names"] = names_to_json([contrast.preferred, contrast.other])
    return fields


def print_key_features(file_explanation: FileExplanation) -> None:
    """Print the prediction, the summary, the method with its key tokens, and the key context."""
    source, method = file_explanation.source, file_explanation.method
    heading = [(f"{format_location(source, method)} ", "dim"), (method.name, "bold")]
    if file_explanation.contrast is None:
        heading += (": predicted ", ""), (file_explanation.explanation.prediction, "bold cyan")
    print_styled(*heading)
    print_styled("  ", (f"{file_explanation.summary}.", "bold"))
    print_styled()
    print_excerpt(file_explanation.excerpt, source.lines.get_position(method.start)[0] + 1)
    print_styled()
    for item in file_explanation.context:
        print_styled(
            f"  Key feature from the context: {item.label} ",
            (item.text, "bold yellow"),
            (f"  {item.path}:{item.line}", "dim"),
        )
    if file_explanation.context:
        print_styled()


def _print_explanation(file_explanation: FileExplanation) -> None:
    explanation = file_explanation.explanation
    print_key_features(file_explanation)
    label = "Preferred" if file_explanation.contrast else "Prediction"
    if explanation.status != "prior":
        print_styled(f"  {label} with only the key features: ", (explanation.prediction, "cyan"))
        _print_variant(explanation.sufficient[0], explanation.language)
    if explanation.remainder_prediction is not None:
        print_styled(
            f"  {label} without the key features: ", (explanation.remainder_prediction, "cyan")
        )
    for note in file_explanation.notes:
        print_styled(f"  {note}")
    cost = f"{explanation.variants} variants, {explanation.seconds:.2f} s"
    print_styled(
        (f"  {explanation.status}: {STATUS_DESCRIPTIONS[explanation.status]} ({cost})", "dim")
    )
    print_styled()


def _print_variant(variant: str, language: Language) -> None:
    indentation = " " * 6
    runs = split_variant(variant, language)
    parts = (
        (LINE_END.sub(f"\n{indentation}", run.text), "dim" if run.is_placeholder else "")
        for run in runs
    )
    print_styled(indentation, *parts)
    if legend := describe_placeholders(runs):
        print_styled((f"{indentation}{legend}", "dim"))
