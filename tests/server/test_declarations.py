"""Java constructors and methods without a body get doc comments, and no name advice."""

import pytest
from lsp_client import start_client
from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException

pytestmark = pytest.mark.usefixtures("stub_model")

SOURCE = """abstract class Cache {
    public Cache(int capacity) { this.capacity = capacity; }

    public abstract Entry evict(String payload);
}
"""


@pytest.fixture(scope="module")
async def editor():
    async with start_client() as client:
        yield client


async def test_only_the_comment_lens_is_shown(editor):
    editor.open_document(SOURCE)
    await editor.get_hover("evict")  # awaits the comment
    [title] = [title for title in await editor.get_lens_titles() if title]
    assert title.startswith("Add doc: ")


@pytest.mark.parametrize(("target", "has_result"), [("Cache(", False), ("evict", True)])
async def test_comment_commands_apply_and_name_commands_do_not(editor, target, has_result):
    editor.open_document(SOURCE)
    text = (await editor.execute_command("suggestComment", target))["text"]
    assert "@param" in text and ("@return" in text) == has_result
    hover = await editor.get_hover(target)
    assert text in hover and "1. " not in hover
    titles = [action.title for action in await editor.get_code_actions(target)]
    assert [title for title in titles if "Summarize" not in title] == [
        "namelens: Insert doc comment"
    ]
    with pytest.raises(JsonRpcException, match="gets only a doc comment"):
        await editor.execute_command("explain", target)


async def test_document_file_includes_an_abstract_method(editor):
    editor.open_document(SOURCE)
    params = lsp.ExecuteCommandParams("namelens.documentFile", arguments=[{"uri": editor.uri}])
    response = await editor.client.workspace_execute_command_async(params)
    assert [comment["name"] for comment in response["comments"]] == ["evict"]


@pytest.mark.parametrize("declaration", ["public Cache", "public abstract"])
async def test_completion_offers_a_summary_but_no_name(editor, declaration):
    text = SOURCE.replace(declaration, f"/**\n    {declaration}")
    editor.open_document(text)
    [completed_text] = await editor.get_completions(text.index("/**") + 3)
    assert "/** Uses " in completed_text
    editor.open_document(SOURCE)
    assert not await editor.get_completions(SOURCE.index("(", SOURCE.index(declaration)))
