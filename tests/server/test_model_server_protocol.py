"""A model server through the language server, against the mock."""

import asyncio

import pytest
from lsp_client import start_client
from lsprotocol import types as lsp
from mock_model_server import REMOTE_URL, run_mock_server
from pygls.exceptions import JsonRpcException

pytestmark = pytest.mark.usefixtures("stub_model")

SOURCE = """class Shelf {
    private int getSize(int scale) { log(scale); return width; }

    Shelf(int scale) { log(scale); }
}
"""


@pytest.fixture(scope="module")
async def client(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_DATA_HOME", str(tmp_path_factory.mktemp("data")))
        async with start_client() as client:
            yield client


@pytest.fixture
def server():
    with run_mock_server() as server:
        yield server


@pytest.fixture
def editor(client, server, tmp_path):
    client.configure(model=str(server.write_config(tmp_path / "chat")))
    client.chooses_first = False
    for messages in (client.message_requests, client.edits, client.client.messages):
        messages.clear()
    client.open_document(SOURCE)
    return client


async def wait_until(condition):
    async with asyncio.timeout(60):
        while not condition():
            await asyncio.sleep(0.01)


async def test_server_answers_only_on_request(editor, server):
    assert "getWidth" in (await editor.get_lens_titles())[0]
    assert "Ask mock-chat" in await editor.get_hover("getSize")
    actions = await editor.get_code_actions("getSize")
    assert "namelens: Ask mock-chat" in [action.title for action in actions]
    assert (await editor.execute_command("explain", "getSize"))["prediction"] == "getWidth"
    assert server.requests == []

    server.has_log_probabilities = False
    answer = await editor.execute_command("ask", "getSize")
    assert answer["prediction"] == {"name": "fetchWidth", "probability": None, "canRename": True}
    assert "@param scale the scale factor" in answer["comment"]["text"]
    await wait_until(lambda: editor.message_requests)
    assert editor.message_requests[0].message == (
        "namelens: mock-chat: fetchWidth. Looks up the cached width in pixels."
    )
    request_count = len(server.requests)
    editor.chooses_first = True
    await editor.execute_command("ask", "getSize")
    await wait_until(lambda: editor.edits)
    assert "int fetchWidth(" in editor.apply_text_edits(editor.edits[0].edits)
    assert len(server.requests) == request_count

    answer = await editor.execute_command("ask", "Shelf(")
    assert (answer["prediction"], answer["comment"]["summary"]) == (None, "Performs a task.")
    await wait_until(lambda: len(editor.edits) == 2)
    assert "Performs a task." in editor.edits[1].edits[0].new_text


async def test_explain_and_compare_leave_the_lens_unchanged(editor, server):
    server.has_log_probabilities = False
    explanation = await editor.execute_command("explain", "getSize", modelServer=True)
    assert explanation["names"] == [{"name": "fetchWidth", "probability": None}]
    assert "width" in [feature["text"] for feature in explanation["features"]]
    assert "getWidth" in (await editor.get_lens_titles())[0]
    *_, result = (await editor.execute_command("compare", "getSize"))["models"]
    assert (result["model"], result["prediction"]) == ("mock-chat", "fetchWidth")
    assert "- mock-chat: `fetchWidth` from" in await editor.get_hover("getSize")


async def test_pending_request_blocks_nothing_and_can_be_cancelled(editor, server):
    server.is_paused = True
    request = editor.execute_command("explain", "getSize", request_id="slow", modelServer=True)
    await wait_until(lambda: server.requests)
    editor.open_document("class A { int f() { return height; } }")
    assert "getHeight" in (await editor.get_lens_titles())[0]
    assert "Returns the height" in await editor.get_hover("f()")
    assert (await editor.execute_command("explain", "f()"))["prediction"] == "getHeight"
    editor.client.cancel_request(lsp.CancelParams(id="slow"))
    with pytest.raises(JsonRpcException) as error:
        await request
    assert error.value.code == lsp.LSPErrorCodes.RequestCancelled
    # An explanation for the server starts only after the cancelled one has ended.
    request = editor.execute_command("explain", "f()", modelServer=True)
    await wait_until(lambda: len(server.requests) == 2)
    server.resume()
    assert (await request)["prediction"] == "fetchHeight"


async def test_failure_gives_one_message_and_new_settings_apply(editor, server, tmp_path):
    server.create_fault = lambda request: request.body["model"] != "other" and (404, {}, "no model")
    with pytest.raises(JsonRpcException, match="HTTP 404: no model"):
        await editor.execute_command("ask", "getSize")
    assert len(editor.client.messages) == 1
    assert (await editor.execute_command("compare", "getSize"))["models"][0]["model"] == "default"
    server.write_config(tmp_path / "chat", model="other")
    assert (await editor.execute_command("ask", "getSize"))["prediction"]["name"] == "fetchWidth"


async def test_reply_is_escaped_in_the_hover(editor, server):
    reply_by_rule = server.create_reply
    server.create_reply = lambda prompt: f"<img src=x> ](command:x) {reply_by_rule(prompt)}"
    await editor.execute_command("explain", "getSize", comment=True, modelServer=True)
    assert "`<img src=x> ](command:x) Looks" in await editor.get_hover("getSize")
    assert "](" not in editor.client.messages[-1].message


async def test_remote_address_is_shown_before_any_request(editor, server, tmp_path):
    # Without the key, a request would fail before it connects.
    directory = server.write_config(tmp_path / "remote", url=REMOTE_URL, api_key_env="UNSET_KEY")
    editor.configure(model=str(directory))
    assert "getWidth" in (await editor.get_lens_titles())[0]
    assert editor.message_requests == []
    with pytest.raises(JsonRpcException, match="nothing was sent"):
        await editor.execute_command("ask", "getSize")
    [request] = editor.message_requests
    assert f"send your code and the key in $UNSET_KEY to {REMOTE_URL}?" in request.message
    assert [action.title for action in request.actions] == ["Cancel", "Allow"]


async def test_models_are_listed_and_one_is_added(editor, server):
    url = server.url.removesuffix("/v1")
    listing = await editor.execute_command("listServerModels", "Shelf", url=url)
    assert listing == {"url": server.url, "models": ["mock-chat", "mock-coder:7b"]}
    added = await editor.execute_command("addModelServer", "Shelf", url=url, model='a/"b":7b')
    editor.configure(model=added["directory"])
    assert (await editor.execute_command("ask", "getSize"))["model"] == 'a/"b":7b'
    assert server.requests[-1].body["model"] == 'a/"b":7b'
    editor.configure(model="default")
    with pytest.raises(JsonRpcException, match="not a model server"):
        await editor.execute_command("ask", "getSize")
