import ast
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from fixtures import ALL_SYNTAX_PATH
from hypothesis import given
from hypothesis import strategies as st
from namelens.common.errors import InputError
from namelens.engine.doc_comments import create_comment_edits
from namelens.engine.parsed_file import ParsedFile
from namelens.syntax.doc_formatter import DocComment
from namelens.syntax.doc_parser import extract_summary
from namelens.syntax.edits import apply_edits
from namelens.syntax.tag_descriptions import create_tagged_comment

SPECIAL_CHARACTERS = 'Ends */ with \\u000a and """ or <b> @param \x1b[0m "'


def add_comments(text, language, summary="Does it.", tags=True):
    source = ParsedFile(Path("absent"), text, language)
    comments = [
        (
            function,
            create_tagged_comment(text, function, summary, {}, None)
            if tags
            else DocComment(summary),
        )
        for function in source.functions
        if function.doc is None
    ]
    return apply_edits(text, create_comment_edits(source, comments))


@pytest.mark.parametrize(
    ("language", "doc", "summary"),
    [
        (
            "java",
            "/** Adds a {@link a.b.Jar jar}\n * to <b>{@code x}</b>. More. */",
            "Adds a jar to x",
        ),
        ("java", "/**\n * Opens the lid\n * @param a b c d\n */", "Opens the lid"),
        ("java", "/** {@return the lid, e.g. a cork} */", "Returns the lid, e.g. a cork"),
        ("java", "/** {@inheritDoc} And some more. */", None),
        ("java", "/** TODO write this later */", None),
        ("python", 'r"""Fill a :class:`~x.Jar` up.\n\n    More."""', "Fill a x.Jar up"),
        (
            "cpp",
            "/// \\brief Fills \\p jar with\n/// jam.\n/// \\param jar it",
            "Fills jar with jam",
        ),
        ("cpp", "// Copyright 2020 Somebody Else", None),
        (
            "java",
            "/// Fills the jar\n  /// with jam. More.\n  /// @param a b",
            "Fills the jar with jam",
        ),
        (
            "java",
            "/// Adds a [a.b.Jar] to **the** `List<B>`\n/// - item",
            "Adds a Jar to the List<B>",
        ),
        (
            "java",
            "/// Calls [#fill(int)] on [the jar][Jar] at a[i]",
            "Calls fill on the jar at a[i]",
        ),
        (
            "java",
            "/// Reads _one_ [page](https://a.b) of max_row_count",
            "Reads one page of max_row_count",
        ),
        ("java", "////// Getters and setters //////", None),
        ("java", "////////\n/// Getters and setters\n////////", None),
        ("cpp", "////////\n// Getters and setters\n////////", None),
        ("cpp", "////////\n/// \\brief Fills the jar\n////////", "Fills the jar"),
    ],
)
def test_summary(language, doc, summary):
    assert extract_summary(doc, language) == summary


def test_javadoc_precedes_annotations_and_tags_match_signature():
    method = (
        "  @Deprecated\n  <T> void put(Map<String,int[]> m,\n    T... ks) throws IOException {}"
    )
    assert add_comments(method, "java") == (
        "  /**\n   * Does it.\n   *\n   * @param <T> the type parameter T\n"
        "   * @param m the map passed as m\n   * @param ks the array passed as ks\n"
        f"   * @throws IOException if an I/O error occurs\n   */\n{method}"
    )


def test_annotated_varargs_parameter_gets_tag():
    assert "@param a the array" in add_comments("void f(String @N ... a) {}", "java")


def test_insertion_preserves_tabs_and_crlf_and_is_idempotent():
    result = add_comments("class A {\r\n\tint f() { return 1; }\r\n}", "java")
    assert result == (
        "class A {\r\n\t/**\r\n\t * Does it.\r\n\t *\r\n\t * @return the result\r\n\t */\r\n"
        "\tint f() { return 1; }\r\n}"
    )
    assert add_comments(result, "java") == result


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("def f(): return 1\n", 'def f():\n    """Does it."""\n    return 1\n'),
        ("def f(): \\\n  return 1\n", 'def f():\n    """Does it."""\n    return 1\n'),
        (
            "class A:\n\t@cache\n\tdef f(self,\n\t\ta):  # why\n\t\t# how\n\t\tpass\n",
            'class A:\n\t@cache\n\tdef f(self,\n\t\ta):  # why\n\t\t"""Does it."""\n\t\t# how\n\t\tpass\n',
        ),
    ],
)
def test_docstring_position(before, after):
    assert add_comments(before, "python", tags=False) == after


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "header",
    [
        "def pad(text):\n    # type: (str) -> str",
        "def pad(text):  # type: (str) -> str",
        "def pad(text):  # noqa\n    # aside\n\n    #type: (str) -> str",
        "def pad(\n    text,  # type: str\n):\n    # type: (...) -> str",
    ],
)
def test_docstring_goes_below_type_comment(header, line_end):
    body = "\n    # why\n    return text  # type: ignore\n"
    result = add_comments((header + body).replace("\n", line_end), "python", tags=False)
    assert result == f'{header}\n    """Does it."""{body}'.replace("\n", line_end)
    assert ast.parse(result, type_comments=True).body[0].type_comment.endswith("-> str")


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "expression", ["(a +\n    b)", "[é,  # (\n\n# )\n  b *\nb]", "f(')', a.\nb, {1:\n 2})"]
)
def test_dedent_inside_brackets_loses_no_function(expression, line_end):
    text = (
        f"class Jar:\n    def fill(self):\n        c = {expression}\n        return c\n"
        "    def seal(self):\n        pass\ndef rinse():\n    pass\n"
    ).replace("\n", line_end)
    result = add_comments(text, "python")
    functions = [node for node in ast.walk(ast.parse(result)) if isinstance(node, ast.FunctionDef)]
    assert [ast.get_docstring(node) for node in functions] == ["Does it."] * 3
    assert add_comments(result, "python") == result


