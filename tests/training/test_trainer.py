import json
import shutil
import subprocess
import sys
from dataclasses import replace

import pytest
from namelens.common.errors import InputError
from namelens.evaluation.evaluate import evaluate_model
from namelens.summarizers import load
from namelens.training import trainer
from namelens.training.arguments import TrainingArguments
from namelens.training.corpus.records import Corpus
from namelens.training.pipeline import train_model
from namelens.training.trainer import StepTimer, train_on_dataset
from namelens.training.training_task import TrainingTask
from safetensors.numpy import load_file
from synthetic_java import KEY_STATEMENTS, TINY_CONFIG, create_corpus, generate_methods


@pytest.fixture
def dataset(backdoor_directory):
    return next((backdoor_directory / "corpus" / "features").glob("default-*"))


def read_log(directory):
    return [json.loads(line) for line in (directory / "log.jsonl").read_text().splitlines()]


def test_pipeline_trains_calibrates_and_fine_tunes(tmp_path):
    methods = generate_methods(list(KEY_STATEMENTS), 150, seed=3).items()
    documented = [f"/** Will {name} the whole kitchen. */ {method}" for method, name in methods]
    corpus = create_corpus(tmp_path, **{f"F{index}": documented[index::10] for index in range(10)})
    arguments = TrainingArguments(steps=200, learning_rate=0.01, config=TINY_CONFIG)
    train_model(corpus, tmp_path / "model", arguments)
    model = load(tmp_path / "model")
    assert set(model.info.settings["calibrations"]) == {"name"}
    rows = list(evaluate_model(model, corpus, "test", baselines=True))
    rows = [row for row in rows if not ("F1" in row and row["system"] == "nearest neighbour")]
    assert [(row["context"], row["methods"], row["F1"]) for row in rows[:9:3]] == [
        (scope, 15, 100) for scope in ("none", "file", "workspace")
    ]
    *comments, name_baseline, retrieval_baseline = rows[9:]
    assert [row["context"] for row in comments] == ["none", "file", "workspace"]
    assert comments[-1]["BLEU"] == pytest.approx(100)
    assert name_baseline["BLEU"] == 0 < retrieval_baseline["BLEU"]

    train_model(corpus, tmp_path / "tuned", TrainingArguments(steps=1, pretrained=model.info))
    assert next(evaluate_model(load(tmp_path / "tuned"), corpus, "test"))["F1"] == 100


def test_resumed_run_matches_uninterrupted_run(dataset, tmp_path, monkeypatch):
    monkeypatch.setattr(trainer, "_CHECKPOINT_INTERVAL_SECONDS", 0)
    arguments = TrainingArguments(steps=6, config=TINY_CONFIG)
    train_on_dataset(dataset, tmp_path / "uninterrupted", arguments)

    def interrupt(stage, completed, total):
        if completed > 0.6:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train_on_dataset(dataset, tmp_path / "resumed", arguments, interrupt)
    steps = []
    train_on_dataset(dataset, tmp_path / "resumed", arguments, lambda *step: steps.append(step))
    assert len(steps) == 3
    expected, actual = (
        load_file(tmp_path / run / "checkpoint.safetensors") for run in ("uninterrupted", "resumed")
    )
    assert all((expected[name] == actual[name]).all() for name in expected)
    with pytest.raises(InputError, match="different dataset or model config"):
        train_on_dataset(dataset, tmp_path / "resumed", replace(arguments, config={"width": 16}))
    (tmp_path / "resumed" / "checkpoint.safetensors").unlink()
    with pytest.raises(InputError, match="already contains a finished model"):
        train_on_dataset(dataset, tmp_path / "resumed", arguments)


def test_model_is_saved_only_when_validation_improves(dataset, tmp_path, monkeypatch):
    scores, saved_models = iter([1.0, 3.0, 2.0]), []
    monkeypatch.setattr(TrainingTask, "validate", lambda self: {"score": next(scores)})
    monkeypatch.setattr(trainer, "save_model", lambda *model: saved_models.append(model))
    state = train_on_dataset(dataset, tmp_path, TrainingArguments(steps=3, config=TINY_CONFIG))
    assert (state.best_score, len(saved_models)) == (3.0, 2)


