"""A tokenized dataset in device memory, batched by length.

Shapes: B examples, S source length, T target length.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import ArrayLike, NDArray
from safetensors.torch import load_file
from torch import Tensor

from ...summarizers.tokenization.vocabulary import (
    MAX_OOV_TOKENS,
    PAD,
    SPECIAL_TOKENS,
    UNKNOWN,
    Task,
)
from .storage import NAME_KIND, TAG_KIND

Indices = NDArray[np.int64]

_EXAMPLE_MASK_PROBABILITY = 0.1
_TOKEN_MASK_PROBABILITY = 0.15


def round_up_to_bucket(
    sizes: ArrayLike, minimum: int, buckets_per_octave: int = 2
) -> NDArray[np.int64]:
    """Round `sizes` up to one of `buckets_per_octave` values between consecutive powers of two.

    This limits the number of tensor shapes, since a CPU generates matrix kernels for each one.
    """
    clamped = np.maximum(np.asarray(sizes), minimum)
    step = 2 ** np.floor(np.log2(clamped)) / buckets_per_octave
    return (np.ceil(clamped / step) * step).astype(np.int64)


class Batch(NamedTuple):
    task: Task
    source: Tensor  # [B, S, columns]
    targets: Tensor  # [B, T]

    def augment(self, vocabulary_size: int) -> "Batch":
        """Return a copy with rotated out-of-vocabulary IDs and randomly masked source tokens.

        Applies to networks with a copy mechanism, whose first source column holds token IDs.
        """
        source_ids, device = self.source[..., 0], self.source.device
        # After rotation, an out-of-vocabulary ID conveys only which tokens are equal.
        offset = (
            torch.randint(MAX_OOV_TOKENS, (len(source_ids), 1), device=device) - vocabulary_size
        )
        source_ids, targets = (
            torch.where(
                ids >= vocabulary_size, vocabulary_size + (ids + offset) % MAX_OOV_TOKENS, ids
            )
            for ids in (source_ids, self.targets)
        )
        # Explanations mask tokens, so the training distribution must include masked input.
        mask = torch.rand(len(source_ids), 1, device=device) < _EXAMPLE_MASK_PROBABILITY
        mask = mask & (torch.rand(source_ids.shape, device=device) < _TOKEN_MASK_PROBABILITY)
        source_ids = source_ids.masked_fill(mask & (source_ids >= len(SPECIAL_TOKENS)), UNKNOWN)
        is_in_source = (targets[:, :, None] == source_ids[:, None]).any(-1)
        targets = targets.masked_fill((targets >= vocabulary_size) & ~is_in_source, UNKNOWN)
        source = torch.cat((source_ids[..., None], self.source[..., 1:]), -1)
        return Batch(self.task, source, targets)


class _RaggedTensor:
    """Sequences of the given `lengths`, concatenated in `values` [total length, columns]."""

    def __init__(self, values: Tensor, lengths: NDArray[np.int64]) -> None:
        self.values = values
        self._lengths = torch.from_numpy(lengths).to(values.device)
        self._offsets = self._lengths.cumsum(0) - self._lengths

    def gather_padded(self, indices: Indices, length: int) -> Tensor:
        """Return the sequences at `indices` as [len(indices), length, columns]."""
        rows = torch.from_numpy(indices).to(self.values.device, non_blocking=True)
        positions = torch.arange(length, device=rows.device)
        flat_indices = (self._offsets[rows, None] + positions).clamp(max=len(self.values) - 1)
        is_padding = positions >= self._lengths[rows, None]
        return self.values[flat_indices].long().masked_fill(is_padding[..., None], PAD)


class TokenizedDataset:
    """The examples in `shard_paths`. `storage` defines the values of `kinds`."""

    def __init__(self, shard_paths: list[Path], device: torch.device) -> None:
        shards = [load_file(path, str(device)) for path in shard_paths]
        sources, targets, examples = (
            torch.cat([shard[key] for shard in shards])
            for key in ("sources", "targets", "examples")
        )
        source_lengths, target_lengths, self.kinds = examples.long().T.contiguous().cpu().numpy()
        self._sources = _RaggedTensor(sources, source_lengths)
        self._targets = _RaggedTensor(targets[:, None], target_lengths)
        self._padded_source_lengths, self._padded_target_lengths = (
            np.minimum(round_up_to_bucket(lengths, minimum), lengths.max())
            for lengths, minimum in ((source_lengths, 16), (target_lengths, 8))
        )

    def __len__(self) -> int:
        return len(self.kinds)

    def count_target_tokens(self, vocabulary_size: int) -> Tensor:
        """Return how often each in-vocabulary token ID occurs in the targets."""
        token_ids = self._targets.values[:, 0].long()
        return token_ids.bincount(minlength=vocabulary_size)[:vocabulary_size]

    def group_by_length(self, indices: Indices, mean_batch_size: int) -> Iterator[Indices]:
        """Split `indices` into batches of one kind and padded shape, with similar token counts."""
        source_lengths, target_lengths = self._padded_source_lengths, self._padded_target_lengths
        token_counts = source_lengths + target_lengths
        tokens_per_batch = mean_batch_size * token_counts.mean()
        keys = ((source_lengths * 1024 + target_lengths) * (TAG_KIND + 1) + self.kinds)[indices]
        order = np.argsort(keys, kind="stable")
        for bucket in np.split(indices[order], np.flatnonzero(np.diff(keys[order])) + 1):
            batch_size = int(np.ceil(tokens_per_batch / token_counts[bucket[0]]))
            yield from np.split(bucket, range(batch_size, len(bucket), batch_size))

    def get_batch(self, indices: Indices) -> Batch:
        """Return the padded tensors for one result of `group_by_length`."""
        index = indices[0]
        source = self._sources.gather_padded(indices, int(self._padded_source_lengths[index]))
        targets = self._targets.gather_padded(indices, int(self._padded_target_lengths[index]))
        task: Task = "name" if self.kinds[index] == NAME_KIND else "comment"
        return Batch(task, source, targets[..., 0])
