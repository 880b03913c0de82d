"""Python and C++ names in the server, with the bundled model."""

import pytest
from lsp_client import start_client
from pygls.exceptions import JsonRpcException

SOURCE = """class Box:
    def __len__(self):
        return self._height

    def get_height(self):
        return self._height

    def foo(self):
        return self._width

    def is_disabled(self):
        return self.enabled
"""


async def test_python_file_gets_names_and_findings_but_no_rename_edit():
    async with start_client(commentLens=False) as editor:
        editor.open_document(SOURCE, "python")
        titles = await editor.get_lens_titles()
        assert titles[0] == "Explain"
        assert any(title.startswith("Better name? get_width") for title in titles)
        assert "1. `get_width`" in await editor.get_hover("foo")
        assert "1. " not in await editor.get_hover("__len__")
        assert (await editor.get_code_actions("foo"))[0].title == "Rename to get_width"
        options = await editor.execute_command("renameOptions", "foo")
        assert options["names"][0]["name"] == "get_width"
        with pytest.raises(JsonRpcException, match="Python language server.*foo to get_width"):
            await editor.execute_command("rename", "foo")
        assert editor.edits == []
        await editor.wait_until(lambda: editor.get_diagnostics("inverted-boolean"))