def test_module_entry_point_needs_only_torch_numpy_and_safetensors(dataset, tmp_path):
    blocked = "tree_sitter rich typer sacrebleu faiss onnxruntime sklearn pathspec psutil platformdirs bs4"
    code = (
        f"import runpy, sys; sys.modules.update(dict.fromkeys({blocked.split()}));"
        "runpy.run_module('namelens.training.fit', run_name='__main__')"
    )
    arguments = [dataset, tmp_path, "--minutes", "0.02", "--sizes", json.dumps(TINY_CONFIG)]
    subprocess.run([sys.executable, "-c", code, *arguments], check=True)
    assert 1 <= read_log(tmp_path)[-1]["seconds"] <= 12
    assert load(tmp_path).predict(["void f() {}"])


def test_two_torchrun_processes_match_one_process(dataset, tmp_path):
    """The last step of the first epoch has one batch, so the second process is idle in it."""
    arguments = TrainingArguments(steps=12, config=TINY_CONFIG)
    task = TrainingTask(dataset, arguments, "cpu")
    batch_size = next(size for size in range(40, 200) if len(task.sample_epoch(0, size)) % 4 == 1)
    arguments = replace(arguments, batches=4, batch_size=batch_size)
    assert train_on_dataset(dataset, tmp_path / "one", arguments).epoch > 0
    torchrun = ["-m", "torch.distributed.run", "--nproc-per-node=2", "--standalone"]
    module = ["--local-addr=127.0.0.1", "-m", "namelens.training.fit", dataset, tmp_path / "two"]
    options = ["--steps=12", "--batches=4", f"--batch-size={batch_size}"]
    options += ["--sizes", json.dumps(TINY_CONFIG)]
    subprocess.run([sys.executable, *torchrun, *module, *options], check=True)
    expected, actual = read_log(tmp_path / "one"), read_log(tmp_path / "two")
    assert [row["examples"] for row in actual] == [row["examples"] for row in expected]
    assert actual[-1]["name loss"] == pytest.approx(expected[-1]["name loss"], abs=1e-3)
    assert actual[-1]["name loss"] < actual[0]["name loss"] - 0.02


def test_unsupported_architecture_config_or_task_is_rejected(backdoor_directory, tmp_path):
    corpus, arguments = Corpus.open(backdoor_directory / "corpus"), TrainingArguments(steps=1)
    with pytest.raises(
        InputError, match="unknown architecture 'gpt': expected one of default, code2vec"
    ):
        train_model(corpus, tmp_path, arguments, architecture_name="gpt")
    with pytest.raises(InputError, match="extreme has no size called decoder_layers"):
        train_model(
            corpus, tmp_path, replace(arguments, config=TINY_CONFIG), architecture_name="extreme"
        )
    with pytest.raises(InputError, match="contains no training examples"):
        train_model(corpus, tmp_path, arguments, architecture_name="char-cnn")


def test_dataset_metadata_without_architecture_is_rejected(dataset, tmp_path):
    copy = shutil.copytree(dataset, tmp_path / "dataset")
    metadata = json.loads((copy / "prepared.json").read_text())
    del metadata["architecture"]
    (copy / "prepared.json").write_text(json.dumps(metadata))
    with pytest.raises(InputError, match="run `namelens prepare` again"):
        train_on_dataset(copy, tmp_path / "model", TrainingArguments(steps=1))


@pytest.mark.parametrize(
    ("step_seconds", "expected"),
    [
        ([90, 40, 1, 1, 35, 1], [10, 10, 1, 1, 10, 1]),  # compilation
        ([2, 2, 2, 2, 3600, 2], [2, 2, 2, 2, 10, 2]),  # system sleep
        ([20, 20, 20, 20, 30, 18], [10, 10, 10, 20, 30, 18]),  # a slow machine
    ],
)
def test_step_timer_counts_slow_steps_but_clamps_stalls(step_seconds, expected):
    assert list(map(StepTimer().clamp_step_seconds, step_seconds)) == expected
