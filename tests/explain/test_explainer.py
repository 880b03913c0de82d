"""Reduce and Mutate on stub models, whose key features are known or found by brute force."""

import re
import zlib
from itertools import combinations, count

import pytest
from fixtures import ALL_SYNTAX_PATH, read_method_texts
from hypothesis import given
from hypothesis import strategies as st
from namelens.common.errors import InputError
from namelens.explain import THOROUGH, Budget, explain, explain_many
from namelens.explain.renderers import create_renderer
from namelens.syntax.extraction import find_functions
from namelens.syntax.parser import count_errors

TRIGGER_TOKENS = "abcde"
METHOD = "int f(int a) { if (b) { c(); } d = 1; return e; }"


def make_stub_model(rule):
    """A model that labels a method by a rule on the set of its words."""
    return lambda methods: [str(rule(set(re.findall(r"\w+", method)))) for method in methods]


def get_feature_texts(explanation):
    return [feature.text for feature in explanation.features]


def assert_evidence_holds(explanation, predict, max_error_count=0):
    assert set(predict(explanation.sufficient)) == {explanation.prediction}
    evidence = explanation.sufficient
    if explanation.status != "prior":
        assert predict([explanation.remainder]) != [explanation.prediction]
        evidence = [*evidence, explanation.remainder]
    assert all(count_errors(text, "java") <= max_error_count for text in evidence)


def test_a_single_trigger_token_is_the_key_feature():
    explanation = explain(METHOD, make_stub_model(lambda words: "c" in words))
    assert (get_feature_texts(explanation), explanation.status) == (["c"], "minimal")
    assert [METHOD[start:end] for start, end in explanation.region] == ["c();"]


def test_redundant_tokens_are_all_key_features():
    assert get_feature_texts(
        explain(METHOD, make_stub_model(lambda words: bool({"b", "e"} & words)))
    ) == [
        "b",
        "e",
    ]


def test_the_signature_alone_can_be_the_region():
    explanation = explain(
        "boolean f() { return x; }", make_stub_model(lambda words: "boolean" in words)
    )
    assert (get_feature_texts(explanation), explanation.region) == (["boolean"], [])


def test_an_operator_can_be_the_key_feature():
    explanation = explain(
        "int f() { return a % b; }", lambda methods: [str("%" in text) for text in methods]
    )
    assert get_feature_texts(explanation) == ["%"]


def test_a_constant_model_is_a_prior():
    explanation = explain(METHOD, make_stub_model(lambda words: "always"))
    assert (explanation.status, explanation.features) == ("prior", [])
    assert explanation.sufficient == ["oov METHOD_NAME() {}"]


def test_more_than_three_units_fall_back_to_delta_debugging():
    explanation = explain(METHOD, make_stub_model(lambda words: set(TRIGGER_TOKENS) <= words))
    assert (get_feature_texts(explanation), explanation.status) == (list(TRIGGER_TOKENS), "minimal")


def test_a_feature_keeps_its_own_position_among_equal_tokens():
    method = "/*😀*/ int f() { x(); /* x */ return x; }"
    [_, x] = explain(method, lambda methods: [str("return x" in text) for text in methods]).features
    assert x.start == method.rindex("x")


def test_predict_receives_neither_the_name_nor_comments():
    received = []

    def record_inputs(methods):
        received.extend(methods)
        return [str("up" in method) for method in methods]

    explain("int depth(N n) { /* depth */ return 1 + depth(n.up); }", record_inputs)
    assert len(received) > 5 and not any("depth" in method for method in received)


def test_for_a_comment_the_name_is_a_unit():
    explanation = explain(METHOD, make_stub_model(lambda words: "f" in words), reads_name=True)
    assert (get_feature_texts(explanation), explanation.region_size) == (["f"], 1)


def test_an_exhausted_budget_still_gives_evidence():
    predict = make_stub_model(lambda words: {"a", "e"} <= words)
    explanation = explain(METHOD, predict, budget=Budget(regions=1, subsets=1, total=1))
    assert explanation.status == "partial"
    assert_evidence_holds(explanation, predict)


def make_truth_table_model(bits):
    """An arbitrary Boolean function of the trigger tokens, so usually not monotone."""
    return make_stub_model(
        lambda words: (
            bits >> sum(1 << bit for bit, token in enumerate(TRIGGER_TOKENS) if token in words) & 1
        )
    )


def make_hash_model(seed):
    """A model whose label any change can flip."""
    return lambda methods: [
        str(zlib.crc32(" ".join(text.split()).encode(), seed) % 5 < 3) for text in methods
    ]


STUB_MODELS = st.integers(0, 2**32 - 1).map(make_truth_table_model) | st.integers(0, 2**31).map(
    make_hash_model
)


@given(STUB_MODELS, st.sampled_from([Budget(), THOROUGH, Budget(subsets=0)]))
def test_statuses_agree_with_brute_force(predict, budget):
    explanation = explain(METHOD, predict, budget=budget)
    assert_evidence_holds(explanation, predict)
    renderer, label = create_renderer(METHOD, reads_name=False), explanation.prediction
    assert (explanation.status == "prior") == (predict(renderer.render_nested(0)) == [label])
    if explanation.status == "prior":
        return

    def is_passing(mask, render):
        return {*predict(render(mask))} == {label} != {*predict([renderer.render_remainder(mask)])}

    regions = (
        size
        for size in range(4)
        for units in combinations(renderer.units, size)
        if is_passing(
            renderer.signature_mask | sum(unit.token_mask for unit in units), renderer.render_flat
        )
    )
    smallest = next(regions, None)
    assert smallest in (None, explanation.region_size)
    render = renderer.render_nested if smallest is None else renderer.render_flat
    token_masks = [
        1 << renderer.tree.spans.index((feature.start, feature.end))
        for feature in explanation.features
    ]
    assert is_passing(sum(token_masks), render)
    sizes = {"minimal": range(len(token_masks)), "locally-minimal": [len(token_masks) - 1]}[
        explanation.status
    ]
    assert not any(
        is_passing(sum(subset), render)
        for size in sizes
        for subset in combinations(token_masks, size)
    )


