"""Runs key-feature searches against a model, and verifies their evidence."""

import time
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import NamedTuple

from ..common.errors import InputError
from ..syntax.context import Method, MethodInput
from ..syntax.positions import Span
from ..syntax.validation import validate_iterable, validate_method, validate_type
from .explanation import Budget, Explanation, Feature
from .oracle import FeatureMask, Oracle, Search, create_input
from .predictor import Predict, VerifyingPredictor, predict_labels
from .reduce_mutate import find_key_features, find_region
from .relevance import Relevance
from .renderers import VariantRenderer, create_renderer
from .tree import MethodTree

_VARIANTS_PER_PROGRESS_CALL = 16
_PARENTHESIS_LOOKAHEAD = 80

ProgressCallback = Callable[[int], None]
"""Called between batches with the number of variants tried so far. It may raise to cancel."""

RegionCallback = Callable[[list[Span]], None]
"""Called with `Explanation.region` before Mutate starts. It is not called for a `prior`."""

VerifyFunction = Callable[[list[Method], list[str]], list[bool]]


def explain(
    method: Method,
    predict: Predict,
    *,
    reads_name: bool | None = None,
    budget: Budget | None = None,
    on_progress: ProgressCallback | None = None,
    on_region: RegionCallback | None = None,
) -> Explanation:
    """Return the key features behind the label that `predict` gives `method`.

    `predict` gets the context items of a `MethodInput` only if its `reads_context` attribute is
    true; any other callable gets strings for Java, and `MethodInput`s without context for
    Python and C++.
    The method's name is masked unless `reads_name` is true,
    as it is for a comment model.
    """
    [result] = _explain_methods([method], predict, reads_name, budget, on_progress, on_region)
    if isinstance(result, InputError):
        raise result
    return result


def explain_many(
    methods: Iterable[Method],
    predict: Predict,
    *,
    reads_name: bool | None = None,
    budget: Budget | None = None,
    on_progress: ProgressCallback | None = None,
) -> list[Explanation | InputError]:
    """Like `explain`, with the searches sharing each batch. An invalid method yields its error."""
    methods = validate_iterable(methods, "methods")
    return _explain_methods(methods, predict, reads_name, budget, on_progress, on_region=None)


def _explain_methods(
    methods: list[Method],
    predict: Predict,
    reads_name: bool | None,
    budget: Budget | None,
    on_progress: ProgressCallback | None,
    on_region: RegionCallback | None,
) -> list[Explanation | InputError]:
    if not callable(predict):
        raise InputError(f"predict must be callable, not {type(predict).__name__}")
    if budget is not None:
        validate_type(budget, Budget, "budget")
    verifier = predict if isinstance(predict, VerifyingPredictor) else None
    if reads_name is None:
        reads_name = verifier is not None and verifier.reads_name

    results: dict[int, Explanation | InputError] = {}
    targets: dict[int, _Target] = {}
    for index, method in enumerate(methods):
        try:
            targets[index] = _create_target(method, predict, reads_name)
        except InputError as error:
            results[index] = error
    inputs = [
        create_input(method, renderer.full_text, method.context)
        for method, renderer in targets.values()
    ]
    labels = dict(zip(targets, predict_labels(predict, inputs), strict=True))

    def compare_labels(variants: list[Method], expected: list[str]) -> list[bool]:
        actual = predict_labels(predict, variants)
        return [first == second for first, second in zip(actual, expected, strict=True)]

    # A predictor that caches its labels provides `uncached`, so that the evidence is recomputed.
    predict_again = getattr(predict, "uncached", predict)
    # `verify_labels` can disagree with `predict` on a near tie; that search then runs again.
    runner = _SearchRunner(labels, on_progress)
    for verify in (verifier.verify_labels, compare_labels) if verifier else (compare_labels,):
        searches = {
            index: _search_explanation(target, labels[index], budget or Budget(), on_region)
            for index, target in targets.items()
            if index not in results
        }
        results |= _verify_evidence(runner.run_searches(searches, verify), targets, predict_again)

    for index, (method, _) in targets.items():
        result = results.get(index)
        if result is None:
            results[index] = InputError(
                "predict is not deterministic: it returned different labels for the same variant "
                f"of methods[{index}]; run namelens check-model"
            )
        elif verifier and isinstance(result, Explanation):
            fits = verifier.fits_input_limit(create_input(method, method.text, method.context))
            results[index] = replace(result, is_partly_read=not fits)
    return [results[index] for index in range(len(methods))]


class _Target(NamedTuple):
    """A method to explain, with the context items that the model reads."""

    method: MethodInput
    renderer: VariantRenderer


def _create_target(method: object, predict: Predict, reads_name: bool) -> _Target:
    method = validate_method(method, "method")
    reads_context = getattr(predict, "reads_context", False)
    context = method.for_task(reads_name).context if reads_context else ()
    return _Target(
        method.with_context(context), create_renderer(method.text, reads_name, method.language)
    )


