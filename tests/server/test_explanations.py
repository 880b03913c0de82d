"""The explain lens, and the summary and contrast of an explanation."""

import asyncio

import pytest
from lsp_client import start_client
from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException

pytestmark = pytest.mark.usefixtures("stub_model")

SOURCE = """class Shelf {
    int getWidth() { return width; }

    int getDepth() { return height; }

    void idle() {}
}
"""


@pytest.fixture(scope="module")
async def editor():
    async with start_client(commentLens=False) as client:
        yield client


async def get_row(editor, name):
    """Return the title and command of each code lens of the method `name`."""
    lenses = (lens for lens in await editor.get_lenses() if lens.range == editor.find_range(name))
    return [(lens.command.title, lens.command.command) for lens in lenses]


async def test_method_without_a_suggestion_has_only_the_explain_lens(editor):
    editor.open_document(SOURCE)
    assert await get_row(editor, "idle") == [("Explain", "namelens.why")]
    editor.configure(whyLens=True)
    row = await get_row(editor, "idle")
    editor.configure(whyLens=False)
    assert row == [("Explain", "namelens.explain"), ("Why", "namelens.why")]


async def test_why_gives_the_summary_key_features_and_examples_together(editor):
    editor.open_document(SOURCE)
    response = await editor.execute_command("why", "getDepth")
    assert response["summary"] == "Because it returns `height`"
    assert editor.find_range("height") in [
        hint.range for hint in editor.get_diagnostics("key-feature")
    ]
    hover = await editor.get_hover("getDepth")
    assert "`getHeight`: Because it returns `height`." in hover
    assert "named like the prediction" in hover and "same-name" not in hover
    assert "oov" not in hover and "□ is a masked token" in hover
    prompt = editor.message_requests[-1]
    assert response["summary"] in prompt.message
    assert len(prompt.actions) == len(response["examples"]) == 5


@pytest.mark.parametrize("command", ["explain", "why"])
async def test_a_client_with_its_own_views_gets_the_region_before_the_response(command):
    regions = []
    async with start_client(commentLens=False, ownViews=True) as editor:
        editor.client.feature("namelens/region")(lambda params: regions.append(params))
        editor.open_document(SOURCE)
        await editor.execute_command(command, "getDepth")
        [notification] = regions
    [actual], expected = notification.region, editor.find_range("return height;")
    assert (notification.uri, notification.version) == (editor.uri, 1)
    assert (actual.start.line, actual.start.character, actual.end.character) == (
        expected.start.line,
        expected.start.character,
        expected.end.character,
    )


async def test_why_not_my_name_is_offered_only_where_the_names_differ(editor):
    editor.open_document(SOURCE)
    title = "namelens: Why not my name?"
    assert title not in [action.title for action in await editor.get_code_actions("getWidth")]
    [action] = [item for item in await editor.get_code_actions("getDepth") if item.title == title]
    assert (action.command, action.arguments[0]["against"]) == ("namelens.explain", "getDepth")
    response = await editor.execute_command("explain", "getDepth", against="getDepth")
    assert (response["prediction"], response["against"]) == ("getHeight", "getDepth")
    assert [name["name"] for name in response["names"]] == ["getHeight", "getDepth"]
    assert response["summary"].startswith("The model prefers `getHeight` (90%) to `getDepth` (<1%)")
    assert response["summary"] in editor.client.messages[-1].message
    assert r"to `getDepth` (\<1%)" in await editor.get_hover("getDepth")


@pytest.mark.parametrize(
    ("command", "against", "message"),
    [
        ("explain", 3, "against must be a method name, not 3"),
        ("explain", "getHeight", "getHeight is the predicted name"),
        ("why", "getDepth", "takes neither comment nor against"),
    ],
)
async def test_invalid_contrast_is_an_error(editor, command, against, message):
    editor.open_document(SOURCE)
    with pytest.raises(JsonRpcException, match=message):
        await editor.execute_command(command, "getDepth", against=against)


async def test_summary_is_shown_if_the_client_rejects_the_prompt(editor, monkeypatch):
    editor.open_document(SOURCE)
    editor.client.messages.clear()
    monkeypatch.delitem(editor.client.protocol.fm.features, lsp.WINDOW_SHOW_MESSAGE_REQUEST)
    shown = asyncio.ensure_future(editor.client.wait_for_notification(lsp.WINDOW_SHOW_MESSAGE))
    await asyncio.sleep(0)
    response = await editor.execute_command("why", "getDepth")
    assert response["summary"] in (await asyncio.wait_for(shown, 30)).message


async def test_model_without_an_index_is_still_explained():
    async with start_client(model="char-cnn") as editor:
        editor.open_document(SOURCE)
        response = await asyncio.wait_for(editor.execute_command("why", "getDepth"), 60)
        assert (response["prediction"], response["examples"]) == ("getHeight", [])
        assert "namelens index" in response["notes"][0]
        assert response["summary"] in editor.client.messages[-1].message
