"""The configurations in editors/, loaded by the real editors together with jdtls.

Run with `pytest -m editors`, or `-m editors -k helix` for one. docs/development.md lists what they need.
"""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

pytestmark = [pytest.mark.editors, pytest.mark.usefixtures("stub_model")]

TEST_DIRECTORY = Path(__file__).parent
CONFIG_DIRECTORY = TEST_DIRECTORY.parent.parent / "editors"


@pytest.fixture
def java_file(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.setenv("LANG", "C.UTF-8")
    for name in ("HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME", "XDG_STATE_HOME"):
        monkeypatch.setenv(name, str(tmp_path / "home"))
    # This hosts file keeps jdtls from resolving any remote host.
    (tmp_path / "hosts").write_text("127.0.0.1 localhost\n")
    monkeypatch.setenv(
        "JAVA_TOOL_OPTIONS", f"-Djdk.net.hosts.file={tmp_path / 'hosts'} -XX:TieredStopAtLevel=1"
    )
    project = tmp_path / tmp_path.name  # jdtls keys its cache by directory name
    project.mkdir()
    monkeypatch.chdir(project)
    subprocess.run(["git", "init", "--quiet"], check=True)
    return Path(shutil.copy(TEST_DIRECTORY / "Shelf.java", project))


def run_editor(*command):
    result = subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL)
    assert result.returncode == 0 and "ok: the hints to clear" in result.stderr, result.stderr[
        -3000:
    ]


def test_neovim(java_file):
    config_path = CONFIG_DIRECTORY / "neovim" / "namelens.lua"
    run_editor(
        "nvim",
        "--clean",
        "-n",
        "--headless",
        "-l",
        TEST_DIRECTORY / "neovim.lua",
        config_path,
        java_file,
    )


def test_emacs(java_file):
    run_editor(
        "emacs",
        "-Q",
        "--batch",
        "-l",
        CONFIG_DIRECTORY / "emacs" / "namelens.el",
        "-l",
        TEST_DIRECTORY / "emacs.el",
        java_file,
    )


def test_helix(java_file, tmp_path):
    shutil.copytree(CONFIG_DIRECTORY / "helix", tmp_path / "home" / "helix")
    # On a busy machine, jdtls needs longer to initialize than Helix's default timeout of 20 s.
    with (tmp_path / "home" / "helix" / "languages.toml").open("a") as config_file:
        config_file.write('\n[language-server.jdtls]\ncommand = "jdtls"\ntimeout = 120\n')

    def run_tmux(*arguments):
        command = ["tmux", "-u", "-S", tmp_path / "tmux", *arguments]
        return subprocess.check_output(command, text=True)

    def wait_for_screen(*texts, keys=(), timeout_seconds=120):
        deadline = time.monotonic() + timeout_seconds
        while True:
            for key in keys:
                run_tmux("send-keys", key)
                time.sleep(0.4)
            screen = run_tmux("capture-pane", "-p")
            if all(text in screen for text in texts):
                return screen
            assert time.monotonic() < deadline, screen
            time.sleep(0.2)

    def run_code_action(title):
        """Select the code action `title`, in a menu that also lists the actions of jdtls."""
        lines = wait_for_screen(title, keys=["Escape", "Space", "a"]).splitlines()
        menu_row = next(index for index, line in enumerate(lines) if title in line)
        cursor_row = next(index for index, line in enumerate(lines) if "int getDepth" in line)
        run_tmux("send-keys", *["Down"] * (menu_row - cursor_row - 1), "Enter")

    run_tmux("new-session", "-d", "-x", "150", "-y", "60", "hx", f"{java_file}:4:18")
    try:
        wait_for_screen("Better name? getHeight", keys=["l", "h"])  # Helix requests hints when idle
        # Until both servers have responded, the next-page key would move the cursor.
        wait_for_screen("[1/2]", keys=["Escape", "Space", "k"])
        wait_for_screen("Shelf.getDepth()", keys=["M-n"])
        run_code_action("Explain the predicted name")
        wait_for_screen("Because it returns")
        wait_for_screen("Key features", keys=["Escape", "Space", "k"])
        wait_for_screen("key feature of getHeight", keys=["Escape", "]", "d"])
        run_code_action("Insert doc comment")
        wait_for_screen("* @return")
    finally:
        run_tmux("kill-server")
