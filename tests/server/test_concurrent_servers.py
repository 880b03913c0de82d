"""Servers that share an index cache, and a workspace with a file that exceeds a limit."""

import asyncio
import sqlite3
from contextlib import closing

import pytest
from fixtures import write_counter_classes
from lsp_client import start_client
from namelens.workspace.index.cache import IndexCache

pytestmark = pytest.mark.usefixtures("stub_model")

DEEPLY_NESTED_SOURCE = "class Deep { int f() { return 1" + "(" * 3000


async def open_and_wait_for_index(editor, path):
    editor.open_document(path.read_text(), path=path)
    await editor.wait_for_name("notchUp")


async def test_two_servers_share_one_cache(tmp_path):
    [draft_path] = write_counter_classes(tmp_path, "Zoo", method="draft")
    write_counter_classes(tmp_path, *(f"Farm{index}" for index in range(200)))
    options = {"folders": [tmp_path], "commentLens": False}
    async with start_client(**options) as first, start_client(**options) as second:
        await asyncio.gather(
            *(open_and_wait_for_index(client, draft_path) for client in (first, second))
        )
        assert not first.client.messages and not second.client.messages
    cache = IndexCache(tmp_path.resolve())
    with closing(sqlite3.connect(cache.path)) as database:
        assert database.execute("pragma integrity_check").fetchall() == [("ok",)]
    assert len(dict(cache.read())) == 201


async def test_over_limit_file_is_rejected_without_affecting_other_files(tmp_path):
    [draft_path] = write_counter_classes(tmp_path, "Zoo", method="draft")
    write_counter_classes(tmp_path, "Aviary", "Farm")
    (tmp_path / "Deep.java").write_text(DEEPLY_NESTED_SOURCE)
    async with start_client(folders=[tmp_path], commentLens=False) as editor:
        editor.open_document(DEEPLY_NESTED_SOURCE, path=tmp_path / "Deep.java")
        editor.replace_text("return 1", "return 2")
        assert await editor.get_lenses() == []
        await open_and_wait_for_index(editor, draft_path)
        assert "brackets nest more than" in editor.client.messages[0].message
