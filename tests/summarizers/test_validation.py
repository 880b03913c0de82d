"""Argument validation in the public Python API."""

import json
import sys

import pytest
from namelens.explain import explain, explain_many
from namelens.explain.predictor import VerifyingPredictor
from namelens.summarizers import InputError, load

METHODS = ["int f() { return items.size(); }", "void g() { items.clear(); }"]
EXTERNAL_PROGRAM = """import json, sys
for line in sys.stdin:
    names = [[{"name": "run", "probability": 1}] for _ in json.loads(line)["methods"]]
    print(json.dumps({"names": names}), flush=True)
"""
ENTRY_POINTS = {
    "predict": lambda model, methods: model.predict(methods),
    "comment": lambda model, methods: model.comment(methods),
    "suggest_names": lambda model, methods: model.suggest_names(methods),
    "suggest_comments": lambda model, methods: model.suggest_comments(methods, "java"),
    "score_names": lambda model, methods: model.score_names(methods, (["size"] for _ in METHODS)),
}


@pytest.fixture(scope="module", params=["bundled", "external"])
def summarizer(request, model, tmp_path_factory):
    if request.param == "bundled":
        return model
    directory = tmp_path_factory.mktemp("external")
    command = json.dumps([sys.executable, "-c", EXTERNAL_PROGRAM])
    (directory / "namelens.toml").write_text(f"command = {command}")
    return load(directory, load_default=lambda: model)


def predict_size(methods):
    return [str("size" in method) for method in methods]


@pytest.mark.parametrize("entry_point", ENTRY_POINTS)
def test_a_generator_gives_the_same_result_as_a_list(summarizer, entry_point):
    call = ENTRY_POINTS[entry_point]
    result = call(summarizer, (method for method in METHODS))
    assert len(result) == 2 and result == call(summarizer, METHODS)


@pytest.mark.parametrize("entry_point", ENTRY_POINTS)
def test_methods_of_a_wrong_type_raise_input_error(summarizer, entry_point):
    for methods in (None, 3, METHODS[0], b"", [METHODS[0], None], [METHODS[0], b"void f() {}"]):
        with pytest.raises(InputError, match=r"^(methods|functions)(\[1\])? must be"):
            ENTRY_POINTS[entry_point](summarizer, methods)


@pytest.mark.parametrize("language", ["rust", "Java", None, b"java", ["java"]])
def test_an_unknown_language_raises_input_error(summarizer, language):
    for call in (summarizer.predict, summarizer.comment, summarizer.suggest_comments):
        with pytest.raises(InputError, match="language must be one of java, python, cpp"):
            call(METHODS, language=language)


@pytest.mark.parametrize("names", [None, ["size", "clear"], [["size"]], [["size"], [None]]])
def test_invalid_candidate_names_raise_input_error(summarizer, names):
    with pytest.raises(InputError, match="^names"):
        summarizer.score_names(METHODS, names)


@pytest.mark.parametrize("name", [None, b"default", 3])
def test_load_rejects_a_name_of_a_wrong_type(name):
    with pytest.raises(InputError, match="name must be a str or a path"):
        load(name)


def test_validation_keeps_the_fast_path_of_the_explainer(model):
    assert isinstance(model.predict, VerifyingPredictor) and not model.predict.reads_name
    assert isinstance(model.comment, VerifyingPredictor) and model.comment.reads_name


@pytest.mark.parametrize(
    ("parameter", "value"),
    [("method", None), ("method", b"void f() {}"), ("predict", None), ("budget", 100)],
)
def test_explain_names_the_invalid_parameter(parameter, value):
    with pytest.raises(InputError, match=f"^{parameter} must be"):
        explain(**{"method": METHODS[0], "predict": predict_size, parameter: value})


def test_explain_many_accepts_a_generator_and_returns_an_error_for_an_invalid_item():
    error, explanation = explain_many((method for method in [None, METHODS[0]]), predict_size)
    assert isinstance(error, InputError) and explanation.prediction == "True"
    for methods in (None, METHODS[0]):
        with pytest.raises(InputError, match="^methods must be"):
            explain_many(methods, predict_size)
