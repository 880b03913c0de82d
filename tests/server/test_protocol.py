"""The LSP requests and commands, without a workspace."""

import asyncio
import re
import subprocess
import sys
from concurrent.futures import Future

import psutil
import pytest
from lsp_client import start_client
from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException

pytestmark = pytest.mark.usefixtures("stub_model")

SOURCE = """class Shelf {
    public int getWidth() { return width; }

    /*é😀*/ public int getDepth() { return height; }

    @Override public int size() { return height; }
}
"""
SLOW_SOURCE = "class A { int f() {" + "sleep(1); " * 300 + "} }"
UNDOCUMENTED_SOURCE = (
    "class A {\n\tpublic boolean has(Object key) { return map.containsKey(key); }\r\n}"
)


@pytest.fixture(scope="module")
async def editor():
    async with start_client() as client:
        yield client


def parse_range(value):
    return lsp.Range(**{end: lsp.Position(**value[end]) for end in ("start", "end")})


def strip_percentages(titles):
    return [re.sub(r" \d+%", "", title) for title in titles]


async def test_each_method_has_code_lenses(editor):
    editor.open_document(SOURCE)
    titles = [title for title in await editor.get_lens_titles() if not title.startswith("Add doc")]
    assert strip_percentages(titles) == [
        *("✓ name agrees", "Explain"),
        *("Better name? getHeight", "Explain"),
        *("predicted getHeight", "Explain"),  # no rename is recommended for an override
    ]
    assert titles[0].endswith(" 90%")


async def test_hover_has_the_alternatives_and_the_comment(editor):
    editor.open_document(SOURCE)
    hover = await editor.get_hover("getWidth")
    assert re.search(r"1\. `getWidth` \d+% \(current name\)", hover)
    assert "5. `" in hover and re.search(
        r"Doc comment \(50%\):\s+```java\s.* width\.", hover, re.DOTALL
    )
    assert await editor.get_hover("return width") is None


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-32"])
async def test_ranges_cover_their_tokens_after_edits(encoding):
    async with start_client(encoding) as editor:
        assert editor.initialized.capabilities.position_encoding == encoding
        editor.open_document("// \f \u2028 \x85\r" + SOURCE)
        editor.replace_text("return height", "/*😀*/ return breadth")
        assert editor.find_range("getDepth") in [lens.range for lens in await editor.get_lenses()]
        response = await editor.execute_command("explain", "getDepth")
        assert response["prediction"] == "getBreadth"
        features = {
            feature["text"]: parse_range(feature["range"]) for feature in response["features"]
        }
        assert features["breadth"] == editor.find_range("breadth")
        assert list(map(parse_range, response["region"])) == [editor.find_range("return breadth;")]


async def test_key_features_are_hints_until_the_next_edit(editor):
    editor.open_document(SOURCE)
    response = await editor.execute_command("explain", "getDepth")
    hints = editor.get_diagnostics("key-feature")
    assert [hint.range for hint in hints] == [
        parse_range(feature["range"]) for feature in response["features"]
    ]
    assert {hint.severity for hint in hints} == {lsp.DiagnosticSeverity.Hint}
    assert "`getHeight`: Because it returns `height`." in await editor.get_hover("height")
    editor.replace_text("Shelf", "Rack")
    assert await editor.get_hover("height") is None
    assert not editor.get_diagnostics("key-feature")


async def test_comment_can_be_explained(editor):
    editor.open_document(SOURCE)
    response = await editor.execute_command("explain", "getWidth", comment=True)
    assert response["task"] == "comment" and response["prediction"].endswith(".")
    assert {"getWidth", "width"} & {feature["text"] for feature in response["features"]}


async def test_incomplete_code_keeps_its_lenses(editor):
    editor.open_document(SOURCE)
    stale_lens = (await editor.get_lenses())[0]
    editor.replace_text("return height;", "if (")
    assert (await editor.get_lens_titles()).count("Explain") == 3
    assert await editor.client.code_lens_resolve_async(stale_lens) == stale_lens
    assert (await editor.execute_command("explain", "getDepth"))["prediction"]


async def test_explanation_reports_progress_is_preempted_and_can_be_cancelled(editor):
    editor.open_document(SLOW_SOURCE)
    editor.client.progress_reports.clear()
    progress_started = asyncio.ensure_future(editor.client.wait_for_notification(lsp.PROGRESS))
    await asyncio.sleep(0)
    request = editor.execute_command("explain", "f()", request_id="slow", thorough=True)
    await progress_started
    editor.open_document("int f() { return breadthOfShelf; }")
    assert "getBreadthOfShelf" in (await editor.get_lens_titles())[0]
    assert not request.done()
    editor.client.cancel_request(lsp.CancelParams(id="slow"))
    with pytest.raises(JsonRpcException) as exception_info:
        await request
    assert exception_info.value.code == lsp.LSPErrorCodes.RequestCancelled
    [reports] = editor.client.progress_reports.values()
    assert (reports[0].kind, reports[-1].kind) == ("begin", "end")
    # The cancelled job no longer occupies the worker.
    assert await asyncio.wait_for(editor.execute_command("explain", "f()"), 20)


