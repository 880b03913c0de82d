import pytest
from namelens.workspace.java_inheritance import find_near_overrides

OVEN = "class Oven { void onFire(int heat) {} void onFire() {} }"


@pytest.mark.parametrize(
    ("subtype", "expected"),
    [
        ("extends Oven { void onfire(int heat) {} void onFire() {} }", ["Oven.onFire"]),
        ("implements Iterator<Pot> { boolean hasnext() { return true; } }", ["Iterator.hasNext"]),
        ("extends Unknown { void onstop() { super.onStop(); } }", ["super.onStop"]),
        ("extends Unknown { void onStop() { super.onStop(); } }", []),
        ("extends Unknown { void onstop() { super.onStop(); } void onStop() {} }", []),
    ],
)
def test_near_override_names_the_inherited_method(tmp_path, subtype, expected):
    near_overrides = find_near_overrides(tmp_path / "Kiln.java", f"{OVEN} class Kiln {subtype}")
    assert list(near_overrides.values()) == expected
