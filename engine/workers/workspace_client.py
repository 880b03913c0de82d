"""The client of the workspace index process."""

from collections.abc import Callable, Collection, Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from ...common.file_dependencies import record_dependency
from ...syntax.context import Neighbor
from ...workspace.index.query import OpenFileHashes, SimilarMethod
from ...workspace.neighbors import NeighborQuery
from ..prediction_cache import LruCache
from .client import Priority, Worker, WorkerProcess
from .workspace_service import WorkspaceIndexService

_MAX_CACHED_SEARCHES = 2000


@dataclass(frozen=True)
class SnapshotHandle:
    """Queries one `Snapshot`. No call blocks, so that the caller can work concurrently."""

    process: WorkerProcess[WorkspaceIndexService]
    """Owns the snapshot. `snapshot_id` is valid only in this process, not after a restart."""
    snapshot_id: int
    _neighbor_cache: LruCache[object, list[Neighbor]] = field(
        default_factory=lambda: LruCache(_MAX_CACHED_SEARCHES), compare=False
    )

    def search_neighbors(
        self, queries: Sequence[NeighborQuery], for_summary: bool, open_file_hashes: OpenFileHashes
    ) -> Callable[[], list[list[Neighbor]]]:
        """Start the search, and return a function that waits for each query's context items.

        They are from other files, so an edit of the queries' file repeats only changed queries.
        """
        path = queries[0].profile.path
        other_files = frozenset(item for item in open_file_hashes.items() if item[0] != path)
        keys = [
            (query._replace(profile=query.profile._replace(line=0)), for_summary, other_files)
            for query in queries
        ]
        results = {
            key: cached for key in keys if (cached := self._neighbor_cache.get(key)) is not None
        }
        missing = {
            key: query for key, query in zip(keys, queries, strict=True) if key not in results
        }
        search = None
        if missing:
            search = self.process.call(
                Priority.INTERACTIVE,
                WorkspaceIndexService.search_neighbors,
                self.snapshot_id,
                list(missing.values()),
                for_summary,
                open_file_hashes,
            )

        def wait_for_neighbors() -> list[list[Neighbor]]:
            for key, neighbors in zip(missing, search.result() if search else (), strict=True):
                results[key] = neighbors
                self._neighbor_cache.put(key, neighbors)
            return [results[key] for key in keys]

        return wait_for_neighbors

    def search_similar_methods(
        self, queries: Sequence[NeighborQuery], open_file_hashes: OpenFileHashes
    ) -> Future[list[list[SimilarMethod]]]:
        """Return the closest methods to each query, the closest first, its own file included."""
        return self.process.call(
            Priority.INTERACTIVE,
            WorkspaceIndexService.search_similar_methods,
            self.snapshot_id,
            queries,
            open_file_hashes,
        )

    def find_method_names(self, types: Collection[str]) -> Future[set[str]]:
        """Return the names of the methods that `types` declare or inherit."""
        return self.process.call(
            Priority.INTERACTIVE, WorkspaceIndexService.find_method_names, self.snapshot_id, types
        )


class WorkspaceIndexClient:
    """Indexes the source files under `roots` in a child process, which starts on first use."""

    def __init__(self, roots: Sequence[Path]) -> None:
        self._roots = [root.resolve() for root in roots]
        self._worker = Worker(WorkspaceIndexService, self._roots)
        self._refreshed_process: WorkerProcess[WorkspaceIndexService] | None = None
        self._latest_handle: SnapshotHandle | None = None

    def refresh(self, changed_paths: Sequence[Path] | None = None) -> Future[bool]:
        """Re-index `changed_paths`, or every file. The result is whether the index changed.

        Until the future completes, `open_snapshot` yields the previous snapshot, or None.
        """
        process = self._refreshed_process = self._worker.ensure_started()
        return process.call(Priority.BACKGROUND, WorkspaceIndexService.refresh, changed_paths)

    @contextmanager
    def open_snapshot(self) -> Iterator[SnapshotHandle | None]:
        """Yield the latest snapshot. Blocks to build one if this process has had no `refresh`."""
        for root in self._roots:
            record_dependency(root, "tree")
        process = self._worker.ensure_started()
        if process is not self._refreshed_process:
            self.refresh().result()
        snapshot_id = process.call(
            Priority.INTERACTIVE, WorkspaceIndexService.acquire_snapshot
        ).result()
        if snapshot_id is None:
            yield None
            return
        if (handle := SnapshotHandle(process, snapshot_id)) != self._latest_handle:
            self._latest_handle = handle
        try:
            yield self._latest_handle
        finally:
            process.call(Priority.INTERACTIVE, WorkspaceIndexService.release_snapshot, snapshot_id)

    def stop(self) -> None:
        self._worker.stop()
