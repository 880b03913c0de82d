"""The server in a workspace: the index, misleading names, renames and completions."""

import asyncio

import pytest
from fixtures import MISLEADING_SOURCE, make_counter_class, write_counter_classes
from lsp_client import start_client
from lsprotocol import types as lsp
from namelens.summarizers.storage import list_bundled_name_models
from pygls.exceptions import JsonRpcException

pytestmark = pytest.mark.usefixtures("stub_model")

SWAP_SOURCE = """class Sorter {
    /*é😀*/ private static void extracted(int[] array, int i, int j) {
        int temp = array[i]; array[i] = array[j]; array[j] = temp;
    }
    void flip(int[] pair) { extracted(pair, 0, 1); }
}
"""


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    return tmp_path_factory.mktemp("Zoë 模型")


@pytest.fixture(scope="module")
async def editor(root):
    async with start_client(folders=[root], commentLens=False) as client:
        yield client


async def test_index_tracks_files_workspace_folders_and_the_setting(tmp_path):
    first_root, second_root = tmp_path / "first", tmp_path / "second"
    [draft_path] = write_counter_classes(first_root, "Zoo", method="draft")
    neighbor_paths = write_counter_classes(second_root, "Aviary", "Farm")
    async with start_client(folders=[first_root], commentLens=False) as editor:
        editor.open_document(draft_path.read_text(), path=draft_path)
        assert "notchUp" not in (await editor.get_lens_titles())[0]
        added = [lsp.WorkspaceFolder(uri=second_root.as_uri(), name="second")]
        event = lsp.WorkspaceFoldersChangeEvent(added=added, removed=[])
        editor.client.workspace_did_change_workspace_folders(
            lsp.DidChangeWorkspaceFoldersParams(event=event)
        )
        await editor.wait_for_name("notchUp")

        editor.chooses_first = True
        response = await editor.execute_command("why", "draft")
        assert response["prediction"] == response["names"][0]["name"] == "notchUp"
        assert response["examples"][0]["match"] == "workspace"
        assert f"{neighbor_paths[0].as_uri()}#L5" in await editor.get_hover("draft")
        location = await editor.client.workspace_execute_command_async(
            lsp.ExecuteCommandParams(
                command="namelens.openExample", arguments=[response["examples"][0]]
            )
        )
        assert (location["uri"], location["range"]["start"]["line"]) == (
            neighbor_paths[0].as_uri(),
            4,
        )

        for path in write_counter_classes(second_root, "Aviary", "Farm", method="chalkUp"):
            identifier = lsp.TextDocumentIdentifier(uri=path.as_uri())
            editor.client.text_document_did_save(
                lsp.DidSaveTextDocumentParams(text_document=identifier)
            )
        await editor.wait_for_name("chalkUp")
        editor.configure(workspace=False)
        assert "chalkUp" not in (await editor.get_lens_titles())[0]


async def test_branch_switch_causes_one_index_refresh(editor, root):
    editor.open_document(make_counter_class("Zoo", method="draft"), path=root / "Zoo.java")
    editor.notify_files_changed(*write_counter_classes(root / "branch", "A", "B"))
    await editor.wait_for_name("notchUp")
    await editor.get_hover("draft")
    while not editor.refreshes.empty():
        editor.refreshes.get_nowait()
    for path in write_counter_classes(
        root / "branch", "A", "B", *(f"C{index}" for index in range(498)), method="chalkUp"
    ):
        editor.notify_files_changed(path)
    assert "notchUp" in await editor.get_hover("draft")
    await editor.refreshes.get()
    assert "chalkUp" in await editor.get_hover("draft")
    await asyncio.sleep(1.5)  # a second re-index would have followed by now
    assert editor.refreshes.empty()


async def test_killed_index_worker_restarts(editor, root):
    editor.open_document(make_counter_class("Park", method="draft"), path=root / "Park.java")
    editor.notify_files_changed(*write_counter_classes(root / "branch", "A", "B", method="chalkUp"))
    await editor.wait_for_name("chalkUp")
    [index_worker] = [child for worker in editor.process.children() for child in worker.children()]
    index_worker.kill()
    while index_worker.is_running():
        await asyncio.sleep(0.02)
    editor.replace_text("return", "return /* again */")
    assert "chalkUp" in (await editor.get_lens_titles())[0]


