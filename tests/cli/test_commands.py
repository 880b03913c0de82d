"""The suggest, explain, why and document commands."""

import os
import subprocess
import sys

import pytest
from fixtures import LIBRARY_PATH, UNSUPPORTED_SYNTAX
from namelens.summarizers import load

pytestmark = pytest.mark.usefixtures("stub_model")

SOURCE = """class Shelf {
    /*é*/ public int getDepth() {
        return größe;
    }

    public boolean has(Object key) { return map.containsKey(key); }

    private boolean lacks(Object key) { return !map.containsKey(key); }

    @Override public boolean holds(Object key) { return map.containsKey(key); }
}
"""
ENCODED_SOURCES = {
    "bom": SOURCE.encode("utf-8-sig"),
    "crlf": SOURCE.replace("\n", "\r\n").encode(),
    "cr": SOURCE.replace("\n", "\r").encode(),
    "no final newline": SOURCE.rstrip().encode(),
    "windows-1252": SOURCE.encode("cp1252"),
    "utf-16": SOURCE.encode("utf-16"),
    "utf-16 big-endian": f"\ufeff{SOURCE}".encode("utf-16-be"),
}


@pytest.fixture
def java_file(tmp_path):
    path = tmp_path / "Zoë 模型" / "Shelf.JAVA"
    path.parent.mkdir()
    path.write_text(SOURCE, "utf-8")
    return path


def test_suggest_prints_names_and_comments(namelens, java_file):
    rows = namelens("suggest", "--json", java_file.parent).rows
    assert [(row["name"], row["line"]) for row in rows][:2] == [("getDepth", 2), ("has", 6)]
    assert rows[0]["names"][0]["name"] == "getGröße" and rows[0]["comment"].endswith(".")
    [row] = namelens("suggest", "--json", "--no-comments", f"{java_file}:3").rows
    assert row["name"] == "getDepth" and "comment" not in row
    assert "getGröße" in namelens("suggest", java_file).out


@pytest.mark.parametrize(
    ("text", "names"),
    [
        (UNSUPPORTED_SYNTAX, ["sort", "place", "count", "getWidth"]),
        ("int one(){return 1;}", ["one"]),
        ("@Data abstract class A { int x; A() {} abstract int f(); }", []),
        ("", []),
    ],
    ids=["unsupported syntax", "no class", "no bodies", "empty"],
)
@pytest.mark.parametrize("command", ["suggest", "explain"])
def test_each_method_with_a_body_gets_a_result(namelens, java_file, command, text, names):
    java_file.write_text(text)
    result = namelens(command, "--json", java_file)
    assert (result.code, result.err, [row["name"] for row in result.rows]) == (0, "", names)


def test_explain_json_has_positions_and_valid_variants(namelens):
    model = load()
    lines = LIBRARY_PATH.read_text().splitlines()
    rows = namelens("explain", "--json", LIBRARY_PATH).rows
    assert len(rows) == 5
    for row in rows:
        for span in row["features"] + row["region"]:
            line = lines[span["line"] - 1]
            assert line[span["column"] - 1 : span["end_column"] - 1] == span["text"]
        *sufficient_predictions, remainder_prediction = model.predict(
            [*row["sufficient"], row["remainder"]]
        )
        assert set(sufficient_predictions) == {row["prediction"]} != {remainder_prediction}


def test_explain_prints_carets_without_color(namelens, java_file):
    output = namelens("explain", f"{java_file}:3").out.splitlines()
    code_index = next(index for index, line in enumerate(output) if "größe;" in line)
    assert output[code_index + 1][output[code_index].index("größe") :].startswith("^^^^^")
    assert any(line.startswith("  Prediction without the key features") for line in output)


def test_escape_characters_do_not_reach_the_terminal(namelens, java_file):
    java_file.write_text('String f() { return "\x1b[2J[red]"; }')
    output = namelens("explain", java_file).out
    assert "\x1b" not in output and "\\x1b[2J[red]" in output


@pytest.mark.parametrize("variant", ENCODED_SOURCES)
def test_encoding_and_line_endings_do_not_change_the_result(namelens, java_file, variant):
    def get_results():
        [row] = namelens("explain", "--json", f"{java_file}:2").rows
        return row["prediction"], row["features"], namelens("suggest", "--json", java_file).rows

    expected = get_results()
    java_file.write_bytes(ENCODED_SOURCES[variant])
    assert get_results() == expected


