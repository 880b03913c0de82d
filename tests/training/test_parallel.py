from types import SimpleNamespace

import pytest
from namelens.training import parallel


@pytest.mark.parametrize(
    ("platform", "cpu_count", "expected"),
    [("win32", 128, 61), ("win32", 8, 8), ("linux", 128, 128), ("linux", None, 1)],
)
def test_worker_count_is_capped_on_windows(monkeypatch, platform, cpu_count, expected):
    monkeypatch.setattr(parallel, "sys", SimpleNamespace(platform=platform))
    monkeypatch.setattr(parallel, "os", SimpleNamespace(cpu_count=lambda: cpu_count))
    assert parallel.get_worker_count() == expected
