import pytest
from namelens.workspace.docstring_style import detect_docstring_style

GOOGLE = 'def f(a):\n    """Do it.\n\n    Args:\n        a: A value.\n    """\n'
NUMPY = "def f(a):\n    '''Do it.\n\n    Parameters\n    ----------\n    a : int\n    '''\n"
SPHINX = 'def f(a):\n    """Do it.\n\n    :param a: A value.\n    """\n'
RUFF_CONFIG = '[tool.ruff.lint.pydocstyle]\nconvention = "numpy"\n'


@pytest.mark.parametrize(
    ("text", "files", "expected"),
    [
        ("", {}, "google"),
        (GOOGLE + 2 * NUMPY, {}, "numpy"),
        (NUMPY.replace("\n", "\r\n"), {}, "numpy"),
        (SPHINX, {"pyproject.toml": RUFF_CONFIG}, "sphinx"),
        ("", {"pyproject.toml": RUFF_CONFIG, "app/other.py": SPHINX}, "numpy"),
        ("", {"setup.cfg": "[flake8]\ndocstring-convention = numpy\n"}, "numpy"),
        ("", {"app/other.py": SPHINX, "lib/more.py": 2 * NUMPY}, "sphinx"),
        ("", {"lib/more.py": NUMPY}, "numpy"),
        ("", {"lib/more.py": NUMPY, ".gitignore": "lib/\n"}, "google"),
    ],
)
def test_style_comes_from_the_file_and_then_the_project(tmp_path, text, files, expected):
    for name, content in ({"setup.py": "", "app/main.py": ""} | files).items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(content)
    assert detect_docstring_style(tmp_path / "app" / "main.py", text) == expected
