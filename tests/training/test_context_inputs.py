"""The inputs that a corpus rebuilds, and the training examples sampled from them."""

from collections import Counter
from random import Random

import pytest
from namelens.common.errors import InputError
from namelens.syntax.context import CallSite, ClassName, MethodInput, Scope
from namelens.syntax.extraction import find_functions
from namelens.training.corpus.builder import build_corpus
from namelens.training.corpus.inputs import InputRequest, build_project_inputs, read_inputs
from namelens.training.corpus.records import Record
from namelens.training.corpus.sampling import sample_split
from namelens.training.corpus.sources import SOURCES_FILE
from namelens.training.data.context_examples import (
    compute_grounding,
    drop_context_items,
    select_examples,
)
from namelens.workspace.file_context import FileContext
from synthetic_java import convert_to_format_1, create_corpus

JAR_METHODS = [
    "void fill(int grams) { held += grams; }",
    "void fill(long grains) { held += grains; }",
    "void refill() { fill(capacity); }",
]


@pytest.fixture
def corpus(tmp_path):
    return create_corpus(tmp_path, Jar=JAR_METHODS, Sack=["void load(int n) { held += n; }"])


def find_fill_record(corpus):
    return next(
        record for record in corpus.read_records("java", "train") if record.code == JAR_METHODS[0]
    )


def test_input_is_the_file_context_plus_neighbors_of_other_files(corpus, tmp_path):
    record = find_fill_record(corpus)
    [method] = read_inputs(corpus, "java", [record], Scope.WORKSPACE, reads_name=False)
    assert [(item.kind, item.text, item.path) for item in method.context] == [
        ("class", "Jar", "Jar.java"),
        ("call-site", "refill", "Jar.java"),
        ("neighbor", "refill", "Jar.java"),
        ("neighbor", "load", "Sack.java"),
    ]
    text = (tmp_path / "code" / "Jar.java").read_text()
    functions = find_functions(text, "java")
    expected = FileContext("Jar.java", text, "java", functions).build_input(functions[0], False)
    requests = [InputRequest(record, scope, False) for scope in (Scope.FILE, Scope.NONE)]
    actual = list(build_project_inputs(corpus.directory, "java", requests))
    assert actual == [expected, MethodInput(record.code)]
    assert method.limit_scope(Scope.FILE) == expected


def test_format_1_corpus_gives_no_context(corpus):
    record = find_fill_record(corpus)
    inputs = read_inputs(convert_to_format_1(corpus), "java", [record], Scope.WORKSPACE, False)
    assert inputs == [MethodInput(record.code)]


def test_corrupt_source_database_is_reported(corpus):
    (corpus.directory / SOURCES_FILE).write_bytes(b"not a database")
    requests = [InputRequest(find_fill_record(corpus), Scope.FILE, False)]
    with pytest.raises(InputError, match="sources.sqlite: missing or corrupt"):
        list(build_project_inputs(corpus.directory, "java", requests))


def test_undocumented_function_does_not_displace_its_documented_copy(tmp_path):
    (tmp_path / "code").mkdir()
    source = "# coding: cp1251\ndef fill(jar):\n    return jar.мёд\n\n"
    source += 'def fill(jar):\n    """Fill the jar up."""\n    return jar.мёд\n'
    (tmp_path / "code" / "jar.py").write_bytes(source.encode("cp1251"))
    corpus = build_corpus(tmp_path / "code", tmp_path / "corpus")
    assert corpus.description["methods"] == {"python-train": 2}
    [record] = sample_split(corpus, "python", "train", documented=True)
    assert (record.line, record.code[-3:]) == (5, "мёд")


def test_examples_skip_stale_tags_and_limit_a_repeated_sentence():
    doc = "/** Fills the jar.\n@param grams the weight\n@param lid a lid\n@return the jar */"
    code = "void fill(int grams) { lid.open(grams); }"
    record = Record("a", "Jar.java", 1, "fill", code, "Fills the jar", False, doc=doc)
    examples = select_examples([record] * 5, ("name", "comment"), Random(0))
    assert Counter((request.kind, request.parameter, label) for _, request, label in examples) == {
        ("name", "", "fill"): 5,
        ("summary", "", "Fills the jar"): 3,
        ("parameter", "grams", "the weight"): 3,
    }


@pytest.mark.parametrize(
    ("sentence", "context", "expected"),
    [
        ("Fills the jar with the given grams", (ClassName("Jar", "", 1),), 0),
        ("Fills the jar with the given grams", (), 1),
        ("Fills the big glass jar with sweet jam", (), 3),
    ],
)
def test_grounding_counts_content_words_absent_from_the_input(sentence, context, expected):
    assert compute_grounding(sentence, MethodInput(JAR_METHODS[0], context=context)) == expected


def test_items_are_dropped_at_the_configured_rates():
    method = MethodInput("", context=(ClassName("Jar", "", 1), CallSite("refill", "", 1, ())))
    rng = Random(0)
    samples = (drop_context_items(method, rng) for _ in range(4000))
    counts = Counter(item.kind for sample in samples for item in sample.context)
    assert counts == pytest.approx({"class": 4000 * 0.97, "call-site": 4000 * 0.97 * 0.8}, rel=0.03)
