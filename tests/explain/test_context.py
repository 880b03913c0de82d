"""Context items as key features, on stub models."""

import re
import zlib
from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st
from namelens.common.errors import InputError
from namelens.explain import THOROUGH, Budget, explain, explain_contrast, explain_many
from namelens.explain.renderers import create_renderer
from namelens.syntax.context import (
    CallSite,
    ClassName,
    DocumentedNeighbor,
    MethodInput,
    Neighbor,
    Scope,
)
from namelens.syntax.validation import validate_methods


def make_neighbor(name, item_type=Neighbor, rank=0):
    flags = [False] * 4
    return item_type(name, "B.java", 3, "B", Scope.FILE, rank, 9, 0.5, frozenset(), *flags, 0, "")


CLASS_NAME = ClassName("Shelf", "A.java", 1)
CALL_SITE = CallSite("caller", "A.java", 9, ())
NEIGHBOR = make_neighbor("similar")
DOCUMENTED = make_neighbor("documented", DocumentedNeighbor)
TEXT = "int f(int a) { b(); return c; }"
METHOD = MethodInput(TEXT, context=(CLASS_NAME, CALL_SITE, NEIGHBOR, DOCUMENTED))
TRIGGER_WORDS = ["b", "c", "Shelf", "caller", "similar"]


def get_words(method):
    return re.findall(r"\w+", method.text) + [item.text for item in method.context]


class StubModel:
    """Labels an input by `rule`, a function of the words in its text and its context."""

    def __init__(self, rule, reads_context=True):
        self.rule, self.reads_context, self.inputs = rule, reads_context, []

    def __call__(self, methods):
        self.inputs += methods
        return [str(self.rule(get_words(m))) for m in validate_methods(methods, "methods")]


def get_key_words(explanation):
    return [feature.text for feature in (*explanation.features, *explanation.context)]


def predict_label(model, text, context):
    return model([MethodInput(text, context=tuple(context))])[0]


def assert_evidence_holds(explanation, model):
    for text in explanation.sufficient:
        assert predict_label(model, text, explanation.context) == explanation.prediction
    if explanation.status != "prior":
        label = predict_label(model, explanation.remainder, explanation.remainder_context)
        assert label == explanation.remainder_prediction != explanation.prediction


def test_an_item_alone_can_be_the_key_feature():
    explanation = explain(METHOD, StubModel(lambda words: "similar" in words))
    assert (explanation.status, explanation.features) == ("minimal", [])
    assert (explanation.region, explanation.region_size) == ([], 1)
    assert explanation.sufficient == ["oov METHOD_NAME() {}"]
    assert explanation.remainder_context == (CLASS_NAME, CALL_SITE)
    assert [(item.text, item.path, item.line) for item in explanation.context] == [
        ("similar", "B.java", 3)
    ]


def test_prior_means_the_empty_input_without_context():
    explanation = explain(METHOD, StubModel(lambda words: "constant"))
    assert explanation.status == "prior"
    assert explanation.context == explanation.remainder_context == ()


@pytest.mark.parametrize(
    ("reads_name", "expected"),
    [(False, {CLASS_NAME, CALL_SITE, NEIGHBOR}), (True, {CLASS_NAME, DOCUMENTED})],
)
def test_the_model_gets_only_the_items_of_its_task(reads_name, expected):
    model = StubModel(lambda words: "c" in words)
    explain(METHOD, model, reads_name=reads_name)
    inputs = validate_methods(model.inputs, "inputs")
    assert {item for method in inputs for item in method.context} == expected


def test_a_model_without_context_gets_the_same_strings_as_for_a_string_input():
    expected, actual = (StubModel(lambda words: "c" in words, False) for _ in range(2))
    explain(TEXT, expected)
    explanation = explain(METHOD, actual)
    assert actual.inputs == expected.inputs
    assert explanation.context == explanation.remainder_context == ()


def test_a_plain_callable_gets_strings():
    explanation = explain(METHOD, lambda texts: [str(text.count("b(")) for text in texts])
    assert get_key_words(explanation) == ["b"]


def test_redundant_neighbors_are_all_key_features():
    neighbors = [make_neighbor("same" if rank % 3 else "other", rank=rank) for rank in range(9)]
    model = StubModel(lambda words: "same" in words or "c" in words)
    explanation = explain(METHOD.with_context([CLASS_NAME, *neighbors]), model)
    assert get_key_words(explanation) == ["c", *["same"] * 6]
    assert_evidence_holds(explanation, model)


def test_the_neighbor_named_like_the_label_is_tried_first():
    neighbors = [make_neighbor(f"name{letter}") for letter in "ABCDEFGHIJKL"]
    method = METHOD.with_context([*neighbors, make_neighbor("getWidth")])
    related, unrelated = (
        explain(method, StubModel(lambda words, label=label: "getWidth" in words and label))
        for label in ("getWidth", "unrelated")
    )
    assert get_key_words(related) == get_key_words(unrelated) == ["getWidth"]
    assert 2 * related.variants < unrelated.variants


