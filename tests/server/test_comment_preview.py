"""Reading a doc comment before it is inserted: the hover, suggestComment and documentFile."""

import pytest
from lsp_client import start_client
from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException

pytestmark = pytest.mark.usefixtures("stub_model")

SOURCE = """class Cache {
\t/*😀*/ public void evict(String key) { map.remove(key); }

\tpublic int getWidth() { return width; }

\t/** Already documented. */
\tpublic void touch(String key) { map.get(key); }

\tpublic void store(String payload) { map.put(payload); }
}
""".replace("\n", "\r\n")


@pytest.fixture(scope="module")
async def editor():
    async with start_client() as client:
        yield client


def document_file(editor, argument):
    params = lsp.ExecuteCommandParams(command="namelens.documentFile", arguments=[argument])
    return editor.client.workspace_execute_command_async(params)


def parse_edit(edit):
    start, end = (lsp.Position(**edit["range"][key]) for key in ("start", "end"))
    return lsp.TextEdit(range=lsp.Range(start=start, end=end), new_text=edit["newText"])


async def test_hover_and_suggestion_show_the_comment_that_is_inserted(editor):
    editor.open_document(SOURCE)
    editor.edits.clear()
    response = await editor.execute_command("suggestComment", "evict")
    text = response.pop("text")
    assert response == {"uri": editor.uri, "version": 1, "name": "evict", "probability": 0.5}
    assert text.startswith("/**\n * Uses key.\n *\n * @param key ") and text.endswith("\n */")
    assert f"```java\n{text}\n```" in await editor.get_hover("evict")
    assert not editor.edits
    await editor.execute_command("insertComment", "evict")
    assert editor.edits[0].edits[0].new_text == f"{text}\n".replace("\n", "\r\n\t")


async def test_docstring_is_shown_without_its_indentation(editor):
    editor.open_document("class A:\n    def area(self, size):\n        return size**2\n", "python")
    text = (await editor.execute_command("suggestComment", "area"))["text"]
    assert text == '"""Uses size.\n\nArgs:\n    size: The size.\n"""'


async def test_documented_method_gets_a_summary_but_no_suggestion(editor):
    editor.open_document(SOURCE)
    assert "Doc comment (50%): Uses key." in await editor.get_hover("touch")
    with pytest.raises(JsonRpcException, match="touch already has a doc comment"):
        await editor.execute_command("suggestComment", "touch")


async def test_document_file_returns_independent_edits_and_applies_none(editor):
    editor.open_document(SOURCE)
    editor.replace_text("Cache", "Store")
    editor.edits.clear()
    response = await document_file(editor, {"uri": editor.uri})
    assert (response["uri"], response["version"], editor.edits) == (editor.uri, 2, [])
    assert [comment["name"] for comment in response["comments"]] == ["evict", "store"]
    for comment in response["comments"]:
        name, indented = comment["name"], comment["text"].replace("\n", "\r\n\t")
        assert lsp.Position(**comment["position"]) == editor.find_range(name).start
        assert editor.apply_text_edits([parse_edit(comment["edit"])]) == editor.text.replace(
            f"public void {name}", f"{indented}\r\n\tpublic void {name}"
        )


@pytest.mark.parametrize(
    ("argument", "message"),
    [({}, "takes one argument"), ({"uri": "file:///Closed.java"}, "is not an open")],
)
async def test_document_file_rejects_an_invalid_argument(editor, argument, message):
    with pytest.raises(JsonRpcException, match=message):
        await document_file(editor, argument)
