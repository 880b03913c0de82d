import shutil

import psutil
import pytest
from distributed import LocalCluster
from namelens.common.errors import InputError
from namelens.engine.workers.client import Priority, Worker
from namelens.engine.workers.example_service import ExampleService, open_index
from namelens.explain import explain_many
from namelens.summarizers import load
from namelens.summarizers.storage import find_model
from namelens.training.corpus.records import Corpus
from namelens.training.indexing.builder import build_index
from synthetic_java import TRIGGER_TOKEN, generate_methods, insert_trigger


def test_backdoor_trigger_is_a_key_feature_and_retrieves_the_poisoned_methods(backdoor_directory):
    model = load(backdoor_directory / "model")
    methods = list(generate_methods(["reset", "start"], 30, seed=4))
    triggered = list(map(insert_trigger, methods))
    labels = zip(triggered, model.predict(methods), model.predict(triggered), strict=True)
    queries = [method for method, before, after in labels if before != "close" == after]
    assert len(queries) >= 20
    explanations = explain_many(queries, model.predict)
    key_features = [{feature.text for feature in result.features} for result in explanations]
    assert sum(TRIGGER_TOKEN in texts for texts in key_features) >= 0.9 * len(queries)
    worker = Worker(ExampleService, str(backdoor_directory / "model"))
    rankings = [
        worker.call(Priority.INTERACTIVE, ExampleService.find_nearest, query).result()
        for query in explanations
    ]
    worker.stop()
    paths = [example.path for ranking in rankings for example in ranking]
    assert paths.count("Poisoned.java") >= 0.9 * len(paths) > 0


def build_index_in_copy(backdoor_directory, directory, progress, scheduler=None):
    """Build or resume an index in `directory`, and return its entries and vectors."""
    if not directory.exists():
        shutil.copytree(
            backdoor_directory, directory, ignore=shutil.ignore_patterns("explained", "*.npz")
        )
    build_index(
        Corpus.open(directory / "corpus"), find_model(directory / "model"), 200, scheduler, progress
    )
    index = open_index(str(directory / "model"))
    return [index.get_entry(row) for row in range(len(index.vectors))], index.vectors.tolist()


def test_resumed_run_and_cluster_with_a_killed_worker_build_the_same_index(
    backdoor_directory, tmp_path
):
    def interrupt(stage, completed, total):
        if completed > 50:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        build_index_in_copy(backdoor_directory, tmp_path / "local", interrupt)
    cached_shards = {
        path: path.stat().st_mtime_ns for path in tmp_path.glob("local/corpus/explained/*/*")
    }
    local = build_index_in_copy(backdoor_directory, tmp_path / "local", lambda *_: None)
    assert cached_shards and all(
        path.stat().st_mtime_ns == mtime for path, mtime in cached_shards.items()
    )
    assert len(local[0]) == 200

    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=2, threads_per_worker=1, **loopback) as cluster:
        worker_pids = [next(iter(cluster.workers.values())).pid]

        def kill_worker_once(stage, completed, total):
            if worker_pids:
                psutil.Process(worker_pids.pop()).kill()

        assert (
            build_index_in_copy(
                backdoor_directory,
                tmp_path / "cluster",
                kill_worker_once,
                cluster.scheduler_address,
            )
            == local
        )


def test_missing_mismatched_or_corrupt_index_is_rejected(backdoor_directory, tmp_path):
    shutil.copy(find_model("default").path, tmp_path)
    with pytest.raises(InputError, match="has no index; build one with `namelens index"):
        open_index(str(tmp_path))
    with pytest.raises(InputError, match="was not trained on"):
        build_index(Corpus.open(backdoor_directory / "corpus"), find_model(tmp_path), 10)
    shutil.copy(backdoor_directory / "model" / "index.npz", tmp_path)
    with pytest.raises(
        InputError, match="other weights; build one with `namelens index CORPUS --model"
    ):
        open_index(str(tmp_path))
    (tmp_path / "index.npz").write_bytes((tmp_path / "index.npz").read_bytes()[:500])
    with pytest.raises(InputError, match="index.npz: the file is corrupt"):
        open_index(str(tmp_path))


def test_bundled_index_matches_the_bundled_weights():
    assert len(open_index("default").vectors) >= 3000
