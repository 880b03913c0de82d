"""Loads a stored neural model and returns its outputs as calibrated suggestions."""

from collections.abc import Callable, Sequence

from ..common.errors import InputError
from ..syntax.context import MethodInput, Scope
from ..syntax.languages import LANGUAGES
from .base import MAX_NAME_SUGGESTIONS, CommentModel, Suggestion, TagDescriptions
from .calibration import (
    Calibration,
    cap_probability_sum,
    extract_summary_features,
    get_mean_log_probability,
)
from .comments.generator import CommentGenerator
from .comments.tags import generate_tags
from .default.context_tokenizer import ContextTokenizer
from .generation.beam_search import Hypothesis
from .generation.generator import TaskGenerator
from .generation.verb_form import load_verb_forms
from .registry import ARCHITECTURES
from .runtime.base import InferenceBackend
from .runtime.graphs import load_graphs
from .storage import ModelInfo
from .tokenization.vocabulary import Task, Vocabulary
from .weights import load_arrays


class NeuralNameModel:
    def __init__(self, generator: TaskGenerator, calibration: Calibration) -> None:
        self.predict, self._calibration = generator, calibration

    def suggest_names(
        self, methods: Sequence[MethodInput], max_count: int = MAX_NAME_SUGGESTIONS
    ) -> list[list[Suggestion]]:
        outputs = self.predict.search(self.predict.encode(methods), max_count)
        return list(map(self._calibrate_outputs, methods, outputs, strict=True))

    def score_names(
        self, methods: Sequence[MethodInput], names: Sequence[Sequence[str]]
    ) -> list[list[float]]:
        return self.predict.score_labels(methods, names)

    def _calibrate_outputs(
        self, method: MethodInput, outputs: list[tuple[str, Hypothesis]]
    ) -> list[Suggestion]:
        features = get_name_features(method)
        probabilities = cap_probability_sum(
            [self._calibration(hypothesis.log_probability, features) for _, hypothesis in outputs]
        )
        return list(map(Suggestion, (name for name, _ in outputs), probabilities, strict=True))


class NeuralCommentModel:
    """A model without context. It writes one summary per function, and no tag descriptions."""

    def __init__(self, generator: TaskGenerator, calibration: Calibration) -> None:
        self.comment, self._calibration = generator, calibration

    def suggest_comments(self, functions: Sequence[MethodInput]) -> list[Suggestion]:
        encodings = self.comment.encode(functions)
        suggestions: list[Suggestion] = []
        for encoding, [output] in zip(encodings, self.comment.search(encodings, 1), strict=True):
            text, hypothesis = output
            features = extract_summary_features(text, encoding)
            probability = self._calibration(get_mean_log_probability(hypothesis), features)
            suggestions.append(Suggestion(text, probability))
        return suggestions

    def score_comments(
        self, functions: Sequence[MethodInput], summaries: Sequence[str]
    ) -> list[float]:
        return _score_summaries(self.comment, functions, summaries)

    def suggest_tags(self, functions: Sequence[MethodInput]) -> list[TagDescriptions]:
        return [TagDescriptions() for _ in functions]


class ContextCommentModel:
    def __init__(self, generator: CommentGenerator) -> None:
        self.comment = generator

    def suggest_comments(self, functions: Sequence[MethodInput]) -> list[Suggestion]:
        return self.comment.suggest_comments(functions)

    def score_comments(
        self, functions: Sequence[MethodInput], summaries: Sequence[str]
    ) -> list[float]:
        return _score_summaries(self.comment, functions, summaries)

    def suggest_tags(self, functions: Sequence[MethodInput]) -> list[TagDescriptions]:
        return generate_tags(self.comment, functions)


def _score_summaries(
    generator: TaskGenerator, functions: Sequence[MethodInput], summaries: Sequence[str]
) -> list[float]:
    return [score for [score] in generator.score_labels(functions, [[text] for text in summaries])]


def get_name_features(method: MethodInput) -> list[float]:
    """Return the calibration features of a name: its scope and its language, one-hot.

    The first scope and the first language have no feature, so they get the intercept alone.
    """
    scope = method.for_task(reads_name=False).scope
    return [
        *(float(scope == other) for other in list(Scope)[1:]),
        *(float(method.language == other) for other in LANGUAGES[1:]),
    ]


def load_generators(model_info: ModelInfo) -> dict[Task, TaskGenerator]:
    """Return a generator for each task of the model. They share one copy of the weights."""
    architecture, settings = ARCHITECTURES[model_info.architecture], model_info.settings
    try:
        vocabulary = Vocabulary(**settings["vocabulary"])
        verb_forms = {"comment": load_verb_forms(vocabulary, settings.get("voice") or {})}
        backend = _load_backend(model_info)
    except (KeyError, TypeError, ValueError, RuntimeError) as error:
        path = model_info.delta_path or model_info.path
        raise InputError(f"{path}: the file is corrupt; train it again") from error

    def create_generator(task: Task) -> TaskGenerator:
        tokenizer = architecture.create_tokenizer(
            vocabulary, task, verb_forms.get(task), model_info.reads_context
        )
        if task == "comment" and isinstance(tokenizer, ContextTokenizer):
            return CommentGenerator(backend, tokenizer)
        return TaskGenerator(backend, tokenizer, settings.get("end_weights", {}).get(task, 1.0))

    return {task: create_generator(task) for task in model_info.tasks}


def load_neural_models(
    model_info: ModelInfo,
) -> tuple[NeuralNameModel | None, Callable[[], CommentModel] | None]:
    """Return the name model, and a loader for the comment model so that names do not wait."""
    generators, comment_info = load_generators(model_info), model_info.get_comment_model()

    def load_comment_model() -> CommentModel:
        shares_weights = comment_info is model_info
        generator = (generators if shares_weights else load_generators(comment_info))["comment"]
        if isinstance(generator, CommentGenerator):
            return ContextCommentModel(generator)
        return NeuralCommentModel(generator, _get_calibration(comment_info, "comment"))

    name_model = None
    if "name" in generators:
        name_model = NeuralNameModel(generators["name"], _get_calibration(model_info, "name"))
    return name_model, load_comment_model if "comment" in generators else None


def _load_backend(model_info: ModelInfo) -> InferenceBackend:
    from .runtime.onnx_backend import OnnxBackend  # external models do not need ONNX Runtime

    # A model without context may be of format 1, whose predictions must not change.
    use_int8 = model_info.reads_context
    return OnnxBackend(load_graphs(model_info), load_arrays(model_info), use_int8)


def _get_calibration(model_info: ModelInfo, task: Task) -> Calibration:
    return Calibration(**model_info.settings.get("calibrations", {}).get(task, {}))
