import importlib
import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from namelens.summarizers import load

STUB_DIRECTORY = Path(__file__).with_name("stub")

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def model():
    """The bundled model. Do not request it together with `stub_model`."""
    return load("default")


@pytest.fixture(scope="module")
def stub_model():
    """Replace the bundled weights with stub/stub_model.py, in this process and its children."""
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(STUB_DIRECTORY)
        patch.setenv("PYTHONPATH", str(STUB_DIRECTORY), prepend=os.pathsep)
        module = importlib.import_module("stub_model")
        module.install_stub_model(patch.setattr, patch.setitem)
        yield module


@pytest.fixture(autouse=True, scope="session")
def isolate_cache_and_downloads(tmp_path_factory):
    """Use a temporary cache, and an empty local directory as the download mirror."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("NAMELENS_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("NAMELENS_DOWNLOADS", tmp_path_factory.mktemp("mirror").as_uri())
        yield
