"""Finds the training methods whose key features are closest to a prediction's.

This module loads FAISS, which must not share a process with torch.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, cached_property
from itertools import combinations
from typing import Any

import faiss
import numpy as np
from numpy.typing import NDArray

from ...syntax.languages import LANGUAGES, Language
from ..explanation import Explanation
from .embedding import embed_features, normalize_vectors
from .storage import IndexFile, get_name_key
from .types import Example, MatchKind

Rows = NDArray[np.int64]

MAX_FLAT_INDEX_SIZE = 200_000
"""A larger index is split into IVF lists, and only those near the query are searched."""
_ROWS_PER_LIST = 2500
_ROWS_PER_SEARCH = 30_000
_MAX_PROBED_LISTS = 256
_MAX_NAME_SUBTOKENS = 10


@cache
def _get_gpu_resources() -> Any:
    return getattr(faiss, "StandardGpuResources")() if faiss.get_num_gpus() else None  # noqa: B009


def search_knn(
    queries: NDArray[np.float32], vectors: NDArray[np.float32], count: int
) -> tuple[NDArray[np.float32], Rows]:
    """Return the inner products and rows of the `count` nearest `vectors` for each query.

    The search is exact, so a GPU gives the same results.
    """
    count = min(count, len(vectors))  # FAISS pads a short result with -1
    if _get_gpu_resources() is not None:
        return faiss.knn_gpu(
            _get_gpu_resources(), queries, vectors, count, metric=faiss.METRIC_INNER_PRODUCT
        )
    return faiss.knn(queries, vectors, count, faiss.METRIC_INNER_PRODUCT)


def build_ivf_lists(index: IndexFile) -> IndexFile:
    """Return `index` clustered by k-means, or unchanged if it is small enough to stay flat."""
    vectors = index.vectors
    if len(vectors) <= MAX_FLAT_INDEX_SIZE:
        return index
    count = len(vectors) // _ROWS_PER_LIST
    sample = np.random.default_rng(0).choice(len(vectors), 40 * count, replace=False)
    kmeans = faiss.Kmeans(vectors.shape[1], count, niter=8, spherical=True, seed=0)
    kmeans.train(normalize_vectors(vectors[sample]))
    centroids = kmeans.centroids
    assert centroids is not None
    blocks = (
        normalize_vectors(vectors[start : start + 100_000])
        for start in range(0, len(vectors), 100_000)
    )
    list_ids = np.concatenate([search_knn(block, centroids, 1)[1][:, 0] for block in blocks])
    return replace(index, centroids=centroids, list_ids=list_ids.astype(np.int32))


class ExampleIndex:
    def __init__(self, index_file: IndexFile) -> None:
        self.index_file = index_file
        self._normalized_vectors: dict[int, NDArray[np.float32]] = {}
        self._groups = {name: group for group, name in enumerate(index_file.names)}
        self._groups_by_subtokens: dict[str, list[int]] = defaultdict(list)
        for name, group in self._groups.items():
            self._groups_by_subtokens[" ".join(sorted(set(name.split())))].append(group)

    def find_nearest(self, explanation: Explanation, count: int = 5) -> list[Example]:
        """Return up to `count` examples for the prediction and its features, in its language."""
        vector = embed_features(explanation.features, explanation.context)
        hits = self.search(explanation.prediction, vector, count, explanation.language)
        return [self._create_example(*hit) for hit in hits]

    def search(
        self, name: str, vector: NDArray[np.int8], count: int, language: Language = "java"
    ) -> list[tuple[int, MatchKind, float]]:
        """Return up to `count` (row, match kind, cosine similarity), by kind, then similarity."""
        query = normalize_vectors(vector[None])
        hits: dict[int, tuple[int, MatchKind, float]] = {}
        for match, rows, vectors in self._iter_candidates(
            get_name_key(name), query, LANGUAGES.index(language)
        ):
            if not len(rows):
                continue
            [scores], [indices] = search_knn(query, vectors, count + len(hits))
            nearest_rows = rows[indices]
            for score, row in sorted(zip(-scores.round(5), nearest_rows.tolist(), strict=True)):
                hits.setdefault(row, (row, match, 0.0 - float(score)))
            if len(hits) >= count:
                break
        return list(hits.values())[:count]

    def _iter_candidates(
        self, key: str, query: NDArray[np.float32], language_id: int
    ) -> Iterator[tuple[MatchKind, Rows, NDArray[np.float32]]]:
        """Yield the rows and their normalized vectors for each match kind, the best kind first."""
        same_name_group = self._groups.get(key)
        same_name_groups = [] if same_name_group is None else [same_name_group]
        rows = self._get_group_rows(same_name_groups, query, language_id)
        yield "same-name", rows, self._get_vectors(rows)
        subtokens = sorted(set(key.split()[:_MAX_NAME_SUBTOKENS]))
        # Names that share only one subtoken, such as `get`, rank after those that share more.
        for sizes in (range(2, len(subtokens) + 1), [1]):
            subsets = (
                " ".join(subset) for size in sizes for subset in combinations(subtokens, size)
            )
            groups = (
                group for subset in subsets for group in self._groups_by_subtokens.get(subset, ())
            )
            other_groups = [group for group in groups if group != same_name_group]
            rows = self._get_group_rows(other_groups, query, language_id)
            yield "name-words", rows, self._get_vectors(rows)
        if not query.any():
            return
        if len(self.index_file.list_ids):
            rows = self._filter_rows(self._get_nearby_rows(query), language_id)
            yield "features-only", rows, self._get_vectors(rows)
        else:
            rows = np.flatnonzero(self.index_file.language_ids == language_id)
            if language_id not in self._normalized_vectors:
                self._normalized_vectors[language_id] = self._get_vectors(rows)
            yield "features-only", rows, self._normalized_vectors[language_id]

    def _get_vectors(self, rows: Rows) -> NDArray[np.float32]:
        return normalize_vectors(self.index_file.vectors[rows])

    def _filter_rows(self, rows: Rows, language_id: int) -> Rows:
        return rows[self.index_file.language_ids[rows] == language_id]

    def _get_group_rows(
        self, groups: list[int], query: NDArray[np.float32], language_id: int
    ) -> Rows:
        """Return the rows of the name `groups`; if too many, those in the nearest IVF lists."""
        starts = self.index_file.name_starts
        spans = [np.arange(starts[group], starts[group + 1]) for group in groups]
        rows = self._filter_rows(np.concatenate([np.zeros(0, np.int64), *spans]), language_id)
        if len(rows) <= _ROWS_PER_SEARCH or not len(self.index_file.list_ids):
            return rows
        similarities = (self.index_file.centroids @ query[0])[self.index_file.list_ids[rows]]
        return rows[np.argpartition(-similarities, _ROWS_PER_SEARCH)[:_ROWS_PER_SEARCH]]

    def _get_nearby_rows(self, query: NDArray[np.float32]) -> Rows:
        """Return the rows of the nearest IVF lists, about `_ROWS_PER_SEARCH` in all."""
        order, starts = self._rows_by_list
        [list_ids] = search_knn(query, self.index_file.centroids, _MAX_PROBED_LISTS)[1]
        list_count = (
            np.searchsorted(np.cumsum(starts[list_ids + 1] - starts[list_ids]), _ROWS_PER_SEARCH)
            + 1
        )
        return np.concatenate(
            [order[starts[list_id] : starts[list_id + 1]] for list_id in list_ids[:list_count]]
        )

    @cached_property
    def _rows_by_list(self) -> tuple[Rows, Rows]:
        """The rows sorted by IVF list, and the offset of each list among them."""
        sizes = np.bincount(self.index_file.list_ids, minlength=len(self.index_file.centroids))
        return np.argsort(self.index_file.list_ids, kind="stable"), np.pad(sizes.cumsum(), (1, 0))

    def _create_example(self, row: int, match: MatchKind, similarity: float) -> Example:
        name, origin, path, line, features, ranges = self.index_file.get_entry(row)
        repository = self.index_file.origins[origin]
        return Example(name, match, similarity, features, ranges, repository, path, line)
