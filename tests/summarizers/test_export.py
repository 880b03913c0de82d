"""The ONNX graphs must match the torch model. If these tests fail, run runtime/export.py."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from fixtures import ALL_SYNTAX_PATH, LIBRARY_PATH, assert_same_suggestions, read_method_texts
from namelens.cli.app import app
from namelens.summarizers import InputError, load, neural
from namelens.summarizers.registry import ARCHITECTURES
from namelens.summarizers.runtime.export import export_network
from namelens.summarizers.runtime.graphs import (
    BUNDLED_GRAPH_DIRECTORY,
    get_archive_name,
    load_graphs,
    store_graphs,
)
from namelens.summarizers.runtime.onnx_backend import OnnxBackend
from namelens.summarizers.serialization import load_network, load_weights, save_model
from namelens.summarizers.storage import find_model, list_bundled_models
from namelens.summarizers.weights import load_arrays
from torch_backend import TorchBackend

PAIR_DIRECTORY = Path(__file__).parents[1] / "formats" / "format1" / "pair"
METHODS = [
    *read_method_texts(LIBRARY_PATH),
    *read_method_texts(ALL_SYNTAX_PATH),
    "int f() {" + "jam.stir(lid);" * 99 + "}",
]


def load_on_torch(name, monkeypatch):
    monkeypatch.setattr(neural, "_load_backend", lambda info: TorchBackend(load_network(info)))
    return load(name)


def collect_outputs(model):
    """Return suggestions and scores for a padded batch, a single method and an empty method."""
    suggestions, scores = [], []
    for methods in (METHODS, METHODS[:1], [""]):
        if model.supports_names:
            suggestions += sum(model.suggest_names(methods), [])
            names = [["size", "stirJam", "getZorblat"]] * len(methods)
            scores += sum(model.score_names(methods, names), [])
        if model.supports_comments:
            suggestions += model.suggest_comments(methods, "java")
    return suggestions, scores


@pytest.mark.parametrize("name", list_bundled_models())
def test_bundled_float_graphs_match_torch(name, monkeypatch):
    assert (BUNDLED_GRAPH_DIRECTORY / get_archive_name(find_model(name))).is_file()
    monkeypatch.setattr(
        neural, "_load_backend", lambda info: OnnxBackend(load_graphs(info), load_arrays(info))
    )
    actual_suggestions, actual_scores = collect_outputs(load(name))
    expected_suggestions, expected_scores = collect_outputs(load_on_torch(name, monkeypatch))
    assert_same_suggestions(actual_suggestions, expected_suggestions)
    assert actual_scores == pytest.approx(expected_scores, abs=1e-3)


@pytest.mark.parametrize("name", ARCHITECTURES)
def test_export_of_another_size_matches_torch(name, capfd):
    torch.manual_seed(0)
    network = ARCHITECTURES[name].create_model({"vocabulary": 50, "width": 24})
    exported = export_network(network)
    for weight in network.parameters():
        weight.normal_(std=0.3)
    weights = {key: weight.numpy() for key, weight in network.state_dict().items()}
    rng = np.random.default_rng(0)
    source = rng.integers(1, 9, (2, 14, network.source_columns))
    source[1, 9:] = 0
    prefixes, next_ids = rng.integers(1, 50, (8, 3)), rng.integers(1, 50, (8, 1))

    def run_graphs(backend):
        encoder_output = backend.run("encode", source)
        _, _, *past = backend.run("decode", prefixes, *encoder_output)
        states, copy_logits, *_ = backend.run("decode", next_ids, *encoder_output, *past)
        source_ids = encoder_output[0].repeat(4, 0)
        return backend.run("probabilities", states[:, 0], copy_logits[:, 0], source_ids)[0]

    actual = run_graphs(OnnxBackend(exported, weights))
    assert actual == pytest.approx(run_graphs(TorchBackend(network)), abs=1e-5)
    assert capfd.readouterr() == ("", "")


def test_model_without_graphs_needs_torch_once(tmp_path, monkeypatch):
    monkeypatch.setenv("NAMELENS_CACHE", str(tmp_path))
    with monkeypatch.context() as patch:
        patch.setitem(sys.modules, "torch", None)
        with pytest.raises(InputError, match=r"exporting it once needs torch; .*\[train\]"):
            load(PAIR_DIRECTORY)
    expected = load(PAIR_DIRECTORY).predict(METHODS)
    monkeypatch.setitem(sys.modules, "torch", None)
    assert load(PAIR_DIRECTORY).predict(METHODS) == expected
    assert not list(PAIR_DIRECTORY.glob("*.zip"))


def test_stored_graphs_need_neither_torch_nor_the_cache(tmp_path, monkeypatch):
    model_info = find_model(shutil.copytree(PAIR_DIRECTORY, tmp_path / "model"))
    store_graphs(model_info)
    expected = load(PAIR_DIRECTORY).predict(METHODS)
    monkeypatch.setenv("NAMELENS_CACHE", str(tmp_path / "cache"))
    monkeypatch.setitem(sys.modules, "torch", None)
    assert load(model_info.directory).predict(METHODS) == expected
    (model_info.directory / get_archive_name(model_info)).write_bytes(b"PK")
    with pytest.raises(InputError, match=r"\.zip: the file is corrupt; delete it"):
        load(model_info.directory)


@pytest.mark.parametrize("command", ["train", "calibrate"])
def test_command_that_needs_torch_names_the_extra(command, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(InputError, match=rf"`namelens {command}` needs torch; .*\[train\]"):
        app([command, str(tmp_path), str(tmp_path / "model")], standalone_mode=False)


def test_scores_do_not_depend_on_the_encoder_cache(model):
    methods, names = METHODS[::3], [["size", "add"]] * len(METHODS[::3])
    model.predict([])
    uncached = sum(model.score_names(methods, names), [])
    model.suggest_names(METHODS[4:])
    assert sum(model.score_names(methods, names), []) == pytest.approx(uncached, abs=1e-3)


def test_bundled_models_import_no_torch_and_write_no_file(tmp_path):
    """With telemetry enabled, ONNX Runtime writes a device ID to the home directory."""
    code = (
        "import sys; from namelens.summarizers import load;"
        f"[load(name).comment([]) if name == 'char-cnn' else load(name) for name in {list_bundled_models()}];"
        "print(*load().predict(['int f() { return size; }']), 'torch' in sys.modules)"
    )
    home_variables = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "LOCALAPPDATA"], str(tmp_path))
    inherited_variables = {
        key: os.environ[key] for key in ("PYTHONPATH", "SYSTEMROOT") if key in os.environ
    }
    output = subprocess.check_output(
        [sys.executable, "-c", code], env=inherited_variables | home_variables, text=True
    )
    assert output.split() in (["size", "False"], ["getSize", "False"])
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("fault", ["missing", "misshapen"])
def test_weights_that_do_not_match_the_graph_are_rejected(model, tmp_path, fault):
    weights = load_weights(model.info)
    del weights["writer.weight"]
    weights |= {"writer.weight": torch.zeros(3, 3)} if fault == "misshapen" else {}
    save_model(tmp_path, "default", model.info.settings, weights)
    with pytest.raises(InputError, match="the file is corrupt"):
        load(tmp_path)
