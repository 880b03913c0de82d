"""Rendering a Python or C++ function with a subset of its tokens."""

import ast
import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from namelens.common.errors import InputError
from namelens.explain import describe_explanation, explain
from namelens.explain.renderers import create_renderer
from namelens.syntax.context import MethodInput
from namelens.syntax.extraction import find_functions
from namelens.syntax.parser import count_errors
from namelens.syntax.tokens import tokenize_code

FUNCTIONS = {
    language: [
        function.text
        for function in find_functions(
            Path(__file__).with_name(f"{language}_syntax.txt").read_text("utf-8"), language
        )
    ]
    for language in ("python", "cpp")
}
RENDERERS = {
    language: [
        create_renderer(text, reads_name, language)
        for text in texts
        for reads_name in (False, True)
    ]
    for language, texts in FUNCTIONS.items()
}
HEADERS = {"python": "def f():\n    {}", "cpp": "void f() {{\n{}\n}}"}


def parse_selection(function, language):
    """Return a renderer for `function`, and the mask of the tokens between « and »."""
    renderer = create_renderer(re.sub("[«»]", "", function), False, language)
    selected = [
        range(match.start() - 2 * index, match.end() - 2 * index - 2)
        for index, match in enumerate(re.finditer("«.*?»", function))
    ]
    starts = enumerate(span.start for span in renderer.tree.spans)
    return renderer, sum(1 << token for token, start in starts if any(start in r for r in selected))


def get_body(variant, language):
    return " ".join(variant.splitlines()[1 : -1 if language == "cpp" else None]).split()


@pytest.mark.parametrize(
    ("language", "statement", "sufficient", "remainder"),
    [
        ("python", "x = a «+» b", "oov(oov + oov)", "x = oov(a, b)"),
        ("python", "«self.items».«add»(x)", "self.items.add()", "oov.oov(x)"),
        ("python", "g(a, «limit»=1)", "oov(limit=oov)", "g(a, oov=1)"),
        ("python", "a«[»i] = 1", "oov(oov[oov])", "oov(a, i).oov = 1"),
        ("python", "«return» [«x» for y in z]", "return x", "oov([oov for y in z])"),
        ("python", 'g(f"a {«b»}")', "oov(b)", 'g(f"a {oov}")'),
        ("python", "while a: «b()»", "b()", "while a: pass"),
        ("python", "if a: b()\n    «elif c»: d()", "if c: pass", "if a: b() d()"),
        (
            "python",
            "try: a()\n    «except E»: b()\n    else: c()",
            "try: pass except E: pass",
            "try: a() finally: pass b() c()",
        ),
        ("cpp", "«a->b»(x);", "a->b();", "oov(x);"),
        ("cpp", "«std::»vector<int> v;", "std::oov oov;", "vector<int> v;"),
        ("cpp", "T x = «{»a, b};", "oov oov = {oov, oov};", "T x = {a, b};"),
        ("cpp", "switch (k) { «case A»: b(); }", "switch (oov) { case A: }", "switch (k) { b(); }"),
        (
            "cpp",
            "try { a(); } «catch (E e)» {}",
            "try {} catch (E e) {}",
            "try { a(); } catch (...) {}",
        ),
        ("cpp", "«#ifdef FAST»\na();\n#endif", "#ifdef FAST #endif", "a();"),
    ],
)
def test_removed_tokens_are_masked_or_deleted(language, statement, sufficient, remainder):
    renderer, mask = parse_selection(HEADERS[language].format(statement), language)
    assert get_body(renderer.render_flat(mask)[0], language) == sufficient.split()
    assert get_body(renderer.render_remainder(mask), language) == remainder.split()


def test_a_bare_python_expression_gets_three_statement_wrappers():
    renderer, mask = parse_selection("def f(self): return self.«size»", "python")
    assert renderer.render_flat(mask) == [
        "def METHOD_NAME():\n    oov(size)",
        "def METHOD_NAME():\n    oov = size",
        "def METHOD_NAME():\n    if size:\n        pass",
    ]


@pytest.mark.parametrize(
    ("language", "function", "expected"),
    [
        (
            "python",
            '@cached\n    def f(a) -> int:\n        "Doc."\n        if a: g()\n        elif b: h()',
            ["@cached", "(a)", "if a", "g()", "elif b", "h()"],
        ),
        (
            "cpp",
            "int A::f(int a) const { for (;;) g(); switch (a) { case 1: h(); } }",
            ["(int a)", "for", "g();", "switch (a)", "case 1", "h();"],
        ),
    ],
)
def test_units_are_signature_parts_statements_and_control_headers(language, function, expected):
    units = create_renderer(function, False, language).units
    assert [function[slice(*span)] for unit in units for span in unit.spans] == expected


