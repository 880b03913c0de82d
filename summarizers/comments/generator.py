"""Writes a few summaries for each function and selects one; also describes parameters."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import compress

from ...syntax.context import Method, MethodInput
from ...syntax.languages import Language
from ..base import MIN_COMMENT_PROBABILITY, ClassifiedComment, Suggestion
from ..default.context_tokenizer import ContextTokenizer, OutputRequest
from ..generation.generator import TaskGenerator
from ..runtime.base import InferenceBackend
from ..tokenization.encoding import Encoding
from .classifier import Candidate, create_candidates, estimate_probability, load_weights

# The output without neighbors cannot copy their summaries, so its agreement is evidence.
_REQUESTS = (
    OutputRequest("summary", grounding=0),
    OutputRequest("summary", grounding=1, reads_neighbors=False),
    OutputRequest("summary", grounding=2),
)
_WITHOUT_NEIGHBORS = 1
_CHUNK_SIZE = 21  # The batcher keeps up to 64 encoder outputs, which scoring reuses.


def select_candidate(candidates: Sequence[Candidate], weights: Mapping[str, float]) -> Suggestion:
    """Return the most probable candidate, preferring one that is offerable and likely true."""
    scored = [(candidate, estimate_probability(candidate, weights)) for candidate in candidates]
    offerable = [
        (candidate, probability)
        for candidate, probability in scored
        if candidate.is_offerable and probability >= MIN_COMMENT_PROBABILITY
    ]
    candidate, probability = max(offerable or scored, key=lambda pair: pair[1])
    return ClassifiedComment(candidate.text, probability)


class CommentGenerator(TaskGenerator):
    """The end weight is 1: the classifier, not a length target, decides how much is said."""

    def __init__(self, backend: InferenceBackend, tokenizer: ContextTokenizer) -> None:
        super().__init__(backend, tokenizer, end_weight=1.0)
        self.encode_request = tokenizer.encode_request

    def __call__(self, methods: Iterable[Method], /, language: Language = "java") -> list[str]:
        return [item.text for item in self.suggest_comments(self._validate(methods, language))]

    def suggest_comments(self, methods: Sequence[MethodInput]) -> list[Suggestion]:
        weights = load_weights()
        return [select_candidate(item, weights) for item in self.generate_candidates(methods)]

    def generate_candidates(self, methods: Sequence[MethodInput]) -> list[list[Candidate]]:
        inputs, count = self._validate(methods, "java"), len(_REQUESTS)
        candidates: list[list[Candidate]] = []
        for start in range(0, len(inputs), _CHUNK_SIZE):
            chunk = inputs[start : start + _CHUNK_SIZE]
            encodings = self._encode_requests(chunk)
            greedy = [output for [output] in self.search(encodings, 1)]
            outputs = [greedy[row * count :][:count] for row in range(len(chunk))]
            texts = [[text for text, _ in group] for group in outputs]
            scores = self._score_encodings(encodings[_WITHOUT_NEIGHBORS::count], texts)
            candidates += map(create_candidates, chunk, outputs, scores)
        return candidates

    def verify_labels(self, methods: Sequence[Method], labels: list[str]) -> list[bool]:
        """Decode only the methods for which teacher forcing finds the label among the outputs."""
        inputs, count = self._validate(methods, "java"), len(_REQUESTS)
        repeated_labels = [label for label in labels for _ in range(count)]
        matches = self._verify_greedy_outputs(self._encode_requests(inputs), repeated_labels)
        is_candidate = [any(matches[row * count :][:count]) for row in range(len(inputs))]
        selected = iter(self(list(compress(inputs, is_candidate))))
        return [
            is_possible and next(selected) == label
            for is_possible, label in zip(is_candidate, labels, strict=True)
        ]

    def _encode_requests(self, methods: Sequence[MethodInput]) -> list[Encoding]:
        return [self.encode_request(method, request) for method in methods for request in _REQUESTS]