class _SearchRunner:
    """Advances searches in lockstep, so that their variants share each model call.

    Searches and `labels` are keyed by the method's index.
    """

    def __init__(self, labels: dict[int, str], on_progress: ProgressCallback | None) -> None:
        self._labels, self._on_progress = labels, on_progress
        self._variant_count = 0

    def run_searches(
        self, searches: dict[int, Search[Explanation]], verify: VerifyFunction
    ) -> dict[int, Explanation]:
        explanations: dict[int, Explanation] = {}
        verdicts: dict[int, list[bool]] = {}
        while searches:
            requests: dict[int, list[Method]] = {}
            for index, search in searches.items():
                try:
                    requests[index] = search.send(verdicts[index]) if verdicts else next(search)
                except StopIteration as stop:
                    explanations[index] = stop.value
            searches = {index: searches[index] for index in requests}
            verdicts = self._verify_requests(requests, verify)
        return explanations

    def _verify_requests(
        self, requests: dict[int, list[Method]], verify: VerifyFunction
    ) -> dict[int, list[bool]]:
        variants = [variant for request in requests.values() for variant in request]
        labels = [self._labels[index] for index, request in requests.items() for _ in request]
        verdicts: list[bool] = []
        size = _VARIANTS_PER_PROGRESS_CALL if self._on_progress else max(1, len(variants))
        for start in range(0, len(variants), size):
            if self._on_progress:
                self._on_progress(self._variant_count + start)
            verdicts += verify(variants[start : start + size], labels[start : start + size])
        self._variant_count += len(variants)
        remaining = iter(verdicts)
        return {index: [next(remaining) for _ in request] for index, request in requests.items()}


def _verify_evidence(
    explanations: dict[int, Explanation], targets: dict[int, _Target], predict: Predict
) -> dict[int, Explanation]:
    """Return the explanations whose evidence holds in `predict`, with `remainder_prediction`."""
    inputs: list[Method] = []
    for index, explanation in explanations.items():
        method = targets[index].method
        inputs += (
            create_input(method, text, explanation.context) for text in explanation.sufficient
        )
        if (remainder := explanation.remainder) is not None:
            inputs.append(create_input(method, remainder, explanation.remainder_context))
    labels = iter(predict_labels(predict, inputs))
    verified: dict[int, Explanation] = {}
    for index, explanation in explanations.items():
        sufficient_labels = {next(labels) for _ in explanation.sufficient}
        remainder_label = None if explanation.remainder is None else next(labels)
        if sufficient_labels == {explanation.prediction} != {remainder_label}:
            verified[index] = replace(explanation, remainder_prediction=remainder_label)
    return verified


def _search_explanation(
    target: _Target, label: str, budget: Budget, on_region: RegionCallback | None
) -> Search[Explanation]:
    start_time = time.perf_counter()
    method, renderer = target
    text, oracle = method.text, Oracle(method, renderer)
    relevance = Relevance(oracle, label)
    empty_text = renderer.fully_masked_text
    result = Explanation(label, "prior", [], [], 0, [empty_text], None, None, False, 0, 0.0)
    region = yield from find_region(oracle, budget, relevance)
    if region is not None:
        units = [unit for unit in renderer.units if unit.token_mask & region]
        spans = sorted(_close_parenthesis(text, span) for unit in units for span in unit.spans)
        if on_region:
            on_region(spans)
        key_mask, status = yield from find_key_features(oracle, region, budget, relevance)
        result = replace(
            result,
            status=status,
            features=_list_features(text, renderer.tree, key_mask),
            region=spans,
            region_size=len(units) + len(oracle.get_items(region)),
            sufficient=[variant.text for variant in oracle.render_sufficient(key_mask)],
            remainder=renderer.render_remainder(key_mask),
            context=oracle.get_items(key_mask),
            remainder_context=oracle.get_items(oracle.all_items_mask & ~key_mask),
        )
    return replace(
        result,
        language=method.language,
        name_style=method.name_style,
        variants=oracle.variant_count,
        seconds=time.perf_counter() - start_time,
    )


def _list_features(text: str, tree: MethodTree, mask: FeatureMask) -> list[Feature]:
    """Return the tokens in `mask`, in source order."""
    features: list[Feature] = []
    stack = [(tree.root, "")]
    while stack:
        node, parent_kind = stack.pop()
        if node.type_token is not None and mask >> node.type_token & 1:
            start, end = tree.spans[node.type_token]
            features.append(Feature(text[start:end], start, end, node.kind, parent_kind))
        stack += ((child, node.kind) for child in node.children)
    return sorted(features, key=lambda feature: feature.start)


def _close_parenthesis(text: str, span: Span) -> Span:
    """Extend the span of a control header over its closing parenthesis, which no child covers."""
    following = text[span.end : span.end + _PARENTHESIS_LOOKAHEAD]
    offset = len(following) - len(following.lstrip("; \t"))
    is_unbalanced = text.count("(", *span) > text.count(")", *span)
    if is_unbalanced and following.startswith(")", offset):
        return Span(span.start, span.end + offset + 1)
    return span