async def test_comment_lens_comes_after_the_names_and_inserts_javadoc(editor):
    editor.open_document(UNDOCUMENTED_SOURCE)
    while not editor.refreshes.empty():
        editor.refreshes.get_nowait()
    editor.configure(threshold=0)
    assert not any(title.startswith("Add doc") for title in await editor.get_lens_titles())
    while not (await editor.get_lens_titles())[-1].startswith("Add doc: "):
        await editor.refreshes.get()
    editor.configure(threshold=0.2)
    summary = (await editor.execute_command("insertComment", "has"))["comment"]
    [edit] = editor.edits[-1].edits
    assert edit.range.start == edit.range.end == editor.find_range("public").start
    opening, tags = edit.new_text.split("\r\n\t *\r\n")
    assert opening == f"/**\r\n\t * {summary}"
    assert re.fullmatch(r"\t \* @param key \w.*\r\n\t \* @return \w.*\r\n\t \*/\r\n\t", tags)


async def test_comment_is_inserted_at_the_new_position_after_a_concurrent_edit(editor):
    editor.open_document("class A {\n  int g() { return compute(1); }\n}")
    await editor.execute_command("explain", "g()")  # starts the worker without caching a comment
    with editor.pause_workers():  # so that the edit arrives before the model's result
        request = editor.execute_command("insertComment", "g()")
        editor.replace_text("class A {", "// above\nclass A {")
        assert await editor.get_hover("above") is None
    await request
    change = editor.edits[-1]
    assert change.text_document.version == 2
    assert change.edits[0].range.start == editor.find_range("int g").start


@pytest.mark.parametrize(
    ("language", "text", "comment_prefix"),
    [
        ("python", "def area(w, h):\n    return w * h\n", '"""'),
        ("cpp", "int area(const Rect& box) { return box.w * box.h; }", "/**"),
    ],
)
async def test_other_languages_get_comment_lenses(editor, language, text, comment_prefix):
    editor.open_document(text, language)
    editor.configure(threshold=0)
    while not (await editor.get_lens_titles())[-1].startswith("Add doc"):
        await editor.refreshes.get()
    editor.replace_text(" * ", " * 2 * ")
    # A placeholder lens remains while the comment is recomputed.
    assert (await editor.get_lens_titles())[-1] == "Add doc: …"
    editor.configure(threshold=0.2)
    await editor.execute_command("insertComment", "area")
    assert editor.edits[-1].edits[0].new_text.strip().startswith(comment_prefix)


async def test_why_lists_training_methods(editor):
    editor.open_document(SOURCE)
    response = await editor.execute_command("why", "getWidth")
    example = response["examples"][0]
    assert len(response["examples"]) == 5
    assert (example["name"], example["match"]) == ("getWidth", "same-name")
    assert example["url"] in await editor.get_hover("getWidth")
    assert len(editor.message_requests[-1].actions) == 5


@pytest.mark.parametrize(
    "arguments",
    [
        None,
        [],
        [None],
        [{"uri": 1}],
        [{"uri": "file:///no.java", "position": {"line": 0, "character": 0}}],
    ],
)
async def test_bad_arguments_get_a_response_and_a_message(editor, arguments):
    editor.client.messages.clear()
    params = lsp.ExecuteCommandParams(command="namelens.explain", arguments=arguments)
    with pytest.raises(JsonRpcException) as exception_info:
        await editor.client.workspace_execute_command_async(params)
    assert exception_info.value.message in editor.client.messages[-1].message


async def test_chosen_example_opens_with_its_features_as_hints(tmp_path, monkeypatch):
    monkeypatch.setenv("NAMELENS_DOWNLOADS", tmp_path.as_uri())
    async with start_client() as editor:
        editor.open_document(SOURCE)
        example = (await editor.execute_command("why", "getWidth"))["examples"][0]
        mirror_path = tmp_path / example["repository"] / example["commit"] / example["path"]
        mirror_path.parent.mkdir(parents=True)
        mirror_path.write_text("\n" * (example["line"] - 1) + "int getWidth() { return size; }")
        editor.chooses_first = True
        await editor.execute_command("why", "getWidth")
        await editor.wait_until(lambda: len(editor.client.diagnostics) == 2)
        [shown_document] = editor.client.shown_documents
        assert shown_document.selection.start.line == example["line"] - 1
        assert len(editor.client.diagnostics[shown_document.uri]) == len(example["features"])


