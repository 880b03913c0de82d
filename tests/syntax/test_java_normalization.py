import re

import pytest
from fixtures import ALL_SYNTAX_PATH, MODERN_JAVA_PATH
from hypothesis import given
from hypothesis import strategies as st
from namelens.syntax.extraction import find_functions
from namelens.syntax.java.lexer import TOKEN, is_method_name
from namelens.syntax.java.masking import mask_method_name
from namelens.syntax.java.normalization import normalize_syntax, normalize_unicode_escapes
from namelens.syntax.parser import count_errors, find_descendants, get_node_text, parse
from namelens.syntax.tokens import tokenize_code

MODERN_JAVA = MODERN_JAVA_PATH.read_text("utf-8")


def find_called_names(source):
    calls = find_descendants(parse(source, "java"), ["method_invocation"])
    return [get_node_text(call.child_by_field_name("name"), source) for call in calls]


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_compact_source_file_parses_without_errors(newline):
    source = MODERN_JAVA.replace("\n", newline)
    assert count_errors(source, "java") == 0
    methods = find_functions(source, "java")
    expected = "measureWidth describe countCorners countAll createList quote main".split()
    assert [method.name for method in methods] == expected
    assert [count_errors(method.text, "java") for method in methods] == [0] * len(expected)


@pytest.mark.parametrize(
    "statement",
    [
        "if (o instanceof a.b . C(D.E(int x), F.G())) g();",
        "if (o instanceof C(@A(b = 1) final Map.@A Entry<K, ? super V>[] x)) g();",
        "switch (o) { case @A final C c when g() -> {} }",
        "switch (o) { case C(_), D.E(int _), F _ when g() -> {} }",
        "switch (o) { case C when when when.g() -> {} }",
        "class B { B() { int x = g(); outer.<T>super(x); } }",
        "class B { B(int @A [] @b.A(1)... x) { g(); } }",
        "open: for (;;) { g(); continue open; }",
        "long x = 0xA__B + 1__0 + 1e1_0 + g();",
        r"// comment \u000d g();",
        r"/* comment \u002a/ g(); /* comment */",
        r'x = "\u0022 + g() + \u0022";',
        r'x = "\\u0022 + h()" + g();',
        r"// comment \\u000a h();" + "\ng();",
        r"\u002f\u002f h();" + "\ng();",
        r"x \u003e>\u003d g\u0028);",
        'x = """\n' + r'\u005c""" h() """ + g();',
    ],
)
def test_valid_statement_parses_and_preserves_calls(statement):
    source = f"class A {{ void f() {{ {statement} }} }}"
    assert count_errors(source, "java") == 0
    assert [name for name in find_called_names(source) if name != "super"] == ["g"]


@pytest.mark.parametrize(
    "statement",
    [
        "if (o instanceof a.B(int x) {}",
        "switch (o) { case final A a b -> {} }",
        "switch (o) { case A _, -> {} }",
        "switch (o) { case A _, B(1) -> {} }",
        r'x = "\u005c";',
        r"int \u00 = 1;",
    ],
)
def test_invalid_statement_remains_an_error(statement):
    assert count_errors(f"class A {{ void f() {{ {statement} }} }}", "java") > 0


def test_normalization_does_not_apply_to_supported_syntax():
    method = "void f() { class B { B() { super(); } } if (o instanceof final A a) {} }"
    kinds = {token.text: token.kind for token in tokenize_code(method, "java")}
    assert (kinds["super"], kinds["final"]) == ("super", "final")


def test_a_unicode_escape_can_start_any_token():
    source = ALL_SYNTAX_PATH.read_text("utf-8")
    call_count = len(find_called_names(source))
    for offset in {
        match.group(): match.start() for match in re.finditer(r"\w+|.|\n", source)
    }.values():
        escaped = f"{source[:offset]}\\u{ord(source[offset]):04x}{source[offset + 1 :]}"
        assert count_errors(escaped, "java") == 0, offset
        assert len(find_called_names(escaped)) == call_count, offset


@given(st.data())
def test_normalization_of_spliced_source_preserves_length(data):
    end, start = (data.draw(st.integers(0, len(MODERN_JAVA))) for _ in range(2))
    source = MODERN_JAVA[:end] + MODERN_JAVA[start:]
    assert len(normalize_syntax(normalize_unicode_escapes(source))) == len(source)


def test_lexer_decodes_escaped_delimiters():
    tokens = [r'"\u005c""', r"'\u005c''", r'"\u005c\u005c"', r"gr\u00f6\u00dfe", r"/* *\u002f"]
    assert TOKEN.findall(" ".join(tokens)) == tokens


def test_escaped_method_name_is_masked_in_every_spelling():
    assert mask_method_name(r"int \u0066() { return f(); }") == mask_method_name(
        "int f() { return f(); }"
    )


def test_new_method_name_cannot_contain_an_escape():
    assert not is_method_name(r"\u0066")


def test_yield_statement_can_contain_a_unicode_escape():
    method = r"int f(int a) { return switch (a) { default -> { \u0079ield a * (a + 1); } }; }"
    assert count_errors(method, "java") == 0
