"""Greedy decoding, beam search, and scoring of given outputs by teacher forcing."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..runtime.base import Array, EncoderArrays, InferenceBackend
from ..tokenization.encoding import Encoding
from ..tokenization.vocabulary import EOS, PAD, START_TOKEN_IDS, Task, TokenIds
from .constraints import MIN_PROBABILITY, ConstraintContext, DecodingConstraints

_TYPICAL_LENGTH: dict[Task, int] = {"name": 5, "comment": 18}


class Hypothesis(NamedTuple):
    token_ids: TokenIds
    """Without EOS."""
    log_probability: float


class Decoder:
    def __init__(
        self,
        backend: InferenceBackend,
        constraints: DecodingConstraints,
        task: Task,
        end_weight: float,
    ) -> None:
        self._run = backend.run
        self._constraints = constraints
        self._start_id, self._typical_length = START_TOKEN_IDS[task], _TYPICAL_LENGTH[task]
        self.end_weight = end_weight
        """Scales the EOS probability. A value below 1 makes short outputs less likely."""

    def search(
        self, encoder_output: EncoderArrays, encodings: Sequence[Encoding], beams: int
    ) -> list[list[Hypothesis]]:
        """Return each method's greedy output, then up to `beams - 1` others by probability."""
        searches = [
            _BeamState(beams, self._constraints.create_context(encoding)) for encoding in encodings
        ]
        active, width = searches, 1
        past: list[Array] = []
        while active:
            # Every method has `width` decoder rows. The results of unused rows are ignored.
            rows = [
                index * width + beam
                for index, search in enumerate(active)
                for beam in range(len(search.hypotheses))
            ]
            prefixes = [beam.token_ids for search in active for beam in search.hypotheses]
            contexts = [search.context for search in active for _ in search.hypotheses]
            decoder_ids = np.full((len(active) * width, 1), self._start_id, np.int64)
            if prefixes[0]:
                decoder_ids[rows, 0] = [prefix[-1] for prefix in prefixes]
            states, copy_logits, *past = self._run("decode", decoder_ids, *encoder_output, *past)
            source_ids = encoder_output[0][[row // width for row in rows]]
            weights = self._compute_next_token_weights(
                states[rows, 0], copy_logits[rows, 0], source_ids, prefixes, contexts
            )
            top_tokens = iter(_top_k(weights, beams + (beams > 1)))
            end_weight = self._get_end_weight(prefixes[0])
            parents = {
                index: parent_beams
                for index, search in enumerate(active)
                if (
                    parent_beams := search.advance(
                        [next(top_tokens) for _ in search.hypotheses], end_weight
                    )
                )
            }
            if len(parents) < len(active):
                active = [active[index] for index in parents]
                encoder_output = [array[list(parents)] for array in encoder_output]
            next_width = max(map(len, parents.values()), default=0)
            parent_rows = [
                index * width + beam
                for index, parent_beams in parents.items()
                for beam in parent_beams + [0] * (next_width - len(parent_beams))
            ]
            past, width = [array[parent_rows] for array in past], next_width
        return [search.get_results() for search in searches]

    def matches_greedy_output(
        self,
        encoder_output: EncoderArrays,
        encodings: Sequence[Encoding],
        candidates: Sequence[Sequence[TokenIds]],
    ) -> list[bool]:
        """Return whether each greedy output is in its `candidates`, in one decoder pass."""
        max_candidates = max(map(len, candidates))
        outputs = [
            sequences[index % len(sequences)]
            for sequences in candidates
            for index in range(max_candidates)
        ]
        states, copy_logits, rows, targets = self._run_teacher_forcing(encoder_output, outputs)
        prefixes = [output[:step] for output in outputs for step in range(len(output) + 1)]
        method_contexts, method_indices = (
            list(map(self._constraints.create_context, encodings)),
            rows // max_candidates,
        )
        contexts = [method_contexts[method] for method in method_indices.tolist()]
        weights = self._compute_next_token_weights(
            states, copy_logits, encoder_output[0][method_indices], prefixes, contexts
        )
        mismatch_counts = np.bincount(rows, weights.argmax(1) != targets).reshape(
            -1, max_candidates
        )
        return (mismatch_counts.min(1) == 0).tolist()

    def score_sequences(
        self, encoder_output: EncoderArrays, outputs: Sequence[TokenIds]
    ) -> list[float]:
        """Return the unconstrained log-probability of each of `outputs`.

        `outputs` is grouped by method, and every method has the same number of them.
        """
        states, copy_logits, rows, targets = self._run_teacher_forcing(encoder_output, outputs)
        source_ids = encoder_output[0][rows // (len(outputs) // len(encoder_output[0]))]
        [probabilities] = self._run("probabilities", states, copy_logits, source_ids)
        target_probabilities = probabilities[np.arange(len(targets)), targets]
        return np.bincount(rows, np.log(target_probabilities + MIN_PROBABILITY)).tolist()

    def _run_teacher_forcing(
        self, encoder_output: EncoderArrays, outputs: Sequence[TokenIds]
    ) -> tuple[Array, Array, Array, Array]:
        """Return the states, copy logits, index in `outputs` and target ID of every output step."""
        max_length = max(map(len, outputs))
        padded = np.array(
            [
                [self._start_id, *output, EOS, *[PAD] * (max_length - len(output))]
                for output in outputs
            ],
            np.int64,
        )
        states, copy_logits, *_ = self._run("decode", padded[:, :-1], *encoder_output)
        positions = (padded[:, 1:] != PAD).nonzero()
        return states[positions], copy_logits[positions], positions[0], padded[:, 1:][positions]

    def _compute_next_token_weights(
        self,
        states: Array,
        copy_logits: Array,
        source_ids: Array,
        prefixes: Sequence[TokenIds],
        contexts: Sequence[ConstraintContext],
    ) -> Array:
        """Return the next-token probabilities after the EOS weight and the constraints."""
        [probabilities] = self._run("probabilities", states, copy_logits, source_ids)
        probabilities[:, EOS] *= list(map(self._get_end_weight, prefixes))
        return self._constraints.apply(probabilities, prefixes, contexts)

    def _get_end_weight(self, prefix: TokenIds) -> float:
        """Return the EOS weight after `prefix`. It crosses 1 at the typical output length."""
        return self.end_weight ** (1 - len(prefix) / self._typical_length)


_TopTokens = list[tuple[float, int]]
"""(weight, token ID) pairs, by descending weight."""


def _top_k(weights: Array, count: int) -> list[_TopTokens]:
    """Return the `count` largest nonzero (weight, token ID) pairs of each row of `weights`.

    Sets the selected entries to 0 in place. For a small `count`, repeated `argmax` is faster than a
    partial sort.
    """
    rows = np.arange(len(weights))
    ranks = []
    for _ in range(count):
        token_ids = weights.argmax(1)
        ranks.append(zip(weights[rows, token_ids].tolist(), token_ids.tolist(), strict=True))
        weights[rows, token_ids] = 0
    return [[pair for pair in row if pair[0]] for row in zip(*ranks, strict=True)]


class _BeamState:
    """The beams of one method. The greedy hypothesis is always beam 0 until it ends."""

    def __init__(self, beams: int, context: ConstraintContext) -> None:
        self._beams, self.context = beams, context
        self.hypotheses = [Hypothesis((), 0.0)]
        self._greedy: Hypothesis | None = None
        self._finished: list[Hypothesis] = []

    def advance(self, top_tokens: list[_TopTokens], end_weight: float) -> list[int]:
        """Extend the hypotheses by one token, from the `top_tokens` of each.

        Returns the parent beam of each new hypothesis, or an empty list when the search is
        finished.
        """
        greedy_extension: list[tuple[float, int, int]] = []
        other_extensions: list[tuple[float, int, int]] = []
        is_greedy = self._greedy is None
        for beam, (prefix, score) in enumerate(self.hypotheses):
            for weight, token_id in top_tokens[beam]:
                if token_id != EOS:
                    (greedy_extension if is_greedy else other_extensions).append(
                        (score + math.log(weight), beam, token_id)
                    )
                elif is_greedy:
                    self._greedy = Hypothesis(prefix, score + math.log(weight / end_weight))
                else:
                    self._finished.append(Hypothesis(prefix, score + math.log(weight / end_weight)))
                is_greedy = False
        self._finished.sort(key=lambda hypothesis: -hypothesis.log_probability)
        del self._finished[self._beams - 1 :]
        is_full = self._finished and len(self._finished) == self._beams - 1
        min_score = self._finished[-1].log_probability if is_full else -math.inf
        candidates = sorted(
            (item for item in other_extensions if item[0] > min_score), key=lambda item: -item[0]
        )
        selected = [*greedy_extension, *candidates][: self._beams]
        self.hypotheses = [
            Hypothesis((*self.hypotheses[beam].token_ids, token_id), score)
            for score, beam, token_id in selected
        ]
        return [beam for _, beam, _ in selected]

    def get_results(self) -> list[Hypothesis]:
        assert self._greedy is not None
        return [self._greedy, *self._finished]
