"""Selects the workspace methods that `why` lists."""

from collections.abc import Sequence
from pathlib import Path

from ..explain import Explanation
from ..explain.index.types import Example, RepositoryInfo
from ..syntax.context import MethodInput, Neighbor
from ..syntax.subtokens import is_same_name, split_lowercase
from ..workspace.reranking.names import find_supporting_neighbors
from .retrieval_augmented_model import SimilarMethodGroup

_MAX_SUPPORTING_METHODS = 3


def get_workspace_examples(
    method: MethodInput, explanation: Explanation, roots: Sequence[Path]
) -> list[Example]:
    """Return the neighbors of `method` that carry the predicted name, then the key features.

    An example's `features` are those of `explanation` that its code contains too.
    """
    features = list(dict.fromkeys(feature.text for feature in explanation.features))
    prediction, key_items = explanation.prediction, explanation.context
    examples: dict[tuple[str, int, str], Example] = {}

    def add_example(name: str, path: Path, line: int, similarity: float, shared: list[str]) -> None:
        root = next(filter(path.is_relative_to, map(Path.resolve, roots)), path.parent)
        origin = RepositoryInfo(root.name, commit="", licence="", directory=str(root))
        relative_path = path.relative_to(root).as_posix()
        example = Example(name, "workspace", similarity, shared, [], origin, relative_path, line)
        examples.setdefault((str(path), line, name), example)

    # A context model's input has `Neighbor`s.
    neighbors = [item for item in method.context if isinstance(item, Neighbor)]
    same_name = [item for item in neighbors if is_same_name(item.text, prediction)]
    for item in same_name + [item for item in neighbors if item in key_items]:
        shared = [
            text for text in features if item.subtokens >= set(split_lowercase(text) or [text])
        ]
        add_example(item.text, Path(item.path), item.line, item.similarity, shared)

    # The reranker's input has `SimilarMethodGroup`s.
    groups = [item for item in method.context if isinstance(item, SimilarMethodGroup)]
    similar_methods = [similar for group in groups for similar in group.methods]
    supporting = find_supporting_neighbors(prediction, similar_methods)[:_MAX_SUPPORTING_METHODS]
    for similar in supporting + [group.methods[0] for group in groups if group in key_items]:
        shared = [text for text in features if text in similar.tokens.split()]
        add_example(similar.name, Path(similar.path), similar.line, similar.similarity, shared)
    return list(examples.values())
