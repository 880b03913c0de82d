"""The commands with the bundled weights. These tests expect only what any good model predicts."""

import io
import json
import os
import subprocess
import sys
import unicodedata

import pytest
from namelens.summarizers import load
from namelens.summarizers.storage import list_bundled_name_models
from namelens.syntax.java.lexer import is_identifier

GETTER_SOURCE = "class Box {\n    int width;\n    public int getWidth() { return width; }\n}\n"


@pytest.fixture
def java_file(tmp_path):
    path = tmp_path / "Box.java"
    path.write_text(GETTER_SOURCE)
    return path


def test_getter_is_named_documented_and_explained(namelens, java_file):
    [suggestion] = namelens("suggest", "--json", java_file).rows
    assert suggestion["verdict"] == "agrees" and "width" in suggestion["comment"]
    [explanation] = namelens("explain", "--json", java_file).rows
    assert explanation["prediction"] == "getWidth" != explanation["remainder_prediction"]
    assert "width" in [feature["text"] for feature in explanation["features"]]


def test_common_setter_has_a_training_example_with_its_name(namelens, java_file):
    """The index is a sample of the corpus, so only a very common name is sure to be in it."""
    java_file.write_text("public void zz(String name) { this.name = name; }")
    [result] = namelens("why", "--json", java_file).rows
    example = result["examples"][0]
    assert (example["name"], example["match"]) == ("setName", "same-name")


def test_every_suggestion_is_a_legal_name(namelens, java_file):
    fields = ["größe", "gro\u0308ße", "名前", "नाम", "$x", "_", "utf8ToUTF16"]
    java_file.write_text("".join(f"int f() {{ return {field}; }}\n" for field in fields), "utf-8")
    rows = namelens("suggest", "--json", "--no-comments", java_file).rows
    names = [suggestion["name"] for row in rows for suggestion in row["names"]]
    assert len(names) == 5 * len(fields)
    for name in names:
        assert is_identifier(name) and name[0].isalpha() and not name[0].isupper()


def test_tabs_line_endings_and_decomposed_accents_change_no_suggestion(namelens, java_file):
    source = GETTER_SOURCE.replace("return width;", "\n    return größe;\n")
    java_file.write_text(source, "utf-8")
    expected = namelens("suggest", "--json", java_file).rows
    modified_source = unicodedata.normalize("NFD", source).replace("    ", "\t")
    java_file.write_text(modified_source, "utf-8", newline="\r\n")
    assert namelens("suggest", "--json", java_file).rows == expected


def test_compare_matches_explain_for_each_model(namelens, java_file):
    [row] = namelens("compare", "--json", java_file).rows
    assert [result["model"] for result in row["models"]] == list_bundled_name_models()
    for result in row["models"]:
        [expected] = namelens("explain", "--json", "--model", result["model"], java_file).rows
        assert result["names"][0]["name"] == result["prediction"] == expected["prediction"]
        assert result["features"] == expected["features"]


def test_summarize_uses_the_character_level_model(namelens, monkeypatch):
    code = "fn total(values: &[i32]) -> i32 {\n    values.iter().sum()\n}"
    data = f"{code}\n".replace("\n", "\r\n").encode("utf-16")
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
    assert namelens("summarize").out.splitlines() == load("char-cnn").comment([code])


def test_explanation_is_independent_of_hash_seed_and_thread_count(java_file):
    def run_explain(value):
        command = [sys.executable, "-m", "namelens.cli", "explain", "--json", java_file]
        environment = os.environ | {"PYTHONHASHSEED": value, "OMP_NUM_THREADS": value}
        return json.loads(subprocess.check_output(command, env=environment)) | {"seconds": 0}

    java_file.write_text("void f(Book book) { if (book != null) { books.add(book); count++; } }")
    assert run_explain("1") == run_explain("2")
