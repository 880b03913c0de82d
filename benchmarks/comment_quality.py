"""Blind labelling of the comments that `document` offers on the Java projects of a split.

`sample CHECKOUTS OUTPUT` documents a seeded sample of undocumented public methods, each with its
project as the workspace. It writes comments.txt, with whole comments, and tags.txt, which are
shuffled and show neither origin nor probability, and key.json, which the labeller must not read.

The labeller writes OUTPUT/answers.txt, with one `ID LABEL` line for each item:
  good      true, grammatical, and tells a reader something that the name alone does not
  harmless  true, and only restates the name
  bad       has a false or invented claim in any sentence or tag, or is nonsense

`score OUTPUT` joins the answers with the key, rewrites comment_quality_labels.tsv, or the file
given as `--labels`, and prints its counts. `score` alone prints the counts of the stored labels.
"""

import csv
import json
import math
import random
import subprocess
import textwrap
import time
from argparse import ArgumentParser, RawDescriptionHelpFormatter
from collections import Counter, defaultdict
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from functools import cache
from itertools import chain, islice, zip_longest
from multiprocessing import get_context
from pathlib import Path
from typing import NamedTuple

from namelens.engine.api import find_source_files, open_engine
from namelens.engine.comment_preview import create_preview
from namelens.engine.doc_comments import GeneratedComment, add_tags, lacks_comment
from namelens.engine.parsed_file import ParsedFile
from namelens.evaluation.metrics import is_hard_name
from namelens.summarizers.base import TagDescriptions
from namelens.summarizers.comments.classifier import is_accessor
from namelens.syntax.doc_formatter import DocComment
from namelens.syntax.functions import Function
from namelens.training.corpus.manifest import BUNDLED_MANIFEST, Project, read_manifest
from reporting import report_result

LABELS_PATH = Path(__file__).with_name("comment_quality_labels.tsv")

_BATCH_SIZE = 10
_COMMENT_COUNT = 200
_BASELINE_COUNT = 60
_TAG_COUNT = 100
_LABELS = ("good", "harmless", "bad")
_COLUMNS = ("project", "commit", "path", "line", "part", "origin", "label")
_LABELS_HEADER = "# Model-labelled, blind to the origin. comment_quality.py defines the labels.\n"
_BASELINE_SCRIPT = (
    "import json, sys; from namelens.summarizers import load;"
    "json.dump(load('default').comment(json.load(sys.stdin)), sys.stdout)"
)


type Location = tuple[str, str, str]
"""The `project`, `path` and `line` columns of a labels file."""


class SampleOptions(NamedTuple):
    checkouts: Path
    model: str
    split: str
    seed: int
    excluded_locations: frozenset[Location]
    """Sampled only after every other method of their project."""


class SampledMethod(NamedTuple):
    project: Project
    path: str
    """Relative to the project's root directory."""
    source: ParsedFile
    function: Function


class Item(NamedTuple):
    """One text to label."""

    method: SampledMethod
    part: str
    """`comment`, `summary`, or a tag such as `@param index`."""
    origin: str
    """`model`, `baseline` or `derived`."""
    text: str


type Outcome = tuple[SampledMethod, GeneratedComment | None]


def read_labels(path: Path) -> list[dict[str, str]]:
    """Return the rows of the labels file at `path`."""
    lines = path.read_text("utf-8").splitlines()
    return list(csv.DictReader((line for line in lines if line[:1] != "#"), delimiter="\t"))


def get_row_location(row: dict[str, str]) -> Location:
    return row["project"], row["path"], row["line"]


def get_method_location(method: SampledMethod) -> Location:
    line_number = method.source.get_line_number(method.function)
    return method.project.repository, method.path, str(line_number)


def iter_undocumented_methods(
    project: Project, root: Path, options: SampleOptions
) -> Iterator[SampledMethod]:
    """Yield the methods under `root` that `document` considers, in a seeded random order."""
    paths = sorted(path for path in find_source_files(root) if path.suffix == ".java")
    candidates = [
        SampledMethod(project, source.path.relative_to(root).as_posix(), source, function)
        for source in map(ParsedFile.read_java, paths)
        if not source.is_exempt
        for function in source.documentable_functions
        if function.is_public and function.doc is None
    ]
    random.Random(options.seed).shuffle(candidates)
    candidates.sort(key=lambda method: get_method_location(method) in options.excluded_locations)
    yield from (method for method in candidates if lacks_comment(method.source, method.function))


@cache
def iter_outcomes(project: Project, options: SampleOptions) -> Generator[Outcome]:
    """Document the sampled methods of `project`. A repeated call returns the same generator."""
    root = options.checkouts.resolve() / project.repository.replace("/", "+")
    with open_engine(options.model, [root]) as engine:
        for method in iter_undocumented_methods(project, root, options):
            comments = engine.document(method.source, [method.function])
            yield method, comments[0] if comments else None


