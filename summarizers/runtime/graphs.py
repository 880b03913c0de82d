"""Finds, stores and reads the ONNX graphs of a model.

Graphs contain no weights, so one archive serves every model with its architecture and config.
"""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile, ZipInfo

from ...common.atomic_write import atomic_replace
from ...common.cache_directory import get_cache_directory
from ...common.errors import InputError
from ...common.extras import require_train_extra
from ..storage import ModelInfo

BUNDLED_GRAPH_DIRECTORY = Path(__file__).with_name("exported")
INT8_ENCODER = "encode_int8"

_GRAPH_VERSION = 1
"""Increase it when stored graphs no longer fit the code that runs them."""
_MANIFEST_FILE = "manifest.json"


@dataclass(frozen=True)
class ExportedGraphs:
    graphs: dict[str, bytes]
    """One per `GraphName`. The `default` architecture also has `INT8_ENCODER`."""
    weight_keys: dict[str, list[str]]
    """The weights that each graph requires."""
    max_batch_tokens: int

    @staticmethod
    def read(path: Path) -> "ExportedGraphs":
        try:
            with ZipFile(path) as archive:
                manifest = json.loads(archive.read(_MANIFEST_FILE))
                graphs = {name: archive.read(f"{name}.onnx") for name in manifest["weight_keys"]}
        except (BadZipFile, KeyError, ValueError) as error:
            raise InputError(f"{path}: the file is corrupt; delete it to export again") from error
        return ExportedGraphs(graphs, **manifest)

    def write(self, path: Path) -> None:
        manifest = {"weight_keys": self.weight_keys, "max_batch_tokens": self.max_batch_tokens}
        with atomic_replace(path) as temporary_path, ZipFile(temporary_path, "w") as archive:
            # A `ZipInfo` has a constant timestamp, so equal graphs give equal files.
            archive.writestr(ZipInfo(_MANIFEST_FILE), json.dumps(manifest))
            for name, graph in self.graphs.items():
                archive.writestr(ZipInfo(f"{name}.onnx"), graph, ZIP_DEFLATED)


def get_archive_name(model_info: ModelInfo) -> str:
    key = json.dumps([_GRAPH_VERSION, model_info.settings["sizes"]], sort_keys=True)
    digest = hashlib.blake2b(key.encode(), digest_size=4).hexdigest()
    return f"graphs-{model_info.architecture}-{digest}.zip"


def load_graphs(model_info: ModelInfo) -> ExportedGraphs:
    """Return the bundled, the stored or the cached graphs of a model, in that order.

    If there are none, exports them to the cache: the model directory may be read-only.
    """
    name = get_archive_name(model_info)
    cache_directory = get_cache_directory("graphs", name)
    for directory in (BUNDLED_GRAPH_DIRECTORY, model_info.directory, cache_directory):
        if (directory / name).is_file():
            return ExportedGraphs.read(directory / name)
    require_train_extra(f"{model_info.directory} has no {name}, and exporting it once")
    from .export import export_model

    exported = export_model(model_info)
    exported.write(cache_directory / name)
    return exported


def store_graphs(model_info: ModelInfo) -> None:
    """Write a model's graphs to its directory, unless bundled, so that it needs no torch."""
    name = get_archive_name(model_info)
    if not (BUNDLED_GRAPH_DIRECTORY / name).is_file():
        load_graphs(model_info).write(model_info.directory / name)
