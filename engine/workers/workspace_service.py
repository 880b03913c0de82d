"""The workspace index process: it indexes at low priority, and answers queries from snapshots."""

import gc
import os
import sys
from collections import Counter
from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import psutil

from ...syntax.context import Neighbor
from ...workspace.index.indexer import Indexer, collect_indexed_files
from ...workspace.index.query import OpenFileHashes, SimilarMethod
from ...workspace.neighbors import NeighborQuery
from .client import ProgressCallback

if TYPE_CHECKING:
    from ...workspace.index.snapshot import Snapshot

_NICENESS = 5


class WorkspaceIndexService:
    def __init__(self, on_progress: ProgressCallback, roots: Sequence[Path]) -> None:
        with suppress(psutil.Error, OSError):
            if sys.platform == "win32":
                psutil.Process().nice(psutil.BELOW_NORMAL_PRIORITY_CLASS)
            else:
                os.nice(_NICENESS)
        self._yield_point = lambda: on_progress(0)
        self._indexers = [Indexer(root, self._yield_point) for root in roots]
        self._snapshots: dict[int, Snapshot] = {}
        self._latest_id = 0
        self._reference_counts: Counter[int] = Counter()

    def refresh(self, changed_paths: Sequence[Path] | None) -> bool:
        """Re-index `changed_paths`, or every file, and return whether there is a new snapshot."""
        # The index has no reference cycles, and collecting them would double the indexing time.
        gc.disable()
        try:
            has_changes = [indexer.refresh(changed_paths) for indexer in self._indexers]
            if any(has_changes):
                self._create_snapshot()
            return any(has_changes)
        finally:
            gc.freeze()
            gc.enable()

    def acquire_snapshot(self) -> int | None:
        """Return the latest snapshot's ID, valid until it is released, or None if there is none."""
        if not self._snapshots:
            return None
        self._reference_counts[self._latest_id] += 1
        return self._latest_id

    def release_snapshot(self, snapshot_id: int) -> None:
        self._reference_counts[snapshot_id] -= 1
        self._delete_unreferenced_snapshots()

    def search_neighbors(
        self,
        snapshot_id: int,
        queries: Sequence[NeighborQuery],
        for_summary: bool,
        open_file_hashes: OpenFileHashes,
    ) -> list[list[Neighbor]]:
        return self._snapshots[snapshot_id].search_neighbors(queries, for_summary, open_file_hashes)

    def search_similar_methods(
        self, snapshot_id: int, queries: Sequence[NeighborQuery], open_file_hashes: OpenFileHashes
    ) -> list[list[SimilarMethod]]:
        return self._snapshots[snapshot_id].search_similar_methods(queries, open_file_hashes)

    def find_method_names(self, snapshot_id: int, types: Collection[str]) -> set[str]:
        return self._snapshots[snapshot_id].find_method_names(types)

    def _create_snapshot(self) -> None:
        # Imported here, since the parent process imports this class and must not load FAISS.
        from ...workspace.index.snapshot import Snapshot

        snapshot = Snapshot(collect_indexed_files(self._indexers), self._yield_point)
        self._latest_id += 1
        self._snapshots[self._latest_id] = snapshot
        self._delete_unreferenced_snapshots()

    def _delete_unreferenced_snapshots(self) -> None:
        for snapshot_id in list(self._snapshots):
            if snapshot_id != self._latest_id and self._reference_counts[snapshot_id] <= 0:
                del self._snapshots[snapshot_id], self._reference_counts[snapshot_id]
