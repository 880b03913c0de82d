"""External models, configured by namelens.toml or an entry point."""

import csv
import json
import os
import sys
from pathlib import Path

import pytest
from fixtures import LIBRARY_PATH

pytestmark = pytest.mark.usefixtures("stub_model")

TEST_DIRECTORY = Path(__file__).parent


@pytest.fixture
def source_directory(tmp_path):
    (tmp_path / "code").mkdir()
    for index in range(10):
        methods = (
            f'void fill() {{ jar{index}.fill(); }} int secret() {{ log("<b>{index}"); a.stir(); }}'
        )
        (tmp_path / "code" / f"F{index}.java").write_text(methods)
    return tmp_path / "code"


def write_program_config(directory, *fault):
    command = [sys.executable, str(TEST_DIRECTORY / "external_model.py"), *fault]
    directory.mkdir(exist_ok=True)
    (directory / "namelens.toml").write_text(
        f'command = {json.dumps(command)}\nplaceholder = "UNK"', "utf-8-sig"
    )
    return directory


@pytest.fixture(params=["program", "entry point"])
def external_model(request, tmp_path, monkeypatch):
    if request.param == "program":
        return write_program_config(tmp_path / "model")
    package = tmp_path / "site" / "mine-1.0.dist-info"
    package.mkdir(parents=True)
    (package / "METADATA").write_text("Name: mine\nVersion: 1.0\n")
    (package / "entry_points.txt").write_text("[namelens.models]\nmine = external_model:load\n")
    for directory in (package.parent, TEST_DIRECTORY):
        monkeypatch.syspath_prepend(directory)
        monkeypatch.setenv("PYTHONPATH", str(directory), prepend=os.pathsep)
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    return "mine"


def test_external_model_works_with_every_command(
    namelens, external_model, source_directory, tmp_path
):
    def get_rows(*arguments):
        return namelens(*arguments, "--json", "--model", external_model).rows

    first, second = get_rows("suggest", source_directory / "F0.java")
    assert first["names"] == [{"name": "fill", "probability": 0.75}] and first["comment"]
    assert second["verdict"] == "differs"
    assert [
        feature["text"]
        for feature in get_rows("explain", source_directory / "F0.java")[1]["features"]
    ] == [
        ".",
        "stir",
    ]
    assert namelens("check-model", source_directory, "--model", external_model).code == 0

    corpus = tmp_path / "corpus"
    namelens("corpus", corpus, "--from", source_directory)
    assert get_rows("evaluate", corpus)[0]["F1"] == 50
    assert "8 training methods" in namelens("index", corpus, "--model", external_model).out
    examples = get_rows("why", source_directory / "F0.java")[0]["examples"]
    assert [(example["name"], example["match"]) for example in examples] == [
        ("fill", "same-name")
    ] * 5
    assert (
        ".fill();"
        in namelens(
            "why", "--show", source_directory / "F0.java", "--model", external_model
        ).out.split("similarity")[1]
    )


@pytest.mark.parametrize(("fault", "failure_count"), [("random", 4), ("batch", 1)])
def test_check_model_detects_nondeterminism(
    namelens, source_directory, tmp_path, fault, failure_count
):
    result = namelens(
        "check-model", source_directory, "--model", write_program_config(tmp_path / "model", fault)
    )
    assert (result.code, result.out.count("fails")) == (1, failure_count)
    assert "fails  one at a time: 20 of 20" in result.out


@pytest.mark.parametrize(
    ("fault", "message"), [("crash", "exit 3"), ("short", "must answer a list")]
)
def test_model_failure_is_reported(namelens, source_directory, tmp_path, fault, message):
    result = namelens(
        "suggest", source_directory, "--model", write_program_config(tmp_path / "model", fault)
    )
    assert result.code == 2 and message in result.err.splitlines()[-1]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("command = 'python'", "must be a list"),
        ("comand = []", "no key 'comand'"),
        ("=", "line 1"),
        ("command = ['absent']", "cannot run absent"),
    ],
)
def test_invalid_config_is_reported(namelens, source_directory, tmp_path, text, message):
    (tmp_path / "namelens.toml").write_text(text)
    result = namelens("suggest", source_directory, "--model", tmp_path)
    assert result.code == 2 and message in result.err


@pytest.mark.parametrize(("protocol", "explained_count"), [("namelens", 2), ("paper", 1)])
def test_study_computes_the_expected_metrics(
    namelens, source_directory, tmp_path, protocol, explained_count
):
    external_model, results = str(write_program_config(tmp_path / "model")), tmp_path / "results"
    namelens("corpus", tmp_path / "corpus", "--from", source_directory)
    command = [
        "study",
        tmp_path / "corpus",
        results,
        "--model",
        external_model,
        "--model",
        "default",
        "--protocol",
        protocol,
    ]
    assert namelens(*command).code == 0
    with (results / "tables.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["model"] == external_model]
    rows_by_metric = {(row["table"].split(",")[0], row["measure"]): row for row in rows}

    def get_estimate(*key):
        return [
            float(rows_by_metric[key][column]) for column in ("methods", "value", "low", "high")
        ]

    assert get_estimate("Accuracy", "F1") == [2, 50, 0, 100]
    assert get_estimate("Key features", "median") == [explained_count, 2, 2, 2]
    assert get_estimate("Explanations", "label follows transplant") == [explained_count, 0, 0, 0]
    report, records = (results / "report.html").read_text(), (results / "methods.jsonl").read_text()
    assert "<b>" not in report and ("&lt;b&gt;" in report) == (protocol == "namelens")
    assert len(records.splitlines()) == 4
    namelens(*command)
    assert (
        results / "methods.jsonl"
    ).read_text() == records  # equal timings prove that the results were reused


@pytest.mark.hub
def test_hugging_face_example_is_deterministic_and_explainable(namelens, monkeypatch):
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    model = LIBRARY_PATH.with_name("hugging_face")
    assert namelens("check-model", LIBRARY_PATH, "--model", model).code == 0
    [row] = namelens("explain", "--json", f"{LIBRARY_PATH}:14", "--model", model).rows
    assert row["features"] and row["prediction"] != row["remainder_prediction"]


def test_illegal_java_name_is_converted(namelens, tmp_path):
    calls = ["class", "2d", "to_XML", "_", "yield"]
    (tmp_path / "A.java").write_text("".join(f"void f() {{ jar.{call}(); }}" for call in calls))
    model = write_program_config(tmp_path / "model")
    rows = namelens("suggest", tmp_path / "A.java", "--json", "--model", model).rows
    names = [row["names"][0]["name"] for row in rows]
    assert names == ["doClass", "do2D", "to_XML", "unnamed", "doYield"]