@pytest.mark.parametrize("language", FUNCTIONS)
@settings(max_examples=300)
@given(data=st.data(), fraction=st.floats(0.02, 0.98), random=st.randoms(use_true_random=True))
def test_no_variant_adds_a_syntax_error(language, data, fraction, random):
    renderer = data.draw(st.sampled_from(RENDERERS[language]))
    mask = sum(1 << token for token in renderer.tree.order if random.random() < fraction)
    for variant in (*renderer.render_flat(mask), *renderer.render_nested(mask)):
        if variant == renderer.full_text:  # It has the original's layout, such as its indentation.
            continue
        assert count_errors(variant, language) == 0, variant
        if language == "python":
            ast.parse(variant)


@pytest.mark.parametrize("language", FUNCTIONS)
def test_every_name_and_literal_is_a_token_and_the_signature_has_no_statement(language):
    for text, renderer in zip(FUNCTIONS[language], RENDERERS[language][1::2], strict=True):
        assert renderer.tree.root.kind == "function_definition"
        token_texts = " ".join(renderer.tree.leaf_texts.values())
        names = {
            token.text for token in tokenize_code(text, language) if token.kind == "identifier"
        }
        assert {name for name in names if name not in token_texts} <= {"_"}
        assert renderer.signature_mask.bit_count() < 20


@pytest.mark.parametrize(
    ("language", "function"),
    [
        ("python", 'def depth(self):\n  """The depth."""\n  return f"{a:{self.depth()}}" # depth'),
        ("python", 'def depth(self):\n  """The depth."""\n  g(a b)\n  return self.depth() # depth'),
        ("cpp", "KILN_API int Tree::depth() { /* depth */ return a + this->depth(); }"),
        ("cpp", "int depth() { g(a b); /* depth */ return 1 + depth(); }"),
    ],
)
def test_no_variant_contains_the_name_or_a_comment(language, function):
    renderer = create_renderer(function, False, language)
    remainders = [renderer.render_remainder(1 << token) for token in renderer.tree.order]
    assert remainders and not any("depth" in text for text in [renderer.full_text, *remainders])


@pytest.mark.parametrize(
    ("language", "function", "key_token", "expected"),
    [
        ("python", "def f(self):\r\n\tself.file.flush()", "flush", "it calls `flush`"),
        ("python", "def f(self): self.size = 1", "size", "it assigns `self.size`"),
        ("python", "@cached\ndef f(): return 1", "cached", "it is decorated with `@cached`"),
        ("python", 'def f(): g(f"hot {a}")', "hot", "it contains `hot`"),
        ("python", "def f(a) -> bool: return a", "bool", "evidence: only the signature"),
        ("cpp", "int f() { return std::max<int>(a, b); }", "max", "it calls `max`"),
        ("cpp", "int f() { return size_; }", "size_", "it returns `size_`"),
        ("cpp", "A* f() { return new Box(1); }", "Box", "it creates a new `Box`"),
        ("cpp", "int Box::f() { return 1; }", "Box", "evidence: only the enclosing class"),
        ("cpp", "KILN_API bool f() { return 1; }", "KILN_API", "evidence: only the signature"),
        (
            "cpp",
            "void f() {\n#if A\nif (a) {\n#else\nif (b) {\n#endif\nstop(); } }",
            "stop",
            "`stop`",
        ),
    ],
)
def test_the_key_token_is_found_and_described(language, function, key_token, expected):
    explanation = explain(
        MethodInput(function, language),
        lambda methods: [str(key_token in method.text) for method in methods],
    )
    assert [feature.text.strip() for feature in explanation.features] == [key_token]
    assert describe_explanation(explanation, function).endswith(expected)


@pytest.mark.parametrize("language", FUNCTIONS)
def test_a_text_without_a_function_is_rejected(language):
    with pytest.raises(InputError, match="contains no function"):
        create_renderer("size = 1;", False, language)


@pytest.mark.parametrize("language", FUNCTIONS)
@settings(max_examples=20)
@given(data=st.data())
def test_truncated_and_spliced_code_is_explained_without_further_errors(language, data):
    first, second = (data.draw(st.sampled_from(FUNCTIONS[language])) for _ in range(2))
    prefix_end, suffix_start = (data.draw(st.integers(0, len(text))) for text in (first, second))

    def predict(methods):
        return [str(method.text.count("pot") > 1) for method in methods]

    for function in find_functions(first[:prefix_end] + second[suffix_start:], language):
        explanation = explain(MethodInput(function.text, language), predict)
        error_count = count_errors(
            create_renderer(function.text, False, language).full_text, language
        )
        assert all(count_errors(text, language) <= error_count for text in explanation.sufficient)
        assert describe_explanation(explanation, function.text)
