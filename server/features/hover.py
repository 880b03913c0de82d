"""textDocument/hover: a function's suggestions, and its latest explanation and comparison."""

from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from lsprotocol import types as lsp

from ...common.display_text import append_percent, format_percent
from ...engine.comment_preview import create_previews
from ...engine.parsed_file import ParsedFile
from ...engine.results import (
    MATCH_DESCRIPTIONS,
    STATUS_DESCRIPTIONS,
    Example,
    Explanation,
    FileExplanation,
    ModelResult,
    Suggestion,
)
from ...engine.variant_display import describe_placeholders, split_variant
from ...engine.workers.client import Priority
from ...syntax.functions import Function
from ...syntax.languages import supports_names
from ...syntax.positions import Span
from ...syntax.subtokens import is_same_name
from ..documents import Document
from ..markup import Formatter, select_formatter
from ..state import Server

_MAX_VARIANT_LENGTH = 1200


async def get_hover(server: Server, params: lsp.HoverParams) -> lsp.Hover | None:
    """Return a hover on a function name or a key feature, and None anywhere else."""
    document = server.get_supported_document(params.text_document.uri)
    function = document and document.find_function_at(params.position, with_comment_only=True)
    if document is None or function is None:
        return None
    offset = document.to_offset(params.position)
    file_explanation = None if server.has_custom_ui else document.file_explanation
    comparison = None if server.has_custom_ui else document.comparison
    name_span = Span(function.name_start, function.name_end)
    spans = [name_span, *(file_explanation.features if file_explanation else ())]
    hovered_span = next((span for span in spans if span.start <= offset <= span.end), None)
    if hovered_span is None:
        return None
    is_on_name = hovered_span == name_span
    formatter = select_formatter(server.get_capability("text_document.hover.content_format"))
    paragraphs = [formatter.format_bold("namelens")]
    # Requested results come first, because editors truncate a long hover.
    if file_explanation and (not is_on_name or file_explanation.method == function):
        paragraphs += _format_explanation(formatter, document, file_explanation)
        paragraphs += _format_examples(formatter, document.examples)
    if is_on_name and comparison and comparison[0] == function:
        paragraphs += _format_comparison(formatter, comparison[1])
    if is_on_name:
        if len(paragraphs) > 1:
            paragraphs.append(formatter.format_bold("Suggestions"))
        paragraphs += await _format_suggestions(server, formatter, document.source, function)
        if server.model_server and not server.has_custom_ui:
            action = formatter.format_text(f"Ask {server.model_server.model}")
            paragraphs.append(f"{formatter.format_bold(action)} is among the code actions.")
    content = lsp.MarkupContent(kind=formatter.kind, value="\n\n".join(paragraphs))
    return lsp.Hover(contents=content, range=document.to_range(hovered_span))


async def _format_suggestions(
    server: Server, formatter: Formatter, source: ParsedFile, function: Function
) -> list[str]:
    paragraphs: list[str] = []
    if supports_names(function.language) and not function.is_comment_only:
        [name_result] = await server.session.name_cache.get(source, [function], Priority.NAMES)
        # A special method, a hook or an override in Python or C++ gets no other name.
        has_advice = function.language == "java" or name_result.verdict != "contract"
        items = (
            f"{rank}. {_format_suggestion(formatter, suggestion)}"
            + (" (current name)" if is_same_name(suggestion.text, function.name) else "")
            for rank, suggestion in enumerate(name_result.names, start=1)
        )
        paragraphs += ["\n".join(items)] if has_advice else []
    return paragraphs + await _format_comment(server, formatter, source, function)


async def _format_comment(
    server: Server, formatter: Formatter, source: ParsedFile, function: Function
) -> list[str]:
    """Show the whole comment if it can be inserted, and otherwise only its summary."""
    [summary] = await server.session.comment_cache.get(source, [function], Priority.INTERACTIVE)
    heading = f"Doc comment ({formatter.format_text(format_percent(summary.probability))}):"
    comments = await server.session.document(source, function) if function.doc is None else []
    if previews := create_previews(source, comments):
        return [heading, formatter.format_code_block(previews[0].text, function.language)]
    return [f"{heading} {formatter.format_text(summary.text)}"]


