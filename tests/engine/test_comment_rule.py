import pytest
from namelens.engine.doc_comments import should_offer_comment
from namelens.summarizers.base import ClassifiedComment, Suggestion
from namelens.syntax.extraction import find_functions

[GET_ENTRIES] = find_functions("class Shelf { List<Jar> getEntries(int row) {} }", "java")


@pytest.mark.parametrize(
    ("summary", "expected"),
    [
        (ClassifiedComment("Returns the entry.", 0.99), False),
        (ClassifiedComment("Gets the list of jar entries of this shelf.", 0.99), False),
        (ClassifiedComment("Static helper that returns all entries.", 0.99), False),
        (ClassifiedComment("Returns the entries in the given row.", 0.95), True),
        (ClassifiedComment("Returns the entries, oldest first.", 0.95), True),
        (ClassifiedComment("Returns the entries, oldest first.", 0.5), False),
        (Suggestion("Returns the entries, oldest first.", 0.5), True),
        (Suggestion("Returns the entries, oldest first.", 0.1), False),
    ],
)
def test_a_comment_is_offered_if_it_is_likely_and_adds_to_the_name(summary, expected):
    assert should_offer_comment(GET_ENTRIES, summary) == expected


@pytest.mark.parametrize(
    ("declaration", "text", "expected"),
    [
        ("Jar of(Lid lid, int size)", "Creates a jar with the given lid and size.", True),
        ("Jar of(Lid lid, int size)", "Creates a jar with the given lid.", False),
        ("Jar findEmptyJar(int row)", "Finds an empty jar in the given row.", True),
        ("Jar findEmptyJar(int row)", "Finds a jar in the given row.", False),
        ("void save(Jar jar, File file)", "Saves a jar to the given file.", True),
        ("void save(File file)", "Saves the given file.", False),
    ],
)
def test_an_incomplete_summary_is_not_offered(declaration, text, expected):
    [function] = find_functions(f"class Shelf {{ {declaration} {{}} }}", "java")
    assert should_offer_comment(function, ClassifiedComment(text, 0.99)) == expected


@pytest.mark.parametrize(
    ("body", "probability", "with_facts", "expected"),
    [
        ("if (jar != null) jar.twist();", 0.87, True, True),
        ("if (jar != null) jar.twist();", 0.5, True, False),
        ("if (jar != null) jar.twist();", 0.99, False, False),
        ("jar.twist();", 0.99, True, False),
        ("throw new UnsupportedOperationException();", 0.99, True, False),
    ],
)
def test_a_summary_that_restates_the_name_is_offered_only_with_a_fact(
    body, probability, with_facts, expected
):
    [function] = find_functions(f"class Shelf {{ void sealJar(Jar jar) {{ {body} }} }}", "java")
    summary = ClassifiedComment("Seals the jar.", probability)
    assert should_offer_comment(function, summary, with_facts) == expected


@pytest.mark.parametrize(("text", "expected"), [("Fills it.", True), ("Creates a shelf.", False)])
def test_a_method_that_returns_this_is_not_said_to_create_an_object(text, expected):
    [function] = find_functions("class Shelf { Shelf create() { fill(); return this; } }", "java")
    assert should_offer_comment(function, ClassifiedComment(text, 0.99)) == expected
