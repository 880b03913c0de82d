"""Collects tokenized examples, and writes them as one shard of a dataset."""

from itertools import chain
from pathlib import Path

import numpy as np
from safetensors.numpy import save

from ...common.atomic_write import write_atomically
from ...summarizers.tokenization.encoding import Encoding
from ...summarizers.tokenization.vocabulary import EOS, TokenIds


class ShardWriter:
    def __init__(self) -> None:
        self._examples: list[tuple[Encoding, TokenIds, int]] = []

    def add_example(self, encoding: Encoding, target: TokenIds, kind: int) -> None:
        """Add an example unless `target` is empty. `storage` defines the values of `kind`."""
        if target:
            self._examples.append((encoding, (*target, EOS), kind))

    def write(self, path: Path) -> None:
        """Atomically write the examples to `path`. Without examples, no file is written."""
        if not self._examples:
            return
        encodings, targets, _ = zip(*self._examples, strict=True)
        rows = [(encoding.length, len(target), kind) for encoding, target, kind in self._examples]
        arrays = {
            "sources": np.concatenate([encoding.rows for encoding in encodings]),
            "targets": np.fromiter(chain.from_iterable(targets), np.int16),
            "examples": np.array(rows, np.int16),
        }
        write_atomically(path, save(arrays))
