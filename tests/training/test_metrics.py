import pytest
from namelens.training.metrics import compute_comment_metrics, compute_name_metrics


def test_name_metrics_match_hand_computed_values():
    metrics = compute_name_metrics(["getSize", "toURL", "a"], ["getMaxSize", "to_url", "b"])
    expected = {"precision": 80, "recall": 400 / 6, "F1": 800 / 11, "exact": 100 / 3}
    assert metrics == pytest.approx(expected)


@pytest.mark.parametrize(
    ("prediction", "expected"), [("Opens the big jar.", 100), ("Opens the big lid.", 0)]
)
def test_bleu_ignores_case_and_final_period_and_is_unsmoothed(prediction, expected):
    metrics = compute_comment_metrics([prediction], ["opens the big jar"])
    assert metrics["BLEU"] == pytest.approx(expected)
