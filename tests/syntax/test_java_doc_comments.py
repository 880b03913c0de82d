import pytest
from namelens.syntax.extraction import find_functions

MARKDOWN = "/// Returns the size.\n    ///\n    /// @return a count of file:///"


@pytest.mark.parametrize("body", ["return 1;", "if ("], ids=["valid", "syntax error"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("prefix", "expected"),
    [
        (MARKDOWN, MARKDOWN),
        (f"/// Unrelated.\n\n    {MARKDOWN}", MARKDOWN),
        (f"////////\n    {MARKDOWN}", MARKDOWN),
        (f"/** Older. */\n    {MARKDOWN}\n    // note", MARKDOWN),
        (f"@Deprecated\n    {MARKDOWN}", MARKDOWN),
        (f"{MARKDOWN}\n    /** Nearer. */", "/** Nearer. */"),
        ("/** Javadoc. */\n    ////////", "/** Javadoc. */"),
        ("////////", None),
        ("///", None),
        ("//// Accessors", None),
        ("/// Accessors ///", None),
        ("////////\n    /// Accessors\n    ////////", None),
        ("///\n    /// Accessors\n    ////////", None),
        ("int count; /// The count.", None),
        ("/**/", None),
        ('@Path("/** any */")', None),
    ],
)
def test_doc_comment_selection(prefix, expected, newline, body):
    source = f"class A {{\n    {prefix}\n    int size() {{ {body} }}\n}}".replace("\n", newline)
    [method] = find_functions(source, "java")
    assert method.doc == (expected and expected.replace("\n", newline))
