import pytest
from namelens.syntax.doc_formatter import DocComment, create_doc_edit
from namelens.syntax.doc_tags import parse_doc_tags
from namelens.syntax.edits import apply_edits
from namelens.syntax.extraction import find_functions
from namelens.syntax.positions import LineIndex


@pytest.mark.parametrize(
    ("doc", "expected"),
    [
        (
            "/**\n * Fires it.\n * @param <T> the glaze type\n * @param pot - the {@code Pot} to\n"
            " *     fire. Not null.\n * @see Kiln\n * @return true if done\n * @throws a.Cracked\n */",
            [
                ("type-parameter", "T", "the glaze type"),
                ("parameter", "pot", "the Pot to fire"),
                ("return", "", "true if done"),
                ("exception", "a.Cracked", ""),
            ],
        ),
        ("/** Fires it. @param pot the pot */", [("parameter", "pot", "the pot")]),
        (
            "/// \\param[in] pot the \\c Pot\n/// \\tparam T",
            [("parameter", "pot", "the Pot"), ("type-parameter", "T", "")],
        ),
        ("/** Write {@code @param x} or <pre>\n * @return y</pre> to a@param.org. */", []),
        ("/** {@return the size} */", []),
    ],
)
def test_parse_doc_tags(doc, expected):
    tags = parse_doc_tags(doc)
    assert [tag[:3] for tag in tags] == expected
    assert [doc[slice(*tag.name_span)].strip("<>") for tag in tags] == [
        name for _, name, _ in expected
    ]


def test_tag_descriptions_are_escaped_and_wrapped():
    text = "class A {\n  int f(int a) { return a; }\n}"
    comment = DocComment("Echoes it.", parameters={"a": "x < y */ " + "word " * 20}, returns="a")
    [function] = find_functions(text, "java")
    lines = apply_edits(text, [create_doc_edit(LineIndex(text), function, comment)]).splitlines()
    assert lines[4].startswith("   * @param a x &lt; y *&#47; word")
    assert lines[5].startswith("   *     word")
    assert lines[6:8] == ["   * @return a", "   */"]
