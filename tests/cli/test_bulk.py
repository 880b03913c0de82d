"""`check`, `suggest` and `document` on many files: the disk cache, the workers and the progress."""

import io
import pickle
import zlib

import pytest
from namelens.cli import bulk, terminal
from namelens.engine import disk_cache
from namelens.engine.api import Engine
from rich.console import Console

pytestmark = pytest.mark.usefixtures("stub_model")

BASE = "class Base { void onStart() { } }"
CHILD = "class Child extends Base { void onstart() { } }"
SHAPE = "public class Shape { int width; public int size() { return width; } }"


@pytest.fixture
def cache_directory(tmp_path_factory, monkeypatch):
    directory = tmp_path_factory.mktemp("cache")
    monkeypatch.setenv("NAMELENS_CACHE", str(directory))
    return directory


@pytest.fixture
def project(tmp_path, cache_directory):
    (tmp_path / ".git").mkdir()
    for name, text in {"Base": BASE, "Child": CHILD, "Shape": SHAPE}.items():
        (tmp_path / f"{name}.java").write_text(text)
    return tmp_path


@pytest.fixture
def checked_files(monkeypatch):
    """The name of each file that `Engine.check` gets in this process."""
    names, check = [], Engine.check

    def record_check(engine, source, functions):
        names.append(source.path.stem)
        return check(engine, source, functions)

    monkeypatch.setattr(Engine, "check", record_check)
    return names


def list_entries(cache_directory):
    return list(cache_directory.glob("results/*/*"))


def list_rules(namelens, *arguments):
    return [row["rule"] for row in namelens("check", "--json", *arguments).rows]


def test_only_a_changed_file_is_checked_again(namelens, project, checked_files):
    first = namelens("check", project)
    assert "near-override" in first.out
    checked_files.clear()
    assert namelens("check", project) == first
    assert checked_files == []
    (project / "Shape.java").write_text(SHAPE + "\n")
    assert namelens("check", project) == first
    assert checked_files == ["Shape"]


def test_a_changed_deleted_or_created_supertype_invalidates_its_subtype(namelens, project):
    base = project / "Base.java"
    assert list_rules(namelens, project) == ["near-override"]
    base.write_text(BASE.replace("onStart", "onstart"))
    assert list_rules(namelens, project) == []
    base.write_text(BASE)
    assert list_rules(namelens, project) == ["near-override"]
    base.unlink()
    assert list_rules(namelens, project) == []
    base.write_text(BASE)
    assert list_rules(namelens, project) == ["near-override"]


@pytest.mark.parametrize(
    ("name", "text"),
    [(".namelens.toml", "[rules]\nnear-override = false"), (".namelensignore", "Child.java")],
)
def test_a_new_project_file_invalidates_results(namelens, project, name, text):
    assert list_rules(namelens, project) == ["near-override"]
    (project / name).write_text(text)
    assert list_rules(namelens, project) == []


def test_a_changed_workspace_file_invalidates_a_suggestion(namelens, project):
    (project / "Cart.java").write_text("class Cart { void f() { items.clear(); } }")
    for name in ("removeAll", "reset"):
        (project / "Bag.java").write_text(f"class Bag {{ void {name}() {{ items.clear(); }} }}")
        [row] = namelens("suggest", "--json", "--workspace", project, project / "Cart.java").rows
        assert row["names"][0]["name"] == name


def test_options_models_and_code_versions_have_separate_entries(
    namelens, project, checked_files, monkeypatch
):
    path = project / "Shape.java"
    assert "comment" not in namelens("suggest", "--json", "--no-comments", path).rows[0]
    assert "comment" in namelens("suggest", "--json", path).rows[0]
    namelens("check", path)
    namelens("check", "--model", "code2vec", path)
    monkeypatch.setattr(disk_cache, "_hash_code", lambda: "another version")
    namelens("check", path)
    assert checked_files == ["Shape"] * 3


@pytest.mark.parametrize("command", ["suggest", "document"])
def test_a_cached_result_needs_no_model(namelens, project, monkeypatch, command):
    arguments = (command, project, *["--all"] * (command == "document"))
    first = namelens(*arguments)
    assert "Returns the width." in first.out
    monkeypatch.delattr(Engine, "_model")
    assert namelens(*arguments) == first


@pytest.mark.parametrize(
    "corrupt",
    [
        lambda data: b"",
        lambda data: data[:-1],
        lambda data: data[:20] + bytes([data[20] ^ 1]) + data[21:],
        lambda data: zlib.compress(pickle.dumps((print, {}))),
    ],
)
def test_a_corrupt_entry_is_computed_again(namelens, project, cache_directory, corrupt):
    first = namelens("check", project)
    assert len(entries := list_entries(cache_directory)) == 3
    for path in entries:
        path.write_bytes(corrupt(path.read_bytes()))
    assert namelens("check", project) == first


def test_an_unwritable_cache_is_ignored(namelens, project, monkeypatch):
    monkeypatch.setenv("NAMELENS_CACHE", str(project / "Base.java"))
    assert list_rules(namelens, project) == ["near-override"]


def test_the_cache_size_is_bounded(namelens, project, cache_directory, monkeypatch):
    monkeypatch.setattr(disk_cache, "MAX_CACHE_BYTES", 2 * 4096)
    namelens("check", project)
    assert len(list_entries(cache_directory)) == 2


@pytest.mark.parametrize("command", ["check", "suggest"])
def test_workers_give_the_same_output(namelens, project, checked_files, monkeypatch, command):
    (project / "Deep.java").write_text("(" * 3000)
    expected = namelens(command, project)
    assert "brackets nest" in expected.err
    checked_files.clear()
    monkeypatch.setenv("NAMELENS_CACHE", str(project / ".cache"))
    monkeypatch.setattr(bulk, "MIN_CHARACTERS_FOR_WORKERS", 0)
    monkeypatch.setattr(bulk, "_get_worker_count", lambda: 2)
    monkeypatch.delattr(Engine, "_model")
    assert namelens(command, project) == expected
    assert checked_files == []
    (project / "Base.java").write_text("class Base { }")
    assert "near-override" not in namelens(command, project).out


def test_a_file_that_is_listed_twice_is_written_once(namelens, project, monkeypatch):
    monkeypatch.setattr(bulk, "MIN_CHARACTERS_FOR_WORKERS", 0)
    monkeypatch.setattr(bulk, "_get_worker_count", lambda: 2)
    path = project / "Shape.java"
    assert namelens("document", "--all", "--write", path, path).code == 0
    assert path.read_text().count("/**") == 1


def test_progress_is_shown_only_on_a_terminal(namelens, project, monkeypatch):
    assert "/3" not in namelens("suggest", project).err
    console = Console(file=io.StringIO(), force_terminal=True, force_interactive=True)
    monkeypatch.setattr(terminal, "stderr_console", console)
    assert list_rules(namelens, project) == ["near-override"]
    assert "2/3" in console.file.getvalue()
