import pytest
from namelens.syntax.name_style import NameStyle, apply_name_style, count_cases, select_name_style


@pytest.mark.parametrize(
    ("name", "other_names", "expected"),
    [
        ("size", [], "get_utf8_size"),
        ("size", ["readLine", "writeLine", "close_all"], "getUtf8Size"),
        ("Size", ["ReadLine"], "GetUtf8Size"),
        ("size", ["ReadLine", "WriteLine"], "get_utf8_size"),
        ("byte_size", ["ReadLine", "WriteLine", "set_size"], "get_utf8_size"),
        ("extractedMethod", ["read_line"], "get_utf8_size"),
        ("_size", ["readLine"], "_getUtf8Size"),
        ("__byte_size", [], "__get_utf8_size"),
        ("__len__", [], "get_utf8_size"),
    ],
)
def test_style_follows_the_file(name, other_names, expected):
    style = select_name_style(name, count_cases([name, *other_names]), "python")
    assert apply_name_style("getUtf8Size", style) == expected


@pytest.mark.parametrize("name", ["get", "getXY", "toUtf8", "xAxis", "größeÄndern", "toAList"])
@pytest.mark.parametrize("style", [NameStyle("snake", "_"), NameStyle("pascal")])
def test_styling_is_reversible(name, style):
    assert apply_name_style(apply_name_style(name, style), NameStyle("camel")) == name
