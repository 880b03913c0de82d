"""`document` on files in legacy encodings."""

import ast
import subprocess

import pytest
from namelens.summarizers import Suggestion

pytestmark = pytest.mark.usefixtures("stub_model")

IDENTIFIERS = {
    "gbk": "库存",
    "shift_jis": "金額",
    "euc_kr": "재고",
    "cp1251": "Запас",
    "cp1252": "Größe",
}
JAVA_TEMPLATE = """public class Stock {{
    public int sum(int {0}) {{ return {0} + 1; }}
    public boolean has(Object key) {{ return map.containsKey(key); }}
}}
"""
PYTHON_TEMPLATE = "# coding: {1}\ndef total({0}):\n    return {0} + 1\n"


@pytest.fixture(autouse=True)
def change_directory(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("encoding", IDENTIFIERS)
def test_guessed_encoding_never_reaches_the_file_or_the_diff(namelens, tmp_path, encoding):
    path, text = tmp_path / "Stock.java", JAVA_TEMPLATE.format(IDENTIFIERS[encoding])
    path.write_bytes(text.encode(encoding))
    diff = namelens("document", "--all", "--tags", path.name).raw
    assert all(line.isascii() for line in diff.splitlines() if line.startswith(b"+"))
    result = namelens("document", "--all", "--no-tags", "--write", path.name)
    expected = text.replace("public boolean", "/** Uses key. */\n    public boolean")
    assert path.read_bytes() == expected.encode(encoding)
    assert (
        result.code == 2 and "Stock.java:2: no comment added: the file is not UTF-8" in result.err
    )


def test_file_with_a_backslash_trail_byte_is_not_written(namelens, tmp_path):
    path = tmp_path / "Stock.java"
    data = (
        JAVA_TEMPLATE.format("count")
        .replace("{\n", '{\n    String title = "予定表";\n', 1)
        .encode("sjis")
    )
    path.write_bytes(data)
    result = namelens("document", "--all", "--write", path)
    assert (result.code, path.read_bytes()) == (2, data) and "save it as UTF-8" in result.err


@pytest.mark.parametrize("encoding", IDENTIFIERS)
def test_python_is_written_in_its_declared_encoding(namelens, tmp_path, encoding):
    path, name = tmp_path / "stock.py", IDENTIFIERS[encoding]
    path.write_bytes(PYTHON_TEMPLATE.format(name, encoding).encode(encoding))
    diff = namelens("document", "--all", path.name).raw
    subprocess.run(["patch", "--binary", "-p0", "-f", "-o", "patched"], input=diff, check=True)
    assert namelens("document", "--all", "--write", path).code == 0
    docstring = ast.get_docstring(ast.parse(path.read_bytes()).body[0])
    assert docstring.startswith(f"Uses {name.lower()}.\n\nArgs:\n    {name}: The ")
    assert (tmp_path / "patched").read_bytes() == path.read_bytes()


@pytest.mark.parametrize("options", [(), ("--write",)])
def test_unencodable_summary_is_an_error(namelens, tmp_path, monkeypatch, stub_model, options):
    monkeypatch.setattr(stub_model, "predict_comment", lambda _: Suggestion("Uses 库存.", 0.5))
    path, data = tmp_path / "stock.py", PYTHON_TEMPLATE.format("count", "cp1251").encode()
    path.write_bytes(data)
    result = namelens("document", "--all", *options, path)
    assert (result.code, result.out, path.read_bytes()) == (2, "", data)
    assert "does not fit cp1251" in result.err
