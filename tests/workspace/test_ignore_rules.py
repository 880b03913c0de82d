"""The directory walk against `git ls-files`."""

import random
import shutil
from itertools import product

import pytest
from namelens.workspace.file_discovery import find_source_files
from repositories import commit_files, run_git, write_files

DIRECTORIES = ["", "gen/", "gen/sub/", "src/", "src/gen/", "src/sub/", "src/sub/gen/"]
FILES = dict.fromkeys(map("".join, product(DIRECTORIES, ["Keep.java", "Zoë b.java", "c.py"])), "")
SEGMENTS = ["*", "**", "gen", "src", "sub", "*.java", "Keep.java", "[a-k]*", "s??", "Zoë\\ b.*"]


def list_with_git(directory):
    output = run_git(directory, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
    return {name for name in output.split("\0") if name.endswith((".java", ".py"))}


def list_with_walk(directory):
    return {path.relative_to(directory).as_posix() for path in find_source_files(directory)}


def assert_walk_matches_git(repository, monkeypatch):
    for directory in (repository, repository / "src", repository / "src" / "sub"):
        expected = list_with_git(directory)
        assert list_with_walk(directory) == expected
        with monkeypatch.context() as patch:
            patch.setenv("PATH", "")  # as if git were not installed
            assert list_with_walk(directory) == expected


def generate_patterns(rng):
    return "".join(
        rng.choice(["", "", "!"])
        + rng.choice(["", "", "/"])
        + "/".join(rng.choices(SEGMENTS, k=rng.choice([1, 1, 2, 3])))
        + rng.choice(["", "", "/", " "])
        + "\n"
        for _ in range(rng.randint(1, 4))
    )


@pytest.fixture
def repository(tmp_path):
    write_files(tmp_path, FILES)
    run_git(tmp_path, "init", "--quiet")
    return tmp_path


@pytest.mark.parametrize(
    "patterns",
    ["gen/", "src/", "*\n!*/\n!*.java", "gen/**\n!gen/Keep.java", "src/**/", "\ufeffgen\r\n[\r\n"],
)
def test_walk_matches_git_with_a_parent_gitignore(repository, monkeypatch, patterns):
    write_files(repository, {".gitignore": patterns})
    expected = list_with_git(repository)
    assert expected < set(FILES)
    assert_walk_matches_git(repository, monkeypatch)
    shutil.move(repository / ".git", repository / ".git-disabled")
    assert list_with_walk(repository) == expected


def test_walk_matches_git_on_generated_patterns(repository, monkeypatch):
    rng = random.Random(0)
    for _ in range(60):
        names = (".gitignore", "src/.gitignore", ".git/info/exclude")
        write_files(repository, {name: generate_patterns(rng) for name in names})
        assert_walk_matches_git(repository, monkeypatch)


def test_tracked_files_and_the_global_ignore_file_follow_git(repository):
    write_files(repository, {".gitignore": "gen/", ".global": "*.py"})
    run_git(repository, "config", "core.excludesFile", repository / ".global")
    run_git(repository, "add", "--force", "gen/Keep.java")
    paths = list_with_walk(repository)
    assert paths == list_with_git(repository)
    assert "gen/Keep.java" in paths and "c.py" not in paths


def test_a_parent_dot_ignore_applies_to_tracked_files(repository):
    commit_files(repository, {".ignore": "sub/\ngen/\n*.py\n"})
    assert list_with_walk(repository / "src") == {"Keep.java", "Zoë b.java"}


def test_a_nested_repository_has_its_own_rules(tmp_path):
    commit_files(tmp_path, {".gitignore": "A.java", "Outer.java": ""})
    commit_files(tmp_path / "lib", {".gitignore": "B.java", "A.java": "", "B.java": ""})
    assert list_with_walk(tmp_path) == {"Outer.java", "lib/A.java"}
