"""Fits the classifier that estimates whether a generated summary is true.

    python -m namelens.training.comment_classifier CHECKOUTS [--model MODEL] [--write]

CHECKOUTS has one directory, named `owner+name`, for each project in comment_labels.tsv, at the
commit given there. The model writes its candidates for the labelled methods again, and those with
a label are the training examples. The report is cross-validated, leaving out one project at a time.
"""

import csv
import hashlib
import json
from argparse import ArgumentParser
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..common.errors import InputError
from ..engine.doc_comments import should_offer_comment
from ..engine.parsed_file import ParsedFile
from ..summarizers import load
from ..summarizers.comments.classifier import WEIGHTS_PATH, Candidate, is_accessor
from ..summarizers.comments.generator import CommentGenerator, select_candidate
from ..syntax.context import MethodInput
from ..syntax.facts.analysis import find_facts
from ..syntax.functions import Function
from ..workspace.file_context import FileContext

LABELS_PATH = Path(__file__).with_name("comment_labels.tsv")

_L2_PENALTY = 1.0
_NEWTON_STEPS = 25


class Location(NamedTuple):
    path: str
    line: int
    name: str
    scope: str
    """`file` or `workspace`."""
    directory: str = "."
    """The root of the workspace, relative to the checkout."""


class Example(NamedTuple):
    repository: str
    function: Function
    candidates: list[Candidate]
    """Only those that have a label."""
    labels: dict[str, str]
    """Maps a candidate's text to `good`, `harmless` or `bad`."""


def hash_summary(text: str) -> str:
    """Return what the label file stores for a summary that quotes a project's own comment."""
    return f"sha256:{hashlib.sha256(text.encode()).hexdigest()[:12]}"


def read_labels(path: Path) -> dict[str, dict[Location, dict[str, str]]]:
    """Return the labels by repository, location and summary."""
    labels: dict[str, dict[Location, dict[str, str]]] = defaultdict(lambda: defaultdict(dict))
    lines = (line for line in path.read_text("utf-8").splitlines() if not line.startswith("#"))
    for row in csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE):
        location = Location(
            row["path"], int(row["line"]), row["name"], row["scope"], row["directory"]
        )
        labels[row["repository"]][location][row["summary"]] = row["label"]
    return labels


def build_inputs(root: Path, locations: Sequence[Location]) -> list[tuple[Function, MethodInput]]:
    """Return the method and the comment input at each of `locations` in the checkout `root`."""
    inputs: dict[Location, tuple[Function, MethodInput]] = {}
    for directory in {location.directory for location in locations}:
        group = [location for location in locations if location.directory == directory]
        inputs.update(zip(group, _build_workspace_inputs(root, directory, group), strict=True))
    return [inputs[location] for location in locations]


def _build_workspace_inputs(
    root: Path, directory: str, locations: Sequence[Location]
) -> list[tuple[Function, MethodInput]]:
    from ..workspace.index.neighbor_index import NeighborIndex  # loads FAISS

    inputs: list[tuple[Function, MethodInput]] = []
    files: dict[str, tuple[ParsedFile, FileContext]] = {}
    for path in sorted((root / directory).rglob("*.java")):
        source, name = ParsedFile.read_java(path), path.relative_to(root).as_posix()
        if not source.is_exempt:
            files[name] = (
                source,
                FileContext(
                    name, source.text, "java", source.functions, source.comment_only_functions
                ),
            )
    index = NeighborIndex([item for _, context in files.values() for item in context.profiles])
    for location in locations:
        if location.path not in files:
            raise InputError(f"{root} has no file {location.path}; check out the labelled commit")
        source, context = files[location.path]
        function = _find_function(source, location)
        method = context.build_input(function, reads_name=True)
        if location.scope == "workspace":
            [neighbors] = index.search([context.create_query(function)], for_summary=True)
            method = method.with_context([*method.context, *neighbors])
        inputs.append((function, method))
    return inputs


def _find_function(source: ParsedFile, location: Location) -> Function:
    for function in source.documentable_functions:
        if (function.name, source.get_line_number(function)) == (location.name, location.line):
            return function
    raise InputError(f"{location.path} has no method {location.name} on line {location.line}")


