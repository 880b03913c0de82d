"""Nearest rows by TF-IDF: FAISS finds candidates by LSH code, and exact cosines rank them."""

from collections.abc import Callable, Sequence
from functools import reduce

import faiss
import numpy as np
from numpy.typing import NDArray

from ..neighbors import TERM_BITS, TERM_WEIGHTS, Terms, compute_idf

RankedRows = list[tuple[int, float]]
"""Row indexes with their cosine similarity to a query, in descending order."""

_HADAMARD_ORDER = 32
_HADAMARD = reduce(np.kron, [np.array([[1, 1], [1, -1]], np.float32)] * 5)
_CODE_BITS = _HADAMARD_ORDER**2
_CANDIDATE_COUNT = 320
_BATCH_SIZE = 256

# OpenMP threads are slow on a busy machine, and spin when they are idle.
faiss.omp_set_num_threads(1)


class TfidfIndex:
    """Indexes `rows`, none of them empty. `yield_point` is called between batches."""

    def __init__(self, rows: Sequence[Terms], yield_point: Callable[[], None]) -> None:
        self._rows = rows
        batches = [rows[start : start + _BATCH_SIZE] for start in range(0, len(rows), _BATCH_SIZE)]
        frequencies = np.zeros(len(TERM_WEIGHTS) << TERM_BITS, np.int32)
        for batch in batches:
            np.add.at(frequencies, np.concatenate(batch), np.int32(1))
            yield_point()
        # Integer weights add up exactly, so a row's code does not depend on its batch.
        idf = compute_idf(len(rows), np.arange(len(rows) + 1))
        tables = (8 * np.outer(TERM_WEIGHTS, idf)).round().clip(1, 255).astype(np.uint8)
        frequencies_by_kind = frequencies.reshape(len(TERM_WEIGHTS), -1)
        self._weights = np.concatenate(
            [table.take(frequencies_by_kind[kind]) for kind, table in enumerate(tables)]
        )
        self._query_weights = np.zeros(len(self._weights), np.uint8)
        self._norms = np.empty(len(rows))
        self._index = faiss.IndexBinaryFlat(_CODE_BITS)
        for batch in batches:
            start = self._index.ntotal
            codes, self._norms[start : start + len(batch)] = self._compute_codes_and_norms(batch)
            self._index.add(codes)  # pyright: ignore[reportCallIssue]
            yield_point()

    def find_nearest(self, queries: Sequence[Terms]) -> list[RankedRows]:
        """Return up to `_CANDIDATE_COUNT` approximate nearest rows for each query."""
        if not self._rows or not queries:
            return [[] for _ in queries]
        codes, norms = self._compute_codes_and_norms(queries)
        count = min(_CANDIDATE_COUNT, len(self._rows))
        _, candidates = self._index.search(codes, count)  # pyright: ignore[reportCallIssue]
        return [
            self._rank_candidates(query, norm, rows)
            for query, norm, rows in zip(queries, norms, np.sort(candidates), strict=True)
        ]

    def _rank_candidates(
        self, query: Terms, query_norm: float, candidates: NDArray[np.int64]
    ) -> RankedRows:
        rows = [self._rows[row] for row in candidates.tolist()]
        sizes = np.array(list(map(len, rows)))
        self._query_weights[query] = self._weights[query]
        shared_weights = self._query_weights.take(np.concatenate(rows))
        self._query_weights[query] = 0
        squares = np.square(shared_weights, dtype=np.int64)
        products = np.add.reduceat(squares, sizes.cumsum() - sizes)
        cosines = products / (self._norms[candidates] * query_norm)
        order = np.argsort(-cosines, kind="stable")
        return list(zip(candidates[order].tolist(), cosines[order].tolist(), strict=True))

    def _compute_codes_and_norms(
        self, rows: Sequence[Terms]
    ) -> tuple[NDArray[np.uint8], NDArray[np.float64]]:
        """Return the binary code and the Euclidean norm of each row's TF-IDF vector.

        The code is the signs of the vector after signed feature hashing and a Hadamard transform.
        """
        terms = np.concatenate(rows)
        row_indexes = np.repeat(np.arange(len(rows)), list(map(len, rows)))
        weights = self._weights.take(terms).astype(np.float64)
        norms = np.sqrt(np.bincount(row_indexes, weights * weights, len(rows)))
        hashed = np.bincount(
            row_indexes * _CODE_BITS + (terms & (_CODE_BITS - 1)),
            np.where(terms & _CODE_BITS, weights, -weights),
            len(rows) * _CODE_BITS,
        ).astype(np.float32)
        # H @ X @ H transforms the flattened X by the far larger Kronecker product of H with itself.
        right_product = hashed.reshape(-1, _HADAMARD_ORDER) @ _HADAMARD
        transformed = _HADAMARD @ right_product.reshape(-1, _HADAMARD_ORDER, _HADAMARD_ORDER)
        return np.packbits(transformed.reshape(len(rows), _CODE_BITS) > 0, axis=1), norms