@given(st.sets(st.sampled_from(TRIGGER_TOKENS), min_size=1))
def test_a_conjunction_is_found_exactly(triggers):
    assert (
        set(get_feature_texts(explain(METHOD, make_stub_model(lambda words: triggers <= words))))
        == triggers
    )


def test_the_subset_search_finds_what_single_removals_miss():
    # The label needs either all four tokens or only the first.
    predict = make_stub_model(lambda words: words & set("abcd") in (set("abcd"), {"a"}))
    method = "void f() { g(a, b, c, d); }"
    assert get_feature_texts(explain(method, predict, budget=Budget(subsets=0))) == list("abcd")
    assert get_feature_texts(explain(method, predict)) == ["a"]


def test_follows_paper_skips_the_empty_region():
    method, predict = "boolean f() { return x; }", make_stub_model(lambda words: "boolean" in words)
    explanation = explain(method, predict, budget=Budget(follows_paper=True))
    assert (get_feature_texts(explanation), explanation.region_size, explanation.status) == (
        ["boolean"],
        1,
        "minimal",
    )


def test_explain_many_matches_separate_explain_calls():
    predict, methods = make_hash_model(7), read_method_texts(ALL_SYNTAX_PATH)
    results = explain_many([*methods, "no method"], predict)
    assert isinstance(results.pop(), InputError)
    assert [result.features for result in results] == [
        explain(text, predict).features for text in methods
    ]


@given(st.data())
def test_spliced_java_is_explained(data):
    text = ALL_SYNTAX_PATH.read_text()
    offset = data.draw(st.integers(0, len(text)))
    predict = make_stub_model(lambda words: len({"heat", "shelf", "steps"} & words))
    for method in find_functions(
        text[:offset] + text[offset + data.draw(st.integers(1, 30)) :], "java"
    ):
        if method.has_syntax_error:
            max_error_count = count_errors(method.text, "java")
            assert_evidence_holds(explain(method.text, predict), predict, max_error_count)


@pytest.mark.parametrize(
    "body",
    [
        "return 1" + " + x" * 5000 + " + trigger;",
        "{" * 2000 + "trigger();" + "}" * 2000,
        "x();" * 2000 + "trigger();",
    ],
    ids=["sum", "nesting", "statements"],
)
def test_very_long_or_deep_methods_are_explained(body):
    assert get_feature_texts(
        explain(f"int f() {{ {body} }}", make_stub_model(lambda words: "trigger" in words))
    ) == ["trigger"]


def test_long_variants_count_more_against_the_budget():
    """Every term is a key feature, and most sets of terms render as the same variant."""
    received = []

    def predict(methods):
        received.extend(methods)
        return [str("x" in method) for method in methods]

    explanation = explain(f"int f() {{ return {'x + ' * 2000}x; }}", predict)
    assert explanation.status == "partial"
    assert sum(map(len, received)) < 3000 * Budget().total * 1.1
    assert_evidence_holds(explanation, predict)


@pytest.mark.parametrize(
    "source", ["public int f() { try { if (", "a)b int f() { g(", "if (x int f() {}"]
)
def test_a_mostly_unparsable_method_is_explained(source):
    [method] = find_functions(source, "java")
    assert get_feature_texts(
        explain(method.text, make_stub_model(lambda words: "int" in words))
    ) == ["int"]


def test_nondeterministic_or_missing_labels_raise_input_error():
    counter = count()
    with pytest.raises(InputError, match="different labels"):
        explain(METHOD, lambda methods: [str(next(counter)) for _ in methods])
    with pytest.raises(InputError, match="0 labels for 1"):
        explain(METHOD, lambda methods: [])


def test_on_region_gets_the_region_before_mutate_queries_the_model():
    events, model = [], make_stub_model(lambda words: "c" in words)

    def predict(methods):
        events.append("predict")
        return model(methods)

    explanation = explain("void f() { a(); b.c(d); }", predict, on_region=events.append)
    assert [event for event in events if event != "predict"] == [explanation.region]
    # Mutate and the final verification each call the model.
    assert events[-2:] == ["predict", "predict"]


def test_on_region_is_not_called_for_a_prior():
    regions = []
    explanation = explain(METHOD, make_stub_model(lambda words: "always"), on_region=regions.append)
    assert (explanation.status, regions) == ("prior", [])


def test_a_token_that_spells_the_label_is_tried_first():
    method = f"int f() {{ {'a(b); ' * 12} return c.d(width, e); }}"
    related, unrelated = (
        explain(method, make_stub_model(lambda words, label=label: "width" in words and label))
        for label in ("getWidth", "unrelated")
    )
    assert get_feature_texts(related) == get_feature_texts(unrelated) == ["width"]
    assert related.variants < unrelated.variants
