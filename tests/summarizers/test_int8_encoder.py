"""The int8 encoder approximates the torch encoder, and does not depend on the batch."""

import numpy as np
import pytest
import torch
from fixtures import ALL_SYNTAX_PATH, LIBRARY_PATH, assert_same_suggestions, read_method_texts
from namelens.summarizers.default.model import Transformer, TransformerConfig
from namelens.summarizers.runtime.export import export_network
from namelens.summarizers.runtime.graphs import load_graphs
from namelens.summarizers.runtime.onnx_backend import OnnxBackend
from namelens.summarizers.serialization import load_network
from namelens.summarizers.weights import load_arrays
from torch_backend import TorchBackend

METHODS = read_method_texts(LIBRARY_PATH) + read_method_texts(ALL_SYNTAX_PATH)


def pad_rows(sources):
    padded = np.zeros((len(sources), max(map(len, sources)), sources[0].shape[1]), np.int64)
    for row, source in zip(padded, sources, strict=True):
        row[: len(source)] = source
    return padded


def assert_encoder_matches_torch(backend, network, source):
    """Compare the states, keys and values of every position that is not padding."""
    actual, expected = backend.run("encode", source), TorchBackend(network).run("encode", source)
    is_token = source[..., 0] != 0
    assert [array.shape for array in actual] == [array.shape for array in expected]
    assert np.array_equal(actual[0], expected[0]) and np.array_equal(actual[2], expected[2])
    actual, expected = (
        [states[is_token], *(array.swapaxes(1, 2)[is_token] for array in key_values)]
        for _, states, _, *key_values in (actual, expected)
    )
    for actual_array, expected_array in zip(actual, expected, strict=True):
        error = np.linalg.norm(actual_array - expected_array) / np.linalg.norm(expected_array)
        assert 1e-4 < error < 0.06  # the lower bound shows that the graph is quantized


@pytest.fixture(scope="module")
def backend(model):
    return OnnxBackend(load_graphs(model.info), load_arrays(model.info), use_int8=True)


@pytest.fixture(scope="module")
def sources(model):
    return [encoding.rows for encoding in model.predict.encode([*METHODS, ""])]


def test_bundled_encoder_matches_torch(model, backend, sources):
    assert_encoder_matches_torch(backend, load_network(model.info), pad_rows(sources))


@pytest.mark.parametrize("width", [8, 40])
def test_encoder_of_another_size_matches_torch_even_with_zero_weights(width):
    torch.manual_seed(0)
    network = Transformer(TransformerConfig(50, width, encoder_layers=2, decoder_layers=1))
    exported = export_network(network)
    for weight in network.encoder[0].parameters():  # the second layer keeps its zero matrices
        weight.normal_(std=width**-0.5)
    weights = {key: weight.numpy() for key, weight in network.state_dict().items()}
    rng = np.random.default_rng(0)
    source = pad_rows([rng.integers(1, 50, (length, 6)) for length in (30, 9, 1)])
    assert_encoder_matches_torch(OnnxBackend(exported, weights, use_int8=True), network, source)


def test_states_are_bitwise_independent_of_the_batch(backend, sources):
    batch_states = backend.run("encode", pad_rows(sources))[1]
    for source, states in zip(sources, batch_states, strict=True):
        [expected] = backend.run("encode", pad_rows([source]))[1]
        assert np.array_equal(states[: len(source)], expected)


def test_suggestions_are_independent_of_the_batch(model):
    model.predict([])  # clears the cached encoder outputs
    expected = [model.suggest_names([method])[0] for method in METHODS]
    assert_same_suggestions(sum(model.suggest_names(METHODS), []), sum(expected, []))
