"""Rendering a Java method with a subset of its tokens."""

import pytest
from fixtures import ALL_SYNTAX_PATH, MODERN_JAVA_PATH, read_method_texts
from hypothesis import given, settings
from hypothesis import strategies as st
from namelens.explain import explain
from namelens.explain.renderers import create_renderer
from namelens.syntax.extraction import find_functions
from namelens.syntax.java.masking import mask_method_name
from namelens.syntax.parser import count_errors

RENDERERS = [
    create_renderer(method, reads_name=False) for method in read_method_texts(ALL_SYNTAX_PATH)
]
MODERN_RENDERERS = [
    create_renderer(method, reads_name=False) for method in read_method_texts(MODERN_JAVA_PATH)
]


def parse_selection(method):
    """Return a renderer for `method`, and the mask of the tokens between « and »."""
    text = method.replace("«", "").replace("»", "")
    renderer = create_renderer(text, reads_name=False)
    depths, depth = [], 0
    for character in method:
        depth += (character == "«") - (character == "»")
        depths += [depth] * (character not in "«»")
    spans = renderer.tree.spans
    return renderer, sum(1 << token for token, span in enumerate(spans) if depths[span.start])


def get_body(variant):
    return " ".join(variant.split()).partition("{")[2][:-1].strip()


@pytest.mark.parametrize(
    ("statement", "sufficient", "remainder"),
    [
        ("x = a «+» b;", "oov(oov + oov);", "x = oov(a, b);"),
        ("x = «a» + «b»;", "oov(a, b);", "x = oov + oov;"),
        ("«list».«add»(x, y);", "list.add();", "oov.oov(x, y);"),
        ("«foo.»bar«(»);", "foo.oov();", "bar();"),
        ("put«(»«a», b);", "oov(a, oov);", "put(b);"),
        ("«return» x.size;", "return oov;", "oov(x.size);"),
        ("«int» n = 1;", "int oov;", "oov n = 1;"),
        ("a«[»i] = 1;", "oov(oov[oov]);", "oov(a, i).oov = 1;"),
        ("«if (a)» { b(); } else c();", "if (a) {}", "b(); c();"),
        ("while (a) { «b()»; }", "b();", "while (a) {}"),
        (
            "try { a(); } «catch (E e)» { b(); }",
            "try {} catch (E e) {}",
            "try { a(); } finally {} b();",
        ),
        ("«switch (k)» { «case A»: b(); }", "switch (k) { case A: }", "b();"),
        ("run(() -> { «stop»(); });", "oov(() -> { stop(); });", "run(() -> { oov(); });"),
    ],
)
def test_removed_tokens_are_masked_or_deleted(statement, sufficient, remainder):
    renderer, token_mask = parse_selection(f"void f() {{ {statement} }}")
    assert get_body(renderer.render_flat(token_mask)[0]) == sufficient
    assert get_body(renderer.render_remainder(token_mask)) == remainder


def test_a_bare_expression_gets_three_statement_wrappers():
    renderer, token_mask = parse_selection("int f() { return a.«what»; }")
    assert list(map(get_body, renderer.render_flat(token_mask))) == [
        "oov(what);",
        "oov = what;",
        "if (what) {}",
    ]


def test_the_remainder_loses_modifiers_and_masks_the_return_type():
    renderer, _ = parse_selection("@A public static List<X> f(int a) throws E { g(); }")
    assert renderer.render_remainder(renderer.signature_mask).split() == (
        "@A oov METHOD_NAME(int a) throws E { g(); }".split()
    )


def test_units_are_signature_parts_statements_and_control_headers():
    method = """@A @B(1) public int f(int a) throws E {
        if (a > 0) { g(() -> { h(); }); } else return 1;
        try (R r = open()) { do a++; while (a < 3); } catch (E e) { }
    }"""
    units = create_renderer(method, reads_name=False).units
    assert [[method[start:end] for start, end in unit.spans] for unit in units] == [
        ["@A"],
        ["@B(1)"],
        ["(int a)"],
        ["throws E"],
        ["if (a > 0)"],
        ["g(() -> { h(); });"],
        ["return 1;"],
        ["try (R r = open())"],
        ["do", "(a < 3)"],
        ["a++;"],
        ["catch (E e"],
    ]


@settings(max_examples=800)
@given(
    st.sampled_from(RENDERERS + MODERN_RENDERERS),
    st.floats(0.02, 0.98),
    st.randoms(use_true_random=True),
)
def test_no_variant_adds_a_syntax_error(renderer, fraction, random):
    token_mask = sum(1 << token for token in renderer.tree.order if random.random() < fraction)
    for variant in (*renderer.render_flat(token_mask), *renderer.render_nested(token_mask)):
        assert count_errors(variant, "java") == 0, variant


@pytest.mark.parametrize(
    ("statement", "remainder"),
    [
        ("switch (o) { case «final» A a -> g(); }", "switch (o) { case A a -> g(); }"),
        ("switch (o) { case final «A» a -> g(); }", "switch (o) { case final oov a -> g(); }"),
        ("switch (o) { case A _, «B» _, C _: }", "switch (o) { case A _, oov _, C _: }"),
        ("switch (o) { case A _, «B _» -> g(); }", "switch (o) { case A _ -> g(); }"),
        ("g(o instanceof «G.D»(@N int x));", "g(o instanceof oov(@N int x));"),
        (r"\u0069nt «a» \u003d gr\u00f6;", r"int oov = gr\u00f6;"),
        (r'g("\u005c"", «a»);', r'g("\u005c"", oov);'),
    ],
)
def test_variants_preserve_normalized_syntax(statement, remainder):
    renderer, token_mask = parse_selection(f"void f() {{ {statement} }}")
    assert get_body(renderer.render_remainder(token_mask)) == remainder


@pytest.mark.parametrize("key_token", ["Triangle", "levels", "Geometry.Square", "requireSize"])
def test_explanation_finds_key_feature_in_normalized_syntax(key_token):
    method = next(method for method in read_method_texts(MODERN_JAVA_PATH) if key_token in method)
    explanation = explain(method, lambda methods: [str(key_token in text) for text in methods])
    assert {feature.text for feature in explanation.features} == {key_token}


def test_a_lone_surrogate_in_a_literal_is_not_a_layout_marker():
    renderer, token_mask = parse_selection('String f() { return "\ud800" + «name»; }')
    assert get_body(renderer.render_remainder(token_mask)) == 'return "\ufffd" + oov;'


@given(st.data())
def test_truncated_and_spliced_java_is_explained_without_further_errors(data):
    first, second = (
        data.draw(st.sampled_from(read_method_texts(ALL_SYNTAX_PATH))) for _ in range(2)
    )
    prefix_end, suffix_start = (data.draw(st.integers(0, len(text))) for text in (first, second))

    def predict(methods):
        return [str(text.count("heat") + text.count("int") > 1) for text in methods]

    for method in find_functions(first[:prefix_end] + second[suffix_start:], "java"):
        explanation = explain(method.text, predict)
        error_count = count_errors(mask_method_name(method.text), "java")
        assert all(count_errors(text, "java") <= error_count for text in explanation.sufficient)
        assert set(predict(explanation.sufficient)) == {explanation.prediction}
        assert explanation.status == "prior" or predict([explanation.remainder]) != [
            explanation.prediction
        ]
