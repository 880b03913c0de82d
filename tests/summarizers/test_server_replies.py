"""Extraction of names, summaries and descriptions from the replies of chat models."""

import math

import pytest
from hypothesis import given
from hypothesis import strategies as st
from namelens.summarizers.model_server.replies import (
    Reply,
    compute_name_probability,
    extract_description,
    extract_name,
    extract_summary,
)


@pytest.mark.parametrize(
    "text",
    [
        "findBook",
        " findBook()\n",
        "`findBook`",
        "**findBook**.",
        '"findBook"',
        "```\nfindBook\n```",
        "```findBook```",
        "```java\r\nfindBook\r\n```",
        '```java\n@Named("x")\npublic Book findBook(String title) {\n  return scan(title);\n}\n```',
        'public Book findBook(String title) {\n  return scan("all");',
        "```java\nBook METHOD_NAME(String title) { return scan(title); }\n```\nUse `findBook`.",
        "Name: findBook",
        "Sure!\n\nfindBook\n\nIt searches `books`.",
        "findBook\n\nThe method compares each `title`.",
        "A good name for `METHOD_NAME` is `findBook`, because it returns a `Book`.",
        "It's a search, so I'd call it findBook since that's clear.",
        '{"name": "findBook"}',
        '```json\n{"name": "findBook"}\n```',
        "1. findBook\n2. searchBook",
        "<think>Maybe `lookup` or `scan`.</think>\nfindBook",
    ],
)
def test_name_is_extracted(text):
    assert extract_name(Reply(text)) == "findBook"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The best name is swap.", "swap"),
        ("I suggest count_items for this one", "count_items"),
        ("größeÄndern", "größeÄndern"),
        ("", None),
        ("METHOD_NAME", None),
        ("123", None),
        ("I cannot help with that request.", None),
        ("<think>Maybe `lookup`", None),
    ],
)
def test_plain_words_and_missing_names(text, expected):
    assert extract_name(Reply(text)) == expected


@pytest.mark.parametrize(
    "text",
    [
        "Finds the book with a title.",
        "finds the book with a title",
        '"Finds the book with a title."',
        "Finds the book with a `title`. It returns null otherwise.",
        "Sure! Here is the summary:\n\nFinds the book\nwith a title.\n\nAnything else?",
        "**Summary:** Finds the **book** with a {@code title}.",
        "```\nFinds the book with a title.\n```",
        "```java\n/**\n * Finds the book with a title\n * @param title it\n */\nBook find() {}\n```",
        '```python\ndef find(title):\n    """Finds the book with a title."""\n```',
        "```java\nBook find(String title) {\n}\n```\nThis method finds the book with a title.",
        "/// @brief Finds the book with a title.",
        "Finds the [book](command:example.run) with a\u202e title.",
        "<think>It loops. It compares.</think>Finds the book with a title.",
    ],
)
def test_summary_is_extracted(text):
    assert extract_summary(Reply(text)) == "Finds the book with a title."


def test_summary_keeps_abbreviations_decimals_and_operators():
    text = "Scales by 1.5 if a * b < 2, e.g. for List<String> or max_size."
    assert extract_summary(Reply(text)) == text


@pytest.mark.parametrize("text", ["", "...", "```\n```", "```java\nint size() {\n}\n```"])
def test_reply_without_a_sentence_has_no_summary(text):
    assert extract_summary(Reply(text)) is None


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The file to read.", "the file to read"),
        ("@param file A path", "a path"),
        ("Parameter `url`: URL of the page", "URL of the page"),
        ("Return value: IOException if it fails", "IOException if it fails"),
    ],
)
def test_description_is_a_phrase(text, expected):
    assert extract_description(Reply(text)) == expected


def test_name_probability_covers_the_name_and_its_terminator():
    tokens = (("Use", -5.0), (" find", -0.5), ("Book", -0.25), (".", -0.125), (" Bye", -5.0))
    reply = Reply("Use findBook. Bye", tokens)
    assert compute_name_probability(reply, "findBook") == pytest.approx(math.exp(-0.875))


FRAGMENTS = ["```", "\n", "\r", "*/", "/**", '"""', "`", "a", "B", ". ", "(", "\x1b", "\ud800", ":"]


@given(st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=4), max_size=20).map("".join))
def test_any_reply_gives_one_printable_line(text):
    reply = Reply(text)
    for result in (extract_name(reply), extract_summary(reply), extract_description(reply)):
        assert result is None or (result and result.isprintable())
