"""Evaluates a model on the held-out projects of a corpus."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from importlib.util import find_spec
from itertools import batched

from ..common.errors import InputError
from ..summarizers import Summarizer
from ..summarizers.styled_names import get_name_languages
from ..syntax.context import MethodInput, Scope
from ..syntax.languages import LANGUAGES, Language
from ..syntax.name_style import is_special_name
from ..training.corpus.inputs import read_inputs
from ..training.corpus.records import Corpus, Record
from ..training.corpus.sampling import RECORDS_PER_PROJECT, read_held_out_methods, sample_split
from ..training.progress import Progress, ignore_progress
from .baselines import retrieve_nearest_names, score_baselines, select_nearest_name
from .metrics import Row, score_comments, score_names

_BATCH_SIZE = 500


def evaluate_model(
    model: Summarizer,
    corpus: Corpus,
    split: str,
    baselines: bool = False,
    progress: Progress = ignore_progress,
    per_project: int = RECORDS_PER_PROJECT,
) -> Iterator[Row]:
    """Yield the name rows, then the comment rows, for up to `per_project` methods of each project.

    A row's `context` is `none`, `file` or `workspace`; the last two need a model that reads context
    and a corpus that stores it. With `baselines`, their rows follow the model's in each language.
    Python special methods and C++ operators get no name suggestion, so their names are not scored.
    """
    if not any(key.endswith(split) for key in corpus.description["methods"]):
        raise InputError(f"{corpus.directory}: the corpus has no {split} split")
    if baselines and find_spec("sklearn") is None:
        raise InputError(
            "--baselines needs scikit-learn: install namelens with its baselines extra"
        )
    for language in get_name_languages(model.predict) if model.supports_names else ():
        records = sample_split(corpus, language, split, per_project)
        if records := [item for item in records if not is_special_name(item.name, language)]:
            yield from _evaluate_names(model, corpus, language, records, baselines, progress)
    for language in LANGUAGES if model.supports_comments else ():
        if records := sample_split(corpus, language, split, per_project, documented=True):
            yield from _evaluate_comments(model, corpus, language, records, progress)
            for row in score_baselines(corpus, language, records) if baselines else ():
                yield row | {"context": "none"}
    if model.info.architecture == "char-cnn" and (records := read_held_out_methods(corpus)):
        for row in _evaluate_comments(model, corpus, "java", records, progress):
            yield row | {"system": "model, split by method"}


def _evaluate_names(
    model: Summarizer,
    corpus: Corpus,
    language: Language,
    records: list[Record],
    baselines: bool,
    progress: Progress,
) -> Iterator[Row]:
    training_names = retrieve_nearest_names(corpus, language, records) if baselines else []
    for scope, inputs in _iterate_scopes(model, corpus, language, records, reads_name=False):
        stage = f"Predicting {language} names (context: {scope})"
        rankings = _predict_in_batches(model.suggest_names, inputs, stage, progress)
        for row in score_names(language, "model", records, [ranking[0] for ranking in rankings]):
            yield row | {"context": scope}
        if baselines:
            names = list(map(select_nearest_name, inputs, training_names, strict=True))
            for row in score_names(language, "nearest neighbour", records, names):
                yield row | {"ECE": None, "context": scope}


def _evaluate_comments(
    model: Summarizer, corpus: Corpus, language: Language, records: list[Record], progress: Progress
) -> Iterator[Row]:
    for scope, inputs in _iterate_scopes(model, corpus, language, records, reads_name=True):
        stage = f"Summarizing {language} (context: {scope})"
        suggest_comments = partial(model.suggest_comments, language=language)
        suggestions = _predict_in_batches(suggest_comments, inputs, stage, progress)
        row = score_comments(language, "model", records, suggestions) | {"context": scope}
        # A context model's probability is that a summary is true, which no reference can tell.
        yield row | {"ECE": None} if model.info.reads_context else row


def _iterate_scopes(
    model: Summarizer, corpus: Corpus, language: Language, records: list[Record], reads_name: bool
) -> Iterator[tuple[str, list[MethodInput]]]:
    """Yield the name of each scope that users of `language` get, and the inputs at that scope."""
    max_scope = Scope.NONE
    if model.info.reads_context and corpus.has_context:
        max_scope = Scope.WORKSPACE
    inputs = read_inputs(corpus, language, records, max_scope, reads_name)
    for scope in list(Scope)[: max_scope + 1]:
        yield scope.name.lower(), [method.limit_scope(scope) for method in inputs]


def _predict_in_batches[T](
    predict: Callable[[Sequence[MethodInput]], list[T]],
    inputs: list[MethodInput],
    stage: str,
    progress: Progress,
) -> list[T]:
    results: list[T] = []
    for batch in batched(inputs, _BATCH_SIZE, strict=False):
        results += predict(batch)
        progress(stage, len(results), len(inputs))
    return results