def document_batch(project: Project, options: SampleOptions) -> list[Outcome]:
    """Return the next `_BATCH_SIZE` outcomes of `project`, or as many as remain."""
    return list(islice(iter_outcomes(project, options), _BATCH_SIZE))


def close_project(project: Project, options: SampleOptions) -> None:
    """Stop the engine of `iter_outcomes`."""
    iter_outcomes(project, options).close()


def document_methods(options: SampleOptions, timeout: float) -> list[Outcome]:
    """Document a batch of each project per round, until `_COMMENT_COUNT` methods have a comment.

    No round starts after `timeout` seconds.
    """
    deadline = time.monotonic() + timeout
    outcomes: list[Outcome] = []
    with ExitStack() as stack:
        # Each project has a process, which keeps its engine open between batches.
        executors = {
            project: stack.enter_context(ProcessPoolExecutor(1, get_context("spawn")))
            for project in read_manifest(BUNDLED_MANIFEST)
            if (project.language, project.split) == ("java", options.split)
        }
        for project, executor in executors.items():
            stack.callback(executor.submit, close_project, project, options)
        offered_count = 0
        while offered_count < _COMMENT_COUNT and time.monotonic() < deadline:
            futures = [
                executor.submit(document_batch, project, options)
                for project, executor in executors.items()
            ]
            batches = [future.result() for future in futures]
            if not any(batches):
                raise SystemExit(
                    f"{options.checkouts}: {offered_count} of {_COMMENT_COUNT} comments"
                )
            outcomes += filter(None, chain.from_iterable(zip_longest(*batches)))
            offered_count = sum(comment is not None for _, comment in outcomes)
            report_result("progress", {"methods": len(outcomes), "offered": offered_count})
    return outcomes


def report_coverage(outcomes: Sequence[Outcome]) -> None:
    """Print the share of methods with a comment, by subset. No sampled method is an override."""
    subsets: dict[str, list[bool]] = defaultdict(list)
    for (project, _, _, function), comment in outcomes:
        memberships = {
            "all methods": True,
            "no accessor by name": is_hard_name(function.name, function.is_override),
            "no one-statement accessor": not is_accessor(function.name, function.text),
            "no accessor, no constructor": not function.is_constructor
            and not is_accessor(function.name, function.text),
            project.repository: True,
        }
        for subset in filter(memberships.__getitem__, memberships):
            subsets[subset].append(comment is not None)
    for subset, is_offered in sorted(subsets.items()):
        counts = {"methods": len(is_offered), "offered": sum(is_offered)}
        report_result(subset, counts | {"share": round(sum(is_offered) / len(is_offered), 3)})


def get_tags(comment: DocComment) -> dict[str, str]:
    """Return the descriptions in `comment`, by tag."""
    return {
        **{f"@param <{name}>": text for name, text in comment.type_parameters.items()},
        **{f"@param {name}": text for name, text in comment.parameters.items()},
        **({} if comment.returns is None else {"@return": comment.returns}),
        **{f"@throws {name}": text for name, text in comment.exceptions.items()},
    }


def create_tag_items(method: SampledMethod, generated: GeneratedComment) -> list[Item]:
    """Return the tags of `generated`. One is `derived` if the code alone gives the same text."""
    derived_tags = get_tags(add_tags(method.source, generated, TagDescriptions()).comment)
    return [
        Item(method, tag, "derived" if text == derived_tags[tag] else "model", text)
        for tag, text in get_tags(generated.comment).items()
    ]


def create_baseline_items(methods: Sequence[SampledMethod], python: Path) -> list[Item]:
    """Return the summaries that the namelens of the interpreter `python` gives without context."""
    request = json.dumps([method.function.text for method in methods])
    response = subprocess.check_output([python, "-c", _BASELINE_SCRIPT], input=request, text=True)
    return [
        Item(method, "summary", "baseline", text)
        for method, text in zip(methods, json.loads(response), strict=True)
    ]


def get_key_row(item: Item) -> dict[str, str | int]:
    """Return every column of the labels file but `label`."""
    project, path, source, function = item.method
    location = project.repository, project.commit, path, source.get_line_number(function)
    return dict(zip(_COLUMNS[:-1], (*location, item.part, item.origin), strict=True))


def format_item(item_id: str, item: Item) -> str:
    """Return what the labeller sees: the location, the class name, the method and the text."""
    project, path, source, function = item.method
    code = textwrap.dedent(source.lines.get_indentation(function.start) + function.text)
    location = f"{project.repository} {path}:{source.get_line_number(function)}"
    return f"## {item_id} {function.class_name} ({location})\n{code}\n=> {item.part}: {item.text}\n"


