"""Saves a torch model's weights to a model directory, and loads them."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import save
from torch import Tensor

from ..common.atomic_write import write_atomically
from .modeling.seq2seq import Seq2SeqModel
from .registry import ARCHITECTURES
from .storage import MODEL_FILE, ModelInfo, create_header_metadata
from .weights import load_arrays


def save_model(
    directory: Path, architecture: str, settings: Mapping[str, Any], weights: Mapping[str, Tensor]
) -> None:
    """Write `weights` and a header with `settings` to `MODEL_FILE` in `directory`, atomically."""
    # Half precision halves the file; models still compute in single precision.
    half_weights = {
        name: tensor.detach().cpu().half().contiguous() for name, tensor in weights.items()
    }
    content = save(half_weights) + json.dumps(settings).encode()
    fingerprint = hashlib.blake2b(content, digest_size=8).hexdigest()
    header = create_header_metadata(
        architecture=architecture, fingerprint=fingerprint, settings=settings
    )
    write_atomically(directory / MODEL_FILE, save(half_weights, header))


def load_weights(model_info: ModelInfo) -> dict[str, Tensor]:
    return {name: torch.tensor(array).float() for name, array in load_arrays(model_info).items()}


def load_network(model_info: ModelInfo) -> Seq2SeqModel:
    network = ARCHITECTURES[model_info.architecture].create_model(model_info.settings["sizes"])
    network.load_state_dict(load_weights(model_info))
    return network
