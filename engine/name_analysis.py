"""Suggested names, the findings that blame the current name, and the resulting verdict."""

from collections.abc import Collection, Sequence
from functools import cached_property, partial

from ..lint.findings import RULES, Finding, RuleId
from ..lint.name_rules import (
    check_inconsistent_name,
    check_misleading_name,
    find_contradiction,
    is_placeholder,
    is_worth_suggesting,
    replaces_verb,
)
from ..lint.settings import get_enabled_rules
from ..summarizers import Suggestion, Summarizer, load
from ..summarizers.base import PredictFunction
from ..summarizers.storage import EXTERNAL_ARCHITECTURE, find_model
from ..summarizers.styled_names import describe_unsupported_language, get_name_languages
from ..syntax.context import MethodInput
from ..syntax.functions import Function
from ..syntax.languages import LANGUAGES, Language
from ..syntax.name_style import is_special_name
from ..syntax.subtokens import is_same_name
from .inputs import InputBuilder, reads_context
from .parsed_file import ParsedFile
from .prediction_cache import PredictionCache
from .results import NameResult, Verdict
from .retrieval_augmented_model import RerankingPredictor, add_similar_methods

__all__ = ["NameAnalyzer", "describe_unsupported_language", "list_name_languages"]

_MIN_RENAME_PROBABILITY = 0.3


def list_name_languages(model: str) -> tuple[Language, ...]:
    """Return the languages for which `model` gives names, without loading it."""
    info = find_model(model)
    is_delegated = info.architecture != EXTERNAL_ARCHITECTURE and "name" not in info.tasks
    return LANGUAGES if is_delegated else get_name_languages(info)


