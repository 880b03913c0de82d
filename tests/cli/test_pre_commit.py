"""The shipped hook definition, run by pre-commit with the installed namelens."""

import json
import os
import re
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest
from pre_commit.yaml import yaml_load
from repositories import commit_files, run_git, write_files

pytestmark = pytest.mark.usefixtures("stub_model")

SOURCE = """class Frame {
    private int width, height;
    public int getWidth() { return height; }
    public int getHeight() { return height; }
}
"""
EDITED_SOURCE = SOURCE.replace("getHeight() { return height", "getHeight() { return width")


@pytest.fixture
def repository(tmp_path, monkeypatch):
    [hook] = yaml_load((Path(__file__).parents[2] / ".pre-commit-hooks.yaml").read_text())
    hook |= {"language": "unsupported", "language_version": "default"}  # installs nothing
    config = json.dumps({"repos": [{"repo": "local", "hooks": [hook]}]})
    directory = tmp_path / "repository"
    files = {".pre-commit-config.yaml": config, "Frame.java": SOURCE, "Empty.java": ""}
    commit_files(directory, files)
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)
    monkeypatch.chdir(directory)
    return directory


def run_command(*command):
    """Return the exit code and the flagged method names."""
    result = subprocess.run(command, capture_output=True, text=True)
    return result.returncode, re.findall(r"\.java:\d+: `?(\w+)", result.stdout + result.stderr)


def run_pre_commit(*arguments):
    return run_command(sys.executable, "-m", "pre_commit", *arguments)


def test_all_files_checks_unchanged_methods(repository):
    assert run_pre_commit("run", "--all-files") == (1, ["getWidth"])


def test_from_ref_checks_the_methods_changed_since_the_merge_base(repository):
    run_git(repository, "switch", "--quiet", "--create", "base")
    commit_files(repository, {"Frame.java": "class Frame {}"})
    run_git(repository, "switch", "--quiet", "--create", "topic", "HEAD~")
    commit_files(repository, {"Frame.java": EDITED_SOURCE})
    assert run_pre_commit("run", "--from-ref", "base", "--to-ref", "HEAD") == (1, ["getHeight"])


def test_manual_run_checks_the_staged_methods(repository):
    write_files(repository, {"Frame.java": EDITED_SOURCE})
    run_git(repository, "add", ".")
    assert run_pre_commit("run") == (1, ["getHeight"])


def test_commit_is_blocked_by_changed_methods_only(repository):
    assert run_pre_commit("install") == (0, [])
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    commit_command = ["git", *identity, "commit", "--all", "--message", "Edit"]
    write_files(repository, {"Frame.java": EDITED_SOURCE, "Empty.java": "\n"})
    assert run_command(*commit_command) == (1, ["getHeight"])
    write_files(repository, {"Frame.java": f"// A frame.\n{SOURCE}"})
    assert run_command(*commit_command) == (0, [])
