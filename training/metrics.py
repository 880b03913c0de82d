"""The name and comment metrics that both training and evaluation use."""

from collections import Counter
from collections.abc import Sequence

from sacrebleu import BLEU, CHRF

from ..syntax.subtokens import split_lowercase

_CHRF_THRESHOLD = 40.0


def is_exact_match(prediction: str, reference: str) -> bool:
    """Return whether two names have the same subtokens, ignoring case and separators."""
    return split_lowercase(prediction) == split_lowercase(reference)


def count_subtokens(prediction: str, reference: str) -> tuple[int, int, int]:
    """Return the subtoken counts of the intersection, of `prediction` and of `reference`."""
    predicted, expected = Counter(split_lowercase(prediction)), Counter(split_lowercase(reference))
    return (predicted & expected).total(), predicted.total(), expected.total()


def compute_name_metrics(predictions: Sequence[str], references: Sequence[str]) -> dict[str, float]:
    """Return micro-averaged subtoken precision, recall and F1, and exact match, in percent."""
    counts = list(map(count_subtokens, predictions, references))
    matched, predicted, expected = (sum(row[column] for row in counts) for column in range(3))
    predicted, expected = predicted or 1, expected or 1
    return {
        "precision": 100 * matched / predicted,
        "recall": 100 * matched / expected,
        "F1": 200 * matched / (predicted + expected),
        "exact": 100 * sum(map(is_exact_match, predictions, references)) / (len(references) or 1),
    }


def compute_comment_metrics(
    predictions: Sequence[str], references: Sequence[str]
) -> dict[str, float]:
    """Return corpus-level BLEU and chrF, ignoring case and a final period."""
    hypotheses, reference_sets = _normalize(predictions), [_normalize(references)]
    return {
        "BLEU": BLEU(smooth_method="none").corpus_score(hypotheses, reference_sets).score,
        "chrF": CHRF().corpus_score(hypotheses, reference_sets).score,
    }


def meets_chrf_threshold(prediction: str, reference: str) -> bool:
    """Return whether sentence chrF is at least 40: the event a comment's probability predicts."""
    hypothesis, *references = _normalize([prediction, reference])
    return CHRF().sentence_score(hypothesis, references).score >= _CHRF_THRESHOLD


def _normalize(summaries: Sequence[str]) -> list[str]:
    return [summary.lower().removesuffix(".") for summary in summaries]
