"""An immutable index of the workspace at one moment. Importing this loads FAISS."""

from collections.abc import Callable, Collection, Sequence
from itertools import islice

from ...syntax.context import Neighbor
from ...syntax.languages import LANGUAGES, Language, detect_language
from ..java_inheritance import TypeHierarchy
from ..neighbors import CANDIDATE_COUNT, MethodProfile, NeighborQuery
from ..reranking.rewriting import rewrite_name
from .neighbor_index import NeighborIndex, is_same_class
from .query import OpenFileHashes, SimilarMethod
from .records import IndexedFile

_REWRITTEN_NAME_COUNT = 5
_MIN_SIMILARITY = 0.08


class Snapshot:
    """Indexes `files`. `yield_point` is called between batches while the index is built."""

    def __init__(self, files: Sequence[IndexedFile], yield_point: Callable[[], None]) -> None:
        self._indexes: dict[Language, NeighborIndex] = {}
        for language in LANGUAGES:
            selected = [
                file
                for file in files
                if file.profiles and detect_language(file.profiles[0].path) == language
            ]
            profiles = [profile for file in selected for profile in file.profiles]
            terms = [method_terms for file in selected for method_terms in file.terms]
            self._indexes[language] = NeighborIndex(profiles, yield_point, terms)
        self._hierarchy = TypeHierarchy(java_type for file in files for java_type in file.types)

    def search_neighbors(
        self, queries: Sequence[NeighborQuery], for_summary: bool, open_file_hashes: OpenFileHashes
    ) -> list[list[Neighbor]]:
        """Return each query's context items from other files, for its summary or for its name."""
        return self._get_index(queries).search(queries, for_summary, open_file_hashes)

    def search_similar_methods(
        self, queries: Sequence[NeighborQuery], open_file_hashes: OpenFileHashes
    ) -> list[list[SimilarMethod]]:
        """Return the closest methods to each query, the closest first, its own file included."""
        rankings = self._get_index(queries).rank_profiles(queries, False, open_file_hashes)
        return [
            [
                _describe_method(profile, similarity, query.profile, rank < _REWRITTEN_NAME_COUNT)
                for rank, (profile, similarity) in enumerate(islice(ranked, CANDIDATE_COUNT))
                if similarity >= _MIN_SIMILARITY
            ]
            for query, ranked in zip(queries, rankings, strict=True)
        ]

    def find_method_names(self, types: Collection[str]) -> set[str]:
        """Return the names of the methods that `types` declare or inherit."""
        return self._hierarchy.find_method_names(types)

    def _get_index(self, queries: Sequence[NeighborQuery]) -> NeighborIndex:
        """Each language has its own index. All `queries` are from one file."""
        return self._indexes[queries[0].language if queries else "java"]


def _describe_method(
    method: MethodProfile, similarity: float, query: MethodProfile, should_rewrite: bool
) -> SimilarMethod:
    query_types = {query.class_name, *query.supertypes}
    return SimilarMethod(
        method.name,
        method.path,
        method.line,
        similarity,
        has_same_signature=method.signature == query.signature,
        is_sibling=is_same_class(method, query),
        shares_supertype=not query_types.isdisjoint((method.class_name, *method.supertypes)),
        tokens=method.tokens,
        rewritten_name=rewrite_name(method.name, method.tokens.split(), query.tokens.split())
        if should_rewrite
        else None,
    )
