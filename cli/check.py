"""The `check` command: lint findings as text, JSON or SARIF."""

import json
from dataclasses import dataclass
from typing import Annotated

from typer import Option

from ..common.errors import InputError
from ..engine.api import ChangeDetector, Engine, get_pre_commit_revision
from ..engine.parsed_file import ParsedFile
from ..engine.results import RULES, Finding
from .bulk import FileTask, process_targets
from .options import Json, Model, TargetArguments, Workspace
from .sarif import create_sarif_log
from .targets import Target, Targets, get_location_fields
from .terminal import print_json, print_styled

_SUPPRESSION_HINT = (
    'To dismiss a finding: a line in .namelensignore, or in Java @SuppressWarnings("namelens").'
)


def check(
    arguments: TargetArguments,
    model: Model = "default",
    workspace: Workspace = None,
    as_json: Json = False,
    as_sarif: Annotated[bool, Option("--sarif", help="Print one SARIF 2.1.0 log.")] = False,
    revision: Annotated[
        str | None,
        Option("--diff", metavar="REV", help="Check only methods changed since this git revision."),
    ] = None,
    pre_commit: Annotated[
        bool, Option("--pre-commit", help="Take the --diff revision from the pre-commit run.")
    ] = False,
) -> None:
    """Find names and doc comments that contradict the code."""
    if as_sarif and as_json:
        raise InputError("use --json or --sarif, not both")
    if pre_commit and revision is not None:
        raise InputError("use --diff or --pre-commit, not both")
    if pre_commit:
        revision = get_pre_commit_revision(arguments)
    targets = Targets(arguments)
    findings: list[tuple[ParsedFile, Finding]] = []
    task = _CheckTask(ChangeDetector(revision) if revision is not None else None)
    for target, file_findings in process_targets(targets, task, model, workspace):
        for finding in file_findings:
            findings.append((target.source, finding))
            if not as_sarif:
                (_print_finding_json if as_json else _print_finding)(target.source, finding)
    if as_sarif:
        is_successful = targets.file_count > 0 or not targets.errors
        print(json.dumps(create_sarif_log(findings, targets.errors, is_successful), indent=2))
    elif findings and not as_json:
        print_styled((_SUPPRESSION_HINT, "dim"))
    targets.print_summary()
    targets.exit_command(1 if findings else 0)


@dataclass(frozen=True)
class _CheckTask(FileTask[list[Finding]]):
    change_detector: ChangeDetector | None

    def run(self, engine: Engine, target: Target) -> list[Finding]:
        source, functions, change_detector = target.source, target.functions, self.change_detector
        if not target.has_line_number:
            functions = [*source.definitions, *source.declarations]
        if change_detector is None:
            return engine.check(source, functions)
        changed = change_detector.filter_changed(source.path, functions, compare_docs=True)
        # A changed doc comment alone does not bring up the findings on the code.
        return [
            finding
            for finding in engine.check(source, changed)
            if RULES[finding.rule].is_about_doc
            or change_detector.filter_changed(source.path, [finding.function])
        ]

    @property
    def is_cacheable(self) -> bool:
        return self.change_detector is None


def _print_finding_json(source: ParsedFile, finding: Finding) -> None:
    print_json(
        get_location_fields(source, finding.function)
        | {
            "line": _get_line_number(source, finding),
            "rule": finding.rule,
            "message": finding.message,
            "suggestion": finding.suggestion,
            "probability": finding.probability,
        }
    )


def _print_finding(source: ParsedFile, finding: Finding) -> None:
    print_styled(
        (f"{source.path}:{_get_line_number(source, finding)}: ", "dim"),
        finding.message,
        f"; suggestion: {finding.suggestion}" if finding.suggestion else "",
        (f" [{finding.rule}]", "dim"),
    )


def _get_line_number(source: ParsedFile, finding: Finding) -> int:
    return source.lines.get_position(finding.span.start)[0] + 1
