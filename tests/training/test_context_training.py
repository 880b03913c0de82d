"""Training the `default` architecture on methods whose names only their class determines."""

import random
import string

import pytest
from namelens.common.errors import InputError
from namelens.evaluation.evaluate import evaluate_model
from namelens.summarizers import load
from namelens.summarizers.registry import ARCHITECTURES
from namelens.training.arguments import TrainingArguments
from namelens.training.data.preprocess import prepare_dataset
from namelens.training.data.storage import METADATA_FILE, find_shards, read_metadata
from namelens.training.indexing.builder import build_index
from namelens.training.pipeline import train_model
from synthetic_java import TINY_CONFIG, VARIABLES, convert_to_format_1, create_corpus


@pytest.fixture
def corpus(tmp_path):
    rng, classes = random.Random(0), {}
    for _ in range(240):
        class_name = "".join(rng.choices(string.ascii_lowercase, k=7)).title()
        body = "{}.touch({}, {});".format(*rng.sample(VARIABLES, 3))
        classes[class_name] = [f"void close{class_name}() {{ {body} }}"]
    return create_corpus(tmp_path, **classes)


def test_model_learns_names_that_only_the_context_determines(corpus, tmp_path):
    arguments = TrainingArguments(steps=70, learning_rate=0.01, batches=2, config=TINY_CONFIG)
    train_model(corpus, tmp_path / "model", arguments)
    model = load(tmp_path / "model")
    assert model.info.reads_context
    rows = {
        row["context"]: row
        for row in evaluate_model(model, corpus, "test")
        if row["subset"] == "all"
    }
    assert rows["none"]["exact"] == 0
    assert rows["file"]["exact"] == rows["workspace"]["exact"] == 100
    assert rows["file"]["ECE"] < 0.2
    # An example's own code must account for its name, and here none does.
    with pytest.raises(InputError, match="names none of its training methods"):
        build_index(corpus, model.info, size=4)


def test_interrupted_preparation_rewrites_only_the_missing_shard(corpus):
    dataset = prepare_dataset(corpus, ARCHITECTURES["default"])
    [train_shard], [valid_shard] = (find_shards(dataset, split) for split in ("train", "valid"))
    expected_bytes, expected_time = train_shard.read_bytes(), valid_shard.stat().st_mtime_ns
    train_shard.unlink()
    (dataset / METADATA_FILE).unlink()
    assert prepare_dataset(corpus, ARCHITECTURES["default"]) == dataset
    assert train_shard.read_bytes() == expected_bytes
    assert valid_shard.stat().st_mtime_ns == expected_time


def test_format_1_corpus_gives_a_dataset_without_context(corpus):
    dataset = prepare_dataset(convert_to_format_1(corpus), ARCHITECTURES["default"])
    assert not read_metadata(dataset)["reads_context"]
