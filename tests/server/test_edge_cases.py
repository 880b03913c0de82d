"""Unusual sources, URIs and workspace folders."""

import asyncio
import os

import pytest
from fixtures import (
    OVER_LIMIT_SOURCES,
    UNSUPPORTED_SYNTAX,
    make_counter_class,
    write_counter_classes,
)
from lsp_client import start_client
from pygls.exceptions import JsonRpcException

pytestmark = pytest.mark.usefixtures("stub_model")

SOURCE = "class Shelf {\n    int getDepth() {\n        return größe;\n    }\n}\n"
PRINTING_MODEL = """import os

def predict_names(methods):
    print("Content-Length: 9")
    os.write(1, b"noise")
    return [[{"name": "linked" if "[run" in text else "bare", "probability": 1}] for text in methods]

def load():
    return predict_names
"""


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = tmp_path_factory.mktemp("work") / "C# 100%25 Zoë"
    write_counter_classes(root, "Aviary", "Farm")
    return root


@pytest.fixture(scope="module")
async def editor(root):
    async with start_client(folders=[root], commentLens=False) as client:
        yield client


async def test_workspace_folder_with_reserved_uri_characters_is_indexed(editor, root):
    editor.open_document(make_counter_class("Zoo", method="draft"), path=root / "Zoo.java")
    await editor.wait_for_name("notchUp")
    assert "/C%23%20100%2525%20Zo%C3%AB/" in editor.uri


async def test_syntax_missing_from_the_grammar_is_named_and_explained(editor):
    editor.open_document(UNSUPPORTED_SYNTAX)
    assert (await editor.get_lens_titles()).count("Explain") == 4
    for name in ("sort", "place", "count", "getWidth"):
        response = await editor.execute_command("explain", name)
        assert response["name"] == name and response["sufficient"]
    assert "width" in [feature["text"] for feature in response["features"]]


@pytest.mark.parametrize(
    ("text", "method_count"),
    [
        ("int one(){return 1;}", 1),
        ("", 0),
        ("@Data abstract class A { int x; A() {} abstract int f(); }", 0),
        ('String f() { return "\x00" + name; }\x1a', 1),
    ],
)
async def test_only_methods_with_a_body_get_code_lenses(editor, text, method_count):
    editor.client.messages.clear()
    editor.open_document(text)
    assert (await editor.get_lens_titles()).count("Explain") == method_count
    assert not editor.client.messages


@pytest.mark.parametrize(
    "text",
    [
        f"\ufeff{SOURCE}",
        SOURCE.replace("\n", "\r\n").replace("    ", "\t"),
        SOURCE.replace("\n", "\r").rstrip(),
    ],
)
async def test_bom_tabs_and_line_endings_do_not_change_the_result(editor, text):
    async def get_results():
        response = await editor.execute_command("explain", "getDepth")
        assert editor.find_range("größe") in [
            diagnostic.range for diagnostic in editor.get_diagnostics("key-feature")
        ]
        return await editor.get_lens_titles(), response["sufficient"], response["remainder"]

    editor.open_document(SOURCE)
    expected = await get_results()
    editor.open_document(text)
    assert await get_results() == expected


@pytest.mark.parametrize(
    "uri", ["untitled:Untitled-1", "file://server/share/a.cpp", "vscode-vfs://github/a/"]
)
async def test_document_without_a_local_file_can_be_edited(editor, uri):
    editor.open_document("int area() { return w * h; }", "cpp", uri=uri)
    await editor.execute_command("insertComment", "area")
    assert editor.edits[-1].text_document.uri == uri


async def test_comment_for_a_concurrently_modified_method_is_rejected(editor):
    editor.open_document("class A { int g() { return original(1); } }")
    editor.edits.clear()
    with editor.pause_workers():  # so that the edit arrives before the model's result
        request = editor.execute_command("insertComment", "g()")
        editor.replace_text("original", "changed")
        assert await editor.get_hover("changed") is None
    with pytest.raises(JsonRpcException, match="modified during the request"):
        await request
    assert not editor.edits


async def test_model_may_write_to_stdout_and_literals_are_escaped(tmp_path, monkeypatch):
    (tmp_path / "noisy.py").write_text(PRINTING_MODEL)
    package = tmp_path / "noisy-1.0.dist-info"
    package.mkdir()
    (package / "METADATA").write_text("Name: noisy\nVersion: 1.0\n")
    (package / "entry_points.txt").write_text("[namelens.models]\nnoisy = noisy:load\n")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    async with start_client(model="noisy") as editor:
        editor.open_document('String f() { return "[run](command:x) <b> \x1b"; }')
        assert (await editor.execute_command("explain", "f()"))["prediction"] == "linked"
        assert "[run] (command:x)" in editor.client.messages[-1].message
        assert '`"[run](command:x) <b> \\x1b"`' in await editor.get_hover('"[run')


@pytest.mark.parametrize("reason", OVER_LIMIT_SOURCES)
async def test_over_limit_source_gets_an_error(editor, reason):
    editor.open_document(OVER_LIMIT_SOURCES[reason])
    with pytest.raises(JsonRpcException, match=reason):
        await asyncio.wait_for(editor.execute_command("explain", "f()"), 30)


async def test_hover_works_in_a_file_of_fifty_thousand_lines(editor):
    method = "  int f{}() {{\n" + "    count++;\n" * 47 + "    return count;\n  }}\n"
    editor.open_document("class A {\n" + "".join(map(method.format, range(1000))) + "}")
    assert "1. `" in await asyncio.wait_for(editor.get_hover("f999"), 60)
