"""Post-training tuning: the verb form, the length of names, and probabilities."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, replace
from itertools import chain, cycle
from pathlib import Path
from typing import Any

import numpy as np

from ..common.english import to_base_form, to_third_person
from ..common.errors import InputError
from ..common.probability import to_log_odds
from ..summarizers.calibration import (
    Calibration,
    extract_summary_features,
    get_mean_log_probability,
)
from ..summarizers.generation.generator import TaskGenerator
from ..summarizers.neural import get_name_features, load_generators
from ..summarizers.runtime.graphs import store_graphs
from ..summarizers.serialization import load_weights, save_model
from ..summarizers.storage import EXTERNAL_ARCHITECTURE, ModelInfo, find_model
from ..summarizers.styled_names import get_name_languages
from ..summarizers.tokenization.vocabulary import STOP_WORDS
from ..syntax.context import MethodInput, Scope
from ..syntax.languages import LANGUAGES, Language
from ..syntax.name_style import is_special_name
from .corpus.inputs import read_inputs
from .corpus.records import Corpus, Record
from .corpus.sampling import sample_split, sample_training_summaries
from .metrics import compute_name_metrics, is_exact_match, meets_chrf_threshold
from .progress import Progress, ignore_progress

_NAMES_PER_PROJECT, _SUMMARIES_PER_PROJECT = 1000, 300
_NAME_END_WEIGHTS = (1.0, 0.5, 0.25)
"""Multipliers of the end-of-sequence probability, from the shortest output to the longest."""

_WORDS_AFTER_VERB = frozenset("the a an all any this whether if up down out".split())
_MIN_THIRD_PERSON_COUNT = 2
_MIN_THIRD_PERSON_RATIO = 0.15  # to the imperative; excludes rare errors such as "Setups the"


def calibrate_model(
    corpus: Corpus, model_directory: Path, progress: Progress = ignore_progress
) -> ModelInfo:
    """Rewrite the model in `model_directory` with settings tuned on `corpus`, and return it.

    A setting for which `corpus` has no data keeps its value. The model's fingerprint changes, so
    build its index afterward.
    """
    model_info = find_model(model_directory.absolute())
    if model_info.architecture == EXTERNAL_ARCHITECTURE:
        raise InputError(f"cannot calibrate {model_directory}: it is an external model")
    if model_info.get_comment_model() is not model_info:
        raise InputError(f"cannot calibrate {model_directory}: it has separate comment weights")
    store_graphs(model_info)
    settings = dict(model_info.settings)
    end_weights = settings["end_weights"] = dict(settings.get("end_weights", {}))
    calibrations = settings["calibrations"] = dict(settings.get("calibrations", {}))
    progress("Calibrating", 0, 2)
    records, inputs = _read_name_examples(corpus, model_info)
    if records:
        generator = load_generators(model_info)["name"]
        end_weights["name"], calibration = _calibrate_names(generator, inputs, records)
        calibrations["name"] = asdict(calibration)
    progress("Calibrating", 1, 2)
    if "comment" in model_info.tasks:
        summaries: dict[Language, list[str]] = {
            language: sentences
            for language in LANGUAGES
            if model_info.architecture == "default"  # char-cnn follows its publication
            and (sentences := sample_training_summaries(corpus, language))
        }
        if summaries:
            settings["voice"] = select_verb_forms(summaries)
        if not model_info.reads_context:  # a context model's comments have their own classifier
            generator = load_generators(replace(model_info, settings=settings))["comment"]
            if calibration := _calibrate_comments(generator, corpus):
                calibrations["comment"] = asdict(calibration)
    save_model(model_directory, model_info.architecture, settings, load_weights(model_info))
    progress("Calibrating", 2, 2)
    return find_model(model_directory.absolute())


def _read_name_examples(
    corpus: Corpus, model_info: ModelInfo
) -> tuple[list[Record], list[MethodInput]]:
    """Return validation records of each language that the model names, and their inputs.

    If the model reads context, each scope gets a third of the inputs.
    """
    max_scope = Scope.WORKSPACE if model_info.reads_context else Scope.NONE
    records: list[Record] = []
    inputs: list[MethodInput] = []
    for language in get_name_languages(model_info) if "name" in model_info.tasks else ():
        sample = sample_split(corpus, language, "valid", _NAMES_PER_PROJECT)
        if sample := [item for item in sample if not is_special_name(item.name, language)]:
            records += sample
            inputs += read_inputs(corpus, language, sample, max_scope, reads_name=False)
    return records, list(map(MethodInput.limit_scope, inputs, cycle(Scope)))


def _calibrate_names(
    generator: TaskGenerator, inputs: list[MethodInput], records: list[Record]
) -> tuple[float, Calibration]:
    """Return the first end weight with the best F1 plus exact match, and its calibration."""
    references = [record.name for record in records]
    encodings = generator.encode(inputs)
    features = list(map(get_name_features, inputs)) if generator.reads_context else ()
    results: list[tuple[float, float, Calibration]] = []
    for end_weight in _NAME_END_WEIGHTS:
        generator.decoder.end_weight = end_weight
        outputs = [output for [output] in generator.search(encodings, beams=1)]
        predictions = [text for text, _ in outputs]
        metrics = compute_name_metrics(predictions, references)
        calibration = fit_calibration(
            [hypothesis.log_probability for _, hypothesis in outputs],
            list(map(is_exact_match, predictions, references)),
            features,
        )
        results.append((metrics["F1"] + metrics["exact"], end_weight, calibration))
    return max(results, key=lambda result: result[0])[1:]


def _calibrate_comments(generator: TaskGenerator, corpus: Corpus) -> Calibration | None:
    """Fit the probability of `meets_chrf_threshold`. Returns None without validation summaries."""
    scores: list[float] = []
    is_correct: list[bool] = []
    features: list[Sequence[float]] = []
    for language in LANGUAGES:
        records = sample_split(corpus, language, "valid", _SUMMARIES_PER_PROJECT, documented=True)
        encodings = generator.encode([record.code for record in records], language)
        outputs = generator.search(encodings, beams=1)
        for record, encoding, [(text, hypothesis)] in zip(records, encodings, outputs, strict=True):
            scores.append(get_mean_log_probability(hypothesis))
            is_correct.append(meets_chrf_threshold(text, record.comment or ""))
            features.append(extract_summary_features(text, encoding))
    return fit_calibration(scores, is_correct, features) if scores else None


def fit_calibration(
    log_probabilities: Sequence[float],
    is_correct: Sequence[bool],
    extra_features: Sequence[Sequence[float]] = (),
) -> Calibration:
    """Fit Platt scaling by Newton's method, with one weight per column of `extra_features`.

    An L2 penalty toward the identity mapping keeps the fit stable on a small sample.
    """
    features = np.array([(to_log_odds(value), 1.0) for value in log_probabilities]).reshape(-1, 2)
    features = np.column_stack((features, *np.transpose(extra_features)))
    identity = np.eye(features.shape[1])
    weights = prior = identity[0]
    for _ in range(100):
        predicted = 0.5 + 0.5 * np.tanh(features @ weights / 2)
        gradient = features.T @ (predicted - np.array(is_correct)) + weights - prior
        hessian = (features.T * (predicted * (1 - predicted))) @ features + identity
        weights = weights - np.linalg.solve(hessian, gradient).clip(-0.25, 0.25)
    slope, intercept, *extra_weights = weights.round(4).tolist()
    # A positive slope preserves the ranking of the suggestions.
    return Calibration(max(slope, 0.05), intercept, extra_weights)


def find_leading_verbs(summaries: Iterable[str]) -> list[str]:
    """Return the sorted imperative forms of the verbs that start `summaries`.

    The second word identifies a verb: "Counts the" starts with one, and "Bytes of" does not.
    """
    prefixes = (summary.lower().split()[:2] for summary in summaries)
    counts = Counter(words[0] for words in prefixes if words[-1] in _WORDS_AFTER_VERB)
    return sorted(
        verb
        for verb in set(map(to_base_form, filter(str.isalpha, counts))) - STOP_WORDS
        if counts[to_third_person(verb)]
        >= max(_MIN_THIRD_PERSON_COUNT, _MIN_THIRD_PERSON_RATIO * counts[verb])
    )


def select_verb_forms(summaries: Mapping[Language, Sequence[str]]) -> dict[str, Any]:
    """Return the `voice` setting: the verbs, and the form that most `summaries` use by language."""
    verbs = find_leading_verbs(chain(*summaries.values()))
    is_imperative: dict[Language, bool] = {}
    for language, sentences in summaries.items():
        counts = Counter(sentence.partition(" ")[0].lower() for sentence in sentences)
        is_imperative[language] = (
            sum(counts[verb] - counts[to_third_person(verb)] for verb in verbs) > 0
        )
    return {"verbs": verbs, "is_imperative": is_imperative}
