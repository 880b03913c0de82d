"""Match kinds, recall and latency of `why`, on explanations that explanations.py has saved."""

import pickle
import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from corpus_samples import create_parser
from namelens.engine.workers.client import Priority, Worker
from namelens.engine.workers.example_service import ExampleService, is_similar_example, open_index
from namelens.explain import Explanation
from namelens.explain.index.embedding import embed_features, normalize_vectors
from namelens.explain.index.storage import IndexFile, get_name_key
from namelens.explain.index.types import Example
from namelens.syntax.languages import LANGUAGES
from reporting import report_result, summarize_latencies

_RESULT_COUNT = 5
_SIMILARITY_TOLERANCE = 1e-4
_TIER_OFFSET = 3  # exceeds the range of a cosine, so that the tier decides first


def classify_best_match(examples: Sequence[Example]) -> str:
    if not examples:
        return "none"
    if examples[0].match != "name-words":
        return examples[0].match
    subtoken_count = len(set(get_name_key(examples[0].name).split()))
    return "name-words, two or more" if subtoken_count > 1 else "name-words, one"


def compute_match_shares(rankings: Sequence[Sequence[Example]]) -> dict[str, float]:
    """Return the percentage of `rankings` for each kind of best match."""
    counts = Counter(map(classify_best_match, rankings)).most_common()
    return {kind: round(100 * count / len(rankings), 1) for kind, count in counts}


def search_in_worker(model: str, explanations: Sequence[Explanation]) -> list[list[Example]]:
    """Return the nearest examples for each of `explanations`, and report the latency."""
    worker = Worker(ExampleService, model)
    rankings: list[list[Example]] = []
    seconds: list[float] = []
    try:
        worker.call(Priority.INTERACTIVE, ExampleService.wait_until_ready).result()
        for explanation in explanations:
            start_time = time.perf_counter()
            search = worker.call(Priority.INTERACTIVE, ExampleService.find_nearest, explanation)
            rankings.append(search.result())
            seconds.append(time.perf_counter() - start_time)
    finally:
        worker.stop()
    report_result("latency through the worker", summarize_latencies(seconds))
    return rankings


def get_match_tier(name_key: str, query_key: str) -> int:
    """Return 0 for the same name, 1 for several of its subtokens, 2 for one, and otherwise 3."""
    if name_key == query_key:
        return 0
    subtokens = set(name_key.split())
    if not subtokens.issubset(query_key.split()):
        return 3
    return 1 if len(subtokens) > 1 else 2


def compute_recall(
    index_file: IndexFile, explanations: Sequence[Explanation], rankings: Sequence[list[Example]]
) -> float:
    """Return the recall of `rankings` against a brute-force search, except for a `prior`."""
    vectors = normalize_vectors(index_file.vectors)
    hits: list[int] = []
    for explanation, examples in zip(explanations, rankings, strict=True):
        if explanation.status == "prior":
            continue
        query_key = get_name_key(explanation.prediction)
        name_tiers = [get_match_tier(key, query_key) for key in index_file.names]
        tiers = np.repeat(name_tiers, np.diff(index_file.name_starts))
        is_same_language = index_file.language_ids == LANGUAGES.index(explanation.language)
        tiers = tiers[is_same_language]
        query = normalize_vectors(embed_features(explanation.features, explanation.context))
        similarities = vectors[is_same_language] @ query
        expected = similarities[np.argsort(_TIER_OFFSET * tiers - similarities)[:_RESULT_COUNT]]
        # Equal vectors are common, so a result is a hit if it is as similar as the exact one.
        pairs = zip(examples, expected, strict=False)
        hits.append(
            sum(abs(example.similarity - value) < _SIMILARITY_TOLERANCE for example, value in pairs)
        )
    return round(float(np.mean(hits)) / _RESULT_COUNT, 4)


def main() -> None:
    parser = create_parser(__doc__, reads_corpus=False)
    parser.add_argument("explanations", type=Path, help="pickle file from explanations.py --output")
    arguments = parser.parse_args()
    fingerprint, explanations = pickle.loads(arguments.explanations.read_bytes())
    index_file = open_index(arguments.model)
    if fingerprint != index_file.model_fingerprint:
        parser.error(
            f"the explanations are of model {fingerprint}, "
            f"but --model is {index_file.model_fingerprint}"
        )
    report_result("indexed methods, names", [len(index_file.vectors), len(index_file.names)])
    report_result("queries", len(explanations))
    rankings = search_in_worker(arguments.model, explanations)
    displayed = [list(filter(is_similar_example, examples)) for examples in rankings]
    report_result("best displayed match, %", compute_match_shares(displayed))
    report_result("best match without the similarity cutoff, %", compute_match_shares(rankings))
    report_result(f"recall at {_RESULT_COUNT}", compute_recall(index_file, explanations, rankings))


if __name__ == "__main__":
    main()