def load_examples(generator: CommentGenerator, checkouts: Path) -> Iterator[Example]:
    for repository, labelled in read_labels(LABELS_PATH).items():
        root = checkouts / repository.replace("/", "+")
        # FAISS must not share a process with torch, which the model may run on.
        with ProcessPoolExecutor(1, get_context("spawn")) as executor:
            inputs = executor.submit(build_inputs, root, list(labelled)).result()
        outputs = generator.generate_candidates([method for _, method in inputs])
        for (function, _), labels_by_text, candidates in zip(
            inputs, labelled.values(), outputs, strict=True
        ):
            labels = {
                text: label
                for text, *_ in candidates
                if (label := labels_by_text.get(text) or labels_by_text.get(hash_summary(text)))
            }
            if labels:
                candidates = [item for item in candidates if item.text in labels]
                yield Example(repository, function, candidates, labels)


def fit_weights(examples: Sequence[Example]) -> dict[str, float]:
    """Fit an L2-regularized logistic regression by Newton's method. Only `bad` is negative."""
    rows = [
        (item, example.labels[item.text]) for example in examples for item in example.candidates
    ]
    names = list(rows[0][0].features)
    features = np.array([[item.features[name] for name in names] for item, _ in rows])
    targets = np.array([label != "bad" for _, label in rows])
    penalty = np.diag([_L2_PENALTY * (name != "bias") + 1e-6 for name in names])
    weights = np.zeros(len(names))
    for _ in range(_NEWTON_STEPS):
        predicted = 0.5 + 0.5 * np.tanh(features @ weights / 2)
        gradient = features.T @ (predicted - targets) + penalty @ weights
        hessian = (features.T * (predicted * (1 - predicted))) @ features + penalty
        weights -= np.linalg.solve(hessian, gradient)
    return dict(zip(names, weights.round(4).tolist(), strict=True))


def count_outcomes(examples: Sequence[Example], weights: Mapping[str, float]) -> Counter[str]:
    """Count the labels of the summaries that `weights` select, and of those that are offered."""
    counts = Counter[str]()
    for _, function, candidates, labels in examples:
        comment = select_candidate(candidates, weights)
        is_offered, label = should_offer_comment(function, comment), labels[comment.text]
        counts.update(["methods", f"selected {label}", *["offered", label] * is_offered])
        if is_offered and find_facts(function).is_informative:
            counts.update(["offered with facts", f"{label} with facts"])
        if not is_accessor(function.name, function.text):
            counts.update(["non-accessors", *["offered non-accessors"] * is_offered])
    return counts


def print_report(examples: Sequence[Example]) -> None:
    rows: dict[str, Counter[str]] = {}
    for repository in sorted({example.repository for example in examples}):
        weights = fit_weights([item for item in examples if item.repository != repository])
        held_out = [item for item in examples if item.repository == repository]
        rows[repository] = count_outcomes(held_out, weights)
    rows["all"] = sum(rows.values(), Counter[str]())
    columns = (
        "methods,selected bad,offered,good,harmless,bad,offered with facts,bad with facts,"
        "non-accessors,offered non-accessors"
    )
    print("project", *columns.split(","), sep="\t")
    for repository, counts in rows.items():
        print(repository, *(counts[column] for column in columns.split(",")), sep="\t")


def main() -> None:
    parser = ArgumentParser(description="Fit and cross-validate the comment classifier.")
    parser.add_argument("checkouts", type=Path, help="directory with the labelled projects")
    parser.add_argument("--model", default="default", help="a model that reads context")
    parser.add_argument("--write", action="store_true", help=f"overwrite {WEIGHTS_PATH.name}")
    arguments = parser.parse_args()
    generator = load(arguments.model).comment
    if not isinstance(generator, CommentGenerator):
        parser.error(f"the model {arguments.model} does not read context")
    examples = list(load_examples(generator, arguments.checkouts))
    if len({example.repository for example in examples}) < 2:
        parser.error(f"{LABELS_PATH.name} has too few labels for the output of {arguments.model}")
    print_report(examples)
    if arguments.write:
        WEIGHTS_PATH.write_text(json.dumps(fit_weights(examples), indent=2) + "\n", "utf-8")


if __name__ == "__main__":
    main()
