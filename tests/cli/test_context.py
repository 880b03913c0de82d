"""Context items in the output of the explain command."""

import pytest
from fixtures import write_counter_classes

pytestmark = pytest.mark.usefixtures("stub_model")


def test_explain_reports_context_items_with_locations(namelens, tmp_path, monkeypatch):
    [neighbor_path] = write_counter_classes(tmp_path.resolve(), "Farm")
    write_counter_classes(tmp_path, "Zoo", method="draft")
    monkeypatch.chdir(tmp_path)
    [row] = namelens("explain", "--json", "--workspace", ".", "Zoo.java").rows
    assert row["remainder_context"][0] == {
        "kind": "class",
        "text": "Zoo",
        "path": "Zoo.java",
        "line": 1,
    }
    assert row["context"] == [
        {"kind": "neighbor", "text": "notchUp", "path": str(neighbor_path), "line": 5}
    ]
    output = namelens("explain", "--workspace", ".", "Zoo.java").out
    assert f"neighbor notchUp  {neighbor_path}:5" in output
