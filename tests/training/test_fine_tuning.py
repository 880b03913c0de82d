"""Training with `--from` a format-1 model, which has a weight delta for its comments."""

import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
from namelens.summarizers import InputError, load
from namelens.summarizers.registry import ARCHITECTURES
from namelens.summarizers.serialization import load_weights, save_model
from namelens.summarizers.storage import COMMENTS_FILE, find_model
from namelens.summarizers.weights import load_arrays
from namelens.training.arguments import TrainingArguments
from namelens.training.calibration import calibrate_model
from namelens.training.data.preprocess import prepare_dataset
from namelens.training.trainer import train_on_dataset
from synthetic_java import create_corpus, generate_methods

PAIR_DIRECTORY = Path(__file__).parent.parent / "formats" / "format1" / "pair"


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    subjects = (
        "angle author length level offset price radius title width volume color count".split()
    )
    methods = zip(subjects, generate_methods(["close"], 12, seed=3), strict=True)
    documented = [f"/** Sets the {subject}. */ {method}" for subject, method in methods]
    return create_corpus(tmp_path_factory.mktemp("fine_tuning"), Jar=documented)


@pytest.mark.parametrize("comment_limit", [None, 7])
def test_weight_delta_is_applied_only_for_comment_training(corpus, tmp_path, comment_limit):
    pretrained = find_model(PAIR_DIRECTORY)
    dataset = prepare_dataset(
        corpus, ARCHITECTURES["default"], pretrained, comments_per_project=comment_limit
    )
    arguments = TrainingArguments(steps=1, learning_rate=0, batches=99, pretrained=pretrained)
    assert train_on_dataset(dataset, tmp_path, arguments).examples == (comment_limit or 24)
    result = find_model(tmp_path)
    assert result.reads_context and not pretrained.reads_context
    assert result.tasks == (("comment",) if comment_limit else ("name", "comment"))
    assert set(pretrained.settings["trained_on"]) < set(result.settings["trained_on"])
    name_distance, comment_distance = (
        np.abs(load_arrays(result)["words"] - load_arrays(model_info)["words"]).mean()
        for model_info in (pretrained, pretrained.get_comment_model())
    )
    assert (comment_distance < name_distance / 10) if comment_limit else name_distance == 0


def test_dataset_with_a_different_vocabulary_is_rejected(corpus, tmp_path):
    dataset = prepare_dataset(corpus, ARCHITECTURES["default"])
    with pytest.raises(InputError, match="does not use the vocabulary of .*pair"):
        train_on_dataset(
            dataset, tmp_path, TrainingArguments(pretrained=find_model(PAIR_DIRECTORY))
        )


def test_calibration_leaves_a_model_with_a_weight_delta_intact(corpus, tmp_path):
    directory = shutil.copytree(PAIR_DIRECTORY, tmp_path / "model")
    with pytest.raises(InputError, match="it has separate comment weights"):
        calibrate_model(corpus, directory)
    assert find_model(directory).fingerprint == find_model(PAIR_DIRECTORY).fingerprint


def test_stale_or_truncated_weight_delta_is_reported(tmp_path):
    directory = shutil.copytree(PAIR_DIRECTORY, tmp_path / "model")
    model_info = find_model(directory)
    zeros = {name: torch.zeros_like(weight) for name, weight in load_weights(model_info).items()}
    save_model(directory, "default", model_info.settings, zeros)
    with pytest.raises(InputError, match=f"{COMMENTS_FILE}: made for other weights"):
        load(directory)
    (directory / COMMENTS_FILE).write_bytes((directory / COMMENTS_FILE).read_bytes()[:-9])
    with pytest.raises(InputError, match=f"{COMMENTS_FILE}: the file is corrupt"):
        load(directory)
