"""Adds the workspace's names to a name model that reads no context, through the reranker."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import ClassVar, NamedTuple

from ..explain.predictor import VerifyingPredictor
from ..summarizers import Suggestion, Summarizer
from ..summarizers.base import MAX_NAME_SUGGESTIONS
from ..syntax.context import ContextItem, Method, MethodInput
from ..syntax.java.masking import strip_comments
from ..workspace.index.query import SimilarMethod
from ..workspace.reranking.mlp import FeatureDict, FeatureMlp, load_scorers
from ..workspace.reranking.names import (
    Candidates,
    collect_name_candidates,
    extract_name_features,
    rank_names,
)


@dataclass(frozen=True, slots=True)
class SimilarMethodGroup(ContextItem):
    """The similar methods that are named `text`. The location is that of the closest one."""

    kind = "neighbor"
    methods: tuple[SimilarMethod, ...]

    @property
    def similarity(self) -> float:
        """That of the closest method."""
        return self.methods[0].similarity


def add_similar_methods(
    method: MethodInput, similar_methods: Iterable[SimilarMethod]
) -> MethodInput:
    """Return `method` with one more context item for each distinct name in `similar_methods`."""
    methods_by_name: dict[str, list[SimilarMethod]] = {}
    for similar_method in similar_methods:
        methods_by_name.setdefault(similar_method.name, []).append(similar_method)
    groups = (
        SimilarMethodGroup(name, group[0].path, group[0].line, tuple(group))
        for name, group in methods_by_name.items()
    )
    return method.with_context([*method.context, *groups])


class ScoredCandidates(NamedTuple):
    candidates: Candidates
    features: list[FeatureDict]
    """One row for each of `candidates.names`."""


@dataclass(frozen=True)
class RerankingPredictor:
    """Predicts names for inputs from `add_similar_methods`. It never queries the workspace.

    An input without similar methods gets the model's own suggestions.
    """

    model: Summarizer
    reranker: FeatureMlp = field(default_factory=lambda: load_scorers()["names"])
    reads_name: ClassVar[bool] = False
    reads_context: ClassVar[bool] = True

    def __call__(self, methods: Sequence[Method], /) -> list[str]:
        """Return the first name that `suggest_names` gives for each method."""
        return self._select_names(methods, [None] * len(methods))

    def verify_labels(self, methods: Sequence[Method], labels: Sequence[str]) -> list[bool]:
        """Return whether each method's first name is its label."""
        names = self._select_names(methods, labels)
        return [name == label for name, label in zip(names, labels, strict=True)]

    def fits_input_limit(self, method: Method) -> bool:
        predict = self.model.predict
        return not isinstance(predict, VerifyingPredictor) or predict.fits_input_limit(
            _get_text(method)
        )

    def suggest_names(self, methods: Sequence[Method]) -> list[list[Suggestion]]:
        """Return for each method the prediction, then the alternatives by probability."""
        suggestions = self.model.suggest_names(list(map(_get_text, methods)))
        for index, scored in self.score_candidates(methods, suggestions).items():
            ranked = rank_names(*scored, self.reranker)[:MAX_NAME_SUGGESTIONS]
            suggestions[index] = [Suggestion(*pair) for pair in ranked]
        return suggestions

    def score_candidates(
        self, methods: Sequence[Method], model_suggestions: Sequence[Sequence[Suggestion]]
    ) -> dict[int, ScoredCandidates]:
        """Return the reranker's inputs, by index, for the `methods` that have similar methods."""
        candidates = {
            index: collect_name_candidates([item.text for item in suggestions], neighbors)
            for index, suggestions in enumerate(model_suggestions)
            if (neighbors := _get_similar_methods(methods[index]))
        }
        return self._extract_features(methods, candidates)

    def _select_names(self, methods: Sequence[Method], labels: Sequence[str | None]) -> list[str]:
        """Return each method's first name, or any other name if its label cannot rank first.

        Scoring costs as much as predicting, so it is skipped where it cannot change the result.
        """
        names = self.model.predict(list(map(_get_text, methods)))
        ambiguous: dict[int, Candidates] = {}
        for index, (method, label) in enumerate(zip(methods, labels, strict=True)):
            candidates = collect_name_candidates([names[index]], _get_similar_methods(method))
            names[index] = candidates.names[0]
            if len(candidates.names) > 1 and (label is None or label in candidates.names):
                ambiguous[index] = candidates
        for index, scored in self._extract_features(methods, ambiguous).items():
            names[index], _ = rank_names(*scored, self.reranker)[0]
        return names

    def _extract_features(
        self, methods: Sequence[Method], candidates_by_index: dict[int, Candidates]
    ) -> dict[int, ScoredCandidates]:
        if not candidates_by_index:
            return {}
        log_probabilities = self.model.score_names(
            [_get_text(methods[index]) for index in candidates_by_index],
            [candidates.names for candidates in candidates_by_index.values()],
        )
        results: dict[int, ScoredCandidates] = {}
        for index, scores in zip(candidates_by_index, log_probabilities, strict=True):
            method, candidates = methods[index], candidates_by_index[index]
            is_override = "@Override" in strip_comments(_get_text(method))
            neighbors = _get_similar_methods(method)
            features = extract_name_features(candidates, scores, neighbors, is_override)
            results[index] = ScoredCandidates(candidates, features)
        return results


def _get_text(method: Method) -> str:
    return method if isinstance(method, str) else method.text


def _get_similar_methods(method: Method) -> list[SimilarMethod]:
    context = () if isinstance(method, str) else method.context
    groups = (item for item in context if isinstance(item, SimilarMethodGroup))
    return [similar_method for group in groups for similar_method in group.methods]
