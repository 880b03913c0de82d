import sys

import pytest
from namelens import MethodInput, read_methods
from namelens.evaluation.baselines import (
    retrieve_nearest_names,
    retrieve_nearest_summaries,
    select_nearest_name,
)
from namelens.evaluation.evaluate import evaluate_model
from namelens.evaluation.metrics import compute_calibration_error, is_hard_name
from namelens.summarizers import InputError
from namelens.training.corpus.records import Corpus, Record
from synthetic_java import create_corpus


def test_calibration_error_matches_hand_computed_value():
    error = compute_calibration_error([0.95, 0.95, 0.15], [True, False, False])
    assert error == pytest.approx(1.05 / 3)


@pytest.mark.parametrize(
    ("name", "is_override", "expected"),
    [("settle", False, True), ("setX", False, False), ("run", True, False)],
)
def test_hard_subset_excludes_accessors_and_overrides(name, is_override, expected):
    assert is_hard_name(name, is_override) == expected


def test_retrieval_baseline_returns_the_summary_of_the_most_similar_method(tmp_path):
    methods = [
        "/** Opens the jar lid. */ void openJar() { lid.twist(); }",
        "/** Heats the oven up. */ void heatOven() { burner.ignite(); }",
        "void undocumented() { burner.ignite(); }",
    ]
    corpus = create_corpus(tmp_path, Kitchen=methods)
    codes = ["void f() { burner.ignite(); }", "void twistLid() { /* oven burner heat */ }"]
    queries = [Record("", "", 1, "f", code, None, False) for code in codes]
    summaries = retrieve_nearest_summaries(corpus, "java", queries)
    assert summaries == ["Heats the oven up", "Opens the jar lid"]
    assert retrieve_nearest_summaries(corpus, "cpp", queries) == ["", ""]


def test_name_baseline_ignores_the_name_and_prefers_the_context(tmp_path):
    methods = ["void openJar() { lid.twist(); }", "void heatOven() { burner.ignite(); }"]
    query = Record("", "", 1, "openJar", "void openJar() { burner.ignite(); }", None, False)
    [name] = retrieve_nearest_names(create_corpus(tmp_path, Kitchen=methods), "java", [query])
    assert name == select_nearest_name(MethodInput(query.code), name).text == "heatOven"
    path = tmp_path / "stove.py"
    path.write_text(
        "def f(): burner.ignite()\ndef open_jar(): lid.twist()\ndef g(): burner.ignite()"
    )
    assert select_nearest_name(read_methods(path)[0], name).text == "g"


def test_missing_scikit_learn_is_reported_before_any_prediction(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "sklearn", None)
    corpus = Corpus(tmp_path, {"methods": {"java-test": 1}})
    with pytest.raises(InputError, match="needs scikit-learn.*baselines extra"):
        next(evaluate_model(None, corpus, "test", baselines=True))
