"""The unified diff of `document`."""

import subprocess

from hypothesis import given
from hypothesis import strategies as st
from namelens.cli.document import format_hunks
from namelens.syntax.edits import Edit, apply_edits

FRAGMENTS = st.sampled_from(["a", "b\n", "\r\n", "\r", "c\n" * 7])


@given(st.lists(FRAGMENTS, min_size=1).map("".join), st.data())
def test_patch_applies_the_same_edits(tmp_path_factory, text, data):
    starts = sorted(data.draw(st.sets(st.integers(0, len(text)), min_size=1, max_size=5)))
    ends = [*starts[1:], len(text)]
    edits = [
        Edit(start, min(start + data.draw(st.integers(0, 3)), end), "+" + data.draw(FRAGMENTS))
        for start, end in zip(starts, ends, strict=True)
    ]
    path = tmp_path_factory.mktemp("patched") / "file"
    path.write_bytes(text.encode())
    diff = "--- a\n+++ a\n" + "".join(format_hunks(text, edits))
    result = subprocess.run(["patch", "--binary", path], input=diff.encode(), capture_output=True)
    assert result.returncode == 0 and b"Hunk" not in result.stdout  # neither offset nor fuzz
    assert path.read_bytes().decode() == apply_edits(text, edits)


def test_each_of_thousands_of_comments_is_one_added_line():
    method = " int f() {\n  a();\n }\n" + "\n" * 5
    edits = [
        Edit(offset, offset, "/** It. */\n ")
        for offset in range(1, 10_000 * len(method), len(method))
    ]
    lines = list(format_hunks(method * 10_000, edits))
    assert lines[:3] == ["@@ -1,3 +1,4 @@\n", "+ /** It. */\n", "  int f() {\n"]
    assert [line for line in lines if line[0] in "+-"] == ["+ /** It. */\n"] * 10_000
