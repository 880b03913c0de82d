"""Runs the encoder on batches of similar length, in parallel."""

from collections import deque
from collections.abc import Callable, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from ..runtime.base import EncoderArrays, InferenceBackend, get_thread_count
from ..tokenization.encoding import Encoding

_MAX_ROWS_PER_BATCH = 64  # bounds memory use: each row has a score for every vocabulary entry
_MAX_PADDING_RATIO = 0.06  # of max_batch_tokens; above it, a new batch is cheaper
_DECODING_COST_RATIO = 0.007  # the cost of decoding one row, relative to max_batch_tokens
_MAX_CACHED_LONG_INPUTS = 8
_MIN_LONG_INPUT_LENGTH = 32  # a shorter input is encoded faster than it is decoded on its own


class _EncodedBatch(NamedTuple):
    rows: dict[Encoding, int]
    encoder_output: EncoderArrays


class Batcher:
    """Batches the encoder's inputs, and caches the encoder outputs of recent small calls."""

    def __init__(self, backend: InferenceBackend) -> None:
        self._backend = backend
        # Reranking scores candidate names for the methods of the previous call.
        self._last_batches: list[_EncodedBatch] = []
        # An explanation finally decodes a long variant that it verified several calls earlier.
        self._long_inputs: deque[_EncodedBatch] = deque(maxlen=_MAX_CACHED_LONG_INPUTS)

    def map[T](
        self,
        process_batch: Callable[[EncoderArrays, list[int]], list[T]],
        encodings: Sequence[Encoding],
        beams: int = 1,
    ) -> list[T]:
        """Return one result per item of `encodings`, in order.

        `process_batch` takes a batch's encoder output and its indices in `encodings`, and returns
        one result per index. `beams` is the number of decoder rows per item.
        """
        jobs: list[tuple[list[int], _EncodedBatch | None]] = []
        uncached = list(range(len(encodings)))
        for cached_batch in (*self._last_batches, *self._long_inputs):
            if indices := [index for index in uncached if encodings[index] in cached_batch.rows]:
                jobs.append((indices, cached_batch))
                uncached = [
                    index for index in uncached if encodings[index] not in cached_batch.rows
                ]
        max_rows, max_tokens = _MAX_ROWS_PER_BATCH // min(beams, 4), self._backend.max_batch_tokens
        uncached.sort(key=lambda index: encodings[index].data)  # equal inputs share a batch
        lengths = {index: encodings[index].length for index in uncached}
        jobs += ((indices, None) for indices in _group_by_length(lengths, max_rows, max_tokens))
        encoded_batches: list[_EncodedBatch] = []

        def run_job(job: tuple[list[int], _EncodedBatch | None]) -> list[tuple[int, T]]:
            indices, cached_batch = job
            batch_encodings = [encodings[index] for index in indices]
            encoder_output = (
                _select_rows(cached_batch, batch_encodings)
                if cached_batch
                else self._encode(batch_encodings)
            )
            if len(encodings) <= _MAX_ROWS_PER_BATCH:
                encoded_batches.append(
                    _EncodedBatch(
                        {encoding: row for row, encoding in enumerate(batch_encodings)},
                        encoder_output,
                    )
                )
            return list(zip(indices, process_batch(encoder_output, indices), strict=True))

        results = dict(chain.from_iterable(self._backend.map(run_job, jobs)))
        self._last_batches = encoded_batches
        if len(encodings) <= _MAX_CACHED_LONG_INPUTS:
            self._long_inputs += (
                _EncodedBatch({encoding: 0}, _select_rows(batch, [encoding]))
                for batch in encoded_batches
                for encoding in batch.rows
                if encoding.length >= _MIN_LONG_INPUT_LENGTH
            )
        return [results[index] for index in range(len(encodings))]

    def _encode(self, encodings: list[Encoding]) -> EncoderArrays:
        """Encode each distinct input once, padded to the length of the first and longest."""
        rows = {encoding: row for row, encoding in enumerate(dict.fromkeys(encodings))}
        source = np.zeros((len(rows), *encodings[0].rows.shape), np.int64)
        for encoding, row in rows.items():
            source[row, : encoding.length] = encoding.rows
        encoder_output = self._backend.run("encode", source)
        if len(rows) == len(encodings):
            return encoder_output
        return _select_rows(_EncodedBatch(rows, encoder_output), encodings)


def _select_rows(batch: _EncodedBatch, encodings: list[Encoding]) -> EncoderArrays:
    rows = [batch.rows[encoding] for encoding in encodings]
    return [array[rows] for array in batch.encoder_output]


def _group_by_length(lengths: dict[int, int], max_rows: int, max_tokens: int) -> list[list[int]]:
    """Group the keys of `lengths` into batches, each sorted by descending length.

    A batch has at most `max_rows` items and, unless it has only one, `max_tokens` tokens. Small
    inputs are split further, so that every thread gets a batch.
    """
    decoding_cost = _DECODING_COST_RATIO * max_tokens
    cost_per_thread = (
        sum(length + decoding_cost for length in lengths.values()) / get_thread_count()
    )
    batches: list[list[int]] = []
    batch_length = padding = remaining_rows = 0
    for index, length in sorted(lengths.items(), key=lambda item: -item[1]):
        padding += batch_length - length
        if not remaining_rows or padding > _MAX_PADDING_RATIO * max_tokens:
            batches.append([])
            batch_length, padding = length, 0
            remaining_rows = max(
                1,
                min(
                    max_rows,
                    max_tokens // batch_length,
                    int(cost_per_thread / (batch_length + decoding_cost) + 0.6),
                ),
            )
        batches[-1].append(index)
        remaining_rows -= 1
    return batches