def make_truth_table_model(table):
    """An arbitrary function of the trigger words, so usually not monotone.

    Its two labels contain trigger words, so they change the order of the search.
    """

    def get_label(words):
        row = sum(1 << bit for bit, word in enumerate(TRIGGER_WORDS) if word in words)
        return "similarC" if table >> row & 1 else "bShelf"

    return StubModel(get_label)


def make_hash_model(seed):
    """A model whose label any change can flip."""
    return StubModel(lambda words: zlib.crc32(" ".join(words).encode(), seed) % 5 < 3)


SEEDS = st.integers(0, 2**32 - 1)
MODELS = SEEDS.map(make_truth_table_model) | SEEDS.map(make_hash_model)


@given(MODELS, st.sampled_from([Budget(), THOROUGH, Budget(subsets=0)]))
def test_status_agrees_with_brute_force(model, budget):
    explanation = explain(METHOD, model, budget=budget)
    assert_evidence_holds(explanation, model)
    renderer, label = create_renderer(TEXT, reads_name=False), explanation.prediction
    is_prior = predict_label(model, renderer.fully_masked_text, ()) == label
    assert (explanation.status == "prior") == is_prior
    if is_prior:
        return
    context = METHOD.for_task(reads_name=False).context
    assert explanation.remainder_context == tuple(
        item for item in context if item not in explanation.context
    )

    def is_passing(features):
        token_mask = sum(feature for feature in features if isinstance(feature, int))
        items = [item for item in context if item in features]
        others = [item for item in context if item not in features]
        return predict_label(model, renderer.render_remainder(token_mask), others) != label and all(
            predict_label(model, text, items) == label
            # The method has no nested statement, so the flat and nested renderings agree.
            for text in renderer.render_nested(token_mask)
        )

    units = [*(unit.token_mask for unit in renderer.units), *context]

    def is_passing_region(selection):
        token_mask = renderer.signature_mask | sum(
            unit for unit in selection if unit not in context
        )
        return is_passing([token_mask, *(unit for unit in selection if unit in context)])

    smaller_sizes = range(min(explanation.region_size, 4)) if budget is THOROUGH else ()
    for size in smaller_sizes:
        assert not any(map(is_passing_region, combinations(units, size)))

    spans = [(feature.start, feature.end) for feature in explanation.features]
    features = [*(1 << renderer.tree.spans.index(span) for span in spans), *explanation.context]
    assert is_passing(features)
    sizes = {"minimal": range(len(features)), "locally-minimal": [len(features) - 1]}
    for size in sizes[explanation.status]:
        assert not any(map(is_passing, combinations(features, size)))


@given(st.sets(st.sampled_from(TRIGGER_WORDS), min_size=1), st.sampled_from([all, any]))
def test_conjunctions_and_disjunctions_are_found_exactly(triggers, combine):
    model = StubModel(lambda words: combine(trigger in words for trigger in triggers))
    assert set(get_key_words(explain(METHOD, model))) == triggers


@given(MODELS)
def test_batched_searches_do_not_mix_contexts(model):
    methods = [METHOD, TEXT, METHOD.with_context([NEIGHBOR]), METHOD.with_context([CLASS_NAME])]
    for method, explanation in zip(methods, explain_many(methods, model), strict=True):
        assert get_key_words(explanation) == get_key_words(explain(method, model))
        assert_evidence_holds(explanation, model)


def score_names(methods, candidates):
    """`stock` needs both `c` and the class name to outscore `size`; `other` needs `b`."""
    scores = []
    for method, names in zip(validate_methods(methods, "methods"), candidates, strict=True):
        words = get_words(method)
        by_name = {"size": 1.5, "stock": ("c" in words) + ("Shelf" in words)}
        by_name["other"] = 9 * ("b" in words)
        scores.append([by_name[name] for name in names])
    return scores


@pytest.mark.parametrize("names", [("stock", "size"), ("size", "stock")])
def test_contrast_explains_the_likelier_of_two_names(names):
    explanation = explain_contrast(METHOD, score_names, *names)
    assert (explanation.prediction, explanation.remainder_prediction) == ("stock", "size")
    assert get_key_words(explanation) == ["c", "Shelf"]


def test_contrast_is_a_prior_if_the_empty_input_has_the_same_preference():
    explanation = explain_contrast(METHOD, score_names, "stock", "size", reads_context=False)
    assert (explanation.prediction, explanation.status) == ("size", "prior")


@pytest.mark.parametrize(
    ("against", "message"),
    [("SIZE", "same subtokens"), (" ", "against must contain"), (None, "against must be of type")],
)
def test_contrast_rejects_invalid_names(against, message):
    with pytest.raises(InputError, match=message):
        explain_contrast(METHOD, score_names, "size", against)
