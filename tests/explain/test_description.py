"""The sentence that summarizes an explanation."""

import re
from dataclasses import replace

import pytest
from fixtures import ALL_SYNTAX_PATH, MODERN_JAVA_PATH, read_method_texts
from namelens.explain import Feature, describe_explanation, explain
from namelens.explain.renderers import build_tree
from namelens.syntax.context import CallSite, ClassName, FileName, Neighbor, Scope, Supertypes

PRIOR = explain("void f() {}", lambda methods: ["constant"] * len(methods))
NEIGHBOR = Neighbor("getWidth", "", 1, "B", Scope.FILE, 0, 9, 0.5, frozenset(), *[False] * 4, 0, "")


def describe_spans(text, spans, context=()):
    features = [Feature(text[start:end], start, end, "", "") for start, end in spans]
    explanation = replace(PRIOR, status="minimal", features=features, context=tuple(context))
    return describe_explanation(explanation, text)


def describe_selection(method, context=()):
    """Describe the explanation whose key tokens are between « and » in `method`."""
    spans = [
        (match.start() - 2 * index, match.end() - 2 * index - 2)
        for index, match in enumerate(re.finditer("«.*?»", method))
    ]
    return describe_spans(re.sub("[«»]", "", method), spans, context)


@pytest.mark.parametrize(
    ("method", "expected"),
    [
        ("«public» «int» f«(»int «a») { return a; }", "Weak evidence: only the signature"),
        ("int f() { «return» a «+» b; }", "Weak evidence: only the structure of the code"),
        (
            "«List»<String> f() { return reader.«readLine»(); }",
            "Because it calls `readLine` in a method that returns `List<String>`",
        ),
        ("void f() { «reader».«close»(); }", "Because it calls `close` and uses `reader`"),
        ("int f() { «return» «width»; }", "Because it returns `width`"),
        (
            "void f(int «size») { this.«size» = «size»; }",
            "Because it assigns `this.size` and takes `int size`",
        ),
        ("A f() { return new «Box»<>(); }", "Because it creates a new `Box<>`"),
        ("@«Before» void f() { g(); }", "Because it is annotated with `@Before`"),
        ("void «close»() { g(); }", "Because it is named `close`"),
        ("void f() { «a»(); «b»(); «c»(); «d»(); }", "Because it calls `a`, `b` and 2 more"),
        ('void f() { g(«"a\x1b"»); }', 'Because it contains `"a\\x1b"`'),
    ],
)
def test_key_tokens_are_described_by_their_role(method, expected):
    assert describe_selection(method) == expected


@pytest.mark.parametrize(
    ("context", "expected"),
    [
        ([NEIGHBOR, NEIGHBOR], "Because it resembles `getWidth`"),
        ([replace(NEIGHBOR, similarity=0.1)], "Because it shares a file with `getWidth`"),
        (
            [replace(NEIGHBOR, similarity=0.1, scope=Scope.WORKSPACE)],
            "Because it shares a workspace with `getWidth`",
        ),
        ([CallSite("draw", "", 1, ())], "Because it is called from `draw`"),
        ([ClassName("Box", "", 1)], "Weak evidence: only the enclosing class"),
        ([FileName("box", "", 1)], "Weak evidence: only the name of the file"),
        (
            [Supertypes("Shape", "", 1), NEIGHBOR],
            "Because it resembles `getWidth` and is in a subtype of `Shape`",
        ),
    ],
)
def test_key_context_items_are_described(context, expected):
    assert describe_selection("int f() { return width; }", context) == expected


def test_a_prior_has_no_evidence():
    assert describe_explanation(PRIOR, "void f() {}").startswith("No evidence")


@pytest.mark.parametrize("path", [ALL_SYNTAX_PATH, MODERN_JAVA_PATH])
def test_any_single_token_gives_a_complete_sentence(path):
    sentence = re.compile(r"Because it [a-z ]+ `.+`|Weak evidence: only the [a-z ]+")
    for text in [*read_method_texts(path), "public int f() { try { if (a"]:
        for span in build_tree(text, reads_name=True).spans:
            assert sentence.fullmatch(describe_spans(text, [span]))
