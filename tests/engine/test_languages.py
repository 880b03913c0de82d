"""Names in Python and C++, with the bundled model."""

import pytest
from namelens import read_methods
from namelens.engine.api import open_engine
from namelens.engine.parsed_file import ParsedFile
from namelens.summarizers import InputError, load
from namelens.syntax.context import Neighbor, Scope
from namelens.syntax.languages import detect_language

PYTHON_SOURCE = """class Box:
    def get_height(self):
        return self._height

    def _foo(self):
        return self._width
"""
CPP_SOURCE = """class Box {
  int GetHeight() const { return height_; }
  int Foo() const { return width_; }
};
"""


@pytest.fixture(scope="module")
def engine():
    with open_engine() as engine:
        yield engine


def analyze_file(engine, path, text):
    source = ParsedFile(path, text, detect_language(path))
    results = engine.suggest_names(source, source.functions)
    return {item.name: result for item, result in zip(source.functions, results, strict=True)}


@pytest.mark.parametrize(
    ("file_name", "text", "expected"),
    [("box.py", PYTHON_SOURCE, "_get_width"), ("box.h", CPP_SOURCE, "GetWidth")],
)
def test_placeholder_gets_a_name_in_the_style_of_its_file(
    engine, model, tmp_path, file_name, text, expected
):
    path = tmp_path / file_name
    path.write_text(text)
    *_, result = analyze_file(engine, path, text).values()
    assert (result.names[0].text, result.verdict) == (expected, "rename")
    method = read_methods(path)[-1]
    assert model.predict([method]) == [expected]
    assert model.predict.verify_labels([method], [expected]) == [True]


def test_imposed_python_names_get_no_advice(engine, tmp_path):
    (tmp_path / "shapes.py").write_text("class Shape:\n    def measure(self): ...\n")
    text = """from shapes import Shape
class Box(Shape):
    def __len__(self): return self._width
    def measure(self): return self._width
    def visit_Name(self): return self._width
    @app.command()
    def serve(self): return self._width
    def inspect(self): return self._width
class Page(missing.View):
    def dispatch(self): return self._width
    def _inspect(self): return self._width
"""
    results = analyze_file(engine, tmp_path / "box.py", text)
    advised = [name for name, result in results.items() if result.verdict != "contract"]
    assert advised == ["inspect", "_inspect"]


def test_imposed_cpp_names_get_no_advice(engine, tmp_path):
    (tmp_path / "shape.h").write_text("struct Shape { virtual int Measure() = 0; };")
    text = """#include "shape.h"
struct Box : Shape {
  Box() {}
  int operator*() { return width_; }
  int Measure() { return width_; }
  int Estimate() override { return width_; }
  int Inspect() { return width_; }
};
extern "C" int box_inspect() { return width; }
"""
    results = analyze_file(engine, tmp_path / "box.cc", text)
    assert [name for name, item in results.items() if item.verdict != "contract"] == ["Inspect"]


def test_java_only_model_names_the_cause():
    with pytest.raises(InputError, match="'code2vec' predicts names only for Java.*Python"):
        load("code2vec").predict(["def f(): return 1"], language="python")


def test_workspace_neighbors_have_the_same_language_and_are_no_overloads(tmp_path):
    body = "(int width) { return width * height; }"
    files = {
        "box.py": "def foo(width): return width * height",
        "plate.py": "def compute_area(width): return width * height",
        "box.cc": f"int Box::Foo{body}",
        "box_overloads.cc": f"long Box::Foo{body} int Plate::Area{body}",
        "Plate.java": f"class Plate {{ int getArea{body} }}",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    for name, expected in (("box.py", "compute_area"), ("box.cc", "Area")):
        [method] = read_methods(tmp_path / name, workspace=tmp_path)
        neighbors = [item for item in method.context if isinstance(item, Neighbor)]
        assert [(item.text, item.scope) for item in neighbors] == [(expected, Scope.WORKSPACE)]
