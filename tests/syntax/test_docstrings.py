"""Reading and writing the sections of Python docstrings."""

import ast
from dataclasses import replace
from pathlib import Path

import docstring_parser
import pytest
from docstring_parser import Style
from hypothesis import given
from hypothesis import strategies as st
from namelens.engine.doc_comments import create_comment_edits
from namelens.engine.parsed_file import ParsedFile
from namelens.syntax.edits import apply_edits
from namelens.syntax.python.docstring_parts import parse_docstring_descriptions, parse_header
from namelens.syntax.tag_descriptions import create_tagged_comment

STYLES = {"google": Style.GOOGLE, "numpy": Style.NUMPYDOC, "sphinx": Style.REST}
FILL = """class Jar:
    @retry(times=2)
    def fill(self, grams: "Weight", /, use_lid=True, *args, key, **kwargs) -> list[int]:
        return [grams]
"""


def add_docstring(text, style, summary="Fill the jar.", parameters=None, returns=None):
    source = ParsedFile(Path("absent"), text, "python")
    [function] = source.functions
    comment = create_tagged_comment(text, function, summary, parameters or {}, returns)
    comment = replace(comment, docstring_style=style)
    return apply_edits(text, create_comment_edits(source, [(function, comment)]))


def get_docstring(text):
    [function] = [node for node in ast.walk(ast.parse(text)) if isinstance(node, ast.FunctionDef)]
    return ast.get_docstring(function)


@pytest.mark.parametrize(
    ("style", "expected"),
    [
        ("google", "Args:\n    size: The size.\n\nReturns:\n    The area."),
        (
            "numpy",
            "Parameters\n----------\nsize : int\n    The size.\n\n"
            "Returns\n-------\nfloat\n    The area.",
        ),
        ("sphinx", ":param size: The size.\n:return: The area."),
    ],
)
def test_section_format(style, expected):
    text = add_docstring("def f(size: int) -> float: return size\n", style, returns="the area")
    assert get_docstring(text) == f"Fill the jar.\n\n{expected}"
    assert all(line == line.rstrip() for line in text.splitlines())


@pytest.mark.parametrize("line_ending", ["\n", "\r\n"])
@pytest.mark.parametrize("style", STYLES)
def test_written_descriptions_are_read_back(style, line_ending):
    long_description = "the weight" + " of the jam" * 9
    text = add_docstring(
        FILL.replace("\n", line_ending),
        style,
        parameters={"grams": long_description},
        returns="the weights",
    )
    assert parse_docstring_descriptions(get_docstring(text)) == [
        ("grams", long_description.capitalize()),
        ("use_lid", "Whether to use lid"),
        ("args", "Additional positional arguments"),
        ("key", "The key"),
        ("kwargs", "Additional keyword arguments"),
        ("", "The weights"),
    ]
    assert text.count("\n") == text.count(line_ending)
    assert max(map(len, text.splitlines())) <= 88


@pytest.mark.parametrize("style", STYLES)
def test_summary_is_one_line_and_no_section_is_empty(style):
    summary = "Fill" + " the jar" * 15 + "."
    text = add_docstring("def fill(self):\n    pass\n", style, summary, returns="a wrong result")
    assert text == f'def fill(self):\n    """{summary}"""\n    pass\n'


def test_numpy_style_omits_a_result_without_a_type():
    text = add_docstring("def f():\n    return 1\n", "numpy", returns="the count")
    assert get_docstring(text) == "Fill the jar."


@pytest.mark.parametrize("style", STYLES)
@given(st.lists(st.sampled_from([*"a \\\"'\n\x00é:", '"""', "word " * 9]), max_size=20))
def test_any_description_stays_in_its_entry(style, parts):
    description = "x" + "".join(parts)
    text = add_docstring("def f(a, b):\n    pass\n", style, parameters={"a": description})
    parsed = docstring_parser.parse(get_docstring(text), STYLES[style])
    assert [parameter.arg_name for parameter in parsed.params] == ["a", "b"]


@pytest.mark.parametrize(
    ("function", "expected"),
    [
        ("def f(): return 1", True),
        ("def f() -> int: ...", True),
        ("def f(): return None", False),
        ("def f() -> 'None': return g()", False),
        ("def f() -> typing.NoReturn: raise E", False),
        ("def f() -> Iterator[int]: yield 1", False),
        ("def f():\n    def g(): return 1\n    g()", False),
    ],
)
def test_returns(function, expected):
    assert parse_header(function).returns == expected
