"""`RerankingPredictor` on a stub model."""

from namelens.engine.retrieval_augmented_model import RerankingPredictor, add_similar_methods
from namelens.explain import explain
from namelens.summarizers import Suggestion
from namelens.syntax.context import MethodInput
from namelens.workspace.index.query import SimilarMethod

METHOD = MethodInput("long count(String keeper) { return tally.merge(keeper, 1L, Long::sum); }")
SIMILAR_METHODS = [
    SimilarMethod("notchUp", "Farm.java", 5, 0.95, True, False, False, "", None),
    SimilarMethod("notchUp", "Park.java", 7, 0.9, True, False, False, "", None),
    SimilarMethod("reset", "Park.java", 9, 0.1, False, False, False, "", None),
]
WORKSPACE_METHOD = add_similar_methods(METHOD, SIMILAR_METHODS)


class StubModel:
    """Predicts `merge` for every method, and records the methods that it scores."""

    def __init__(self):
        self.scored_methods = []

    def predict(self, methods):
        return ["merge"] * len(methods)

    def suggest_names(self, methods):
        return [[Suggestion("merge", 0.2), Suggestion("add", 0.1)] for _ in methods]

    def score_names(self, methods, names):
        self.scored_methods += methods
        return [[-2.0 if name == "merge" else -12.0 for name in row] for row in names]


def test_similar_methods_are_grouped_by_name():
    assert [(item.kind, item.text, item.path, item.line) for item in WORKSPACE_METHOD.context] == [
        ("neighbor", "notchUp", "Farm.java", 5),
        ("neighbor", "reset", "Park.java", 9),
    ]


def test_only_an_input_with_similar_methods_is_reranked():
    model = StubModel()
    predictor, methods = RerankingPredictor(model), [METHOD, WORKSPACE_METHOD, METHOD.text]
    without_context, reranked, from_string = predictor.suggest_names(methods)
    assert [without_context, from_string] == model.suggest_names([METHOD, METHOD])
    assert reranked[0].text == "notchUp"
    assert {suggestion.text for suggestion in reranked} == {"notchUp", "merge", "reset", "add"}
    assert predictor(methods) == ["merge", "notchUp", "merge"]


def test_verify_labels_scores_only_where_the_label_is_one_of_several_candidates():
    model = StubModel()
    verify_labels, methods = RerankingPredictor(model).verify_labels, [METHOD, WORKSPACE_METHOD]
    assert verify_labels(methods, ["unknown", "unknown"]) == [False, False]
    assert model.scored_methods == []
    assert verify_labels(methods, ["merge", "notchUp"]) == [True, True]
    assert model.scored_methods == [METHOD.text]
    assert verify_labels(methods, ["notchUp", "merge"]) == [False, False]


def test_the_methods_that_supply_the_name_are_a_key_feature():
    explanation = explain(WORKSPACE_METHOD, RerankingPredictor(StubModel()))
    assert explanation.prediction == "notchUp"
    assert [item.text for item in explanation.context] == ["notchUp"]