@pytest.mark.parametrize("variant", ENCODED_SOURCES)
def test_document_changes_no_other_byte(namelens, java_file, variant):
    java_file.write_bytes(ENCODED_SOURCES[variant])
    [row] = namelens("document", "--write", "--no-tags", "--json", f"{java_file}:6").rows
    line_ending = {"crlf": "\r\n", "cr": "\r"}.get(variant, "\n")
    codec = {"utf-16": "utf-16-le", "utf-16 big-endian": "utf-16-be"}.get(variant, "ascii")
    inserted_bytes = f"/** {row['comment']} */{line_ending}    ".encode(codec)
    file_bytes = java_file.read_bytes()
    assert (
        inserted_bytes in file_bytes
        and file_bytes.replace(inserted_bytes, b"") == ENCODED_SOURCES[variant]
    )


def test_document_describes_tags_and_reports_its_confidence(namelens, java_file):
    [row] = namelens("document", "--json", f"{java_file}:6").rows
    assert "key" in row["parameters"]["key"] and row["returns"] and 0 < row["probability"] < 1
    result = namelens("document", f"{java_file}:6")
    assert f"@param key {row['parameters']['key']}\n" in result.out
    assert f"@return {row['returns']}\n" in result.out
    assert "line 6: confidence " in result.err


def test_document_skips_a_read_only_file_and_writes_the_others(namelens, java_file):
    read_only_file = java_file.with_name("Locked.java")
    read_only_file.write_text(SOURCE, "utf-8")
    read_only_file.chmod(0o444)
    result = namelens("document", "--write", "--all", java_file.parent)
    assert result.code == 2
    assert result.err.splitlines()[:-1] == [f"namelens: {read_only_file}: the file is read-only"]
    assert read_only_file.read_text("utf-8") == SOURCE != java_file.read_text("utf-8")


def test_document_filters_by_visibility_and_redundancy(namelens, java_file):
    def get_documented_names(*options):
        return {row["name"] for row in namelens("document", "--json", *options, java_file).rows}

    java_file.write_text(SOURCE.replace("getDepth", "getWidth").replace("größe", "width"))
    assert get_documented_names() == {"has"}
    assert get_documented_names("--private") == {"has", "lacks"}
    assert get_documented_names("--all") == {"getWidth", "has", "lacks", "holds"}


@pytest.mark.parametrize("variant", ["bom", "crlf", "no final newline", "windows-1252"])
def test_patching_with_the_diff_equals_write(namelens, java_file, variant, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    java_file.write_bytes(ENCODED_SOURCES[variant])
    diff = namelens("document", "--all", "--tags", java_file.relative_to(tmp_path)).raw
    assert java_file.read_bytes() == ENCODED_SOURCES[variant]
    patched = java_file.with_name("patched")
    subprocess.run(["patch", "--binary", "-p0", "-f", "-o", patched], input=diff, check=True)
    namelens("document", "--all", "--tags", "--write", java_file)
    assert java_file.read_bytes() == patched.read_bytes() != ENCODED_SOURCES[variant]
    assert namelens("document", "--all", java_file).out.count("\n+") == 0


def test_why_lists_examples_with_urls(namelens, java_file):
    java_file.write_text("class Box { int getWidth() { return width; } }")
    target = f"{java_file}:1"
    [row] = namelens("why", "--json", target).rows
    assert len(row["examples"]) == 5
    for example in row["examples"]:
        assert example["url"].endswith(
            f"/blob/{example['commit']}/{example['path']}#L{example['line']}"
        )
    assert row["examples"][0]["url"] in namelens("why", target).out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["Absent.java"], "Absent.java: No such file"),
        (["Binary.java"], "Binary.java: not a text file"),
        (["notes.txt"], "notes.txt: not a Java"),
        (["Good.java:2"], "Good.java:2: no method on this line"),
        (["Good.java:99"], "Good.java:99: no method on this line"),
        (["Good.java", "--model", "nope"], "unknown model 'nope'"),
        (["empty"], "empty: no Java"),
    ],
)
@pytest.mark.parametrize("command", ["suggest", "explain"])
def test_invalid_input_gets_a_one_line_error(
    namelens, tmp_path, monkeypatch, command, arguments, message
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "Binary.java").write_bytes(b"\xca\xfe\xba\xbe\0\0\0\x3d" + bytes(range(256)))
    (tmp_path / "notes.txt").write_text("int f() {}")
    (tmp_path / "Good.java").write_text("int f() {}\n// nothing\n")
    (tmp_path / "empty").mkdir()
    result = namelens(command, *arguments)
    assert (result.code, result.out, result.err.count("\n")) == (2, "", 1)
    assert message in result.err


def test_non_ascii_output_is_escaped_on_an_ascii_console(java_file):
    command = [sys.executable, "-m", "namelens.cli", "explain", f"{java_file}:2"]
    output = subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert b"gr\\xf6\\xdfe" in output


def test_invalid_target_does_not_stop_other_targets(namelens, java_file):
    result = namelens("suggest", "--json", "Absent.java", "x" * 300, java_file)
    assert (result.code, len(result.rows), result.err.count("\n")) == (2, 4, 2)
