"""Latency and recall in a synthetic index: copies of real vectors, each plus a random token."""

import time
from collections import Counter, defaultdict
from dataclasses import replace

import numpy as np
from corpus_samples import create_parser
from namelens.engine.workers.example_service import open_index
from namelens.explain import Feature
from namelens.explain.index.embedding import embed_features, normalize_vectors
from namelens.explain.index.search import ExampleIndex, build_ivf_lists
from namelens.explain.index.storage import IndexFile
from reporting import report_result, summarize_latencies

_QUERY_COUNT = 100
_RESULT_COUNT = 5
_NOISE_TOKEN_COUNT = 20_000
_MAX_COMPONENT = 100  # leaves room for the noise in an int8
_BLOCK_SIZE = 50_000
_SIMILARITY_TOLERANCE = 1e-4


def compute_exact_thresholds(queries: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """Return each query's cosine similarity to its fifth nearest of `vectors`, by brute force."""
    normalized_queries = normalize_vectors(queries)
    best = np.zeros((len(queries), 0), np.float32)
    for start in range(0, len(vectors), _BLOCK_SIZE):
        block = normalize_vectors(vectors[start : start + _BLOCK_SIZE])
        candidates = np.concatenate([best, normalized_queries @ block.T], axis=1)
        best = np.partition(candidates, -_RESULT_COUNT)[:, -_RESULT_COUNT:]
    return best.min(axis=1)


def benchmark_large_index(original: IndexFile, copy_count: int) -> None:
    rng = np.random.default_rng(0)
    tokens = (
        Feature(f"w{number}", 0, 0, "identifier", "block") for number in range(_NOISE_TOKEN_COUNT)
    )
    noise = np.stack([embed_features([token]) for token in tokens])

    def add_noise(vectors: np.ndarray) -> np.ndarray:
        noise_rows = rng.integers(len(noise), size=len(vectors))
        return vectors.clip(-_MAX_COMPONENT, _MAX_COMPONENT) + noise[noise_rows]

    vectors = add_noise(original.vectors.repeat(copy_count, axis=0))
    name_starts = original.name_starts * copy_count
    language_ids = np.zeros(len(vectors), np.int8)  # so that every row is a candidate
    enlarged = replace(
        original, vectors=vectors, name_starts=name_starts, language_ids=language_ids
    )
    index = ExampleIndex(build_ivf_lists(enlarged))
    rows = rng.integers(len(original.vectors), size=_QUERY_COUNT)
    queries = add_noise(original.vectors[rows])
    groups = np.searchsorted(original.name_starts, rows, side="right") - 1
    global_thresholds = compute_exact_thresholds(queries, vectors)
    index.search("", queries[0], _RESULT_COUNT)  # builds the lazy lookup tables
    seconds: dict[str, list[float]] = defaultdict(list)
    hit_counts: Counter[str] = Counter()
    for query, group, global_threshold in zip(queries, groups, global_thresholds, strict=True):
        group_vectors = vectors[name_starts[group] : name_starts[group + 1]]
        [group_threshold] = compute_exact_thresholds(query[None], group_vectors)
        for match, name, threshold in (
            ("same-name", original.names[group], group_threshold),
            ("features-only", "", global_threshold),
        ):
            start_time = time.perf_counter()
            results = index.search(name, query, _RESULT_COUNT)
            seconds[match].append(time.perf_counter() - start_time)
            minimum = float(threshold) - _SIMILARITY_TOLERANCE
            hit_counts[match] += sum(similarity >= minimum for *_, similarity in results)
    report_result("vectors", len(vectors))
    for match, latencies in seconds.items():
        recall = hit_counts[match] / (_RESULT_COUNT * _QUERY_COUNT)
        report_result(
            match, summarize_latencies(latencies) | {f"recall at {_RESULT_COUNT}": recall}
        )


def main() -> None:
    parser = create_parser(__doc__, reads_corpus=False)
    parser.add_argument("--vectors", type=int, default=5_000_000, help="size of the index")
    arguments = parser.parse_args()
    original = open_index(arguments.model)
    if arguments.vectors < (minimum := _RESULT_COUNT * len(original.vectors)):
        parser.error(f"--vectors is {arguments.vectors}, but must be at least {minimum}")
    benchmark_large_index(original, arguments.vectors // len(original.vectors))


if __name__ == "__main__":
    main()
