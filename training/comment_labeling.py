"""Samples the summaries that a model writes, to be labelled for the comment classifier.

`sample CHECKOUTS OUTPUT` writes OUTPUT/candidates.txt: undocumented public methods, constructors
and interface methods, each with its numbered candidates. It samples the directories that
comment_labels.tsv lists, and every other method gets neighbors from the workspace.

The labeller writes OUTPUT/answers.txt, with one `NUMBER LABEL` line for each candidate.

`merge OUTPUT` replaces the rows of comment_labels.tsv with the labelled candidates.
"""

import json
import random
from argparse import ArgumentParser, RawDescriptionHelpFormatter
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

from ..engine.doc_comments import lacks_comment
from ..engine.parsed_file import ParsedFile
from ..summarizers import load
from ..summarizers.comments.classifier import is_accessor
from ..summarizers.comments.generator import CommentGenerator
from ..syntax.context import DocumentedNeighbor, MethodInput
from ..syntax.subtokens import split_lowercase
from .comment_classifier import LABELS_PATH, Location, build_inputs, hash_summary, read_labels

_LABELS = ("good", "harmless", "bad")
_COLUMNS = ("repository", *Location._fields, "label", "summary")
_MIN_QUOTED_WORDS = 4
_ACCESSOR_SHARE = 0.2  # Accessors are the most frequent methods, and the easiest.


def sample_locations(
    root: Path, directories: Sequence[str], count: int, generator: random.Random
) -> list[Location]:
    """Return up to `count` functions that `document` considers in `directories` of `root`."""
    locations: list[Location] = []
    for directory in directories:
        for path in sorted((root / directory).rglob("*.java")):
            source, name = ParsedFile.read_java(path), path.relative_to(root).as_posix()
            locations += (
                Location(name, source.get_line_number(function), function.name, "file", directory)
                for function in source.documentable_functions
                if function.is_public
                and (
                    not is_accessor(function.name, function.text)
                    or generator.random() < _ACCESSOR_SHARE
                )
                and lacks_comment(source, function)
            )
    sample = generator.sample(locations, min(count, len(locations)))
    return [
        location._replace(scope="workspace") if index % 2 else location
        for index, location in enumerate(sample)
    ]


def encode_summary(summary: str, method: MethodInput) -> str:
    """Return `summary`, or its hash if it quotes the comment of a neighbor in `method`."""

    def get_phrases(text: str) -> set[tuple[str, ...]]:
        words = split_lowercase(text)
        return set(zip(*(words[start:] for start in range(_MIN_QUOTED_WORDS)), strict=False))

    comments = (item.summary for item in method.context if isinstance(item, DocumentedNeighbor))
    is_quote = any(get_phrases(summary) & get_phrases(comment) for comment in comments)
    return hash_summary(summary) if is_quote else summary


def write_sample(
    model: CommentGenerator, checkouts: Path, output_directory: Path, count: int, seed: int
) -> None:
    """Write candidates.txt and rows.json for `count` functions of each project."""
    output_directory.mkdir(parents=True)  # Answers to an earlier sample must not be reused.
    rows: list[list[str | int]] = []
    lines: list[str] = []
    for repository, labelled in read_labels(LABELS_PATH).items():
        root = checkouts / repository.replace("/", "+")
        directories = sorted({location.directory for location in labelled})
        locations = sample_locations(root, directories, count, random.Random(seed))
        # FAISS must not share a process with torch, which the model may run on.
        with ProcessPoolExecutor(1, get_context("spawn")) as executor:
            inputs = executor.submit(build_inputs, root, locations).result()
        outputs = model.generate_candidates([method for _, method in inputs])
        for location, (function, method), candidates in zip(
            locations, inputs, outputs, strict=True
        ):
            lines += f"## {function.class_name} ({repository} {location.path})", function.text
            for candidate in candidates:
                lines.append(f"=> {len(rows)} {candidate.text}")
                rows.append([repository, *location, encode_summary(candidate.text, method)])
        (output_directory / "candidates.txt").write_text("\n".join(lines) + "\n", "utf-8")
        (output_directory / "rows.json").write_text(json.dumps(rows), "utf-8")


def merge_labels(output_directory: Path, labels_path: Path) -> None:
    """Replace the rows of `labels_path` with those in `output_directory`; keep its comments."""
    rows = json.loads((output_directory / "rows.json").read_text("utf-8"))
    lines = (output_directory / "answers.txt").read_text("utf-8").splitlines()
    answers = dict(line.split() for line in lines if line.strip())
    numbers = [str(index) for index in range(len(rows))]
    if unlabelled := [number for number in numbers if answers.get(number) not in _LABELS]:
        raise SystemExit(f"answers.txt has none of {_LABELS} for {', '.join(unlabelled)}")
    header = [line for line in labels_path.read_text("utf-8").splitlines() if line[:1] == "#"]
    table = sorted(
        [*row[:-1], answers[number], row[-1]] for number, row in zip(numbers, rows, strict=True)
    )
    lines = [*header, *("\t".join(map(str, row)) for row in [_COLUMNS, *table])]
    labels_path.write_text("\n".join(lines) + "\n", "utf-8")


def main() -> None:
    parser = ArgumentParser(description=__doc__, formatter_class=RawDescriptionHelpFormatter)
    steps = parser.add_subparsers(dest="step", required=True)
    sample_parser = steps.add_parser("sample", help="write the candidates to label")
    sample_parser.add_argument("checkouts", type=Path, help="directory with the labelled projects")
    sample_parser.add_argument("output", type=Path, help="directory to create")
    sample_parser.add_argument("--model", default="default", help="a model that reads context")
    sample_parser.add_argument("--per-project", type=int, default=40, help="number of functions")
    sample_parser.add_argument("--seed", type=int, default=0, help="seed of the sample")
    merge_parser = steps.add_parser("merge", help=f"rewrite {LABELS_PATH.name}")
    merge_parser.add_argument("output", type=Path, help="directory with answers.txt")
    arguments = parser.parse_args()
    if arguments.step == "merge":
        merge_labels(arguments.output, LABELS_PATH)
        return
    model = load(arguments.model).comment
    if not isinstance(model, CommentGenerator):
        parser.error(f"the model {arguments.model} does not read context")
    write_sample(
        model, arguments.checkouts, arguments.output, arguments.per_project, arguments.seed
    )


if __name__ == "__main__":
    main()
