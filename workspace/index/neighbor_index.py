"""Neighbors from the other files of a workspace. Importing this loads FAISS."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import PurePath

from ...syntax.context import Neighbor, Scope
from ..neighbors import (
    MethodProfile,
    NeighborQuery,
    Terms,
    compute_terms,
    select_neighbors,
    strip_name_terms,
)
from .query import OpenFileHashes
from .tfidf_index import TfidfIndex

RankedProfiles = Iterator[tuple[MethodProfile, float]]
"""Profiles with their cosine similarity to a query, in descending order."""


class NeighborIndex:
    """Searches `profiles`. `yield_point` is called between batches while the index is built.

    `terms` holds each profile's terms with those of its name, if they are already computed.
    """

    def __init__(
        self,
        profiles: Sequence[MethodProfile],
        yield_point: Callable[[], None] = lambda: None,
        terms: Sequence[Terms] | None = None,
    ) -> None:
        if terms is None:
            terms = [compute_terms(profile, with_name=True) for profile in profiles]
        documented_rows = [row for row, profile in enumerate(profiles) if profile.summary]
        # Both are keyed by `for_summary`.
        self._profiles = {False: profiles, True: [profiles[row] for row in documented_rows]}
        self._indexes = {
            False: TfidfIndex(list(map(strip_name_terms, terms)), yield_point),
            True: TfidfIndex([terms[row] for row in documented_rows], yield_point),
        }

    def search(
        self,
        queries: Sequence[NeighborQuery],
        for_summary: bool,
        open_file_hashes: OpenFileHashes | None = None,
    ) -> list[list[Neighbor]]:
        """Return the neighbors of each query, for writing its summary or predicting its name.

        None is from the query's own file, whose neighbors `FileContext` finds.
        """
        rankings = self.rank_profiles(queries, for_summary, open_file_hashes or {})
        return [
            select_neighbors(
                query,
                (pair for pair in ranked if pair[0].path != query.profile.path),
                Scope.WORKSPACE,
                for_summary,
            )
            for query, ranked in zip(queries, rankings, strict=True)
        ]

    def rank_profiles(
        self, queries: Sequence[NeighborQuery], for_summary: bool, open_file_hashes: OpenFileHashes
    ) -> list[RankedProfiles]:
        """Return the closest profiles for each query, except those that could leak its name."""
        terms = [compute_terms(query.profile, for_summary) for query in queries]
        rankings = self._indexes[for_summary].find_nearest(terms)
        return [
            _filter_leaks(self._profiles[for_summary], ranked_rows, query, open_file_hashes)
            for query, ranked_rows in zip(queries, rankings, strict=True)
        ]


def is_same_class(first: MethodProfile, second: MethodProfile) -> bool:
    """Compare by class name and file stem, so that a moved or copied file is no other class."""
    return first.class_name == second.class_name and (
        first.path == second.path or PurePath(first.path).stem == PurePath(second.path).stem
    )


def _filter_leaks(
    profiles: Sequence[MethodProfile],
    ranked_rows: Iterable[tuple[int, float]],
    query: NeighborQuery,
    open_file_hashes: OpenFileHashes,
) -> RankedProfiles:
    """Drop the queried method, its overloads, methods nested with it, and stale methods."""
    method = query.profile
    for row, similarity in ranked_rows:
        candidate = profiles[row]
        is_in_query_file = candidate.path == method.path
        # Without the hashes of the query's own file, any of its indexed methods may be stale.
        current_hashes = open_file_hashes.get(candidate.path, () if is_in_query_file else None)
        # The definitions of one C++ class may be in any number of files.
        is_overload = candidate.name == method.name and (
            is_same_class(candidate, method)
            or (query.language == "cpp" and candidate.class_name == method.class_name)
        )
        if not (
            (current_hashes is not None and candidate.content_hash not in current_hashes)
            or (is_in_query_file and candidate.content_hash in query.nested_hashes)
            or is_overload
        ):
            yield candidate, similarity
