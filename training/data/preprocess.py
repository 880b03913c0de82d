"""Tokenizes a corpus for one architecture, and caches the result in the corpus directory."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import batched, groupby
from operator import attrgetter
from pathlib import Path

from ...common.atomic_write import write_atomically
from ...common.errors import InputError
from ...summarizers.registry import Architecture
from ...summarizers.storage import ModelInfo
from ...summarizers.tokenization.vocabulary import Task, Vocabulary
from ...syntax.languages import Language
from ..corpus.records import Corpus, Record
from ..corpus.sampling import deduplicate_summaries, is_held_out_method, sample_split
from ..parallel import map_in_processes
from ..progress import Progress, ignore_progress
from .context_examples import write_context_shard
from .shard import ShardWriter
from .storage import METADATA_FILE, NAME_KIND, get_summary_kind
from .vocabulary_builder import build_vocabulary, get_training_languages

_VOCABULARY_FILE = "vocabulary.json"
_RECORDS_PER_SHARD = 10_000
_VALIDATION_RECORDS_PER_PROJECT = 1000
_CONTEXT_VALIDATION_RECORDS_PER_PROJECT = 300  # a record gives more examples, and longer ones


@dataclass(frozen=True)
class _ShardConfig:
    """The arguments that all the shards of a dataset share."""

    architecture: Architecture
    vocabulary: Vocabulary
    reads_context: bool
    corpus_directory: Path | None
    """None if the corpus has no context."""


def prepare_dataset(
    corpus: Corpus,
    architecture: Architecture,
    pretrained: ModelInfo | None = None,
    progress: Progress = ignore_progress,
    comments_per_project: int | None = None,
) -> Path:
    """Return the directory of the tokenized dataset, writing the shards that are not yet cached.

    The vocabulary is that of `pretrained`, or else is built from `corpus`. With
    `comments_per_project`, the dataset has comments only, from at most that many methods per
    project. A `default` model reads context if `corpus` stores it or `pretrained` reads it.
    """
    if comments_per_project:
        if "comment" not in architecture.tasks:
            raise InputError(f"--comments needs a comment model, but {architecture.name} is not")
        architecture = replace(architecture, tasks=("comment",))
    method_counts = corpus.description["methods"]
    languages = get_training_languages(architecture)
    total_count = sum(method_counts.get(f"{language}-train", 0) for language in languages)
    if not total_count:
        raise InputError(f"{corpus.directory}: the corpus has no training methods")
    reads_context = architecture.name == "default" and (
        corpus.has_context or (pretrained is not None and pretrained.reads_context)
    )
    cache_key = [architecture.name, corpus.fingerprint]
    cache_key += [pretrained.fingerprint] if pretrained else []
    cache_key += [f"comments-{comments_per_project}"] if comments_per_project else []
    directory = corpus.directory / "features" / "-".join(cache_key)
    if (directory / METADATA_FILE).exists():
        return directory
    if pretrained:
        vocabulary = Vocabulary(**pretrained.settings["vocabulary"])
    else:
        vocabulary = _load_or_build_vocabulary(directory, corpus, architecture, progress)
    corpus_directory = corpus.directory if corpus.has_context else None
    config = _ShardConfig(architecture, vocabulary, reads_context, corpus_directory)
    calls = (
        (records, language, config, directory / f"{name}.safetensors")
        for name, language, records in _iterate_shards(corpus, config, comments_per_project)
    )
    completed_count = 0
    for record_count in map_in_processes(_write_shard, calls):
        completed_count += record_count
        progress("Tokenizing the corpus", min(completed_count, total_count), total_count)
    metadata = {
        "architecture": architecture.name,
        "tasks": architecture.tasks,
        "trained_on": corpus.training_sources,
        "vocabulary": vocabulary.to_dict(),
        "reads_context": reads_context,
    }
    write_atomically(directory / METADATA_FILE, json.dumps(metadata).encode())
    return directory


def _load_or_build_vocabulary(
    dataset_directory: Path, corpus: Corpus, architecture: Architecture, progress: Progress
) -> Vocabulary:
    path = dataset_directory / _VOCABULARY_FILE
    if not path.exists():
        vocabulary = build_vocabulary(corpus, architecture, progress)
        write_atomically(path, json.dumps(vocabulary.to_dict()).encode())
    return Vocabulary(**json.loads(path.read_bytes()))


def _iterate_shards(
    corpus: Corpus, config: _ShardConfig, comments_per_project: int | None
) -> Iterator[tuple[str, Language, Sequence[Record]]]:
    """Yield the name, language and records of each shard. With context, a shard is a project."""
    comments_only = "name" not in config.architecture.tasks
    valid_count = _VALIDATION_RECORDS_PER_PROJECT
    if config.reads_context:
        valid_count = _CONTEXT_VALIDATION_RECORDS_PER_PROJECT
    for language in get_training_languages(config.architecture):
        documented = "name" not in _get_tasks(config, language)
        valid_records = sample_split(corpus, language, "valid", valid_count, documented)
        train_records = corpus.read_records(
            language, "train", with_comment_only=config.reads_context
        )
        if comments_only:
            train_records = (record for record in train_records if not is_held_out_method(record))
            if comments_per_project:
                train_records = deduplicate_summaries(train_records, comments_per_project)
            else:
                train_records = (record for record in train_records if record.comment)
        for split, records in (("valid", valid_records), ("train", train_records)):
            chunks: Iterable[Sequence[Record]]
            if config.reads_context:
                chunks = (list(group) for _, group in groupby(records, attrgetter("repository")))
            else:
                chunks = batched(records, _RECORDS_PER_SHARD)
            for index, chunk in enumerate(chunks):
                yield f"{split}-{language}-{index:04}", language, chunk


def _get_tasks(config: _ShardConfig, language: Language) -> Sequence[Task]:
    """Only a model that reads context learns the names of Python and C++ functions."""
    return config.architecture.tasks if config.reads_context or language == "java" else ("comment",)


def _write_shard(
    records: Sequence[Record], language: Language, config: _ShardConfig, path: Path
) -> int:
    """Write the examples of `records` unless `path` exists, and return `len(records)`."""
    if path.exists():
        return len(records)
    tasks, vocabulary = _get_tasks(config, language), config.vocabulary
    if config.reads_context:
        write_context_shard(records, language, tasks, vocabulary, config.corpus_directory, path)
        return len(records)
    writer = ShardWriter()
    for task in tasks:
        tokenizer = config.architecture.create_tokenizer(vocabulary, task)
        kind = NAME_KIND if task == "name" else get_summary_kind(language)
        for record in records:
            if label := record.name if task == "name" else record.comment:
                encoding = tokenizer.encode(record.code, language)
                writer.add_example(encoding, tokenizer.encode_target(label, encoding), kind)
    writer.write(path)
    return len(records)
