"""The measurements of docs/check.md, as JSON lines. Each PROJECT is a checkout's directory.

python benchmarks/lint_quality.py findings PROJECT...  (findings and `rename` verdicts)
python benchmarks/lint_quality.py planted PROJECT...   (recall of the faults in lint_mutations.py)
"""

import argparse
import json
import random
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from lint_mutations import MUTATIONS, Mutation
from namelens.common.encoding import read_source
from namelens.common.errors import InputError
from namelens.engine.api import Engine, find_source_files, open_engine
from namelens.engine.parsed_file import ParsedFile
from namelens.evaluation.metrics import Row
from namelens.lint.name_rules import is_placeholder
from namelens.syntax.edits import Edit, apply_edits
from namelens.syntax.functions import Function
from namelens.syntax.languages import detect_language
from namelens.syntax.subtokens import get_subtokens

_FAULTS_PER_MUTATION_AND_PROJECT = 10


def read_sources(project: Path, is_java_only: bool) -> Iterator[ParsedFile]:
    """Yield the readable files of `project`, except tests and generated code."""
    for path in find_source_files(project):
        language = detect_language(path)
        if language == "java" or (language and not is_java_only):
            with suppress(InputError):
                source = ParsedFile(path, read_source(path).text, language)
                if not source.is_exempt and (source.functions or source.declarations):
                    yield source


def list_findings(engine: Engine, project: Path) -> Iterator[Row]:
    """Yield each finding and each verdict `rename`, and then the numbers of functions."""
    counts = Counter[str]()
    for source in read_sources(project, is_java_only=False):
        functions = [*source.definitions, *source.declarations]
        counts["functions"] += len(functions)
        findings = engine.check(source, functions)
        for finding in findings:
            location = _locate(project, source, finding.function)
            yield location | {"rule": finding.rule, "message": finding.message}
        if source.language == "java":
            counts["methods"] += len(source.functions)
            # The verdict needs a finding with a suggestion, or a placeholder name.
            blamed = {finding.function for finding in findings if finding.probability}
            methods = [
                method
                for method in source.functions
                if method in blamed or is_placeholder(method.name)
            ]
            for method, result in zip(methods, engine.suggest_names(source, methods), strict=True):
                if result.verdict == "rename":
                    location = _locate(project, source, method)
                    yield location | {"rule": "rename", "message": result.names[0].text}
    yield dict(counts)


def plant_faults(engine: Engine, project: Path) -> Iterator[Row]:
    """Yield, for a seeded sample of each mutation's faults, whether each causes a new finding."""
    sources = list(read_sources(project, is_java_only=True))
    for rule, mutations in MUTATIONS.items():
        for mutation in mutations:
            for source, method, edit in _sample_faults(sources, mutation):
                mutant = ParsedFile(source.path, apply_edits(source.text, [edit]), "java")
                mutated_method = mutant.functions[source.functions.index(method)]
                before = Counter(finding.rule for finding in engine.check(source, [method]))
                after = Counter(finding.rule for finding in engine.check(mutant, [mutated_method]))
                yield _locate(project, source, method) | {
                    "rule": rule,
                    "mutation": mutation.__name__,
                    "is_found": bool(after - before),
                }


def _sample_faults(
    sources: Sequence[ParsedFile], mutation: Mutation
) -> list[tuple[ParsedFile, Function, Edit]]:
    methods = [(source, method) for source in sources for method in source.functions]
    random.Random(0).shuffle(methods)
    faults: list[tuple[ParsedFile, Function, Edit]] = []
    for source, method in methods:
        if len(faults) == _FAULTS_PER_MUTATION_AND_PROJECT:
            break
        if get_subtokens(method.name) and (edit := mutation(source, method)):
            faults.append((source, method, edit))
    return faults


def _locate(project: Path, source: ParsedFile, function: Function) -> Row:
    path = source.path.relative_to(project).as_posix()
    return {"path": path, "line": source.get_line_number(function), "name": function.name}


def main() -> None:
    benchmarks = {
        "findings": list_findings,
        "planted": plant_faults,
    }
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("benchmark", choices=benchmarks)
    parser.add_argument("projects", type=Path, nargs="+")
    parser.add_argument("--model", default="default")
    parser.add_argument("--workspace", action="store_true", help="index each project")
    arguments = parser.parse_args()
    for project in arguments.projects:
        with open_engine(arguments.model, [project] if arguments.workspace else None) as engine:
            for row in benchmarks[arguments.benchmark](engine, project):
                print(json.dumps({"project": project.name} | row), flush=True)


if __name__ == "__main__":
    main()
