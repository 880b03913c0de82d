"""A logistic regression that estimates whether a generated summary is true.

`python -m namelens.training.comment_classifier` fits the weights in classifier.json.
"""

import json
import math
import re
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from ...syntax.context import ClassName, DocumentedNeighbor, MethodInput
from ...syntax.method_subtokens import mask_function
from ...syntax.subtokens import ACCESSOR_VERBS, get_first_subtoken, get_stems, split_lowercase
from ..calibration import get_mean_log_probability, sigmoid
from ..generation.beam_search import Hypothesis
from .content import (
    count_unmatched,
    find_new_stems,
    get_code_stems,
    get_content_stems,
    get_declaration_stems,
    get_name_stems,
    get_signature,
    is_complete,
    is_informative,
)

WEIGHTS_PATH = Path(__file__).with_name("classifier.json")

_MAX_ACCESSOR_STATEMENTS = 1
_MAX_SIMILARITY_BUCKET = 19
_MIN_MEAN_SCORE = -4.0
_PREDICATE = re.compile(r"^\w+ (?:true if|if|whether)\b")
_CLAUSE_START = re.compile(r",| (?:that|which|when|used|or|and|to be|by)\b")
# Matches "of the pet", whose object is often invented, but not "of the given pet".
_PREPOSITION_OBJECT = re.compile(r"\b(?:of|in|to|for|from) the (?!given|specified)(\w+(?: \w+)?)")


class Candidate(NamedTuple):
    text: str
    features: dict[str, float]
    is_offerable: bool
    """Whether it passes `is_informative` and `is_complete`."""


@cache
def load_weights() -> dict[str, float]:
    """Return the weight of each feature; `bias` is the intercept."""
    return json.loads(WEIGHTS_PATH.read_text("utf-8"))


def estimate_probability(candidate: Candidate, weights: Mapping[str, float]) -> float:
    return sigmoid(sum(weights[name] * value for name, value in candidate.features.items()))


def get_class_name(method: MethodInput) -> str:
    return next((item.text for item in method.context if isinstance(item, ClassName)), "")


def is_accessor(name: str, function: str) -> bool:
    """Whether `function` is a getter or a setter with one statement and no call."""
    body = function[function.find(name) :].partition(")")[2]
    return (
        get_first_subtoken(name) in ACCESSOR_VERBS
        and body.count(";") <= _MAX_ACCESSOR_STATEMENTS
        and "(" not in body
    )


def create_candidates(
    method: MethodInput, outputs: Sequence[tuple[str, Hypothesis]], scores: Sequence[float]
) -> list[Candidate]:
    """Return one candidate for each distinct text in `outputs`, the summaries of `method`.

    `scores` are the log-probabilities of `outputs` when the input has no neighbors.
    """
    masked, class_name = mask_function(method.text, method.language), get_class_name(method)
    code_stems = get_code_stems(method.text, method.language, class_name)
    declaration_stems = get_declaration_stems(method.text, method.language, class_name)
    obvious_stems = get_name_stems(method.text, method.language, class_name)
    name_stems = set(get_content_stems(masked.name))
    words_after_verb = split_lowercase(masked.name)[1:]
    signature = get_signature(method.text, method.language)
    neighbors = [item for item in method.context if isinstance(item, DocumentedNeighbor)]
    candidates: list[Candidate] = []
    for text, score in dict(zip((text for text, _ in outputs), scores, strict=True)).items():
        hypotheses = [hypothesis for output, hypothesis in outputs if output == text]
        best = max(hypotheses, key=lambda hypothesis: hypothesis.log_probability)
        stems, all_stems = get_content_stems(text), get_stems(text)
        added, ungrounded = (find_new_stems(text, s) for s in (declaration_stems, code_stems))
        votes = [get_stems(output) for output, _ in outputs]
        sources = [item for item in neighbors if added & get_stems(item.summary)]
        source = max(sources, key=lambda item: len(added & get_stems(item.summary)), default=None)
        omitted_parameter_count = count_unmatched(signature.parameters, all_stems)
        objects = _PREPOSITION_OBJECT.findall(text)
        features = {
            "bias": 1.0,
            "mean_log_probability": get_mean_log_probability(best),
            "log_probability": best.log_probability / 10,
            "score_without_neighbors": max(score / (len(best.token_ids) + 1), _MIN_MEAN_SCORE),
            "ungrounded_words": math.log1p(len(ungrounded)),
            "added_words": math.log1p(len(added)),
            "disputed_words": math.log1p(
                sum(any(stem not in vote for vote in votes) for stem in added)
            ),
            "identical_outputs": len(hypotheses) / len(outputs),
            "omitted_name_words": math.log1p(count_unmatched(words_after_verb, all_stems)),
            "omitted_parameters": math.log1p(omitted_parameter_count),
            "has_incomplete_list": " and " in text and omitted_parameter_count > 0,
            "preposition_objects": len(objects),
            "has_undeclared_object": count_unmatched(objects, declaration_stems) > 0,
            "repeated_words": min(len(stems) - len(set(stems)), 2),
            "clauses": min(len(_CLAUSE_START.findall(text)), 2),
            "source_similarity": source.similarity_bucket / _MAX_SIMILARITY_BUCKET if source else 0,
            "source_has_other_name": source is not None
            and bool(find_new_stems(source.text, name_stems)),
            "describes_predicate": _PREDICATE.search(text) is not None,
            "is_accessor": is_accessor(masked.name, method.text),
            "code_length": math.log1p(len(masked.subtokens)) / 2,
        }
        values = {name: float(value) for name, value in features.items()}
        is_offerable = is_informative(text, obvious_stems) and is_complete(
            text, masked.name, signature
        )
        candidates.append(Candidate(text, values, is_offerable))
    return candidates
