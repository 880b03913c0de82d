import pytest
from namelens.common.errors import InputError
from namelens.lint.name_rules import (
    check_inconsistent_name,
    check_misleading_name,
    is_placeholder,
    is_worth_suggesting,
    replaces_verb,
)
from namelens.lint.settings import get_enabled_rules
from namelens.syntax.extraction import find_functions
from namelens.workspace.file_context import FileContext


def parse_method(text):
    return find_functions(text, "java")[0]


def test_misleading_name_needs_the_code_and_the_model_to_agree():
    method = parse_method("int getWidth() { return bounds.height; }")
    finding = check_misleading_name(method, "getHeight", 0.9, margin=8)
    assert finding.message == '`getWidth` says "width", but its code has only "height"'
    assert (finding.suggestion, finding.probability) == ("getHeight", 0.9)
    assert check_misleading_name(method, "getHeight", 0.3, margin=8) is None
    assert check_misleading_name(method, "getHeight", 0.9, margin=1) is None
    assert check_misleading_name(method, "getBoundsHeight", 0.9, margin=8) is None
    uses_both = parse_method("int getWidth() { return isRotated ? height : width; }")
    assert check_misleading_name(uses_both, "getHeight", 0.9, margin=8) is None


@pytest.mark.parametrize(("other_name", "is_reported"), [("readAll", True), ("slurp", False)])
def test_a_copy_under_another_name_is_inconsistent(other_name, is_reported):
    body = "(Path p) { try (var in = Files.newReader(p)) { return in.lines().toList(); } }"
    text = f"class A {{ List<String> slurp{body} }} class B {{ List<String> {other_name}{body} }}"
    functions = find_functions(text, "java")
    method = FileContext("A.java", text, "java", functions).build_input(functions[0])
    finding = check_inconsistent_name(functions[0], method.context)
    expected = "`slurp` has nearly the same code as `B.readAll`" if is_reported else None
    assert (finding and finding.message) == expected


def test_an_abridged_name_is_not_worth_suggesting():
    method = parse_method("int getMaxGlazeCount() { return 1; }")
    names = ["getGlazeCount", "get_max_glaze_count", "getGlazeLimit"]
    assert [name for name in names if is_worth_suggesting(name, method)] == names[2:]


def test_a_replacement_for_the_verb_keeps_the_noun():
    names = ["removeUser", "loadAllUsers", "clear", "removeItem", "getUserById"]
    assert [name for name in names if replaces_verb(name, "getUser")] == names[:3]


def test_placeholder_names():
    names = ["doIt", "extracted2", "method1", "method", "extract", "doItNow"]
    assert list(filter(is_placeholder, names)) == names[:3]


def test_a_nearer_settings_file_overrides_another(tmp_path):
    (tmp_path / "legacy").mkdir()
    (tmp_path / ".namelens.toml").write_bytes(
        b"\xef\xbb\xbf[rules]\r\nstale-tag = false\r\ninconsistent-name = true\r\n"
    )
    (tmp_path / "legacy/.namelens.toml").write_text("[rules]\ninconsistent-name = false")
    outer, inner = (get_enabled_rules(tmp_path / name) for name in ("A.java", "legacy/A.java"))
    assert outer - inner == {"inconsistent-name"}
    assert "stale-tag" not in outer and "wrong-field" in inner


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[rules]\nstale = false", "unknown rule 'stale'"),
        ("[rules]\nstale-tag = 'off'", "stale-tag is 'off', but must be true or false"),
        ("stale-tag = false", "unexpected key 'stale-tag'"),
        ("[rules", "Expected"),
    ],
)
def test_invalid_settings_name_the_cause(tmp_path, text, message):
    (tmp_path / ".namelens.toml").write_text(text)
    with pytest.raises(InputError, match=message):
        get_enabled_rules(tmp_path / "A.java")
