"""Files in format 1 must open and give the results of the release that wrote them.

That release wrote everything in `format1/`, including `expected.json`, and the bundled models other
than `default`. Do not regenerate these files with newer code.
"""

import hashlib
import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from fixtures import assert_same_suggestions
from namelens.engine.parsed_file import ParsedFile
from namelens.engine.workers.client import Priority, Worker
from namelens.engine.workers.example_service import ExampleService, example_to_json
from namelens.explain import Feature, explain
from namelens.lint.ignore_file import is_in_ignore_file
from namelens.summarizers import InputError, Suggestion, load
from namelens.summarizers.serialization import load_weights, save_model
from namelens.summarizers.storage import COMMENTS_FILE
from namelens.syntax.extraction import find_functions
from namelens.training.corpus.records import Corpus

FIXTURE_DIRECTORY = Path(__file__).with_name("format1")
PAIR_DIRECTORY = FIXTURE_DIRECTORY / "pair"
SOURCE_PATH = FIXTURE_DIRECTORY / "project" / "Store.java"
EXPECTED = json.loads((FIXTURE_DIRECTORY / "expected.json").read_bytes())
KEY_FEATURES = json.loads((FIXTURE_DIRECTORY / "key_features.json").read_bytes())
METHODS = [function.text for function in find_functions(SOURCE_PATH.read_text("utf-8"), "java")]


@pytest.fixture
def pair_copy(tmp_path):
    return shutil.copytree(PAIR_DIRECTORY, tmp_path / "pair")


@pytest.mark.parametrize("name", EXPECTED["predictions"])
def test_model_gives_the_released_predictions(name, pair_copy):
    if name == "single":  # a pair without its weight delta is an ordinary model
        (pair_copy / COMMENTS_FILE).unlink()
    model = load(pair_copy if name in ("single", "pair") else name)
    expected = {
        task: [Suggestion(*fields) for fields in suggestions]
        for task, suggestions in EXPECTED["predictions"][name].items()
    }
    assert (model.supports_names, model.supports_comments) == (
        "names" in expected,
        "comments" in expected,
    )
    if model.supports_names:
        top_two = [suggestion for names in model.suggest_names(METHODS) for suggestion in names[:2]]
        assert_same_suggestions(top_two, expected["names"])
    if model.supports_comments:
        assert_same_suggestions(model.suggest_comments(METHODS), expected["comments"])


def test_weight_delta_for_other_weights_is_rejected(pair_copy):
    model_info = load(pair_copy).info
    weights = {key: 2 * weight for key, weight in load_weights(model_info).items()}
    save_model(pair_copy, "default", model_info.settings, weights)
    with pytest.raises(InputError, match=f"{COMMENTS_FILE}: .*{model_info.fingerprint}"):
        load(pair_copy)


@pytest.mark.parametrize("name", EXPECTED["examples"])
def test_index_gives_the_released_examples(name):
    model = str(PAIR_DIRECTORY) if name == "pair" else name
    source = ParsedFile.read_java(SOURCE_PATH)
    [method] = (function for function in source.functions if source.get_line_number(function) == 4)
    # A method can have several minimal feature sets, so the query is the one that the release found.
    features = [Feature(*fields) for fields in KEY_FEATURES[name]]
    explanation = replace(explain(method.text, load(model).predict), features=features)
    # FAISS must not share a process with torch.
    worker = Worker(ExampleService, model)
    try:
        search = worker.call(Priority.INTERACTIVE, ExampleService.find_nearest, explanation)
        examples = list(map(example_to_json, search.result()))
    finally:
        worker.stop()
    expected_examples = EXPECTED["examples"][name]
    for actual, expected in zip(examples[:3], expected_examples, strict=True):
        assert {key: actual[key] for key in expected} == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("split", ["train", "valid", "test"])
def test_corpus_gives_the_released_records(split):
    corpus, expected = Corpus.open(FIXTURE_DIRECTORY / "corpus"), EXPECTED["corpus"]
    assert corpus.fingerprint == expected["fingerprint"]
    assert corpus.training_sources == expected["training_sources"]
    expected_split = expected["splits"][split]
    records = [
        [getattr(record, field) for field in expected_split["first"]]
        for record in corpus.read_records("java", split)
    ]
    assert len(records) == expected_split["count"]
    assert records[0] == list(expected_split["first"].values())
    assert hashlib.sha256(json.dumps(records).encode()).hexdigest() == expected_split["sha256"]


@pytest.mark.parametrize(("relative_path", "expected"), EXPECTED["ignored"].items())
def test_ignore_file_matches_the_same_methods(relative_path, expected):
    path = SOURCE_PATH.parent / relative_path
    methods = find_functions(path.read_text("utf-8"), "java")
    assert [is_in_ignore_file(path, method) for method in methods] == expected
