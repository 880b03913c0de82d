import json
import random

import pytest
from namelens.training.comment_classifier import Location, build_inputs, hash_summary, read_labels
from namelens.training.comment_labeling import encode_summary, merge_labels, sample_locations

JAR = """\
public class Jar {
    public Jar(int size) { this.size = size; }
    /** Fills this jar up to the rim. */
    public void fill() { level = size; }
    public void fillHalf() { level = size / 2; }
    public interface Lid { void twist(int turns); }
}
"""


@pytest.fixture
def inputs(tmp_path):
    (tmp_path / "Jar.java").write_text(JAR)
    locations = sample_locations(tmp_path, ["."], 10, random.Random(0))
    return {function.name: method for function, method in build_inputs(tmp_path, locations)}


def test_the_sample_has_undocumented_methods_constructors_and_interface_methods(inputs):
    assert set(inputs) == {"Jar", "fillHalf", "twist"}


def test_a_summary_that_quotes_a_neighbor_is_stored_as_a_hash(inputs):
    quote, original = "Fills this jar up halfway.", "Fills half of this jar."
    assert encode_summary(quote, inputs["fillHalf"]) == hash_summary(quote)
    assert encode_summary(original, inputs["fillHalf"]) == original


def test_labels_are_replaced_only_if_every_candidate_has_one(tmp_path):
    location, labels_path = Location("Jar.java", 2, "Jar", "file"), tmp_path / "labels.tsv"
    labels_path.write_text("# header\nold row\n")
    rows = [["a/b", *location, text] for text in ("Creates a jar.", "Opens a jar.")]
    (tmp_path / "rows.json").write_text(json.dumps(rows))
    (tmp_path / "answers.txt").write_text("0 harmless\n")
    with pytest.raises(SystemExit, match="for 1"):
        merge_labels(tmp_path, labels_path)
    assert labels_path.read_text() == "# header\nold row\n"
    (tmp_path / "answers.txt").write_text("0 harmless\n1 bad\n")
    merge_labels(tmp_path, labels_path)
    assert read_labels(labels_path) == {
        "a/b": {location: {"Creates a jar.": "harmless", "Opens a jar.": "bad"}}
    }
