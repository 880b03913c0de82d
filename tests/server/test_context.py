"""Context items in explanations, and cached results after an edit."""

import asyncio

import pytest
from fixtures import make_counter_class, write_counter_classes
from lsp_client import start_client

pytestmark = pytest.mark.usefixtures("stub_model")


async def test_explanation_links_context_items(tmp_path):
    [neighbor_path] = write_counter_classes(tmp_path.resolve(), "Farm")
    async with start_client(folders=[tmp_path], commentLens=False) as editor:
        editor.open_document(make_counter_class("Zoo", method="draft"), path=tmp_path / "Zoo.java")
        editor.replace_text("class Zoo", "\nclass Park")
        await editor.wait_for_name("notchUp")
        response = await editor.execute_command("explain", "draft")
        uri = neighbor_path.as_uri()
        assert response["context"] == [
            {"kind": "neighbor", "text": "notchUp", "uri": uri, "line": 5}
        ]
        assert response["remainderContext"] == [
            {"kind": "class", "text": "Park", "uri": editor.uri, "line": 2}
        ]
        assert f"neighbor `notchUp` at [Farm.java:5]({uri}#L5)" in await editor.get_hover("draft")


async def test_edit_that_changes_no_input_causes_no_refresh():
    async with start_client() as editor:
        editor.open_document(
            "class Cache {\n  public void evict(String key) { map.remove(key); }\n}\n"
        )
        while "Add doc: Uses key." not in (titles := await editor.get_lens_titles()):
            await asyncio.wait_for(editor.refreshes.get(), 60)
        while not editor.refreshes.empty():
            editor.refreshes.get_nowait()
        editor.replace_text("class", "\nclass")
        assert await editor.get_lens_titles() == titles
        await editor.get_hover(
            "evict"
        )  # It would return after a job that the lens request started.
        assert editor.refreshes.empty()
