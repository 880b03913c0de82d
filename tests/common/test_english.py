import pytest
from namelens.common.english import (
    fix_articles,
    get_article_variants,
    to_base_form,
    to_imperative,
    to_third_person,
)

FORMS = "copy copies, play plays, push pushes, cache caches, attach attaches, do does, close closes, process processes, fix fixes, focus focuses, tie ties"


@pytest.mark.parametrize("forms", FORMS.split(", "))
def test_verb_converts_between_base_form_and_third_person(forms):
    base_form, third_person = forms.split()
    assert (to_third_person(base_form), to_base_form(third_person), to_base_form(base_form)) == (
        third_person,
        base_form,
        base_form,
    )


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("Opens the jar and returns its lid.", "Open the jar and return its lid."),
        ("Washes, dries and stacks the jars.", "Wash, dry and stack the jars."),
        ("Seals/unseals the jar.", "Seal/unseal the jar."),
        ("Counts jars and lids in the pantry.", "Count jars and lids in the pantry."),
        ("Finds a jar that is full and has a lid.", "Find a jar that is full and has a lid."),
        ("Tells if it leaks or holds the jam.", "Tell if it leaks or holds the jam."),
        ("Does nothing.", "Do nothing."),
        ("This method opens the jar.", None),
        ("Always opens and returns the jar.", None),
        ("Called when a jar breaks.", None),
    ],
)
def test_to_imperative_changes_only_main_clause_verbs(sentence, expected):
    assert to_imperative(sentence) == (expected or sentence)


@pytest.mark.parametrize(
    ("summary", "expected"),
    [
        ("Adds a event to a OvenTray.", "Adds an event to an OvenTray."),
        ("Bakes a unsalted or a uniform loaf.", "Bakes an unsalted or a uniform loaf."),
        ("Pays a euro for a one-way data item.", "Pays a euro for a one-way data item."),
        ("Mixes part a and part b.", "Mixes part a and part b."),
    ],
)
def test_article_agrees_with_the_next_word(summary, expected):
    assert fix_articles(summary, []) == expected


def test_variable_named_a_is_not_an_article():
    assert fix_articles("Tells if a equals b.", ["a", "b"]) == "Tells if a equals b."


def test_article_variants_cover_both_forms_of_every_correctable_article():
    assert sorted(get_article_variants("Adds an egg to an oven for an hour.")) == [
        f"Adds {first} egg to {second} oven for an hour."
        for first in ("a", "an")
        for second in ("a", "an")
    ]