async def test_misleading_name_is_reported_until_fixed_or_ignored(editor, root):
    (root / "Box.java").write_text(MISLEADING_SOURCE)
    editor.open_document(MISLEADING_SOURCE, path=root / "Box.java")

    async def wait_for_findings(*names):
        ranges = list(map(editor.find_range, names))
        await editor.wait_until(lambda: [hint.range for hint in get_hints()] == ranges)

    def get_hints():
        return editor.get_diagnostics("wrong-field") + editor.get_diagnostics("prefix-mismatch")

    async def get_fixes(name):
        actions = await editor.get_code_actions(name)
        return {action.title: action for action in actions if isinstance(action, lsp.CodeAction)}

    await wait_for_findings("getWidth", "isEmpty")
    hint = get_hints()[1]
    assert (hint.severity, hint.message) == (
        lsp.DiagnosticSeverity.Hint,
        "`isEmpty` returns nothing",
    )
    assert list((await get_fixes("isEmpty"))["Rename to makeEmpty"].diagnostics) == [hint]
    titles = await editor.get_lens_titles()
    assert "Better name? makeEmpty 60%" in titles and "getHeight" not in titles[0]  # It is taken.
    editor.replace_text("void isEmpty", "void reset")
    await wait_for_findings("getWidth")
    [(title, fix)] = (await get_fixes("getWidth")).items()
    assert title == "Keep this name"
    await editor.client.workspace_execute_command_async(
        lsp.ExecuteCommandParams(command=fix.command.command, arguments=fix.command.arguments)
    )
    await wait_for_findings()
    (root / ".namelensignore").unlink()
    editor.notify_files_changed(root / ".namelensignore")
    await wait_for_findings("getWidth")
    for is_enabled, names in (("false", []), ("true", ["getWidth"])):
        (root / ".namelens.toml").write_text(f"[rules]\nwrong-field = {is_enabled}")
        editor.notify_files_changed(root / ".namelens.toml")
        await wait_for_findings(*names)
    editor.configure(misleadingNames=False)
    await wait_for_findings()
    editor.configure(misleadingNames=True)


async def test_stale_tag_has_a_versioned_quick_fix(editor):
    editor.open_document(
        "interface Kiln {\n    /** é😀 @param degrees heat */\n    void fire(int celsius);\n}"
    )
    await editor.wait_until(lambda: editor.get_diagnostics("stale-tag"))
    fix = (await editor.get_code_actions("degrees"))[0]
    [change] = fix.edit.document_changes
    assert list(fix.diagnostics) == editor.get_diagnostics("stale-tag")
    assert change.text_document.version == 1
    assert list(change.edits) == [lsp.TextEdit(editor.find_range("degrees"), "celsius")]


async def test_quick_fix_is_available_immediately_after_an_edit(editor):
    editor.open_document("interface Kiln {\n/** @param degrees heat */\nvoid fire(int celsius); }")
    await editor.wait_until(lambda: editor.get_diagnostics("stale-tag"))
    editor.replace_text("celsius", "kelvin")
    fix = (await editor.get_code_actions("degrees", editor.get_diagnostics("stale-tag")))[0]
    [change] = fix.edit.document_changes
    assert (change.text_document.version, change.edits[0].new_text) == (2, "kelvin")


async def test_placeholder_is_renamed_with_its_uses(editor):
    editor.open_document(SWAP_SOURCE)
    assert editor.initialized.capabilities.rename_provider is None
    fix = (await editor.get_code_actions("extracted"))[0]
    assert (fix.title, fix.kind) == ("Rename to swap", lsp.CodeActionKind.QuickFix)
    assert (await editor.execute_command("rename", "extracted"))["name"] == "swap"
    assert editor.edits[-1].text_document.version == 1
    assert editor.apply_text_edits(editor.edits[-1].edits) == SWAP_SOURCE.replace(
        "extracted", "swap"
    )


