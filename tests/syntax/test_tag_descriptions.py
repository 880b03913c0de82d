import shutil
import subprocess

import pytest
from namelens.syntax.doc_formatter import create_doc_edit
from namelens.syntax.edits import apply_edits
from namelens.syntax.extraction import find_functions
from namelens.syntax.positions import LineIndex
from namelens.syntax.tag_descriptions import create_tagged_comment

SHELF = """\
import java.io.IOException;
import java.util.*;

/** A shelf. */
public class Shelf {
    /** Creates a shelf. */
    public Shelf() {}

    public <K, V extends Comparable<V>> Map<K, V> index(List<? extends K> keys, V... v) {
        Objects.requireNonNull(keys);
        return new HashMap<>();
    }

    public static int[] resize(int sizes[], final int maxWidth, boolean force) throws IOException {
        if (maxWidth < 0 || maxWidth > sizes.length) throw new IllegalArgumentException();
        if (force) throw new java.io.FileNotFoundException();
        return sizes;
    }

    public <X extends Exception> void run(Runnable $, Object _1) throws X, InterruptedException {
        try { if ($ == null) throw new IOException(); } catch (IOException ignored) {}
    }

    public Shelf clear() { throw new UnsupportedOperationException(); }
}
"""


def create_comment(code, language="java", parameters=None, returns=None):
    text = f"class Jar {{ {code} }};"
    function = find_functions(text, language)[0]
    return create_tagged_comment(text, function, "Seals it.", parameters or {}, returns)


@pytest.mark.parametrize(
    ("declaration", "expected"),
    [
        ("int maxWidth", "the max width"),
        ("String baseURL", "the base URL"),
        ("Iterator<Map<K, V>> iter", "the iterator"),
        ("List<Jar> a", "the list passed as a"),
        ("Jar other", "the other jar"),
        ("boolean force", "the force flag"),
        ("long from", "the value of from"),
    ],
)
def test_a_parameter_is_described_by_its_name_or_type(declaration, expected):
    assert [*create_comment(f"void seal({declaration}) {{}}").parameters.values()] == [expected]


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("int getMaxWidth() { return width; }", "the max width"),
        ("Jar seal() { return this; }", "this object"),
        ("Lid seal() { return this.lid; }", "the resulting lid"),
        ("boolean isEmpty() { return lids.isEmpty(); }", "whether it is empty"),
        ("void seal() {}", None),
    ],
)
def test_a_result_is_described_by_the_name_or_type(code, expected):
    assert create_comment(code).returns == expected


def test_given_descriptions_take_precedence_and_unknown_names_are_ignored():
    descriptions = {"lid": "the lid to use", "oven": "the oven"}
    comment = create_comment("int seal(Lid lid, int turns) {}", "java", descriptions, "the count")
    assert comment.parameters == {"lid": "the lid to use", "turns": "the turns"}
    assert comment.returns == "the count"


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("if (x < 0) throw new E();", "if `x` is negative"),
        ("if (0 >= x) { log(); throw new E(); }", "if `x` is not positive"),
        ("if (s == null || s.isEmpty()) throw new E();", "if `s` is `null` or empty"),
        (
            "if (!(x >= 1 && x <= MAX)) throw new E();",
            "if `x` is less than 1 or greater than `MAX`",
        ),
        ("if (x >= s.length()) throw new E();", "if `x` is at least the length of `s`"),
        ("if (x == 1) throw new E(); if (x == 2) throw new E();", "if `x` is 1, or if `x` is 2"),
        ("throw new E();", "always"),
        ("if (x < 0 || x > 9 && s == null) throw new E();", None),
        ("if (x > 0) return; throw new E();", "if `x` is not positive"),
        ("for (var a : all) if (a == s) return; throw new E();", "if there is no match"),
        ("if (x < 0 && consume(s)) throw new E();", None),
        ("if (s == null) return; if (x < 0) throw new E();", None),
        ("if (s == null) { if (x < 0) throw new E(); }", None),
        ("if (x < 0) { if (s == null) return; throw new E(); }", None),
        ("x -= 5; if (x < 0) throw new E();", None),
        ("int y = f(); if (y < 0) throw new E();", None),
        ("try { if (x < 0) throw new E(); } catch (E e) {}", None),
        ("run(() -> { if (x < 0) throw new E(); });", None),
    ],
)
def test_a_throw_condition_is_described_exactly_or_not_at_all(body, expected):
    assert (
        create_comment(f"void seal(int x, String s) {{ {body} }}").exceptions.get("E") == expected
    )


def test_guard_calls_and_declared_exceptions_are_described():
    body = "this.lid = requireNonNull(lid); checkArgument(turns > 0);"
    comment = create_comment(f"void seal(Lid lid, int turns) throws IOException {{ {body} }}")
    assert comment.exceptions == {
        "IOException": "if an I/O error occurs",
        "NullPointerException": "if `lid` is `null`",
        "IllegalArgumentException": "if `turns` is not positive",
    }


@pytest.mark.parametrize(
    ("code", "summary", "expected"),
    [
        ("boolean fits() { return f(); }", "Checks if the lid fits.", "whether the lid fits"),
        ("String label() { return f(); }", "Returns the label text.", "the label text"),
        ("int seal() { return f(); }", "Checks if the lid fits.", "the result"),
    ],
)
def test_a_result_is_described_by_a_summary_that_names_it(code, summary, expected):
    text = f"class Jar {{ {code} }}"
    [function] = find_functions(text, "java")
    assert create_tagged_comment(text, function, summary, {}, None).returns == expected


def test_a_special_case_extends_the_description_of_the_result():
    code = "Lid find(int row) { return row < 0 ? null : lids[row]; }"
    comment = create_comment(code, returns="the lid")
    assert comment.returns == "the lid, or `null` if `row` is negative"


def test_a_cpp_function_gets_every_tag():
    comment = create_comment(
        "template <typename ItemT> int GetSize(const ItemT* item, int max_width) {"
        ' if (item == nullptr) throw std::invalid_argument("item"); return max_width; }',
        "cpp",
    )
    assert comment.type_parameters == {"ItemT": "the item type"}
    assert comment.parameters == {"item": "the item", "max_width": "the max width"}
    assert comment.returns == "the size"
    assert comment.exceptions == {"std::invalid_argument": "if `item` is `null`"}


@pytest.mark.skipif(not shutil.which("javadoc"), reason="needs a JDK")
def test_doclint_reports_nothing_about_the_inserted_comments(tmp_path):
    edits = [
        create_doc_edit(
            LineIndex(SHELF), method, create_tagged_comment(SHELF, method, "Is a < b.", {}, None)
        )
        for method in find_functions(SHELF, "java")
        if method.doc is None
    ]
    assert len(edits) == 4
    (tmp_path / "Shelf.java").write_text(apply_edits(SHELF, edits))
    command = ["javadoc", "-Xdoclint:all", "-Werror", "-quiet", "-d", "html", "Shelf.java"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stderr


def test_declared_exception_with_a_condition_gets_no_second_cause():
    body = "if (lid == null) throw new NoLidException(); close(lid);"
    comment = create_comment(f"void seal(Lid lid) throws NoLidException {{ {body} }}")
    assert comment.exceptions == {"NoLidException": "if `lid` is `null`"}
