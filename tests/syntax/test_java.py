import re

import pytest
from fixtures import ALL_SYNTAX_PATH
from hypothesis import given
from hypothesis import strategies as st
from namelens.syntax.extraction import find_functions
from namelens.syntax.java.masking import mask_method_name
from namelens.syntax.subtokens import split_method_name, split_subtokens, to_camel_case


def find_method_names(source):
    methods = find_functions(source, "java")
    assert all(source[method.name_start : method.name_end] == method.name for method in methods)
    return [method.name for method in methods]


def test_every_method_with_a_body_is_found_once():
    source = """
    record Dot(int x) { Dot { } int twice() { return 2 * x; } }
    enum Sign { PLUS { int apply() { return 1; } }; abstract int apply(); Sign() {} }
    interface Shape { int area(); default String show() { return \"""
        int fake() { return 0; }\"""; } }
    class Outer { void make() { class Local { void near() {} } new Object() { void far() {} }; } }
    """
    assert find_method_names(source) == ["twice", "apply", "show", "make", "near", "far"]


@pytest.mark.parametrize("source", ["", "class A { A() {} native int f(); }", "@Data class A {}"])
def test_source_without_method_bodies_has_no_methods(source):
    assert find_method_names(source) == []


def test_top_level_method_is_found():
    assert find_method_names("int one(){return 1;}") == ["one"]


@pytest.mark.parametrize(
    "fragment",
    [
        "if (",
        "if (x) { foo(",
        "for (int i = 0; {",
        'String s = "open',
        "list.forEach(x -> {",
        "new ",
        "switch (o) { case final String s -> {} }",
        "if (o instanceof Geo.Dot(int x)) {}",
    ],
)
def test_incomplete_or_modern_syntax_preserves_adjacent_methods(fragment):
    source = f"""import module java.base;
class A {{
    A() {{ check(); super(); }}
    int first(String @N ... a) {{ return 1; }}
    int second() {{
        {fragment}
    }}
    @Override
    public int third() {{ return 3; }}
}}"""
    assert find_method_names(source) == ["first", "second", "third"]
    third = find_functions(source, "java")[2]
    assert third.text == "@Override\n    public int third() { return 3; }"
    assert third.is_override


@pytest.mark.parametrize(
    "fragment", ["", "int a, ", "final Map<K, ? extends V> a", '@Named({"x"}) int... a throws Late']
)
def test_method_with_unclosed_parameter_list_is_found(fragment):
    method = f"int first({fragment} {{ return size(); }}"
    methods = find_functions(f"class A {{ {method} int second() {{ return 2; }} }}", "java")
    assert [result.text for result in methods] == [method, "int second() { return 2; }"]


@pytest.mark.parametrize("member", ["static { }", "class B { }", "int[] a = { };", "A() { }"])
def test_unclosed_parameter_list_does_not_match_next_member_body(member):
    assert find_method_names(f"class A {{ int first(int a,\n {member} int second() {{ }} }}") == [
        "second"
    ]


@pytest.mark.parametrize("fragment", ["if (o instanceof Geo.Dot(int x)) {}", "g(); if ("])
def test_recovered_method_has_class_name_and_complete_body(fragment):
    method = f"default int f(Object o) {{ new R() {{ void run() {{}} }}; {fragment} return 1; }}"
    source = f"enum E {{ @A ONE(1) {{}} }} interface Shape {{ {method} }}"
    assert find_method_names(source) == ["f", "run"]
    result = find_functions(source, "java")[0]
    assert (result.text, result.class_name, result.is_public) == (method, "Shape", True)


@given(st.data())
def test_incomplete_line_preserves_method_boundaries(data):
    text = ALL_SYNTAX_PATH.read_text()
    original_methods = find_functions(text, "java")
    lines = [line.strip() for method in original_methods for line in method.text.splitlines()[4:]]
    line = data.draw(st.sampled_from([line for line in lines if not re.search('}|"""', line)]))
    line = line[: len(line) - data.draw(st.integers(0, len(line)))]

    def insert_line(code):
        return code.replace("switch (heat) {", f"{line}\n        switch (heat) {{")

    texts_by_name = {
        method.name: method.text for method in find_functions(insert_line(text), "java")
    }
    assert texts_by_name == {method.name: insert_line(method.text) for method in original_methods}


@pytest.mark.parametrize("prefix", ["/*é😀*/ ", "\f", "// \u2028\n", "// old\r", "\ufeff"])
def test_offsets_count_characters(prefix):
    assert find_method_names(f"{prefix}private int größe(){{return 名前;}}") == ["größe"]


@given(st.data())
def test_method_offsets_match_spliced_source(data):
    text = ALL_SYNTAX_PATH.read_text()
    cut_offset, resume_offset = (data.draw(st.integers(0, len(text))) for _ in range(2))
    source = text[:cut_offset] + text[resume_offset:]
    methods = find_functions(source, "java")
    assert len({method.name_start for method in methods}) == len(methods)
    for method in methods:
        assert source[method.start : method.end] == method.text
        assert method.start <= method.name_start < method.end


def test_deep_nesting_needs_no_recursion():
    assert find_method_names(
        "int f() {" + "{" * 2000 + "}" * 2000 + "return 1" + "+1" * 5000 + ";}"
    ) == ["f"]


def test_masking_removes_name_self_references_and_comments():
    method = """@A(f = 1) int f(int n) { // f
        return f(n) + this.f(n) + super.f(n) + use(this::f, A::f)
        + o.f() + o.<T>f() + f + "f()"; }"""
    assert (
        mask_method_name(method).split()
        == (
            """@A(f = 1) int METHOD_NAME(int n) { return METHOD_NAME(n) + this.METHOD_NAME(n)
        + super.METHOD_NAME(n) + use(this::METHOD_NAME, A::f) + o.f() + o.<T>f() + f + "f()"; }"""
        ).split()
    )


@pytest.mark.parametrize("name", ["größe", "gro\u0308ße", "名前", "नाम", "ชื่อ", "in€", "$x", "_"])
def test_unicode_name_is_found_and_masked(name):
    method = "int {0}() {{ if ( {0}(); }}"
    assert find_method_names(method.format(name)) == [name]
    assert mask_method_name(method.format(name)) == method.format("METHOD_NAME")


@pytest.mark.parametrize(
    ("name", "subtokens"),
    [
        ("utf8ToUTF16", "utf 8 To UTF 16"),
        ("parseHTMLPage", "parse HTML Page"),
        ("getURLs", "get URLs"),
        ("MAX_SIZE", "MAX SIZE"),
        ("größeÄndern", "größe Ändern"),
        ("名前", "名前"),
        ("getनाम2", "getनाम 2"),
        ("$x", "x"),
        ("_", ""),
    ],
)
def test_name_splits_into_subtokens(name, subtokens):
    assert list(split_subtokens(name)) == subtokens.split()


@pytest.mark.parametrize(
    "subtokens", [["get", "x", "y"], ["utf", "8", "size"], ["is", "a", "list"]]
)
def test_subtokens_round_trip_through_camel_case(subtokens):
    assert split_method_name(to_camel_case(subtokens)) == subtokens
