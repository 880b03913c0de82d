"""Selects the training methods to index, so that a small index covers the predicted names."""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from ...explain.index.storage import get_name_key
from ...syntax.languages import Language
from ...syntax.name_style import is_special_name
from ..corpus.records import Corpus, Record, stable_hash

_MAX_ENTRIES_PER_NAME = 10
_CANDIDATES_PER_ENTRY = 3
_PREDICTION_WEIGHT = 4  # a prediction on the validation sample counts as that many projects
_MAX_METHOD_CHARACTERS = 450  # a longer example is hard to read


class NameQuota(NamedTuple):
    """The candidate methods of one name, and the maximum number of them to index."""

    candidates: list[Record]
    quota: int


def select_candidates(
    corpus: Corpus, language: Language, predictions: Sequence[str], is_exhaustive: bool
) -> Iterator[NameQuota]:
    """Yield the candidates of each training name, in descending order of priority.

    `predictions` are the model's names on the validation split. `is_exhaustive` removes the limits
    on method length and on entries per name, for an index that covers much of the corpus.
    """
    project_counts: Counter[str] = Counter()
    for _, records in groupby(_read_named_records(corpus, language), attrgetter("repository")):
        project_counts.update({get_name_key(record.name) for record in records})
    prediction_counts = Counter(map(get_name_key, predictions))
    demand = {
        key: count + _PREDICTION_WEIGHT * prediction_counts[key]
        for key, count in project_counts.items()
    }
    method_count = corpus.description["methods"][f"{language}-train"]
    quotas = {
        key: method_count
        if is_exhaustive
        else min(_MAX_ENTRIES_PER_NAME, math.ceil(count**0.6 / 3))
        for key, count in demand.items()
    }
    subtoken_counts = Counter(
        subtoken for key, count in demand.items() for subtoken in key.split() * count
    )
    total_count = subtoken_counts.total()

    def get_sort_key(key: str) -> tuple[float, str]:
        # A name with few, frequent subtokens is part of many other names.
        log_probability = sum(
            math.log(subtoken_counts[subtoken] / total_count) for subtoken in key.split()
        )
        return -(4 * math.log(demand[key]) + log_probability / 2), key

    candidates: dict[str, list[tuple[int, Record]]] = defaultdict(list)
    for record in _read_named_records(corpus, language):
        if is_exhaustive or len(record.code) <= _MAX_METHOD_CHARACTERS:
            key = get_name_key(record.name)
            heap = candidates[key]
            heapq.heappush(
                heap, (stable_hash(f"{record.repository}{record.path}{record.line}"), record)
            )
            if len(heap) > _CANDIDATES_PER_ENTRY * quotas[key]:
                heapq.heappop(heap)
    for key in sorted(candidates, key=get_sort_key):
        yield NameQuota([record for _, record in sorted(candidates[key])], quotas[key])


def _read_named_records(corpus: Corpus, language: Language) -> Iterator[Record]:
    """Yield the training methods, except those whose name the language prescribes."""
    records = corpus.read_records(language, "train")
    return (record for record in records if not is_special_name(record.name, language))