def test_doxygen_goes_above_the_template():
    function = "template <class T>\nJAR_INLINE T* fill(const T& jam, int n = most) { return 0; }"
    assert add_comments(function, "cpp") == (
        f"/**\n * Does it.\n *\n * @tparam T the type parameter T\n * @param jam the jam\n"
        f" * @param n the value of n\n * @return the result\n */\n{function}"
    )


@pytest.mark.parametrize("prefix", ['extern "C"', "friend", "template <class T> friend"])
def test_doxygen_precedes_declaration_prefix(prefix):
    marked = f"|{prefix} int f() {{ return 1; }}"
    marked = f"class A {{\n{marked} }};" if "friend" in prefix else marked
    result = add_comments(marked.replace("|", ""), "cpp", tags=False)
    assert result == marked.replace("|", "/** Does it. */\n") == add_comments(result, "cpp")


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("java", "/** Mine. */ // aside\nint f() { return 1; }"),
        ("java", "/// Mine.\nint f() { return 1; }"),
        ("java", "@Deprecated /** Mine. */ int f() { return 1; }"),
        ("python", "def f():\n    'Mine.'\n"),
        ("cpp", "// Mine.\nint f() { return 1; }"),
        ("cpp", "struct A { void f() { CHECK(no) }\n/** Mine. */\nvirtual int g() {} };"),
        ("cpp", "class A { public:\n/// Mine.\nint f(); };\nint A::f() { return 1; }"),
    ],
)
def test_existing_comment_is_never_overwritten(language, text):
    source = ParsedFile(Path("absent"), text, language)
    with pytest.raises(InputError, match="already has"):
        create_comment_edits(source, [(source.functions[-1], DocComment("Theirs."))])


@pytest.mark.skipif(not shutil.which("javac"), reason="needs a JDK")
def test_javac_compiles_any_summary(tmp_path):
    path = tmp_path / "Kitchen.java"  # javac requires the name of the public class
    path.write_text(add_comments(ALL_SYNTAX_PATH.read_text(), "java", SPECIAL_CHARACTERS))
    assert path.read_text().count("Ends *&#47; with") == 6
    subprocess.run(["javac", "-d", tmp_path, path], check=True, capture_output=True)


SUMMARIES = st.lists(
    st.sampled_from([*"a */\\\"'\n#{}@\x00é\u2028", "*/", '"""', "\\u000a", "word " * 9]),
    max_size=30,
).map("".join)
LINE_ENDS = st.sampled_from(["\n", "\r\n", "\r"])
BRACE_LANGUAGE_SOURCES = {
    "java": ALL_SYNTAX_PATH.read_text(),
    "cpp": "namespace n {\ntemplate <class T>\nT f(T t) { return t; } int g() { return 1; }\n"
    "struct A {\n\tint x; // aside\n\tfriend int h(A a) { return a.x; }\n};\n}",
}
PYTHON = """def f(): return 1
class A:
\t@cache
\tasync def g(self,
\t\ta):  # why
\t\tdef h(): a; return (1,
  2)
"""


@pytest.mark.parametrize("language", BRACE_LANGUAGE_SOURCES)
@given(summary=SUMMARIES, line_end=LINE_ENDS)
def test_any_summary_inserts_only_comments(language, summary, line_end):
    text = BRACE_LANGUAGE_SOURCES[language].replace("\n", line_end)
    result = add_comments(text, language, summary)
    rest, count = re.subn(r"(?s)/\*\*.*?\*/\s*", "", result)
    assert (rest, count) == (text, {"java": 6, "cpp": 3}[language])
    assert language != "java" or "\\u" not in result


@given(SUMMARIES, LINE_ENDS)
def test_any_summary_inserts_only_docstrings(summary, line_end):
    tree = ast.parse(add_comments(PYTHON.replace("\n", line_end), "python", summary, tags=False))
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            assert node.body.pop(0).value.value.split() == summary.replace("\0", " ").split()
    assert ast.dump(tree) == ast.dump(ast.parse(PYTHON))
