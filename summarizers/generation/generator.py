"""One task of a model, as a callable that can also verify and score given labels."""

from collections.abc import Iterable, Sequence

from ...common.encoding import FILE_TOO_LONG_MESSAGE, MAX_FILE_CHARACTERS
from ...common.errors import InputError
from ...syntax.context import Method, MethodInput
from ...syntax.languages import Language
from ...syntax.validation import validate_methods
from ..runtime.base import EncoderArrays, InferenceBackend
from ..tokenization.encoding import Encoding
from ..tokenization.tokenizer import Tokenizer
from ..tokenization.vocabulary import TokenIds
from .batching import Batcher
from .beam_search import Decoder, Hypothesis

_CACHE_SIZE = 1024


class TaskGenerator:
    def __init__(self, backend: InferenceBackend, tokenizer: Tokenizer, end_weight: float) -> None:
        self.reads_name = tokenizer.task == "comment"
        self.reads_context = tokenizer.reads_context
        self.decoder = Decoder(backend, tokenizer.create_constraints(), tokenizer.task, end_weight)
        self._batcher, self._tokenizer = Batcher(backend), tokenizer
        self._verification_cache: dict[tuple[Encoding, tuple[TokenIds, ...]], bool] = {}

    def __call__(self, methods: Iterable[Method], /, language: Language = "java") -> list[str]:
        return [outputs[0][0] for outputs in self.search(self.encode(methods, language), 1)]

    def encode(self, methods: Iterable[Method], language: Language = "java") -> list[Encoding]:
        return list(map(self._tokenizer.encode_input, self._validate(methods, language)))

    def search(
        self, encodings: Sequence[Encoding], beams: int
    ) -> list[list[tuple[str, Hypothesis]]]:
        """Return up to `beams` outputs for each encoding, the greedy one first, with their text."""

        def search_batch(memory: EncoderArrays, rows: list[int]) -> list[list[Hypothesis]]:
            return self.decoder.search(memory, [encodings[row] for row in rows], beams)

        results = self._batcher.map(search_batch, encodings, beams)
        return [
            [(self._tokenizer.decode(output.token_ids, encoding), output) for output in outputs]
            for encoding, outputs in zip(encodings, results, strict=True)
        ]

    def verify_labels(self, methods: Sequence[Method], labels: list[str]) -> list[bool]:
        """Whether calling this generator on each method would return its label."""
        if not self._tokenizer.has_enumerable_encodings:
            return [output == label for output, label in zip(self(methods), labels, strict=True)]
        return self._verify_greedy_outputs(self.encode(methods), labels)

    def score_labels(
        self,
        methods: Sequence[Method],
        labels: Sequence[Sequence[str]],
        language: Language = "java",
    ) -> list[list[float]]:
        """Return the unconstrained log-probability of each of each method's `labels`."""
        return self._score_encodings(self.encode(methods, language), labels)

    def _score_encodings(
        self, encodings: Sequence[Encoding], labels: Sequence[Sequence[str]]
    ) -> list[list[float]]:
        def score_batch(memory: EncoderArrays, rows: list[int]) -> list[list[float]]:
            width = max(1, *(len(labels[row]) for row in rows))
            sequences = [
                self._tokenizer.encode_label(label, encodings[row])
                for row in rows
                for label in [*labels[row], *[""] * (width - len(labels[row]))]
            ]
            scores = self.decoder.score_sequences(memory, sequences)
            return [scores[index * width :][: len(labels[row])] for index, row in enumerate(rows)]

        return self._batcher.map(score_batch, encodings)

    def fits_input_limit(self, method: Method) -> bool:
        return not self.encode([method])[0].is_truncated

    def _validate(
        self, methods: Iterable[Method], language: Language = "java"
    ) -> list[MethodInput]:
        inputs = validate_methods(methods, "methods", language)
        if any(len(method.text) > MAX_FILE_CHARACTERS for method in inputs):
            raise InputError(FILE_TOO_LONG_MESSAGE)
        return inputs

    def _verify_greedy_outputs(
        self, encodings: Sequence[Encoding], labels: Sequence[str]
    ) -> list[bool]:
        """Whether each encoding's greedy output is its label, by teacher forcing."""
        keys = [
            (encoding, self._tokenizer.get_label_encodings(label, encoding))
            for encoding, label in zip(encodings, labels, strict=True)
        ]
        if len(self._verification_cache) > _CACHE_SIZE:
            self._verification_cache = {}
        cache = self._verification_cache
        # A label that the method's tokens cannot spell is rejected without running the network.
        uncached = [key for key in dict.fromkeys(keys) if key[1] and key not in cache]

        def verify_batch(memory: EncoderArrays, rows: list[int]) -> list[bool]:
            batch, sequences = zip(*(uncached[row] for row in rows), strict=True)
            return self.decoder.matches_greedy_output(memory, batch, sequences)

        results = self._batcher.map(verify_batch, [encoding for encoding, _ in uncached])
        cache.update(zip(uncached, results, strict=True))
        return [bool(key[1]) and cache[key] for key in keys]
