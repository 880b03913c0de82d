"""The server with the bundled weights. The test expects only what any good model predicts."""

import re

from lsp_client import start_client


async def test_setter_has_a_lens_a_hover_and_training_examples():
    async with start_client() as editor:
        setter = "public void setName(String name) { this.name = name; }"
        editor.open_document(f"class Box {{\n    {setter}\n}}\n")
        assert (await editor.get_lens_titles())[0].startswith("✓ name agrees")
        assert re.search(r"(?s)Doc comment .*Sets .*name", await editor.get_hover("setName"))
        response = await editor.execute_command("why", "setName")
        assert response["prediction"] == response["examples"][0]["name"] == "setName"
