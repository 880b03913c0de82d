"""Runs the lint rules on one file. The model and the workspace index load only on demand."""

from collections.abc import Callable, Collection, Iterator, Sequence
from pathlib import Path

from ..lint.findings import RULES, Finding, RuleId
from ..lint.name_rules import find_contradiction
from ..lint.settings import get_enabled_rules
from ..lint.stale_summary import SummaryCandidate, confirm_summary, find_summary_candidates
from ..lint.stale_tag import check_tags
from ..summarizers import Summarizer
from ..summarizers.base import MIN_COMMENT_PROBABILITY
from ..syntax.context import MethodInput
from ..syntax.functions import Function
from ..syntax.languages import supports_names
from ..workspace.java_inheritance import find_near_overrides
from .inputs import create_source_view
from .parsed_file import ParsedFile
from .results import NameResult

type AnalyzeNames = Callable[[Sequence[Function]], Iterator[NameResult]]


def check_file(
    source: ParsedFile,
    functions: Sequence[Function],
    analyze_names: AnalyzeNames,
    load_model: Callable[[], Summarizer],
) -> list[Finding]:
    """Return the findings on `functions`, which may include declarations, in source order."""
    if source.is_exempt or not functions:
        return []
    rules, offsets = get_enabled_rules(source.path), {function.name_start for function in functions}
    findings = list(_check_docs(source, offsets, rules, load_model))
    if supports_names(source.language):
        methods = [method for method in source.functions if method.name_start in offsets]
        findings += _check_names(source, methods, rules, analyze_names)
    return sorted(
        (finding for finding in findings if not source.is_suppressed(finding.function)),
        key=lambda finding: finding.span,
    )


def _check_names(
    source: ParsedFile,
    methods: Sequence[Function],
    rules: Collection[RuleId],
    analyze_names: AnalyzeNames,
) -> Iterator[Finding]:
    candidates: list[Function] = []
    near_overrides: dict[int, str] = {}
    if "near-override" in rules and any(java_type.supertypes for java_type in source.types):
        near_overrides = find_near_overrides(Path(source.resolved_path), source.text)
    view = create_source_view(source)
    for method in methods:
        finding = view.check_code(method, rules)
        if inherited := near_overrides.get(method.name_start):
            message = f"`{method.name}` does not override `{inherited}`"
            finding = Finding("near-override", method, message)
        if finding and not RULES[finding.rule].blames_name:
            yield finding
        elif (
            finding
            or "inconsistent-name" in rules
            or ("misleading-name" in rules and find_contradiction(method))
        ) and source.is_lint_eligible(method):
            candidates.append(method)
    if candidates:
        yield from (result.finding for result in analyze_names(candidates) if result.finding)


def _check_docs(
    source: ParsedFile,
    offsets: Collection[int],
    rules: Collection[RuleId],
    load_model: Callable[[], Summarizer],
) -> Iterator[Finding]:
    """Check the doc comments of the functions whose names start at `offsets`."""
    functions = [*source.definitions, *source.declarations]
    for function in functions if "stale-tag" in rules else ():
        if function.name_start in offsets:
            yield from check_tags(source.text, function)
    for candidate in find_summary_candidates(functions) if "stale-summary" in rules else ():
        if candidate.function.name_start in offsets:
            model = load_model()
            margin = compute_summary_margin(model, candidate)
            replacement = candidate.corrected or _write_summary(model, source, candidate)
            if finding := confirm_summary(source.text, candidate, replacement, margin):
                yield finding


def compute_summary_margin(model: Summarizer, candidate: SummaryCandidate) -> float:
    """Return log P(summary | origin) - log P(summary | function).

    The inputs have no context, since each function would find the summary on its neighbor.
    """
    pair = (candidate.origin, candidate.function)
    inputs = [MethodInput(function.text, function.language) for function in pair]
    origin_score, function_score = model.score_comments(inputs, [candidate.summary] * 2)
    return origin_score - function_score


def _write_summary(
    model: Summarizer, source: ParsedFile, candidate: SummaryCandidate
) -> str | None:
    """Return the model's own summary without its period, if it is likely true."""
    if candidate.function in source.declarations:
        return None
    method_input = source.get_input(candidate.function, reads_name=True)
    context = (item for item in method_input.context if item.kind != "documented-neighbor")
    [summary] = model.suggest_comments([method_input.with_context(context)])
    text = summary.text.removesuffix(".")
    is_trusted = summary.probability >= MIN_COMMENT_PROBABILITY
    return text if is_trusted and text != candidate.summary else None
