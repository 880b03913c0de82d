"""The (token, path, token) contexts that code2vec and code2seq read."""

import zlib
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...syntax.method_subtokens import split_with_shapes
from .java_ast import JavaAst, build_java_ast
from .vocabulary import MAX_PATH_NODES

MAX_CONTEXTS = 200
_MAX_LEAVES = 256
_MAX_PATH_WIDTH = 2
_STEPS = np.arange(MAX_PATH_NODES)
# Odd multipliers: one for each node of a path, and two for its tokens.
_HASH_MULTIPLIERS = np.cumprod(np.full(MAX_PATH_NODES + 2, 0x9E3779B97F4A7C15, np.uint64))


class PathContexts(NamedTuple):
    tokens: list[tuple[str, ...]]
    """The subtokens of each leaf. `left_indices` and `right_indices` index this list."""
    left_indices: NDArray[np.int64]
    paths: NDArray[np.int64]
    """[contexts, MAX_PATH_NODES]: labels from the left leaf to the right one, then zeros."""
    right_indices: NDArray[np.int64]
    is_truncated: bool


def extract_path_contexts(method: str) -> PathContexts:
    """Return at least one and at most `MAX_CONTEXTS` path contexts of the Java `method`."""
    tree = build_java_ast(method, _MAX_LEAVES)
    tokens = [
        tuple(subtoken for subtoken, _ in split_with_shapes(text)) for text in tree.leaves.values()
    ]
    left_indices, paths, right_indices = _find_all_paths(tree)
    if not len(paths):
        zero_index = np.zeros(1, np.int64)
        return PathContexts(
            [()], zero_index, (_STEPS == 0)[None].astype(np.int64), zero_index, False
        )
    selection = slice(None)
    if len(paths) > MAX_CONTEXTS:
        # Sampling by content hash keeps the sample stable when a statement is removed.
        token_hashes = np.array(
            [zlib.crc32(" ".join(subtokens).encode()) for subtokens in tokens], np.uint64
        )
        hashes = _mix_hashes(
            hash_paths(paths)
            + token_hashes[left_indices] * _HASH_MULTIPLIERS[-2]
            + token_hashes[right_indices] * _HASH_MULTIPLIERS[-1]
        )
        selection = np.sort(np.argsort(hashes, kind="stable")[:MAX_CONTEXTS])
    is_truncated = tree.is_truncated or len(paths) > MAX_CONTEXTS
    return PathContexts(
        tokens, left_indices[selection], paths[selection], right_indices[selection], is_truncated
    )


def hash_paths(paths: NDArray[np.int64]) -> NDArray[np.uint64]:
    return _mix_hashes(paths.astype(np.uint64) @ _HASH_MULTIPLIERS[:MAX_PATH_NODES])


def _mix_hashes(hashes: NDArray[np.uint64]) -> NDArray[np.uint64]:
    return (hashes ^ (hashes >> np.uint64(31))) * _HASH_MULTIPLIERS[0] >> np.uint64(8)


def _find_all_paths(
    tree: JavaAst,
) -> tuple[NDArray[np.int64], NDArray[np.int64], NDArray[np.int64]]:
    """Return the left leaf, node labels and right leaf of each path within the size limits."""
    depths: list[int] = []
    sibling_indices: list[int] = []
    child_counts = [0] * (len(tree.parents) + 1)
    for parent in tree.parents:
        depths.append(depths[parent] + 1 if parent >= 0 else 0)
        sibling_indices.append(child_counts[parent])
        child_counts[parent] += 1
    leaves = np.array(list(tree.leaves), np.int64)
    depth, sibling_index, parents = (
        np.array(depths),
        np.array(sibling_indices),
        np.maximum(tree.parents, 0),
    )
    ancestors = np.empty((len(leaves), MAX_PATH_NODES), np.int64)
    ancestors[:, 0] = leaves
    for step in range(1, MAX_PATH_NODES):
        ancestors[:, step] = parents[ancestors[:, step - 1]]
    # The node after a leaf is a child of the lowest common ancestor (LCA) of that leaf and the
    # next. The LCA depth of any two leaves is the minimum over the adjacent pairs between them.
    adjacent_lca_depths = depth[leaves[:-1] + 1] - 1
    is_ordered = np.tri(len(adjacent_lca_depths), dtype=bool).T
    lca_depths = np.minimum.accumulate(
        np.where(is_ordered, adjacent_lca_depths, len(depths)), axis=1
    )
    ascent_lengths, descent_lengths = (
        depth[leaves[:-1], None] - lca_depths,
        depth[leaves[1:]] - lca_depths,
    )
    left_indices, columns = np.nonzero(
        is_ordered & (ascent_lengths + descent_lengths < MAX_PATH_NODES)
    )
    up_steps, down_steps, right_indices = (
        ascent_lengths[left_indices, columns],
        descent_lengths[left_indices, columns],
        columns + 1,
    )
    is_narrow = (
        sibling_index[ancestors[right_indices, down_steps - 1]]
        - sibling_index[ancestors[left_indices, up_steps - 1]]
        <= _MAX_PATH_WIDTH
    )
    left_indices, right_indices, up_steps, down_steps = (
        array[is_narrow] for array in (left_indices, right_indices, up_steps, down_steps)
    )
    labels = np.array(tree.labels)[ancestors]
    remaining_steps = (up_steps + down_steps)[:, None] - _STEPS
    descent = np.take_along_axis(labels[right_indices], np.maximum(remaining_steps, 0), 1) * (
        remaining_steps >= 0
    )
    return (
        left_indices,
        np.where(up_steps[:, None] >= _STEPS, labels[left_indices], descent),
        right_indices,
    )