async def test_dismissing_the_rename_prompt_makes_no_edit(editor):
    editor.open_document(SWAP_SOURCE)
    editor.edits.clear()
    lens = (await editor.get_lenses())[0].command
    params = lsp.ExecuteCommandParams(command=lens.command, arguments=lens.arguments)
    assert await editor.client.workspace_execute_command_async(params) is None
    assert len(editor.message_requests[-1].actions) == 5 and not editor.edits


@pytest.mark.parametrize(
    ("method", "name", "reason"),
    [
        ("extracted", "flip", "clashes with the method flip on line 5"),
        ("flip", "turn", "not private"),
        ("flip", 3, "a string"),
    ],
)
async def test_rejected_rename_reports_the_reason_and_makes_no_edit(editor, method, name, reason):
    editor.open_document(SWAP_SOURCE)
    editor.edits.clear()
    with pytest.raises(JsonRpcException, match=reason):
        await editor.execute_command("rename", method, newName=name)
    assert not editor.edits


@pytest.mark.parametrize("typed_text", ["|", "getB|", "get|Wid"])
async def test_names_complete_a_declaration(editor, typed_text):
    source_with_cursor = f"class A {{ /*😀*/ public int {typed_text}() {{ return breadth; }} }}"
    editor.open_document(source_with_cursor.replace("|", ""))
    texts = await editor.get_completions(source_with_cursor.index("|"))
    assert len(texts) == 5 and texts[0] == source_with_cursor.replace(typed_text, "getBreadth")


@pytest.mark.parametrize(
    "typed_text", ["/**|", "/**| */", "/** |*/", "/**\r\n * |\r\n * @return\r\n */"]
)
async def test_summary_completes_a_javadoc(editor, typed_text):
    method = "public int getWidth() { return width; }\n /** Later. */ void g() {} }"
    editor.open_document(f"class A {{ {method}")
    summary = (await editor.execute_command("insertComment", "getWidth"))["comment"]
    source_with_cursor = f"class A {{\n {typed_text}\n {method}"
    editor.open_document(source_with_cursor.replace("|", ""))
    [text] = await editor.get_completions(source_with_cursor.index("|"))
    expected_comment = (
        typed_text.replace("|", summary) if "@" in typed_text else f"/** {summary} */"
    )
    assert text == source_with_cursor.replace(typed_text, expected_comment)


@pytest.mark.parametrize(
    "source_with_cursor",
    [
        "class A { int f() { return a *|; } }",
        "class A { int f() { return g|(); } }",
        "interface A { int f|(); }",
        "class A {\n /**|\n int field;\n int f() { return 1; } }",
        "class A {\n /**| Written. */\n int f() { return 1; } }",
        "class A {\n /** Written. *|/\n int f() { return 1; } }",
    ],
)
async def test_nothing_is_completed_elsewhere(editor, source_with_cursor):
    editor.open_document(source_with_cursor.replace("|", ""))
    assert await editor.get_completions(source_with_cursor.index("|")) == []


async def test_comparison_is_in_the_response_and_the_hover(editor):
    editor.open_document(SWAP_SOURCE)
    models = (await editor.execute_command("compare", "extracted"))["models"]
    assert [result["model"] for result in models] == list_bundled_name_models()
    hover = await editor.get_hover("extracted")
    assert all(f"- {result['model']}: `{result['prediction']}`" in hover for result in models)


async def test_selection_in_any_language_is_summarized(editor):
    selection = "fn total(values: &[i32]) -> i32 { values.iter().sum() }"
    editor.open_document(f"// 😀\n{selection}\nint f() {{ return 1; }}", "rust")
    assert await editor.get_lens_titles() == []
    [action] = await editor.get_code_actions(selection)

    async def get_summary(arguments):
        params = lsp.ExecuteCommandParams(command=action.command, arguments=arguments)
        return (await editor.client.workspace_execute_command_async(params))["summary"]

    summary = await get_summary(action.arguments)
    assert summary == await get_summary([{"text": selection}])
    assert summary in editor.client.messages[-1].message
