import pytest

pytestmark = pytest.mark.usefixtures("stub_model")


def test_constructors_and_abstract_methods_get_comments_but_no_names(namelens, tmp_path):
    path = tmp_path / "Jar.java"
    path.write_text("abstract class Jar {\n  Jar(int size) {}\n  abstract int weigh();\n}\n")
    rows = namelens("document", "--all", "--json", path).rows
    assert [(row["name"], list(row["parameters"]), bool(row["returns"])) for row in rows] == [
        ("Jar", ["size"], False),
        ("weigh", [], True),
    ]
    assert [row["name"] for row in namelens("document", "--json", f"{path}:2").rows] == ["Jar"]
    assert namelens("suggest", "--json", path).rows == []


def test_docstring_has_the_style_of_the_project(namelens, tmp_path):
    (tmp_path / "lid.py").write_text(
        'def seal(lid):\n    """Seal it.\n\n    :param lid: A lid."""\n'
    )
    (tmp_path / "jar.py").write_text("def fill(grams):\n    print(grams)\n")
    assert "+    :param grams: The grams.\n" in namelens("document", f"{tmp_path}/jar.py:1").out
