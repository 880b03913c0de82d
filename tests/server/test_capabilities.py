"""The server uses only the capabilities that the client declares."""

import asyncio
from pathlib import PurePath

import pytest
from fixtures import write_counter_classes
from lsp_client import start_client
from lsprotocol import types as lsp
from namelens.server.markup import select_formatter
from pygls.exceptions import JsonRpcException

pytestmark = pytest.mark.usefixtures("stub_model")

SOURCE = """class Sorter {
    private static void extracted(int[] array, int i, int j) {
        int temp = array[i]; array[i] = array[j]; array[j] = temp;
    }
}
"""
MARKDOWN, PLAIN_TEXT = lsp.MarkupKind.Markdown, lsp.MarkupKind.PlainText


@pytest.fixture(scope="module")
async def minimal_editor():
    overrides = {"text_document.hover": None, "workspace.apply_edit": None}
    async with start_client(lenses=True, capability_overrides=overrides, threshold=0) as editor:
        yield editor


@pytest.mark.parametrize(
    ("content_formats", "expected_kind", "expected_text"),
    [
        (None, PLAIN_TEXT, "a_b <T>"),
        ([], PLAIN_TEXT, "a_b <T>"),
        ([PLAIN_TEXT, MARKDOWN], PLAIN_TEXT, "a_b <T>"),
        ([MARKDOWN, PLAIN_TEXT], MARKDOWN, r"a\_b \<T\>"),
    ],
)
def test_preferred_content_format_is_selected(content_formats, expected_kind, expected_text):
    formatter = select_formatter(content_formats)
    assert (formatter.kind, formatter.format_text("a_b <T>")) == (expected_kind, expected_text)


async def test_plain_text_hover_has_no_markdown(minimal_editor):
    editor = minimal_editor
    editor.open_document("int f() { return width; }")
    response = await editor.execute_command("why", "f()")
    params = lsp.HoverParams(text_document=editor.document, position=editor.find_range("f(").start)
    contents = (await editor.client.text_document_hover_async(params)).contents
    assert contents.kind == PLAIN_TEXT
    assert f"{response['prediction']}: Because it returns width." in contents.value
    assert response["examples"][0]["url"] in contents.value
    text = contents.value.replace("/**", "")  # the delimiter of the suggested comment
    assert not any(markup in text for markup in ("**", "`", "](", "\\"))


async def test_without_apply_edit_no_edit_is_offered_or_sent(minimal_editor):
    editor = minimal_editor
    editor.open_document(SOURCE)
    lens_commands = {lens.command and lens.command.command for lens in await editor.get_lenses()}
    assert lens_commands == {"namelens.why"}
    titles = [action.title for action in await editor.get_code_actions("extracted")]
    assert titles and not any(title.startswith("Rename") or "Insert" in title for title in titles)
    for command in ("rename", "insertComment"):
        with pytest.raises(JsonRpcException, match="does not support workspace/applyEdit"):
            await editor.execute_command(command, "extracted")
    assert not editor.edits


@pytest.mark.parametrize("prefix", ["", "sw", "extracted"])
async def test_every_name_completion_matches_the_typed_prefix(minimal_editor, prefix):
    editor = minimal_editor
    editor.open_document(SOURCE.replace("extracted", prefix))
    position = editor.find_range("(int[]").start
    params = lsp.CompletionParams(text_document=editor.document, position=position)
    items = await editor.client.text_document_completion_async(params)
    assert len(items) == 5
    for item in items:
        assert item.filter_text.startswith(prefix) and item.filter_text.endswith(item.label)


@pytest.mark.parametrize("client_name", [None, "helix"])
async def test_example_location_is_shown_without_the_show_document_capability(
    tmp_path, client_name
):
    [draft_path] = write_counter_classes(tmp_path, "Zoo", method="draft")
    example_path, _ = write_counter_classes(tmp_path, "Aviary", "Farm")
    async with start_client(
        folders=[tmp_path],
        capability_overrides={"window.show_document": None},
        client_name=client_name,
        commentLens=False,
    ) as editor:
        editor.open_document(draft_path.read_text(), path=draft_path)
        await editor.wait_for_name("notchUp")
        editor.chooses_first = True
        await editor.execute_command("why", "draft")
        async with asyncio.timeout(30):
            while not (editor.client.messages or editor.client.shown_documents):
                await asyncio.sleep(0.02)
        messages = [message.message for message in editor.client.messages]
        shown_uris = [document.uri for document in editor.client.shown_documents]
        if client_name == "helix":
            assert (messages, shown_uris) == ([], [example_path.as_uri()])
        else:
            assert (messages, shown_uris) == ([f"namelens: notchUp is at {example_path}:5"], [])


def send_watched_event(editor, path, watch_kind, change_type):
    """Send the event, as a client does, only if a registered watcher matches it."""
    [registration] = editor.registrations
    if any(
        PurePath(path).full_match(watcher["globPattern"]) and watcher.get("kind", 7) & watch_kind
        for watcher in registration.register_options["watchers"]
    ):
        changes = [lsp.FileEvent(uri=path.as_uri(), type=change_type)]
        editor.client.workspace_did_change_watched_files(
            lsp.DidChangeWatchedFilesParams(changes=changes)
        )


@pytest.mark.parametrize("has_watchers", [True, False])
async def test_moved_directory_is_indexed(tmp_path, has_watchers):
    root, outside_directory = tmp_path / "workspace", tmp_path / "outside"
    [draft_path] = write_counter_classes(root, "Zoo", method="draft")
    write_counter_classes(outside_directory / "nested", "Aviary", "Farm")
    watcher_capability = lsp.DidChangeWatchedFilesClientCapabilities(
        dynamic_registration=has_watchers
    )
    overrides = {"workspace.did_change_watched_files": watcher_capability}
    async with start_client(
        folders=[root], capability_overrides=overrides, commentLens=False
    ) as editor:
        editor.open_document(draft_path.read_text(), path=draft_path)
        await asyncio.wait_for(editor.refreshes.get(), 60)  # the initial index is complete
        await editor.wait_for_name("notchUp", is_expected=False)
        inside_directory = outside_directory.rename(root / "moved")
        if has_watchers:
            send_watched_event(
                editor, inside_directory, lsp.WatchKind.Create, lsp.FileChangeType.Created
            )
        else:
            moved_file = inside_directory / "nested" / "Farm.java"
            editor.open_document(moved_file.read_text(), path=moved_file)
            editor.open_document(draft_path.read_text(), path=draft_path)
        await editor.wait_for_name("notchUp")
        if has_watchers:
            inside_directory.rename(outside_directory)
            send_watched_event(
                editor, inside_directory, lsp.WatchKind.Delete, lsp.FileChangeType.Deleted
            )
            await editor.wait_for_name("notchUp", is_expected=False)
