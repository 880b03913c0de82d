"""Builds a model's example index in shards, resuming from the shards of an interrupted run."""

import json
import math
from collections.abc import Generator, Iterator
from contextlib import closing
from itertools import batched, islice
from pathlib import Path
from typing import Any

import numpy as np

from ...common.atomic_write import write_atomically
from ...common.errors import InputError
from ...engine.workers.client import Priority, Worker
from ...engine.workers.example_service import ExampleService
from ...explain.index.embedding import DIMENSIONS
from ...explain.index.storage import INDEX_FILE, IndexFile
from ...explain.index.types import IndexEntry, RepositoryInfo
from ...summarizers.storage import EXTERNAL_ARCHITECTURE, ModelInfo
from ...summarizers.styled_names import get_name_languages
from ...syntax.context import MethodInput
from ...syntax.languages import LANGUAGE_LABELS, Language
from ..corpus.records import Corpus
from ..corpus.sampling import sample_split
from ..parallel import Pool, open_pool
from ..progress import Progress, ignore_progress
from .selection import NameQuota, select_candidates
from .shards import explain_shard, predict_names

_MAX_ENTRIES_PER_SHARD = 400
_MIN_SHARD_COUNT = 8
_VALIDATION_METHODS_PER_PROJECT = 200
_PREDICTION_BATCH_SIZE = 500


def build_index(
    corpus: Corpus,
    model_info: ModelInfo,
    size: int,
    scheduler_address: str | None = None,
    progress: Progress = ignore_progress,
) -> int:
    """Write an index of up to `size` methods to the model directory, and return its entry count.

    With `scheduler_address`, the shards run on that Dask cluster instead of local processes.
    """
    method_counts: dict[Language, int] = {
        language: count
        for language in get_name_languages(model_info)
        if (count := corpus.description["methods"].get(f"{language}-train"))
    }
    if not method_counts:
        labels = " or ".join(map(LANGUAGE_LABELS.__getitem__, get_name_languages(model_info)))
        raise InputError(f"{corpus.directory}: the corpus has no {labels} training methods")
    unknown_sources = set(corpus.training_sources) - set(model_info.settings.get("trained_on", ()))
    # An external model does not record its training data.
    if unknown_sources and model_info.architecture != EXTERNAL_ARCHITECTURE:
        raise InputError(
            f"{model_info.directory} was not trained on {corpus.directory}, which contains "
            f"{min(unknown_sources)}; use the corpus that the model was trained on"
        )
    rows: list[dict[str, Any]] = []
    with open_pool(scheduler_address) as pool:
        # The smallest language comes first, so that the others can take the share that it leaves.
        for language in sorted(method_counts, key=method_counts.__getitem__):
            share = _get_share(language, method_counts, size - len(rows))
            del method_counts[language]
            end = len(rows) + share
            with closing(_explain_shards(pool, corpus, language, model_info, share)) as shards:
                while len(rows) < end and (shard_rows := next(shards, None)) is not None:
                    rows += shard_rows[: end - len(rows)]
                    progress("Explaining training methods", len(rows), size)
    if not rows:
        raise InputError("the model names none of its training methods correctly; train it longer")
    _save_index(corpus, model_info, rows)
    return len(rows)


def _get_share(language: Language, method_counts: dict[Language, int], size: int) -> int:
    """Return the part of `size` for `language`, in proportion to the square root of its count.

    The number of distinct names grows more slowly than the number of methods.
    """
    weights = {key: math.sqrt(count) for key, count in method_counts.items()}
    return round(size * weights[language] / sum(weights.values()))


