"""The service that searches the index of training methods, in a process that may load FAISS."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ...common.errors import InputError
from ...explain import Explanation
from ...explain.index.types import Example
from ...summarizers.storage import find_model
from ...syntax.languages import LANGUAGE_LABELS, LANGUAGES
from .client import ProgressCallback

if TYPE_CHECKING:
    from ...explain.index.storage import IndexFile

# Chosen by reading results on real projects. Below these, an example shares only a keyword, or a
# common subtoken such as `is`. An equal name is evidence in itself, so it needs less.
_MIN_SAME_NAME_SIMILARITY = 0.25
_MIN_OTHER_NAME_SIMILARITY = 0.45


def is_similar_example(example: Example) -> bool:
    """Whether the key features of a training `example` are close enough to be worth showing."""
    is_same_name = example.match == "same-name"
    minimum = _MIN_SAME_NAME_SIMILARITY if is_same_name else _MIN_OTHER_NAME_SIMILARITY
    return example.similarity >= minimum


def open_index(model: str) -> IndexFile:
    from ...explain.index.storage import INDEX_FILE, IndexFile

    model_info = find_model(model)
    recovery_hint = f"build one with `namelens index CORPUS --model {shlex.quote(model)}`"
    return IndexFile.open(model_info.directory / INDEX_FILE, model_info.fingerprint, recovery_hint)


def example_to_json(example: Example) -> dict[str, Any]:
    return {
        "name": example.name,
        "match": example.match,
        "similarity": round(example.similarity, 4),
        "features": example.features,
        "repository": example.origin.repository,
        "commit": example.origin.commit,
        "licence": example.origin.licence,
        "path": example.path,
        "line": example.line,
        "url": example.url,
    }


class ExampleService:
    def __init__(self, report_progress: ProgressCallback | None, model: str) -> None:
        # Imported here, since the parent process names this class and must not load FAISS.
        from ...explain.index.search import ExampleIndex

        self._index = ExampleIndex(open_index(model))

    def wait_until_ready(self) -> None:
        """Do nothing. The worker's first call constructs the service, which loads the index."""

    def find_nearest(self, explanation: Explanation) -> list[Example]:
        if LANGUAGES.index(explanation.language) not in self._index.index_file.language_ids:
            raise InputError(
                f"the model's index has no {LANGUAGE_LABELS[explanation.language]} functions; "
                "build it with `namelens index` from a corpus that has some"
            )
        return self._index.find_nearest(explanation)

    def add_ivf_lists(self, path: Path) -> None:
        from ...explain.index.search import build_ivf_lists

        if (clustered := build_ivf_lists(self._index.index_file)) is not self._index.index_file:
            clustered.save(path)
