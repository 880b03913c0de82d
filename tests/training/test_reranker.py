"""Reranker training and its data generation, on small projects."""

import random
from types import SimpleNamespace

import pytest
from fixtures import write_counter_classes
from namelens.engine.name_analysis import NameAnalyzer
from namelens.engine.retrieval_augmented_model import RerankingPredictor
from namelens.summarizers import InputError, Suggestion
from namelens.training.reranker.checkouts import Checkout
from namelens.training.reranker.train import (
    create_listwise_loss,
    map_by_file,
    open_snapshot,
    train_mlp,
    train_name_reranker,
)
from namelens.workspace.reranking.mlp import load_scorers, save_scorers

TREE = """class Tree {
    /** How deep it is. */
    int depth(Tree t) { return t == null ? 0 : 1 + depth(t.up) + t.depth(null); }
    void clear() { leaves.clear(); }
    @Override public String toString() { return name; }
}
"""


def test_trained_mlp_ranks_the_correct_row_first_after_a_save_and_load(tmp_path):
    rng = random.Random(0)
    rows = [{"signal": rng.uniform(100, 200), "noise": rng.random()} for _ in range(400)]
    is_correct = [row["signal"] > rows[index ^ 1]["signal"] for index, row in enumerate(rows)]
    scorer = train_mlp(
        rows,
        create_listwise_loss([2] * 200, is_correct),
        output_size=1,
        hidden_size=2,
        weight_decay=1e-3,
    )
    save_scorers(tmp_path / "scorers.json", {"example": scorer}, "weights")
    scores = load_scorers(tmp_path / "scorers.json")["example"](rows)[:, 0]
    assert (
        sum(
            (scores[index] > scores[index ^ 1]) == expected
            for index, expected in enumerate(is_correct)
        )
        > 380
    )
    (tmp_path / "newer.json").write_text('{"format": 2}')
    with pytest.raises(InputError, match="newer namelens"):
        load_scorers(tmp_path / "newer.json")


def test_checkout_skips_a_file_over_the_nesting_limit(tmp_path):
    (tmp_path / "Tree.java").write_text(TREE)
    (tmp_path / "Deep.java").write_text("(" * 3000)
    assert [method.name for _, method in Checkout("tree", tmp_path).eligible_methods] == [
        "depth",
        "clear",
    ]


def test_name_reranker_learns_to_prefer_retrieved_names_to_a_wrong_model(tmp_path):
    write_counter_classes(tmp_path, "Farm", "Park", "Ranch")
    model = SimpleNamespace(
        predict=lambda methods: ["merge"] * len(methods),
        suggest_names=lambda methods: [[Suggestion("merge", 0.9)] for _ in methods],
        score_names=lambda _, names: [[-20.0 * (name != "merge") for name in row] for row in names],
    )
    checkout = Checkout("counters", tmp_path)
    methods = checkout.eligible_methods
    reranker = train_name_reranker(model, {checkout: methods})
    with open_snapshot(tmp_path) as snapshot:
        inputs = map_by_file(NameAnalyzer(model).build_inputs, methods, snapshot)
    assert RerankingPredictor(model, reranker)(inputs) == ["notchUp"] * 3


def test_map_by_file_preserves_the_order_of_interleaved_files():
    methods = [("A", "f"), ("B", "g"), ("A", "h")]
    results = map_by_file(
        lambda builder, names: [(builder.source, name) for name in names], methods, None
    )
    assert results == methods