def _explain_shards(
    pool: Pool, corpus: Corpus, language: Language, model_info: ModelInfo, size: int
) -> Generator[list[dict[str, Any]]]:
    """Yield the index rows of each shard: first the cached shards, then newly computed ones."""
    shard_size = min(_MAX_ENTRIES_PER_SHARD, max(1, size // _MIN_SHARD_COUNT))
    is_exhaustive = 2 * size >= corpus.description["methods"][f"{language}-train"]
    # The key has every input that determines the shards, so a larger index reuses a smaller one's.
    cache_key = f"{model_info.fingerprint}-{corpus.fingerprint}-{shard_size}-{is_exhaustive:d}"
    cache_directory = corpus.directory / "explained" / f"{cache_key}-{language}"
    shard_count = row_count = 0
    while (path := cache_directory / f"{shard_count}.json").exists():
        yield (rows := json.loads(path.read_bytes()))
        shard_count, row_count = shard_count + 1, row_count + len(rows)
    is_external = model_info.architecture == EXTERNAL_ARCHITECTURE
    model_source = model_info.name if is_external else pool.broadcast(model_info.path.read_bytes())
    records = sample_split(corpus, language, "valid", _VALIDATION_METHODS_PER_PROJECT)
    methods = (MethodInput(record.code, language) for record in records)
    calls = ((model_source, batch) for batch in batched(methods, _PREDICTION_BATCH_SIZE))
    predictions = [name for names in pool.map(predict_names, calls) for name in names]
    candidates = select_candidates(corpus, language, predictions, is_exhaustive)
    shards = _group_into_shards(candidates, shard_size)
    shards = islice(shards, shard_count, None)
    # The pool works ahead, so a round submits only the shards that the index is certain to need.
    while round_shards := _take_shards(shards, size - row_count):
        calls = ((model_source, language, shard) for shard in round_shards)
        for rows in pool.map(explain_shard, calls):
            write_atomically(cache_directory / f"{shard_count}.json", json.dumps(rows).encode())
            yield rows
            shard_count, row_count = shard_count + 1, row_count + len(rows)


def _take_shards(shards: Iterator[list[NameQuota]], entry_count: int) -> list[list[NameQuota]]:
    """Consume and return the fewest `shards` whose quotas total at least `entry_count`."""
    taken: list[list[NameQuota]] = []
    while entry_count > 0 and (shard := next(shards, None)):
        taken.append(shard)
        entry_count -= sum(group.quota for group in shard)
    return taken


def _group_into_shards(groups: Iterator[NameQuota], shard_size: int) -> Iterator[list[NameQuota]]:
    """Yield lists whose quotas total at least `shard_size`, except for the last list."""
    shard: list[NameQuota] = []
    remaining_capacity = shard_size
    for candidates, quota in groups:
        is_limited = quota < len(candidates)
        for chunk in [candidates] if is_limited else map(list, batched(candidates, shard_size)):
            shard.append(NameQuota(chunk, min(quota, len(chunk))))
            remaining_capacity -= shard[-1].quota
            if remaining_capacity <= 0:
                yield shard
                shard, remaining_capacity = [], shard_size
    if shard:
        yield shard


def _save_index(corpus: Corpus, model_info: ModelInfo, rows: list[dict[str, Any]]) -> None:
    source_directory = corpus.description.get("folder", "")
    repositories = [
        RepositoryInfo(
            project["repository"],
            project["commit"],
            project["licence"],
            source_directory and str(Path(source_directory, project["folder"])),
        )
        for project in corpus.training_projects
    ]
    indices = {repository.repository: index for index, repository in enumerate(repositories)}
    entries = [
        IndexEntry(
            row["name"],
            indices[row["repository"]],
            *(row[key] for key in ("path", "line", "features", "places")),
        )
        for row in rows
    ]
    vector_bytes = bytes.fromhex("".join(row["vector"] for row in rows))
    vectors = np.frombuffer(vector_bytes, np.int8).reshape(-1, DIMENSIONS)
    path = model_info.directory / INDEX_FILE
    IndexFile.from_entries(model_info.fingerprint, repositories, entries, vectors).save(path)
    # FAISS runs in a separate process, because this one may have loaded torch.
    worker = Worker(ExampleService, model_info.name)
    worker.call(Priority.INTERACTIVE, ExampleService.add_ivf_lists, path).result()
    worker.stop()
