"""The commands with a model server, against the mock."""

import io
import itertools

import pytest
from mock_model_server import REMOTE_URL, run_mock_server
from namelens.evaluation.study.experiments import run_experiments
from namelens.summarizers import load
from namelens.summarizers.model_server.client import ChatClient
from namelens.syntax.tokens import has_same_tokens
from namelens.training.corpus.records import Record

pytestmark = pytest.mark.usefixtures("stub_model")

SOURCE = """public class Shelf {
    public int getSize(int scale) { log(scale); return width; }

    public int getLevel() { return height; }
}
"""


@pytest.fixture
def server():
    with run_mock_server() as server:
        yield server


@pytest.fixture
def path(tmp_path):
    (tmp_path / "Shelf.java").write_text(SOURCE)
    return tmp_path / "Shelf.java"


@pytest.fixture
def directory(server, tmp_path):
    return server.write_config(tmp_path / "chat")


def test_suggest_shows_a_percentage_only_with_log_probabilities(namelens, server, path, directory):
    assert "fetchWidth 61%" in namelens("suggest", path, "--model", directory).out
    server.has_log_probabilities = False
    for command in ("suggest", "compare", "explain"):
        output = namelens(command, path, "--model", directory).out
        assert "fetchWidth" in output
        assert "%" not in output
    result = namelens("suggest", path, "--model", directory, "--json")
    assert result.rows[0]["names"] == [{"name": "fetchWidth", "probability": None}]
    assert result.rows[0]["comment_probability"] is None


def test_explain_and_compare(namelens, path, directory):
    [row] = namelens("explain", f"{path}:2", "--model", directory, "--json").rows
    assert row["prediction"] == "fetchWidth"
    assert "width" in [feature["text"] for feature in row["features"]]
    [row] = namelens("explain", f"{path}:2", "--model", directory, "--comment", "--json").rows
    assert row["remainder_prediction"] == "Performs a task."
    [row] = namelens(
        "compare", f"{path}:2", "--model", "default", "--model", directory, "--json"
    ).rows
    assert [model["prediction"] for model in row["models"]] == ["getWidth", "fetchWidth"]
    result = namelens("explain", f"{path}:2", "--model", directory, "--against", "size")
    assert (result.code, "a model server lacks" in result.err) == (2, True)


def test_check_uses_the_default_model(namelens, server, path, directory):
    assert namelens("check", path, "--model", directory).out == namelens("check", path).out
    assert server.requests == []


def test_check_model_detects_an_inconsistent_server(namelens, server, path, directory):
    server.has_log_probabilities = False
    assert namelens("check-model", path, "--model", directory).code == 0
    counter = itertools.count()
    server.create_reply = lambda _: f"name{next(counter)}"
    result = namelens("check-model", path, "--model", directory)
    assert (result.code, "fails  asked again: 2 of 2" in result.out) == (1, True)


def test_study_explains_each_method(directory, tmp_path):
    fields = dict.fromkeys(Record.__annotations__) | {"path": "A.java", "line": 1, "name": "get"}
    records = [
        Record(**fields | {"code": f"int get() {{ log(); return {name}; }}"})
        for name in ("width", "height")
    ]
    results = list(run_experiments(load(directory), records, False, tmp_path / "trials"))
    assert [result["prediction"] for result in results] == ["fetchWidth", "fetchHeight"]
    assert "width" in results[0]["features"]


def test_document_writes_the_summary_and_tags(namelens, server, path, directory):
    server.has_log_probabilities = False
    assert namelens("document", path, "--model", directory, "--write").code == 0
    for line in ("Looks up the cached width in pixels.", "@param scale the scale factor"):
        assert f"     * {line}\n" in path.read_text()


@pytest.mark.parametrize(
    ("file_name", "language", "text"),
    [
        ("Shelf.java", "java", SOURCE),
        ("shelf.py", "python", "def get_size(scale):\n    return width\n"),
        ("shelf.cpp", "cpp", "int get_size(int scale) { return width; }\n"),
    ],
    ids=["java", "python", "cpp"],
)
@pytest.mark.parametrize(
    "reply",
    ["Ends */ int injected; // here", r"Ends \u002a/ int injected; \ ", "Has \"\" ''' \\\""],
)
def test_reply_cannot_change_the_code(
    namelens, server, tmp_path, directory, file_name, language, text, reply
):
    server.create_reply = lambda _: reply
    (path := tmp_path / file_name).write_text(text)
    assert namelens("document", path, "--model", directory, "--all", "--write").code == 0
    written = path.read_text()
    assert reply.split()[0] in written
    assert has_same_tokens(text, written, language)
    assert language != "java" or "\\u" not in written


def test_empty_reply_writes_no_comment(namelens, server, path, directory):
    server.create_reply = lambda _: ""
    namelens("document", path, "--model", directory, "--all", "--write")
    assert server.requests
    assert path.read_text() == SOURCE


@pytest.mark.parametrize("command", ["suggest", "explain", "compare", "document", "check-model"])
def test_failure_is_reported_once(namelens, server, path, directory, command):
    server.create_fault = lambda _: (429, {"retry-after-ms": "1"}, {})
    result = namelens(command, path, "--model", directory)
    assert result.code == 2
    [line] = result.err.splitlines()
    assert f"{server.url} is limiting the request rate" in line


def test_allow_server_shows_the_address(namelens, server, path, tmp_path, monkeypatch):
    monkeypatch.setenv("NAMELENS_CACHE", str(tmp_path / "cache"))
    monkeypatch.delattr(ChatClient, "_send_request")  # a request would raise AttributeError
    directory = server.write_config(tmp_path / "remote", url=REMOTE_URL, api_key_env="UNSET_KEY")
    disclosure = f"your code and the key in $UNSET_KEY to {REMOTE_URL}"
    monkeypatch.setattr("sys.stdin", io.StringIO("n\n"))
    result = namelens("allow-server", directory)
    assert (result.code, f"Send {disclosure}?" in result.out) == (1, True)
    assert f"would send {disclosure}" in namelens("suggest", path, "--model", directory).err
    assert namelens("allow-server", directory, "--yes").code == 0
    assert "$UNSET_KEY, which" in namelens("suggest", path, "--model", directory).err
    assert "not a model server" in namelens("allow-server", "default").err
