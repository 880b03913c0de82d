"""Name rewriting, candidate collection, features and ranking, without a model or an index."""

import math

import numpy as np
import pytest
from namelens.workspace.index.query import SimilarMethod
from namelens.workspace.reranking.mlp import FeatureMlp, load_scorers
from namelens.workspace.reranking.names import (
    Candidates,
    collect_name_candidates,
    extract_name_features,
    find_supporting_neighbors,
    rank_names,
)
from namelens.workspace.reranking.rewriting import rewrite_name

SCORE_ONLY_RERANKER = FeatureMlp(["score"], np.zeros((2, 1)), np.array([[1.0], [0.0], [0.0]]))


def make_neighbor(name, similarity=0.5, **fields):
    neighbor = SimilarMethod(name, "A.java", 1, similarity, False, False, False, "", None)
    return neighbor._replace(**fields)


@pytest.mark.parametrize(
    ("name", "neighbor_tokens", "query_tokens", "expected"),
    [
        ("fetchWidth", "int return mWidth", "int return mTextSize", "fetchTextSize"),
        ("onLoadDone", "bus post new LoadEvent", "bus post new SaveEvent", "onSaveDone"),
        ("width", "int return width", "int return height", "height"),
        pytest.param("fetchWidth", "return width", "return width 1", None, id="nothing replaced"),
        pytest.param("width", "return width", "return size height", None, id="different length"),
        pytest.param("fetchWidth", "return width", "return Height", None, id="type for variable"),
        pytest.param("width", "return mWidth", "return mClass", None, id="keyword"),
    ],
)
def test_rewrite_name(name, neighbor_tokens, query_tokens, expected):
    assert rewrite_name(name, neighbor_tokens.split(), query_tokens.split()) == expected


def test_candidates_are_the_prediction_then_the_most_voted_names_then_the_alternatives():
    neighbors = [
        make_neighbor("single", 0.6),
        make_neighbor("repeated", 0.5),
        make_neighbor("repeated", 0.5),
        make_neighbor("sameSignature", 0.4, has_same_signature=True),
        make_neighbor("distant", 0.45),
    ]
    assert collect_name_candidates(["first", "single", "a", "b", "c"], neighbors) == Candidates(
        ["first", "repeated", "single", "sameSignature"], ["a", "b"]
    )


def test_candidates_use_the_workspace_spelling_in_camel_case():
    neighbors = [make_neighbor("getURL", 0.9), make_neighbor("Fetch_all"), make_neighbor("Class")]
    assert collect_name_candidates(["getUrl"], neighbors).names == ["getURL", "fetchAll"]


def test_a_sibling_votes_only_for_its_rewritten_name():
    sibling = make_neighbor("fetchWidth", is_sibling=True, rewritten_name="fetchHeight")
    assert collect_name_candidates(["size"], [sibling]).names == ["size", "fetchHeight"]
    assert find_supporting_neighbors("fetchWidth", [sibling]) == []
    assert find_supporting_neighbors("fetchHeight", [sibling]) == [sibling]


def test_supporting_neighbors_are_sorted_by_vote_weight():
    closest, related = make_neighbor("tick", 0.6), make_neighbor("tick", shares_supertype=True)
    neighbors = [closest, make_neighbor("tock", 0.9), related]
    assert find_supporting_neighbors("tick", neighbors) == [related, closest]


def test_features_count_votes_and_do_not_depend_on_the_alternatives():
    neighbors = [make_neighbor("tick", 0.8, has_same_signature=True), make_neighbor("tick", 0.4)]
    primary = ["count", "tick"]
    rows = extract_name_features(Candidates(primary, []), [-1, -math.inf], neighbors, False)
    prediction, retrieved = rows
    assert (prediction["is prediction"], prediction["vote share"]) == (1, 0)
    assert (retrieved["score"], retrieved["same-signature similarity"]) == (-30, 0.8)
    assert retrieved["voter count"] == pytest.approx(math.log(3))
    assert retrieved["vote share"] == pytest.approx(1.44 / 1.49)
    with_alternative = Candidates(primary, ["countAll"])
    scores = [-1, -math.inf, -0.5]
    assert extract_name_features(with_alternative, scores, neighbors, False)[:2] == rows


def test_an_alternative_never_ranks_first_and_probabilities_sum_to_less_than_one():
    features = [{"score": math.log(odds)} for odds in (1, 3, 5)]
    ranked = rank_names(Candidates(["a", "b"], ["c"]), features, SCORE_ONLY_RERANKER)
    assert [name for name, _ in ranked] == ["b", "c", "a"]
    assert [probability for _, probability in ranked] == pytest.approx([0.3, 0.5, 0.1])


@pytest.mark.parametrize(("similarity", "expected"), [(0.95, "notchUp"), (0.1, "merge")])
def test_the_bundled_reranker_prefers_only_close_neighbors_to_the_model(similarity, expected):
    neighbors = [make_neighbor("notchUp", similarity, has_same_signature=similarity > 0.5)] * 3
    candidates = collect_name_candidates(["merge"], neighbors)
    features = extract_name_features(candidates, [-2.0, -12.0], neighbors, False)
    assert rank_names(candidates, features, load_scorers()["names"])[0][0] == expected
