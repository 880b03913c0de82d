"""The command-line arguments that select a corpus and a model, and seeded samples of the corpus."""

import random
from argparse import ArgumentParser, RawDescriptionHelpFormatter
from collections.abc import Iterable
from pathlib import Path

from namelens.syntax.context import MethodInput, Scope
from namelens.syntax.languages import Language
from namelens.training.corpus.inputs import read_inputs
from namelens.training.corpus.records import Corpus, Record
from namelens.training.corpus.sampling import sample_split
from namelens.training.corpus.sources import read_files, read_project_files


def create_parser(
    description: str | None, *, reads_corpus: bool = True, reads_model: bool = True
) -> ArgumentParser:
    """Add `--model` if `reads_model`, and `corpus` and `--split` if `reads_corpus`."""
    parser = ArgumentParser(description=description, formatter_class=RawDescriptionHelpFormatter)
    if reads_model:
        parser.add_argument("--model", default="default", help="bundled model or model directory")
    if reads_corpus:
        parser.add_argument("corpus", type=lambda path: Corpus.open(Path(path)), help="directory")
        parser.add_argument("--split", choices=["valid", "test"], default="test")
    return parser


def list_repositories(corpus: Corpus, split: str, language: Language = "java") -> list[str]:
    """Return the names of the projects of `language` in `split`."""
    return [
        project["repository"]
        for project in corpus.description["projects"]
        if (project["language"], project["split"]) == (language, split)
    ]


def sample_records(
    corpus: Corpus, split: str, count: int, language: Language = "java"
) -> list[Record]:
    """Return up to `count` methods of `split`, equally many per project, grouped by project.

    They are a subset of the sample that `namelens evaluate` takes, if that is larger.
    """
    per_project = -(-count // len(list_repositories(corpus, split, language)))
    return sample_split(corpus, language, split, per_project)[:count]


def sample_inputs(
    corpus: Corpus, split: str, count: int, scope: Scope, language: Language = "java"
) -> list[MethodInput]:
    """Return the name inputs of `sample_records`, with context up to `scope`, in a seeded order."""
    records = sample_records(corpus, split, count, language)
    inputs = read_inputs(corpus, language, records, scope, reads_name=False)
    random.Random(0).shuffle(inputs)
    return inputs


def sample_files(corpus: Corpus, split: str, count: int, language: Language = "java") -> list[str]:
    """Return the text of up to `count` files of `split`, each equally likely."""
    keys = {(record.repository, record.path) for record in corpus.read_records(language, split)}
    selected_keys = random.Random(0).sample(sorted(keys), min(count, len(keys)))
    return list(read_files(corpus.directory, selected_keys).values())


def write_files(texts: Iterable[str], output_directory: Path) -> list[Path]:
    """Write each of `texts` to a Java file in `output_directory`, and return the paths."""
    files = ((f"Sample{index}.java", text) for index, text in enumerate(texts))
    return _write_repository(files, output_directory)


def write_project(corpus: Corpus, repository: str, output_directory: Path) -> list[Path]:
    """Write the Java files that `corpus` stores for `repository`, and return their paths."""
    files = read_project_files(corpus.directory, repository, "java")
    return _write_repository(files, output_directory)


def _write_repository(files: Iterable[tuple[str, str]], root: Path) -> list[Path]:
    """Write each (relative path, text) of `files` under `root`, and return the paths."""
    # Settings and test directories are resolved up to the repository root, which `.git` marks.
    (root / ".git").mkdir(parents=True)
    paths: list[Path] = []
    for relative_path, text in files:
        paths.append(path := root / relative_path)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, "utf-8", newline="")
    return paths
