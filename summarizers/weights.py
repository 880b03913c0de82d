"""Reads a model's weights as numpy arrays, without torch."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file

from .default.feature_ids import FEATURE_COUNT
from .storage import ModelInfo

Arrays = Mapping[str, NDArray[np.generic]]

_ZERO_POINT = 7.5  # the midpoint of the 4-bit levels 0 to 15


def load_arrays(model_info: ModelInfo) -> Arrays:
    """Return the weights by key, with the delta in `model_info.delta_path` applied, if any."""
    weights = load_file(model_info.path)
    if model_info.delta_path:
        weights = _apply_delta(weights, load_file(model_info.delta_path))
    if model_info.architecture == "default" and "traits" in weights:
        # Format 1 has no context features. Zero rows for them leave its predictions unchanged.
        feature_embedding = weights["traits"]
        padding = (0, FEATURE_COUNT - len(feature_embedding)), (0, 0)
        weights = {**weights, "traits": np.pad(feature_embedding, padding)}
    return weights


def _apply_delta(weights: Arrays, delta: Arrays) -> Arrays:
    """Return `weights` plus the dequantized `delta`, in float32.

    For each weight, `delta` has `KEY.levels`, with two 4-bit levels per byte, and `KEY.step`, with
    one scale per row.
    """
    result: dict[str, NDArray[np.generic]] = {}
    for key, weight in weights.items():
        packed = delta[f"{key}.levels"].astype(np.uint8)
        levels = np.stack((packed >> 4, packed & 15), -1).ravel()[: weight.size]
        centered = levels.reshape(weight.shape).astype(np.float32) - _ZERO_POINT
        scales = delta[f"{key}.step"].astype(np.float32)
        result[key] = weight.astype(np.float32) + centered * scales
    return result
