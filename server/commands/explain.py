"""The commands namelens.explain and namelens.compare: the key features of a prediction."""

from dataclasses import replace
from functools import partial
from typing import Any

from lsprotocol import types as lsp

from ...common.display_text import truncate
from ...common.errors import InputError, ModelServerError
from ...common.probability import get_known_probability
from ...engine.contrast import validate_against
from ...engine.highlighting import TextRun
from ...engine.results import (
    STATUS_DESCRIPTIONS,
    ContextLocation,
    ExplainResult,
    FileExplanation,
    Suggestion,
)
from ...syntax.functions import Function
from ...syntax.positions import Span
from ..consent import require_model_server
from ..documents import Document
from ..features.diagnostics import publish_diagnostics
from ..progress import report_progress
from ..state import Server
from .arguments import find_name_target, resolve_in_latest_version

_MAX_LABEL_LENGTH = 30


async def explain_prediction(server: Server, params: lsp.ExecuteCommandParams) -> dict[str, Any]:
    _, file_explanation, _, response = await explain_target(server, params)
    if not server.has_custom_ui:
        server.show_message(f"{format_summary_message(file_explanation)} Hover for more.")
    return response


def format_summary_message(file_explanation: FileExplanation) -> str:
    """Return the prediction and the summary on one line, for a client without a custom UI."""
    if file_explanation.contrast:
        return f"{file_explanation.summary}."
    prediction = file_explanation.explanation.prediction.removesuffix(".")
    return f"{prediction}. {file_explanation.summary}."


async def explain_target(
    server: Server, params: lsp.ExecuteCommandParams, with_examples: bool = False
) -> tuple[Document, FileExplanation, ExplainResult, dict[str, Any]]:
    """Explain the command's target method, and store the explanation for hovers.

    Returns the latest document version, the explanation, the engine's result and the JSON response.
    """
    document, method, options = find_name_target(server, params)
    is_comment, is_thorough = options.get("comment") is True, options.get("thorough") is True
    if (against := options.get("against")) is not None:
        against = validate_against(against, is_comment)
    uses_model_server = options.get("modelServer") is True
    if with_examples and (is_comment or against):
        raise InputError(f"{params.command} takes neither comment nor against")
    if with_examples and uses_model_server:
        raise InputError(f"{params.command} does not take modelServer")
    directory, config = await require_model_server(server) if uses_model_server else (None, None)
    session, source = server.session, document.source
    cached_result = session.brief_name_cache.get_latest(source, method)
    title = f"Explaining {method.name}"
    on_region = partial(_send_region, server, document, method) if server.has_custom_ui else None
    async with report_progress(server, title, params.work_done_token) as on_progress:
        result = await (
            session.why(source, method, on_progress, on_region=on_region, thorough=is_thorough)
            if with_examples
            else session.explain(
                source,
                method,
                on_progress,
                on_region=on_region,
                comment=is_comment,
                thorough=is_thorough,
                against=against,
                model_server=directory,
            )
        )
    is_lens_stale = cached_result and cached_result.names[0].text != result.suggestions[0].text
    if session.roots and not uses_model_server and (is_comment or is_lens_stale):
        server.refresh_annotations()  # an unsaved edit can change the retrieved neighbors
    document, method = resolve_in_latest_version(server, document, method)
    file_explanation = FileExplanation(document.source, method, result.explanation, result.contrast)
    document.file_explanation, document.examples = file_explanation, result.examples
    if not server.has_custom_ui:
        publish_diagnostics(server, document)
    task = "comment" if is_comment else "name"
    response = _explanation_to_json(document, file_explanation, result.suggestions, task)
    if config:
        response["model"] = config.model
    return document, file_explanation, result, response


def _send_region(server: Server, document: Document, method: Function, region: list[Span]) -> None:
    """Notify the client of `region`, whose offsets are relative to `method`."""
    spans = (Span(method.start + start, method.start + end) for start, end in region)
    server.protocol.notify(
        "namelens/region",
        {
            "uri": document.uri,
            "version": document.version,
            "name": method.name,
            "range": document.to_range(Span(method.start, method.end)),
            "region": list(map(document.to_range, spans)),
        },
    )


async def compare_models(server: Server, params: lsp.ExecuteCommandParams) -> dict[str, Any]:
    """Return the prediction and key features of every name model for the target method."""
    document, method, _ = find_name_target(server, params)
    title = f"Comparing models on {method.name}"
    async with report_progress(server, title, params.work_done_token) as on_progress:
        results = await server.session.compare(document.source, method, on_progress)
        if server.model_server:
            try:
                directory, config = await require_model_server(server)
                [result] = await server.session.compare(
                    document.source, method, on_progress, directory
                )
                results.append(replace(result, model=config.model))
            except ModelServerError as error:  # the other results are still useful
                server.show_message(str(error), lsp.MessageType.Warning)
    document, method = resolve_in_latest_version(server, document, method)
    document.comparison = method, results
    if not server.has_custom_ui:
        predictions = ", ".join(
            f"{truncate(result.model, _MAX_LABEL_LENGTH)}: {result.names[0].text}"
            for result in results
        )
        server.show_message(f"{predictions} (hover for the key features)")
    models: list[dict[str, Any]] = []
    for result in results:
        file_explanation = FileExplanation(document.source, method, result.explanation)
        fields = _explanation_to_json(document, file_explanation, result.names, "name")
        models.append({"model": result.model} | fields)
    return {"uri": document.uri, "name": method.name, "models": models}


def _explanation_to_json(
    document: Document, file_explanation: FileExplanation, names: list[Suggestion], task: str
) -> dict[str, Any]:
    method, explanation = file_explanation.method, file_explanation.explanation
    if contrast := file_explanation.contrast:
        names = [contrast.preferred, contrast.other]
    return ({"against": contrast.against} if contrast else {}) | {
        "uri": document.uri,
        "version": document.version,
        "name": method.name,
        "range": document.to_range(Span(method.start, method.end)),
        "task": task,
        "prediction": explanation.prediction,
        "summary": file_explanation.summary,
        "names": [
            {"name": name.text, "probability": get_known_probability(name.probability)}
            for name in names
        ],
        "status": explanation.status,
        "meaning": STATUS_DESCRIPTIONS[explanation.status],
        "region": list(map(document.to_range, file_explanation.region)),
        "features": [
            {"range": document.to_range(span), "text": feature.text}
            for span, feature in zip(file_explanation.features, explanation.features, strict=True)
        ],
        "context": _context_to_json(document, file_explanation.context),
        "excerpt": excerpt_to_json(file_explanation.excerpt),
        "sufficient": explanation.sufficient,
        "remainder": explanation.remainder,
        "remainderContext": _context_to_json(document, file_explanation.remainder_context),
        "remainderPrediction": explanation.remainder_prediction,
        "partlyRead": explanation.is_partly_read,
        "notes": file_explanation.notes,
        "variants": explanation.variants,
        "seconds": explanation.seconds,
    }


def _context_to_json(document: Document, items: list[ContextLocation]) -> list[dict[str, Any]]:
    """`line` counts from 1, like an example's."""
    return [
        {
            "kind": item.kind,
            "text": item.text,
            "uri": document.get_uri(item.path),
            "line": item.line,
        }
        for item in items
    ]


def excerpt_to_json(lines: list[list[TextRun]]) -> list[list[dict[str, str]]]:
    return [[run._asdict() for run in line] for line in lines]
