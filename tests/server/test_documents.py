"""Incremental text synchronization, position encodings and Markdown escaping."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lsp_client import LspTestClient
from lsprotocol import types as lsp
from namelens.engine.results import FileExplanation
from namelens.explain import explain
from namelens.server.documents import Document
from namelens.server.markup import (
    escape_markdown,
    format_code_block,
    format_inline_code,
    format_message,
)

TEXT = st.lists(st.sampled_from([*"a é😀\f\u2028\x85\n", "\r\n", "\rx"]), max_size=12).map("".join)
TOKENS = ["class", "int", "größe", "return", "名前", ";"]
ENCODINGS = pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-32"])


def open_document(text, encoding):
    """Return a client and the server's document, both containing `text`."""
    client = LspTestClient.__new__(LspTestClient)
    client.text, client.encoding = text, encoding
    item = lsp.TextDocumentItem(uri="file:///A.java", language_id="java", version=0, text=text)
    return client, Document.from_item(item, encoding)


def replace_text(client, start, end, new_text):
    """Apply the edit to `client.text`, and return the change event for the server."""
    span = lsp.Range(start=client.get_position(start), end=client.get_position(end))
    client.text = client.text[:start] + new_text + client.text[end:]
    return lsp.TextDocumentContentChangePartial(range=span, text=new_text)


@ENCODINGS
@given(text=TEXT, data=st.data())
def test_server_text_equals_client_text_after_any_edits(encoding, text, data):
    client, document = open_document(text, encoding)
    for version, batch in enumerate(data.draw(st.lists(st.lists(TEXT, max_size=4), max_size=4))):
        changes = []
        for new_text in batch:
            text = client.text
            offsets = [
                index for index in range(len(text) + 1) if text[index - 1 : index + 1] != "\r\n"
            ]
            start, end = sorted(data.draw(st.sampled_from(offsets)) for _ in range(2))
            changes.append(replace_text(client, start, end, new_text))
        document = document.apply_changes(changes, version)
        assert document.source.text == client.text


@ENCODINGS
@given(st.lists(st.tuples(st.sampled_from(TOKENS), TEXT), max_size=6))
def test_after_any_edits_every_range_covers_its_token(encoding, edits):
    client, document = open_document('class A { int größe() { return 名前("😀"); } }', encoding)
    for version, (token, text) in enumerate(edits):
        offset = client.text.index(token)
        document = document.apply_changes(
            [replace_text(client, offset, offset, f"/*{text}*/")], version
        )
    [method] = document.source.functions
    explanation = explain(method.text, lambda texts: [str('名前("😀")' in text) for text in texts])
    features = FileExplanation(document.source, method, explanation).features
    ranges = [document.get_name_range(method), *map(document.to_range, features)]
    assert ranges == list(map(client.find_range, ["größe", "名前", '"😀"']))
    assert document.to_offset(ranges[1].start) == client.text.index("名前")


@pytest.mark.parametrize(
    ("line", "character", "text"), [(0, 99, "é😀|\r\nb"), (0, 2, "é|😀\r\nb"), (9, 0, "é😀\r\nb|")]
)
def test_position_is_clamped_to_line_and_character_boundaries(line, character, text):
    _, document = open_document(text.replace("|", ""), "utf-16")
    position = lsp.Position(line=line, character=character)
    change = lsp.TextDocumentContentChangePartial(
        range=lsp.Range(start=position, end=position), text="|"
    )
    assert document.apply_changes([change], 1).source.text == text
    assert document.to_offset(position) == text.index("|")


def test_lf_inserted_after_cr_forms_one_line_ending():
    client, document = open_document("a\rb\nc", "utf-16")
    changes = [replace_text(client, 2, 2, "\n"), replace_text(client, 5, 6, "d")]
    assert document.apply_changes(changes, 1).source.text == "a\r\nb\nd"


def test_thousands_of_changes_apply_in_one_notification():
    _, document = open_document("x();\n" * 50_000, "utf-16")
    starts = (lsp.Position(line=line, character=0) for line in range(0, 50_000, 25))
    changes = [
        lsp.TextDocumentContentChangePartial(
            range=lsp.Range(start=position, end=position), text="\t"
        )
        for position in starts
    ]
    assert document.apply_changes(changes, 1).source.text.count("\tx") == 2000


def test_markup_in_source_text_is_escaped():
    assert escape_markdown("[a](command:x) <b>") == r"\[a\](command:x) \<b\>"
    assert format_inline_code('"`\x1b"') == '`` "`\\x1b" ``'
    assert format_code_block('"```"', "java").startswith("````java\n")
    assert format_code_block("a\rb\r\nc", "java") == "```java\na\nb\nc\n```"
    assert "](" not in format_message("open [a](command:x)?")