def _format_suggestion(formatter: Formatter, suggestion: Suggestion) -> str:
    probability = formatter.format_text(append_percent("", suggestion.probability))
    return f"{formatter.format_code(suggestion.text)} {probability}".rstrip()


def _format_explanation(
    formatter: Formatter, document: Document, file_explanation: FileExplanation
) -> Iterator[str]:
    explanation = file_explanation.explanation
    prediction = formatter.format_code(explanation.prediction)
    summary = formatter.format_sentence(f"{file_explanation.summary}.")
    yield summary if file_explanation.contrast else f"{prediction}: {summary}"
    yield from map(formatter.format_sentence, file_explanation.notes)
    if explanation.status == "prior":
        return
    yield f"{formatter.format_bold('Key features')}: {_format_key_features(formatter, explanation)}"
    if file_explanation.context:
        yield "\n".join(
            f"- {item.label} {formatter.format_code(item.text)} at "
            + formatter.format_link(
                f"{item.path.name}:{item.line}", f"{document.get_uri(item.path)}#L{item.line}"
            )
            for item in file_explanation.context
        )
    label = "Preferred" if file_explanation.contrast else "Prediction"
    runs = split_variant(explanation.sufficient[0], explanation.language)
    variant = "".join(run.text for run in runs)[:_MAX_VARIANT_LENGTH]
    yield f"{label} with only the key features: {prediction}"
    yield formatter.format_code_block(variant, file_explanation.method.language)
    if legend := describe_placeholders(runs):
        yield formatter.format_italic(formatter.format_text(legend))
    if explanation.remainder_prediction is not None:
        remainder_prediction = formatter.format_code(explanation.remainder_prediction)
        yield f"{label} without the key features: {remainder_prediction}"
    status = formatter.format_italic(explanation.status)
    yield f"{status}: {STATUS_DESCRIPTIONS[explanation.status]}."


def _format_comparison(formatter: Formatter, results: list[ModelResult]) -> Iterator[str]:
    yield formatter.format_bold("Model comparison")
    yield "\n".join(
        f"- {formatter.format_text(result.model)}: "
        f"{_format_suggestion(formatter, result.names[0])} "
        f"from {_format_key_features(formatter, result.explanation)}"
        for result in results
    )


def _format_key_features(formatter: Formatter, explanation: Explanation) -> str:
    features = (*explanation.features, *explanation.context)
    return " ".join(formatter.format_code(feature.text) for feature in features) or "none"


def _format_examples(formatter: Formatter, examples: list[Example]) -> Iterator[str]:
    for is_workspace, group in groupby(examples, lambda example: example.match == "workspace"):
        heading = "In this workspace" if is_workspace else "Closest training methods"
        yield formatter.format_bold(heading)
        format_example = _format_workspace_example if is_workspace else _format_training_example
        yield "\n".join(format_example(formatter, example) for example in group)


def _format_workspace_example(formatter: Formatter, example: Example) -> str:
    url = f"{Path(example.origin.directory, example.path).as_uri()}#L{example.line}"
    link = formatter.format_link(f"{example.path}:{example.line}", url)
    return f"- {formatter.format_code(example.name)} in {link} ({example.similarity:.2f})"


def _format_training_example(formatter: Formatter, example: Example) -> str:
    name, origin, url = formatter.format_code(example.name), example.origin, example.url
    repository = origin.repository
    link = formatter.format_link(repository, url) if url else formatter.format_text(repository)
    match = MATCH_DESCRIPTIONS[example.match]
    details = ", ".join(filter(None, (formatter.format_text(origin.licence), match)))
    features = " ".join(map(formatter.format_code, dict.fromkeys(example.features)))
    return f"- {name} in {link} ({details}, {example.similarity:.2f}): {features}"
