"""Deterministic samples of a corpus, for evaluation, calibration and comment training."""

import heapq
from collections.abc import Iterable, Iterator
from itertools import chain, groupby, islice
from operator import attrgetter

from ...syntax.languages import Language
from .records import Corpus, Record, stable_hash

RECORDS_PER_PROJECT = 500


def sample_split(
    corpus: Corpus,
    language: Language,
    split: str,
    per_project: int = RECORDS_PER_PROJECT,
    documented: bool = False,
) -> list[Record]:
    """Return up to `per_project` records of each project; with `documented`, only commented ones.

    A smaller sample is a subset of every larger one.
    """
    records = corpus.read_records(language, split)
    candidates = (record for record in records if record.comment or not documented)
    return [
        record
        for _, project_records in groupby(candidates, attrgetter("repository"))
        for record in heapq.nsmallest(per_project, project_records, key=_hash_record)
    ]


def sample_training_summaries(corpus: Corpus, language: Language) -> list[str]:
    """Return training summaries, capped per project so that no project dominates."""
    records = sample_split(corpus, language, "train", documented=True)
    return [record.comment or "" for record in records]


def deduplicate_summaries(records: Iterable[Record], per_project: int) -> Iterator[Record]:
    """Yield up to `per_project` records with distinct summaries per project, to limit overfitting.

    Declared summaries precede inherited ones. The summary is in `comment` in both cases.
    """
    for _, project_records in groupby(records, attrgetter("repository")):
        declared: dict[str, Record] = {}
        inherited: dict[str, Record] = {}
        for record in project_records:
            if summary := record.comment or record.inherited:
                (declared if record.comment else inherited).setdefault(summary, record)
        inherited_only = (item for item in inherited.items() if item[0] not in declared)
        for summary, record in islice(chain(declared.items(), inherited_only), per_project):
            yield record._replace(comment=summary)


def is_held_out_method(record: Record) -> bool:
    """Select 1 in 200 training methods, which comment-only models skip: a split by method."""
    return _hash_record(record) % 200 == 199


def read_held_out_methods(corpus: Corpus) -> list[Record]:
    """Return the documented Java training records that satisfy `is_held_out_method`."""
    records = corpus.read_records("java", "train")
    return [record for record in records if record.comment and is_held_out_method(record)]


def _hash_record(record: Record) -> int:
    return stable_hash(f"{record.path}:{record.line}:{record.name}")
