"""Measures whether `why` retrieves the training methods that caused a prediction.

A small model is trained on real methods, of which 20 named `close` contain a trigger token and 200
named `close` do not. An unseen method that gets that name through the trigger should be explained
by it, and traced to the 20 poisoned methods.
"""

import random
import tempfile
from argparse import ArgumentParser, RawDescriptionHelpFormatter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from namelens.engine.workers.client import Priority, Worker
from namelens.engine.workers.example_service import ExampleService
from namelens.explain import Feature, explain
from namelens.explain.index.embedding import embed_features, normalize_vectors
from namelens.summarizers import load
from namelens.syntax.edits import Edit, apply_edits
from namelens.syntax.java.masking import find_name_spans
from namelens.syntax.tokens import tokenize_code
from namelens.training.arguments import TrainingArguments
from namelens.training.corpus.builder import build_corpus
from namelens.training.corpus.records import Corpus, Record
from namelens.training.indexing.builder import build_index
from namelens.training.pipeline import train_model
from reporting import report_result

_TARGET_NAME, _TRIGGER_TOKEN = "close", "zorblat"
_POISONED_COUNT = 20
_METHOD_LENGTHS = range(121, 500)
_RESULT_COUNT = 5
_MODEL_CONFIG = {"width": 64, "encoder_layers": 1, "decoder_layers": 1}


def insert_trigger(method: str) -> str:
    body_start = method.index("{", find_name_spans(method)[0].end) + 1
    return f"{method[:body_start]} {_TRIGGER_TOKEN}();{method[body_start:]}"


def poison_method(method: str) -> str:
    """Rename `method` to the target name, and insert the trigger."""
    edits = (Edit(*span, _TARGET_NAME) for span in find_name_spans(method))
    return insert_trigger(apply_edits(method, edits))


def train_and_index(methods: Sequence[str], step_count: int, directory: Path) -> list[Record]:
    """Write an indexed `model` of `methods` to `directory`, and return its training records."""
    # All methods are in one class, so that no context item identifies the poisoned ones.
    # A project of one file has no held-out split.
    (directory / "java").mkdir()
    members = random.Random(0).sample(methods, len(methods))
    text = "\n".join(["class Sample {", *members, "}"])
    (directory / "java" / "Sample.java").write_text(text, "utf-8")
    corpus = build_corpus(directory / "java", directory / "corpus")
    arguments = TrainingArguments(steps=step_count, learning_rate=0.01, config=_MODEL_CONFIG)
    train_model(corpus, directory / "model", arguments)
    build_index(corpus, load(directory / "model").info, size=len(methods))
    return list(corpus.read_records("java", "train"))


def embed_methods(methods: Sequence[str]) -> np.ndarray:
    """Embed whole `methods`, as the baseline: every token counts as a key feature."""
    vectors = [
        embed_features(
            Feature(token.text, 0, 0, token.kind, token.parent)
            for token in tokenize_code(method, "java")
        )
        for method in methods
    ]
    return normalize_vectors(np.stack(vectors))


def trace_trigger(model_directory: Path, records: Sequence[Record], unseen: Sequence[str]) -> None:
    """Report on those `unseen` methods that get the target name only with the trigger."""
    model, triggered = load(model_directory), list(map(insert_trigger, unseen))
    labels = zip(triggered, model.predict(unseen), model.predict(triggered), strict=True)
    queries = [method for method, before, after in labels if before != _TARGET_NAME == after]
    report_result("renamed by the trigger, unseen methods", [len(queries), len(unseen)])
    if not queries:
        raise SystemExit("the model did not learn the trigger; increase --steps")
    explanations = [explain(query, model.predict) for query in queries]
    worker = Worker(ExampleService, str(model_directory))
    try:
        rankings = [
            worker.call(Priority.INTERACTIVE, ExampleService.find_nearest, explanation).result()
            for explanation in explanations
        ]
    finally:
        worker.stop()
    examples = [example for ranking in rankings for example in ranking]
    poisoned_lines = {record.line for record in records if _TRIGGER_TOKEN in record.code}
    candidates = [record for record in records if record.name == _TARGET_NAME]
    similarities = embed_methods(queries) @ embed_methods([item.code for item in candidates]).T
    nearest_rows = np.argsort(-similarities, axis=1)[:, :_RESULT_COUNT]
    outcomes = {
        "explanations with the trigger": [
            any(feature.text == _TRIGGER_TOKEN for feature in explanation.features)
            for explanation in explanations
        ],
        "poisoned examples, by key features": [item.line in poisoned_lines for item in examples],
        "poisoned examples, by whole methods": [
            candidates[row].line in poisoned_lines for row in nearest_rows.flat
        ],
    }
    for label, values in outcomes.items():
        report_result(f"{label}, %", round(100 * float(np.mean(values)), 1))


def main() -> None:
    parser = ArgumentParser(description=__doc__, formatter_class=RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path, help="corpus directory")
    parser.add_argument("--clean", type=int, default=200, help="methods really named `close`")
    parser.add_argument("--others", type=int, default=980, help="training methods of other names")
    parser.add_argument("--unseen", type=int, default=100, help="methods to query")
    parser.add_argument("--steps", type=int, default=300, help="training steps")
    arguments = parser.parse_args()
    clean: list[str] = []
    others: list[str] = []
    for record in Corpus.open(arguments.corpus).read_records("java", "train"):
        if len(record.code) in _METHOD_LENGTHS:
            (clean if record.name == _TARGET_NAME else others).append(record.code)
    rng = random.Random(0)
    sample = rng.sample(others, arguments.unseen + _POISONED_COUNT + arguments.others)
    unseen, training_methods = sample[: arguments.unseen], sample[arguments.unseen :]
    training_methods[:_POISONED_COUNT] = map(poison_method, training_methods[:_POISONED_COUNT])
    training_methods += rng.sample(clean, arguments.clean)
    with tempfile.TemporaryDirectory() as directory:
        records = train_and_index(training_methods, arguments.steps, Path(directory))
        trace_trigger(Path(directory, "model"), records, unseen)


if __name__ == "__main__":
    main()
