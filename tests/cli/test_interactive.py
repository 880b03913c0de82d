"""`document --interactive`."""

import os
import subprocess
import sys
from types import SimpleNamespace

import pytest
from namelens.cli import comment_review

pytestmark = pytest.mark.usefixtures("stub_model")

SOURCE = """public class Cache {
    public void evict(String key) { map.remove(key); }

    public void store(String payload) { map.put(payload); }

    public void touch(String item) { map.get(item); }
}
"""


@pytest.fixture
def java_file(tmp_path):
    path = tmp_path / "Cache.java"
    path.write_text(SOURCE)
    return path


@pytest.fixture
def review(namelens, monkeypatch):
    """Return a function that runs the command on a simulated terminal.

    An answer is a line, an exception to raise, or a function that returns the line.
    """

    def run_review(path, *answers):
        remaining = iter(answers)

        def read_answer(prompt):
            answer = next(remaining, EOFError())
            if isinstance(answer, BaseException):
                raise answer
            return answer() if callable(answer) else answer

        monkeypatch.setattr("builtins.input", read_answer)
        terminal = SimpleNamespace(isatty=lambda: True)
        monkeypatch.setattr(comment_review, "sys", SimpleNamespace(stdin=terminal, stdout=terminal))
        return namelens("document", "--interactive", path)

    return run_review


def get_summaries(path):
    return [line.strip(" *") for line in path.read_text().splitlines() if "Uses" in line]


def test_only_accepted_comments_are_written(review, java_file):
    result = review(java_file, "a", "", "maybe", "s", "ACCEPT")
    assert (result.code, get_summaries(java_file)) == (0, ["Uses key.", "Uses item."])
    assert "+  * Uses payload." in result.out and "2 comments added" in result.out


def test_quit_keeps_accepted_comments_and_leaves_later_files(review, java_file):
    later_file = java_file.with_name("Later.java")
    later_file.write_text(SOURCE)
    assert review(java_file.parent, "a", "q").code == 0
    assert (get_summaries(java_file), later_file.read_text()) == (["Uses key."], SOURCE)


def test_edited_text_stays_text(review, java_file):
    summary = r"Ends */ int x; /* at \u002a/ if a < b & @deprecated."
    assert review(java_file, "e", summary, "the */ key", "a", "q").code == 0
    comment, _, code = java_file.read_text().partition("*/")
    assert code.lstrip() == SOURCE[SOURCE.index("public void evict") :]
    assert "if a &lt; b &amp; " in comment and r"\u002a" not in comment
    assert "@deprecated" not in comment and "@param key the *" in comment


def test_empty_edit_keeps_the_text(review, java_file):
    review(java_file, "e", "", "the cache key", "a", "q")
    assert "* Uses key.\n     *\n     * @param key the cache key\n" in java_file.read_text()


def test_edit_that_the_encoding_cannot_hold_is_rejected(review, java_file):
    java_file.write_bytes(f"// größe\n{SOURCE}".encode("cp1252"))
    result = review(java_file, "e", "模型", "", "a", "q")
    assert "cannot write non-ASCII text" in result.err
    assert b"Uses key." in java_file.read_bytes()


def test_end_of_input_is_an_error_that_keeps_accepted_comments(review, java_file):
    result = review(java_file, "a", "e")
    assert (result.code, get_summaries(java_file)) == (2, ["Uses key."])
    assert "the input ended" in result.err


def test_interrupt_keeps_accepted_comments(review, java_file):
    result = review(java_file, "a", KeyboardInterrupt())
    assert (result.code, get_summaries(java_file)) == (130, ["Uses key."])


def test_file_modified_during_the_review_is_kept_and_the_comments_are_printed(review, java_file):
    def modify_file_and_quit():
        java_file.write_text(f"// new\n{SOURCE}")
        return "q"

    result = review(java_file, "e", "Drops one payload.", "", "a", modify_file_and_quit)
    assert (result.code, java_file.read_text()) == (2, f"// new\n{SOURCE}")
    assert "was modified" in result.err and "\n+     * Drops one payload.\n" in result.out


@pytest.mark.parametrize(
    ("options", "message"), [([], "needs a terminal"), (["--json"], "combined with --json")]
)
def test_non_interactive_use_is_an_error(namelens, java_file, options, message):
    result = namelens("document", "--interactive", *options, java_file)
    assert (result.code, result.out, java_file.read_text()) == (2, "", SOURCE)
    assert message in result.err


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudoterminal")
def test_terminal_starts_an_edit_with_the_current_text(java_file):
    controller, terminal = os.openpty()
    command = [sys.executable, "-m", "namelens.cli", "document", "--interactive", f"{java_file}:2"]
    with subprocess.Popen(command, stdin=terminal, stdout=terminal, stderr=terminal) as process:
        os.close(terminal)
        for prompt, answer in [
            (b"uit?", b"e"),
            (b"Uses key.", b" Twice."),
            (b"key:", b""),
            (b"uit?", b"a"),
        ]:
            output = b""
            while prompt not in output:
                output += os.read(controller, 4096)
            os.write(controller, answer + b"\n")
        assert process.wait(60) == 0
    os.close(controller)
    assert get_summaries(java_file) == ["Uses key. Twice."]
