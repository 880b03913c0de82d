"""Constructors and methods without a body in the corpus, and tag examples in every language."""

from random import Random

import pytest
from namelens.syntax.context import Scope
from namelens.training.corpus.inputs import read_inputs
from namelens.training.corpus.records import Record
from namelens.training.data.context_examples import select_examples
from synthetic_java import create_corpus

METHODS = ["void fill(int grams) { held += grams; }", "int weigh() { return held; }"]
DECLARATIONS = [
    "/** Creates an empty jar.\n@param size the size in liters\n@return a jar */ Jar(int size) {}",
    "/** Counts the lids left.\n@return the lid count */ abstract int countLids();",
    "abstract void rinse();",
]


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    return create_corpus(tmp_path_factory.mktemp("declarations"), Jar=METHODS + DECLARATIONS)


def test_name_records_and_inputs_are_unchanged(corpus, tmp_path):
    def read_name_inputs(corpus):
        records = list(corpus.read_records("java", "train"))
        return records, read_inputs(corpus, "java", records, Scope.WORKSPACE, reads_name=False)

    baseline = create_corpus(tmp_path, Jar=METHODS)
    assert read_name_inputs(corpus) == read_name_inputs(baseline)
    assert corpus.description["methods"] == baseline.description["methods"]


def test_declarations_give_only_comment_examples(corpus):
    records = list(corpus.read_records("java", "train", with_comment_only=True))[len(METHODS) :]
    examples = select_examples(records, ("name", "comment"), Random(0))
    assert [(request.kind, label) for _, request, label in examples] == [
        ("summary", "Creates an empty jar"),
        ("parameter", "the size in liters"),
        ("summary", "Counts the lids left"),
        ("return", "the lid count"),
    ]
    method, _ = read_inputs(corpus, "java", records, Scope.FILE, reads_name=True)
    assert [item.text for item in method.context] == ["Jar", "countLids"]


@pytest.mark.parametrize(
    ("language", "doc"),
    [
        ("python", "Args:\n  grams (int): The weight.\n  lid: A lid.\n\nReturns:\n  The total."),
        ("python", ":param grams: The weight.\n:param lid: A lid.\n:returns: The total."),
        (
            "python",
            "Parameters\n----------\ngrams\n  The weight.\n\nReturns\n-------\nint\n  The total.",
        ),
        ("cpp", "/// @param[in] grams The weight\n/// \\param lid A lid\n/// @return The total"),
    ],
)
def test_docstring_and_doxygen_descriptions_are_tag_examples(language, doc):
    code = "int fill(int grams) { return grams; }"
    if language == "python":
        code, doc = "def fill(grams): return grams", f'"""Fill it.\n\n{doc}\n"""'
    record = Record("a", "jar", 1, "fill", code, None, False, doc=doc)
    examples = select_examples([record], ("comment",), Random(0), language)
    assert [(request.kind, request.parameter, label) for _, request, label in examples] == [
        ("parameter", "grams", "The weight"),
        ("return", "", "The total"),
    ]
