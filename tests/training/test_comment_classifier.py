from namelens.summarizers.comments.classifier import Candidate, estimate_probability
from namelens.training.comment_classifier import (
    LABELS_PATH,
    Example,
    Location,
    build_inputs,
    fit_weights,
    read_labels,
)


def test_the_fitted_probabilities_match_the_label_frequencies():
    long, short = (
        Candidate(t, {"bias": 1.0, "is_long": float(t == "long")}, True) for t in ("long", "short")
    )
    labels = [{"long": "bad", "short": "good"}] * 3 + [{"long": "harmless", "short": "bad"}]
    weights = fit_weights([Example("a/b", None, [long, short], item) for item in labels * 100])
    probabilities = [round(estimate_probability(item, weights), 1) for item in (long, short)]
    assert probabilities == [0.3, 0.7]


def test_only_the_workspace_scope_adds_neighbors_from_other_files(tmp_path):
    (tmp_path / "Jar.java").write_text("class Jar { public int getSize() { return size; } }")
    (tmp_path / "Pot.java").write_text(
        "class Pot { /** Returns the size in liters. */ int getSize() { return size; } }"
    )
    locations = [Location("Jar.java", 1, "getSize", scope) for scope in ("file", "workspace")]
    paths = [{item.path for item in m.context} for _, m in build_inputs(tmp_path, locations)]
    assert paths == [{"Jar.java"}, {"Jar.java", "Pot.java"}]


def test_neighbors_come_only_from_the_directory_of_the_location(tmp_path):
    (tmp_path / "core").mkdir()
    (tmp_path / "core/Jar.java").write_text("class Jar { public int getSize() { return size; } }")
    (tmp_path / "Pot.java").write_text(
        "class Pot { /** Returns the size in liters. */ int getSize() { return size; } }"
    )
    locations = [Location("core/Jar.java", 1, "getSize", "workspace", d) for d in ("core", ".")]
    paths = [{item.path for item in m.context} for _, m in build_inputs(tmp_path, locations)]
    assert paths == [{"core/Jar.java"}, {"core/Jar.java", "Pot.java"}]


def test_the_stored_labels_are_well_formed():
    projects = read_labels(LABELS_PATH).values()
    labels = {label for item in projects for texts in item.values() for label in texts.values()}
    assert labels == {"good", "harmless", "bad"}
