"""The compare and summarize commands."""

import io
import sys

import pytest
from fixtures import LIBRARY_PATH, find_line_number

pytestmark = pytest.mark.usefixtures("stub_model")

SWAP_TARGET = f"{LIBRARY_PATH}:{find_line_number(LIBRARY_PATH, 'doIt')}"
RUST_SOURCE = "let total = |values| sum(größe)\n    + values.len();"


def test_compare_prints_carets_under_the_key_features(namelens):
    [row] = namelens("explain", "--json", SWAP_TARGET).rows
    lines = namelens("compare", "--model", "default", SWAP_TARGET).out.splitlines()
    assert any(line.split()[:2] == ["default", row["prediction"]] for line in lines)
    marked_characters = [
        character
        for code_line, caret_line in zip(lines, lines[1:], strict=False)
        if caret_line.startswith("  default | ")
        for character, caret in zip(code_line, caret_line, strict=False)
        if caret == "^"
    ]
    assert "".join(marked_characters) == "".join(feature["text"] for feature in row["features"])


def test_compare_rejects_an_unknown_model(namelens):
    result = namelens("compare", "--model", "nope", SWAP_TARGET)
    assert result.code == 2 and "unknown model 'nope'" in result.err


@pytest.fixture
def summarize(namelens, monkeypatch):
    def run_summarize(data):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
        return namelens("summarize", "--json")

    return run_summarize


def test_summarize_decodes_standard_input(summarize):
    for data in (RUST_SOURCE.encode(), f"{RUST_SOURCE}\n".replace("\n", "\r\n").encode("utf-16")):
        assert summarize(data).rows == [{"comment": "Uses größe."}]


@pytest.mark.parametrize(("data", "message"), [(b" \n", "no code"), (b"\0\1\2", "not a text")])
def test_summarize_rejects_empty_and_binary_input(summarize, data, message):
    result = summarize(data)
    assert result.code == 2 and message in result.err