class NameAnalyzer:
    """Predicts names with `model`, and caches them by `MethodInput`."""

    def __init__(self, model: Summarizer) -> None:
        self._model = model
        self._reads_context = reads_context(model.predict)
        self._suggestion_cache = PredictionCache[list[Suggestion]]()
        self._top_name_cache = PredictionCache[list[Suggestion]]()

    def build_inputs(self, builder: InputBuilder, methods: Sequence[Function]) -> list[MethodInput]:
        """For a model that reads no context, the only context is the reranker's."""
        if self._reads_context:
            return builder.build_inputs(methods, reads_name=False)
        inputs = (MethodInput(method.text, method.language) for method in methods)
        return list(
            map(add_similar_methods, inputs, builder.search_similar_methods(methods), strict=True)
        )

    def get_predictor(self, method: MethodInput) -> PredictFunction | RerankingPredictor:
        """Return the function whose label for `method` is the first name of its result."""
        is_reranked = method.context and not self._reads_context
        return RerankingPredictor(self._model) if is_reranked else self._model.predict

    def analyze(
        self,
        builder: InputBuilder,
        methods: Sequence[Function],
        inputs: Sequence[MethodInput] | None = None,
        is_brief: bool = False,
    ) -> list[NameResult]:
        """Return one result for each method. `inputs` defaults to those of `build_inputs`.

        If `is_brief`, only the prediction and the verdict are required, as for a code lens.
        """
        if builder.source.language not in get_name_languages(self._model.predict):
            return self._default_analyzer.analyze(builder, methods, is_brief=is_brief)
        inputs = inputs or self.build_inputs(builder, methods)
        suggestions = self._suggest_names(inputs, is_brief)
        source, rules = builder.source, get_enabled_rules(builder.source.path)
        results: list[NameResult] = []
        for method, method_input, names in zip(methods, inputs, suggestions, strict=True):
            if _is_name_imposed(builder, method):
                is_special = is_special_name(method.name, method.language)
                agrees = is_same_name(names[0].text, method.name) and not is_special
                results.append(NameResult(names, "agrees" if agrees else "contract", []))
                continue
            candidates = [name for name in names if _can_suggest(builder, method, name.text)]
            prediction = names[0] if names[0] in candidates else None
            finding = None
            if prediction or not is_brief:  # only a usable prediction gives the verdict "rename"
                finding = self._check_name(builder, method, method_input, prediction, rules)
            if finding and not _can_rename(builder, method):
                finding = None
            is_name_blamed = (finding is not None and finding.suggestion == names[0].text) or (
                prediction is not None
                and prediction.probability >= _MIN_RENAME_PROBABILITY
                and is_placeholder(method.name)
                and _can_rename(builder, method)
            )
            verdict = _get_verdict(source, method, names[0], is_name_blamed)
            results.append(NameResult(names, verdict, candidates, finding))
        return results

    def _suggest_names(
        self, inputs: Sequence[MethodInput], is_brief: bool
    ) -> list[list[Suggestion]]:
        if is_brief and self._reads_context:  # the reranker chooses among the alternatives
            suggest_top_name = partial(self._model.suggest_names, max_count=1)
            return self._top_name_cache.get_or_predict(inputs, suggest_top_name)
        ranker = self._model if self._reads_context else RerankingPredictor(self._model)
        return self._suggestion_cache.get_or_predict(inputs, ranker.suggest_names)

    @cached_property
    def _default_analyzer(self) -> NameAnalyzer:
        """Serves the languages that `model` was not trained on."""
        return NameAnalyzer(load())

    def _check_name(
        self,
        builder: InputBuilder,
        method: Function,
        method_input: MethodInput,
        prediction: Suggestion | None,
        rules: Collection[RuleId],
    ) -> Finding | None:
        """Return the first finding that blames the name. `prediction` is a usable name, or None."""
        if finding := builder.view.check_code(method, rules):
            if not RULES[finding.rule].blames_name:
                return None
            if (
                prediction
                and prediction.probability >= _MIN_RENAME_PROBABILITY
                and replaces_verb(prediction.text, method.name)
            ):
                return finding.with_suggestion(prediction.text, prediction.probability)
            return finding
        if "misleading-name" in rules and prediction and find_contradiction(method):
            [scores] = self._model.score_names([method_input], [[prediction.text, method.name]])
            margin = scores[0] - scores[1]
            if finding := check_misleading_name(
                method, prediction.text, prediction.probability, margin
            ):
                return finding
        if "inconsistent-name" in rules:
            if not self._reads_context:
                [method_input] = builder.build_inputs([method], reads_name=False)
            finding = check_inconsistent_name(method, method_input.context)
            if finding and _can_suggest(builder, method, finding.suggestion or ""):
                return finding
        return None


def _can_suggest(builder: InputBuilder, method: Function, name: str) -> bool:
    return is_worth_suggesting(name, method) and not builder.is_name_taken(method, name)


def _can_rename(builder: InputBuilder, method: Function) -> bool:
    """Whether `method` is eligible in its file, and overrides no method of the workspace."""
    # A declaration in a header that was not found may mark the method as an override.
    needs_header = method.language == "cpp" and not is_placeholder(method.name)
    if needs_header and not builder.view.classes.find_members(method).is_complete:
        return False
    return not _is_override(builder, method) and builder.source.is_lint_eligible(method)


def _is_override(builder: InputBuilder, method: Function) -> bool:
    """No base class imposes a placeholder, so that gets a name even if the base is unknown."""
    is_exempt = method.language != "java" and is_placeholder(method.name)
    return not is_exempt and builder.is_override(method)


def _is_name_imposed(builder: InputBuilder, method: Function) -> bool:
    """Whether a Python or C++ function is a special method, a hook or an override."""
    return method.language != "java" and (
        builder.source.is_framework_bound(method) or _is_override(builder, method)
    )


def _get_verdict(
    source: ParsedFile, method: Function, prediction: Suggestion, is_name_blamed: bool
) -> Verdict:
    if is_same_name(prediction.text, method.name):
        return "agrees"
    if source.is_framework_bound(method):
        return "contract"
    return "rename" if is_name_blamed else "differs"
