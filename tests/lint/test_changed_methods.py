"""Which methods `check --diff` looks at."""

import os
import subprocess
import sys

import pytest
from namelens.lint.changed_methods import ChangeDetector
from namelens.syntax.extraction import find_functions
from repositories import commit_files, run_git

BOX = "class Box { int width() { return w; } int height() { return h; } }"


def call_git(directory, *arguments):
    identity = ["-c", "user.name=T", "-c", "user.email=t@example.org"]
    return subprocess.check_output(["git", "-C", directory, *identity, *arguments]).decode().strip()


def commit(top, inside):
    (top / inside).parent.mkdir(parents=True)
    (top / inside).write_text(BOX)
    for arguments in (["init", "--quiet"], ["add", "."], ["commit", "-m", "Add a box"]):
        call_git(top, *arguments)


def changed_by_an_edit(path):
    path.write_text(text := BOX.replace("return h", "return w"))
    return [
        method.name
        for method in ChangeDetector("HEAD").filter_changed(path, find_functions(text, "java"))
    ]


def test_in_the_hook_of_a_linked_worktree(tmp_path, monkeypatch):
    commit(tmp_path / "main", "src/Box.java")
    linked = tmp_path / "linked"
    call_git(tmp_path / "main", "worktree", "add", "--quiet", linked)
    monkeypatch.setenv("GIT_DIR", call_git(linked, "rev-parse", "--absolute-git-dir"))
    assert changed_by_an_edit(linked / "src" / "Box.java") == ["height"]


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere a file's name is Unicode")
def test_in_a_directory_whose_name_is_not_utf8(tmp_path):
    inside = os.fsdecode("größe/Box.java".encode("latin-1"))
    commit(tmp_path, inside)
    assert changed_by_an_edit(tmp_path / inside) == ["height"]


def get_changed_names(path, revision):
    methods = find_functions(path.read_text(), "java")
    return [method.name for method in ChangeDetector(revision).filter_changed(path, methods)]


@pytest.mark.parametrize("working_directory", [".", "app"])
def test_a_submodule_is_compared_with_its_recorded_commit(tmp_path, monkeypatch, working_directory):
    app, path = tmp_path / "app", tmp_path / "app/lib/Box.java"
    commit_files(tmp_path / "lib", {"Box.java": BOX})
    before_submodule = commit_files(app, {"App.java": ""})
    run_git(app, "submodule", "--quiet", "add", tmp_path / "lib", "lib")
    with_submodule = commit_files(app, {})
    monkeypatch.chdir(tmp_path / working_directory)
    assert get_changed_names(path, with_submodule) == []
    assert get_changed_names(path, before_submodule) == ["width", "height"]
    commit_files(app / "lib", {"Box.java": BOX.replace("return h", "return w")})
    assert get_changed_names(path, with_submodule) == ["height"]
    monkeypatch.chdir(app / "lib")
    assert get_changed_names(path, "HEAD") == []


def test_a_nested_repository_without_the_revision_is_new(tmp_path, monkeypatch):
    revision = commit_files(tmp_path, {"App.java": ""})
    commit_files(tmp_path / "lib", {"Box.java": BOX})
    monkeypatch.chdir(tmp_path)
    assert get_changed_names(tmp_path / "lib/Box.java", revision) == ["width", "height"]
