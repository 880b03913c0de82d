"""The name reranker: a small MLP over named features."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ...common.atomic_write import write_atomically
from ...common.errors import InputError

FORMAT = 1
BUNDLED_SCORERS = Path(__file__).with_name("scorers.json")

FeatureDict = dict[str, float]
"""The feature values of one candidate, by feature name."""


@dataclass(frozen=True)
class FeatureMlp:
    """One hidden layer with a skip connection. The last row of each matrix is its bias."""

    feature_names: list[str]
    hidden: NDArray[np.float64]
    output: NDArray[np.float64]

    def __call__(self, rows: Sequence[FeatureDict]) -> NDArray[np.float64]:
        """Return the scores for `rows`, with shape [rows, outputs]."""
        inputs = np.array([[row[name] for name in self.feature_names] for row in rows], np.float64)
        inputs = inputs.reshape(len(rows), len(self.feature_names))
        hidden = np.tanh(inputs @ self.hidden[:-1] + self.hidden[-1])
        return np.hstack((inputs, hidden)) @ self.output[:-1] + self.output[-1]


Scorers = Mapping[str, FeatureMlp]


@cache
def load_scorers(path: Path = BUNDLED_SCORERS) -> Scorers:
    """Return the MLPs in the JSON file at `path`, by name."""
    try:
        document = json.loads(path.read_bytes())
        if document["format"] != FORMAT:
            raise InputError(f"{path}: format {document['format']} needs a newer namelens")
        return {
            name: FeatureMlp(mlp["clues"], np.array(mlp["hidden"]), np.array(mlp["output"]))
            for name, mlp in document["scorers"].items()
        }
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(f"{path}: the file is missing or corrupt; reinstall namelens") from error


def save_scorers(path: Path, scorers: Scorers, model_fingerprint: str) -> None:
    """Write `scorers`, trained on the outputs of the model with `model_fingerprint`, to `path`."""
    serialized = {
        name: {
            "clues": mlp.feature_names,
            "hidden": mlp.hidden.round(5).tolist(),
            "output": mlp.output.round(5).tolist(),
        }
        for name, mlp in scorers.items()
    }
    document = {"format": FORMAT, "fitted for": model_fingerprint, "scorers": serialized}
    write_atomically(path, json.dumps(document).encode() + b"\n")
