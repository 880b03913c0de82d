"""The summary, the contrast, the placeholders and the examples of `explain` and `why`."""

import math

import pytest
from namelens.engine.variant_display import describe_placeholders, split_variant

pytestmark = pytest.mark.usefixtures("stub_model")

SOURCE = """class Shelf {
    int getDepth() { return height; }
    void reset() { items.clear(); }
}
"""


@pytest.fixture
def java_file(tmp_path):
    path = tmp_path / "Shelf.java"
    path.write_text(SOURCE)
    return path


@pytest.fixture
def set_scores(stub_model, monkeypatch):
    """Return a function that sets each name's probability, with and without `height`."""

    def set_probabilities(with_height, without_height):
        def score_names(self, methods, names):
            tables = (with_height if "height" in item.text else without_height for item in methods)
            return [
                [math.log(table.get(name, 1e-6)) for name in row]
                for table, row in zip(tables, names, strict=True)
            ]

        monkeypatch.setattr(stub_model.StubModel, "score_names", score_names)

    return set_probabilities


@pytest.mark.parametrize("command", ["explain", "why"])
def test_output_leads_with_the_summary(namelens, java_file, command):
    [row] = namelens(command, "--json", f"{java_file}:2").rows
    assert row["summary"] == "Because it returns `height`"
    assert namelens(command, f"{java_file}:2").out.splitlines()[1] == f"  {row['summary']}."


def test_text_has_explained_placeholders_and_json_has_java(namelens, java_file):
    output = namelens("explain", f"{java_file}:2").out
    assert "oov" not in output and "□ METHOD_NAME()" in output
    assert "□ is a masked token; METHOD_NAME is the method's name" in output
    [row] = namelens("explain", "--json", f"{java_file}:2").rows
    assert row["sufficient"][0].startswith("oov METHOD_NAME()")


def test_literals_and_longer_identifiers_are_not_placeholders():
    runs = split_variant('int f() { return oovCount + "oov METHOD_NAME"; }')
    assert [run.is_placeholder for run in runs] == [False]
    assert describe_placeholders(runs) == ""


def test_contrast_names_the_deciding_feature(namelens, java_file, set_scores):
    set_scores({"getHeight": 0.8, "getDepth": 0.04}, {"getDepth": 0.1})
    [row] = namelens("explain", "--json", "--against", "getDepth", f"{java_file}:2").rows
    assert (row["prediction"], row["against"]) == ("getHeight", "getDepth")
    assert row["remainder_prediction"] == "getDepth"
    assert [feature["text"] for feature in row["features"]] == ["height"]
    # The prediction keeps the probability that `suggest` shows, and the ratio is the model's.
    assert [name["probability"] for name in row["names"]] == pytest.approx([0.9, 0.045])
    assert row["summary"].endswith("because the code returns `height`")


@pytest.mark.parametrize(
    ("empty_method_probability", "note"),
    [
        (0.5, "This method widens the gap."),
        (1e-4, "narrows the gap, so this says little against `getDepth`."),
    ],
)
def test_prior_contrast_is_stated_with_both_probabilities(
    namelens, java_file, set_scores, empty_method_probability, note
):
    set_scores(
        {"getHeight": 0.9, "getDepth": 0.03},
        {"getHeight": 0.5, "getDepth": empty_method_probability},
    )
    output = namelens("explain", "--against", "getDepth", f"{java_file}:2").out
    assert "The model prefers `getHeight` (90%) to `getDepth` (3%) whatever the code" in output
    assert note in output


def test_contrast_can_prefer_the_given_name(namelens, java_file, set_scores):
    set_scores({"getHeight": 0.3, "getDepth": 0.6}, {"getHeight": 0.1})
    [row] = namelens("explain", "--json", "--against", "getDepth", f"{java_file}:2").rows
    assert row["prediction"] == row["against"] == "getDepth"
    assert [tuple(name.values()) for name in row["names"]] == [
        ("getDepth", pytest.approx(0.6)),
        ("getHeight", pytest.approx(0.3)),
    ]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--against", "get_height"], "get_height is the predicted name"),
        (["--against", "two words"], "must be a method name, not 'two words'"),
        (["--against", ""], "must be a method name, not ''"),
        (["--against", "size", "--comment"], "cannot be combined with comment"),
    ],
)
def test_invalid_contrast_is_an_error(namelens, java_file, options, message):
    result = namelens("explain", *options, f"{java_file}:2")
    assert (result.code, result.out) == (2, "") and message in result.err


def test_why_describes_matches_in_words_and_omits_dissimilar_methods(namelens, java_file):
    output = namelens("why", f"{java_file}:2").out
    assert "named like the prediction" in output and "same-name" not in output
    assert namelens("why", "--json", f"{java_file}:3").rows[0]["examples"] == []
    assert "No training method has similar key features" in namelens("why", f"{java_file}:3").out


@pytest.mark.parametrize(
    ("file_name", "source"),
    [
        ("pots.py", "def exchange(pots, j):\n    pots[j] = temp\n"),
        ("pots.cpp", "void exchange(int* pots, int j) {\n    pots[j] = temp;\n}\n"),
    ],
)
def test_python_and_cpp_get_explanations_contrasts_and_examples(
    namelens, tmp_path, file_name, source
):
    (path := tmp_path / file_name).write_text(source, "utf-8")
    output = namelens("explain", path).out
    assert "predicted swap" in output and "uses `temp`" in output
    assert "□[□] = temp" in output and "oov" not in output
    assert "prefers `swap`" in namelens("explain", "--against", "final", path).out
    [row] = namelens("why", "--json", path).rows
    assert [example["path"] for example in row["examples"]] == [f"swap{path.suffix}"]


def test_a_mask_token_in_an_f_string_is_a_placeholder():
    runs = split_variant('def f():\n    g(f"oov{oov}", "oov")', "python")
    assert "".join(run.text for run in runs).endswith('g(f"oov{□}", "oov")')
