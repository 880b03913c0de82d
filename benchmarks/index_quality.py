"""Checks an index's source locations, and compares its ranking with tree edit distance.

It needs the `benchmarks` extra, and clones of the indexed projects. It downloads nothing.
"""

import os
import random
import tempfile
from collections.abc import Iterable, Iterator
from itertools import islice, pairwise
from pathlib import Path

import numpy as np
from apted import APTED
from apted.helpers import Tree
from corpus_samples import create_parser, sample_inputs
from namelens.common.errors import InputError
from namelens.engine.example_loader import LoadedExample, load_example
from namelens.engine.workers.example_service import open_index
from namelens.explain import Explanation, explain
from namelens.explain.index.embedding import embed_features, normalize_vectors
from namelens.explain.index.storage import IndexFile, get_name_key
from namelens.explain.index.types import Example
from namelens.summarizers import Summarizer, load
from namelens.syntax.context import MethodInput, Scope
from namelens.syntax.parser import get_node_text, parse
from reporting import report_result

_CANDIDATES_PER_QUERY = 10
_SAMPLED_METHODS_PER_QUERY = 16  # most predicted names have too few indexed methods


def load_indexed_example(index: IndexFile, row: int, clone_directory: Path) -> LoadedExample:
    name, origin, path, line, features, ranges = index.get_entry(row)
    example = Example(name, "same-name", 1, features, ranges, index.origins[origin], path, line)
    return load_example(example, [clone_directory])


def has_valid_location(index: IndexFile, row: int, clone_directory: Path) -> bool:
    """Whether the entry at `row` locates its method, and its ranges the stored key tokens."""
    try:
        example = load_indexed_example(index, row, clone_directory)
    except InputError:
        return False
    texts = (example.source.text[start:end] for start, end in example.features)
    pairs = zip(texts, index.get_entry(row).features, strict=True)
    # The index stores only the first subtokens of a string literal.
    return all(actual == stored or actual.startswith('"') for actual, stored in pairs)


def build_feature_tree(explanation: Explanation) -> Tree:
    """Return the syntax tree of the sufficient method, without punctuation."""
    text, root = explanation.sufficient[0], Tree("")
    stack = [(parse(text, "java"), root)]
    while stack:
        node, parent = stack.pop()
        tree = Tree(node.type if node.named_child_count else get_node_text(node, text))
        parent.children.append(tree)
        stack += ((child, tree) for child in reversed(node.named_children))
    return root


def compute_ranks(values: np.ndarray) -> np.ndarray:
    """Return the rank of each of `values`. Ties get their mean rank."""
    return ((values[:, None] > values).sum(1) + (values[:, None] >= values).sum(1)) / 2


def iterate_correlations(
    model: Summarizer, index: IndexFile, methods: Iterable[MethodInput], clone_directory: Path
) -> Iterator[float]:
    """Yield Spearman's correlation for each method whose predicted name has enough entries."""
    rows_by_name = {
        name: list(range(start, end)[:_CANDIDATES_PER_QUERY])
        for name, (start, end) in zip(index.names, pairwise(index.name_starts), strict=True)
    }

    def explain_row(row: int) -> Explanation:
        """Explain the method at `row` without context, as `namelens index` does."""
        return explain(load_indexed_example(index, row, clone_directory).method.text, model.predict)

    for method in methods:
        rows = rows_by_name.get(get_name_key(model.predict([method])[0]), [])
        if len(rows) < _CANDIDATES_PER_QUERY:
            continue
        if (query := explain(method, model.predict)).status == "prior":
            continue
        query_tree = build_feature_tree(query)
        trees = (build_feature_tree(explain_row(row)) for row in rows)
        distances = np.array([APTED(query_tree, tree).compute_edit_distance() for tree in trees])
        query_vector = normalize_vectors(embed_features(query.features, query.context))
        similarities = (normalize_vectors(index.vectors[rows]) @ query_vector).round(5)
        if np.ptp(distances) and np.ptp(similarities):
            yield np.corrcoef(compute_ranks(distances), compute_ranks(-similarities))[0, 1]


def main() -> None:
    parser = create_parser(__doc__)
    parser.add_argument("clones", type=Path, help="directory with clones of the indexed projects")
    parser.add_argument("--locations", type=int, default=200, help="entries to locate")
    parser.add_argument("--queries", type=int, default=30, help="rankings to compare")
    arguments = parser.parse_args()
    model, index = load(arguments.model), open_index(arguments.model)
    report_result("indexed methods, names", [len(index.vectors), len(index.names)])
    with tempfile.TemporaryDirectory() as cache_directory:
        # An empty directory as the download URL makes a missing clone an error.
        download_url = Path(cache_directory).as_uri()
        os.environ |= {"NAMELENS_CACHE": cache_directory, "NAMELENS_DOWNLOADS": download_url}
        rows = random.Random(0).sample(range(len(index.vectors)), arguments.locations)
        valid_count = sum(has_valid_location(index, row, arguments.clones) for row in rows)
        report_result("valid source locations, sampled", [valid_count, len(rows)])
        method_count = _SAMPLED_METHODS_PER_QUERY * arguments.queries
        methods = sample_inputs(arguments.corpus, arguments.split, method_count, Scope.FILE)
        results = iterate_correlations(model, index, methods, arguments.clones)
        correlations = list(islice(results, arguments.queries))
    report_result(
        "Spearman's correlation: queries, mean, median",
        [len(correlations), np.mean(correlations).round(2), np.median(correlations).round(2)],
    )


if __name__ == "__main__":
    main()
