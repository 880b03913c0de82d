"""The tasks that index workers run, in a local process or on a cluster.

A `model_source` is the content of a model file, because a cluster may not share a file system, or
the name of an external model.
"""

import os
import tempfile
from collections.abc import Sequence
from functools import lru_cache
from itertools import batched, chain
from pathlib import Path
from typing import Any

from ...explain import Explanation, explain_many
from ...explain.explanation import Budget
from ...explain.index.embedding import embed_features, get_feature_subtokens
from ...summarizers import Summarizer, load
from ...summarizers.storage import MODEL_FILE
from ...syntax.context import MethodInput
from ...syntax.languages import Language
from ...syntax.positions import LineIndex
from ..corpus.records import Record
from ..metrics import is_exact_match
from .selection import NameQuota

_BATCH_SIZE = 512
_MAX_STORED_CHARACTERS = 24
_BUDGET = Budget(regions=60, subsets=12, total=300)


@lru_cache(maxsize=1)
def _load_model(model_source: bytes | str) -> Summarizer:
    if isinstance(model_source, str):
        return load(model_source)
    os.environ["OMP_NUM_THREADS"] = "1"  # there is one process per core
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as directory:
        Path(directory, MODEL_FILE).write_bytes(model_source)
        return load(Path(directory))


def predict_names(model_source: bytes | str, methods: Sequence[MethodInput]) -> list[str]:
    """Return the top name for each of `methods`."""
    return _load_model(model_source).predict(methods)


def explain_shard(
    model_source: bytes | str, language: Language, shard: list[NameQuota]
) -> list[dict[str, Any]]:
    """Return an index row for each selected method of `shard` that has key features.

    Methods are explained without context: an example shows only its own code, so that code must
    account for its name.
    """
    model = _load_model(model_source)
    rows: list[dict[str, Any]] = []
    for batch in batched(_select_correctly_named(model, language, shard), _BATCH_SIZE):
        methods = [MethodInput(record.code, language) for record in batch]
        results = explain_many(methods, model.predict, budget=_BUDGET)
        rows += (
            _create_row(record, result)
            for record, result in zip(batch, results, strict=True)
            if isinstance(result, Explanation) and result.status != "prior"
        )
    return rows


def _select_correctly_named(
    model: Summarizer, language: Language, groups: list[NameQuota]
) -> list[Record]:
    """Fill each quota with candidates whose declared name `model` predicts from their code.

    The key features of any other method would explain a different name.
    """
    selected: list[Record] = []
    while groups := [group for group in groups if group.quota and group.candidates]:
        batches = [group.candidates[: group.quota] for group in groups]
        methods = [MethodInput(record.code, language) for record in chain(*batches)]
        predictions = iter(model.predict(methods))
        matches = [
            [record for record in batch if is_exact_match(next(predictions), record.name)]
            for batch in batches
        ]
        selected += chain.from_iterable(matches)
        groups = [
            NameQuota(group.candidates[group.quota :], group.quota - len(records))
            for group, records in zip(groups, matches, strict=True)
        ]
    return selected


def _is_compound_token(text: str) -> bool:
    """Whether `text` is more than a name, a keyword or an operator, as a directive is."""
    return len(text) > _MAX_STORED_CHARACTERS and not text.isidentifier()


def _create_row(record: Record, explanation: Explanation) -> dict[str, Any]:
    lines = LineIndex(record.code)
    features = explanation.features
    return {
        "name": record.name,
        "repository": record.repository,
        "path": record.path,
        "line": record.line,
        # A literal or a macro is truncated, so that the index holds no third-party text.
        "features": [
            " ".join(get_feature_subtokens(feature))
            if "string" in feature.kind or _is_compound_token(feature.text)
            else feature.text
            for feature in features
        ],
        "places": [
            (*lines.get_position(feature.start), *lines.get_position(feature.end))
            for feature in features
        ],
        "vector": embed_features(features).tobytes().hex(),
    }