def write_sample(
    options: SampleOptions, output_directory: Path, timeout: float, baseline_python: Path | None
) -> None:
    """Write the items to label and their key to `output_directory`, and print the coverage."""
    output_directory.mkdir(parents=True)  # Answers to an earlier sample must not be reused.
    outcomes = document_methods(options, timeout)
    report_coverage(outcomes)
    offered = [(method, comment) for method, comment in outcomes if comment][:_COMMENT_COUNT]
    generator = random.Random(options.seed)
    comments = [
        Item(method, "comment", "model", create_preview(method.source, item).text)
        for method, item in offered
    ]
    if baseline_python:
        baseline_sample = generator.sample(offered, min(_BASELINE_COUNT, len(offered)))
        baseline_methods = [method for method, _ in baseline_sample]
        comments += create_baseline_items(baseline_methods, baseline_python)
    generator.shuffle(comments)
    tags = [tag for method, comment in offered for tag in create_tag_items(method, comment)]
    tags = generator.sample(tags, min(_TAG_COUNT, len(tags)))
    key: dict[str, dict[str, str | int]] = {}
    for name, items in (("comments", comments), ("tags", tags)):
        items_by_id = {f"{name[0]}{index}": item for index, item in enumerate(items, 1)}
        key |= {item_id: get_key_row(item) for item_id, item in items_by_id.items()}
        text = "\n".join(map(format_item, items_by_id, items, strict=True))
        (output_directory / f"{name}.txt").write_text(text, "utf-8")
    (output_directory / "key.json").write_text(json.dumps(key), "utf-8")


def write_labels(output_directory: Path, labels_path: Path) -> None:
    """Join answers.txt and key.json of `output_directory`, and write `labels_path`."""
    key = json.loads((output_directory / "key.json").read_text("utf-8"))
    lines = (output_directory / "answers.txt").read_text("utf-8").splitlines()
    answers = dict(line.split() for line in lines if line.strip())
    if unlabelled_ids := [item_id for item_id in key if answers.get(item_id) not in _LABELS]:
        raise SystemExit(f"answers.txt has none of {_LABELS} for {', '.join(unlabelled_ids)}")
    rows = sorted([*row.values(), answers[item_id]] for item_id, row in key.items())
    with labels_path.open("w", encoding="utf-8", newline="") as file:
        file.write(_LABELS_HEADER)
        csv.writer(file, delimiter="\t", lineterminator="\n").writerows([_COLUMNS, *rows])


def report_labels(labels_path: Path) -> None:
    """Print the label counts of `labels_path`, by part and origin."""
    rows = read_labels(labels_path)
    baseline_locations = {get_row_location(row) for row in rows if row["origin"] == "baseline"}
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for row in rows:
        groups = [f"{row['part'].split()[0]}, {row['origin']}"]
        if row["part"].startswith("@"):
            groups += ["tags", f"tags, {row['origin']}"]
        elif row["origin"] == "model" and get_row_location(row) in baseline_locations:
            groups.append(f"{row['part']}, model, on the baseline's methods")
        for group in groups:
            counts[group][row["label"]] += 1
    for group, label_counts in sorted(counts.items()):
        report_result(group, {label: label_counts[label] for label in _LABELS})


def main() -> None:
    parser = ArgumentParser(description=__doc__, formatter_class=RawDescriptionHelpFormatter)
    steps = parser.add_subparsers(dest="step", required=True)
    sample_parser = steps.add_parser("sample", help="write the items to label")
    sample_parser.add_argument(
        "checkouts", type=Path, help="has each project as `owner+name`, at its manifest commit"
    )
    sample_parser.add_argument("output", type=Path, help="directory to create")
    sample_parser.add_argument("--model", default="default", help="bundled model or directory")
    sample_parser.add_argument("--split", choices=("valid", "test"), default="test")
    sample_parser.add_argument("--seed", type=int, default=0, help="seed of the sample")
    sample_parser.add_argument(
        "--exclude", type=Path, help="labels file; its methods are sampled last in their project"
    )
    sample_parser.add_argument(
        "--timeout", type=float, default=math.inf, help="seconds after which no round starts"
    )
    sample_parser.add_argument(
        "--baseline-python", type=Path, help="interpreter with an earlier namelens"
    )
    score_parser = steps.add_parser("score", help="count the labels")
    score_parser.add_argument("output", type=Path, nargs="?", help="directory with answers.txt")
    score_parser.add_argument("--labels", type=Path, default=LABELS_PATH, help="labels file")
    arguments = parser.parse_args()
    if arguments.step == "sample":
        excluded_rows = read_labels(arguments.exclude) if arguments.exclude else []
        locations = frozenset(map(get_row_location, excluded_rows))
        options = SampleOptions(
            arguments.checkouts, arguments.model, arguments.split, arguments.seed, locations
        )
        write_sample(options, arguments.output, arguments.timeout, arguments.baseline_python)
        return
    if arguments.output:
        write_labels(arguments.output, arguments.labels)
    report_labels(arguments.labels)


if __name__ == "__main__":
    main()
