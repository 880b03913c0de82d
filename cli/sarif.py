"""Lint findings as a SARIF 2.1.0 log."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterator, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any
from urllib.parse import quote

from ..engine.api import find_repository_root
from ..engine.parsed_file import ParsedFile
from ..engine.results import RULES, Finding

_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"
_SUPPRESSION_HELP = 'To keep it as it is, use @SuppressWarnings("namelens") or .namelensignore.'
_RULE_DESCRIPTORS = [
    {
        "id": rule_id,
        "shortDescription": {"text": rule.description},
        "fullDescription": {"text": f"{rule.description} {rule.remedy}"},
        "help": {"text": f"{rule.remedy} {_SUPPRESSION_HELP}"},
        "defaultConfiguration": {"enabled": rule.is_default, "level": "note"},
    }
    for rule_id, rule in RULES.items()
]


def create_sarif_log(
    findings: Sequence[tuple[ParsedFile, Finding]], errors: Sequence[str], is_successful: bool
) -> dict[str, Any]:
    """Return a SARIF log. In a successful run, `errors` name skipped files and are warnings."""
    level = "warning" if is_successful else "error"
    notifications = [{"level": level, "message": {"text": error}} for error in errors]
    driver = {"name": "namelens", "version": version("namelens"), "rules": _RULE_DESCRIPTORS}
    fingerprints = _generate_fingerprints(findings)
    run = {
        "tool": {"driver": driver},
        "invocations": [
            {"executionSuccessful": is_successful, "toolExecutionNotifications": notifications}
        ],
        "columnKind": "unicodeCodePoints",
        "results": [
            _create_result(source, finding, fingerprint)
            for (source, finding), fingerprint in zip(findings, fingerprints, strict=True)
        ],
    }
    return {"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}


def _generate_fingerprints(findings: Sequence[tuple[ParsedFile, Finding]]) -> Iterator[str]:
    """Yield an ID per finding, independent of line numbers. A suffix distinguishes overloads."""
    occurrences: Counter[str] = Counter()
    for source, finding in findings:
        uri, function = _get_artifact_uri(source.path), finding.function
        key = json.dumps([uri, function.class_name, function.name, finding.rule])
        occurrences[key] += 1
        yield f"{hashlib.sha256(key.encode()).hexdigest()[:16]}:{occurrences[key]}"


def _create_result(source: ParsedFile, finding: Finding, fingerprint: str) -> dict[str, Any]:
    (start_line, start_column), (end_line, end_column) = map(
        source.lines.get_position, finding.span
    )
    location = {
        "artifactLocation": {"uri": _get_artifact_uri(source.path)},
        "region": {
            "startLine": start_line + 1,
            "startColumn": start_column + 1,
            "endLine": end_line + 1,
            "endColumn": end_column + 1,
        },
    }
    return {
        "ruleId": finding.rule,
        "ruleIndex": list(RULES).index(finding.rule),
        "level": "note",
        "message": {"text": finding.message},
        "locations": [{"physicalLocation": location}],
        # The only key that GitHub reads.
        "partialFingerprints": {"primaryLocationLineHash": fingerprint},
        "properties": {"suggestion": finding.suggestion, "probability": finding.probability},
    }


def _get_artifact_uri(path: Path) -> str:
    """Return `path` relative to the repository root or, without one, the current directory."""
    path, cwd = path.resolve(), Path.cwd().resolve()
    # The current repository comes first, so that a submodule's files keep their prefix.
    for root in (find_repository_root(cwd), find_repository_root(path.parent), cwd):
        if root and path.is_relative_to(root):
            return quote(path.relative_to(root).as_posix(), errors="surrogateescape")
    return path.as_uri()