async def test_out_of_range_position_and_malformed_parameters_get_errors(editor):
    editor.open_document(SOURCE)
    with pytest.raises(JsonRpcException, match="no method on line 100"):
        await editor.execute_command("explain", "Shelf", position={"line": 99, "character": 0})
    protocol = editor.client.protocol
    protocol._request_futures["bad"] = response = Future()
    protocol._send_data(
        {"jsonrpc": "2.0", "id": "bad", "method": "textDocument/hover", "params": 3}
    )
    with pytest.raises(JsonRpcException):
        await asyncio.wrap_future(response)


async def test_settings_apply_without_a_restart(editor):
    editor.open_document(SOURCE)
    editor.configure(quiet=True, commentLens=False)
    assert strip_percentages(await editor.get_lens_titles()) == [
        "Better name? getHeight",
        "Explain",
    ]
    editor.configure(quiet=False, threshold=1, explainLens=False)
    assert (await editor.get_lens_titles()) == ["✓ name agrees 90%"]
    assert "getHeight" in await editor.get_hover("getDepth")
    editor.configure(threshold="high")
    assert len(await editor.get_lens_titles()) == 1
    assert "threshold must be from 0 to 1" in editor.client.messages[-1].message
    editor.configure(enabled=False)
    assert await editor.get_lens_titles() == []
    editor.configure(enabled=True, threshold=0.2, commentLens=True, explainLens=True)


async def test_killed_worker_fails_one_request_and_restarts(editor):
    editor.open_document(SLOW_SOURCE)
    await editor.get_lenses()
    request = editor.execute_command("explain", "f()", thorough=True)
    await editor.client.wait_for_notification(lsp.PROGRESS)
    for worker in editor.process.children():
        worker.kill()
    with pytest.raises(JsonRpcException, match="ended unexpectedly"):
        await request
    editor.open_document(SOURCE)
    assert (await editor.execute_command("explain", "getWidth"))["prediction"] == "getWidth"


async def test_editor_without_lenses_gets_hints_and_actions():
    async with start_client(lenses=False) as editor:
        editor.open_document(SOURCE)
        params = lsp.InlayHintParams(text_document=editor.document, range=editor.find_range(SOURCE))
        hints = await editor.client.text_document_inlay_hint_async(params)
        assert strip_percentages([hints[1].label]) == ["Better name? getHeight"]
        assert hints[0].position == editor.find_range("return width; }").end

        async def get_commands(substring):
            actions = await editor.get_code_actions(substring)
            return {action.command.removeprefix("namelens.") for action in actions}

        common_commands = {"explain", "why", "compare", "summarize"}
        assert await get_commands("width") == {*common_commands, "insertComment", "rename"}
        assert await get_commands("size") == common_commands
        assert await get_commands("getDepth") == {
            *common_commands,
            "insertComment",
            "rename",
            "keepName",
        }


async def test_client_that_cannot_refresh_resolves_comment_lenses():
    async with start_client(lenses=True, threshold=0) as editor:
        editor.open_document(UNDOCUMENTED_SOURCE)
        unresolved = (await editor.get_lenses())[-1]
        assert unresolved.command is None
        resolved = await editor.client.code_lens_resolve_async(unresolved)
        assert resolved.command.title.startswith("Add doc: ")
        editor.replace_text(UNDOCUMENTED_SOURCE, "class A {}")
        assert (await editor.client.code_lens_resolve_async(unresolved)).command.title == ""


async def test_unknown_model_is_reported_once_and_a_valid_one_recovers():
    async with start_client(model="nope") as editor:
        editor.open_document(SOURCE)
        assert await editor.get_lens_titles() == await editor.get_lens_titles() == []
        [message] = editor.client.messages
        assert "unknown model 'nope'" in message.message
        editor.configure(model="default")
        assert await editor.get_lens_titles()


async def test_server_and_workers_exit_with_the_client():
    client_process = subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE)
    async with start_client(process_id=client_process.pid) as editor:
        editor.open_document(SLOW_SOURCE)
        await editor.get_lenses()
        # These requests take longer than the server's poll interval.
        request = asyncio.gather(
            *(editor.execute_command("explain", "f()", thorough=True) for _ in range(40))
        )
        workers = editor.process.children()
        assert workers and not any(
            "torch" in mapping.path for mapping in editor.process.memory_maps()
        )
        client_process.communicate(b"\n")
        with pytest.raises(RuntimeError, match="exited"):
            await asyncio.wait_for(request, 10)
        async with asyncio.timeout(10):
            while any(map(is_running, workers)):
                await asyncio.sleep(0.05)


def is_running(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
