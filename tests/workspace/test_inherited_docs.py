import pytest
from namelens.engine.doc_comments import lacks_comment
from namelens.engine.parsed_file import ParsedFile
from namelens.syntax.languages import detect_language


def find_undocumented(directory, files):
    """Write `files`, and return the functions of the last one that need a doc comment."""
    for name, text in files.items():
        path = directory / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    source = ParsedFile(path, text, detect_language(path))
    return [function.name for function in source.functions if lacks_comment(source, function)]


PYTHON_BASE = 'class Jar:\n    def fill(self):\n        """Fill it."""\n    def seal(self): pass\n'
PYTHON_METHODS = "    def fill(self): pass\n    def seal(self): pass\n"


def test_overload_stubs_and_property_setters_need_no_docstring(tmp_path):
    text = """import typing as t
from typing import overload as variant
@t.overload
def pad(text: str): ...
@variant
def pad(text: bytes): ...
def pad(text): return text
class Jar:
    @property
    def level(self): return 1
    @level.setter
    def level(self, value): pass
"""
    assert find_undocumented(tmp_path, {"jar.py": text}) == ["pad", "level"]


def test_docstring_is_inherited_within_file(tmp_path):
    text = (
        f"{PYTHON_BASE}class Pot(Jar): pass\nclass Urn(Pot[int]):\n{PYTHON_METHODS}"
        "class Cup:\n    def fill(self): pass\n"
    )
    assert find_undocumented(tmp_path, {"jar.py": text}) == ["seal", "seal", "fill"]


@pytest.mark.parametrize(
    ("statement", "base"),
    [
        ("from .jar import Jar", "Jar"),
        ("from .jar import Jar as Base", "Base"),
        ("from .jar import Jar as Urn", "Urn"),
        ("from . import jar", "jar.Jar"),
        ("from shop import Jar", "Jar"),
        ("import shop.jar", "shop.jar.Jar"),
        ("from shop.jar import *", "Jar"),
    ],
)
def test_docstring_is_inherited_through_import(tmp_path, statement, base):
    files = {
        "shop/__init__.py": "from .jar import Jar\n",
        "shop/jar.py": PYTHON_BASE,
        "shop/urn.py": f"{statement}\nclass Urn({base}):\n{PYTHON_METHODS}",
    }
    assert find_undocumented(tmp_path, files) == ["seal"]


@pytest.mark.parametrize(
    ("header", "method"),
    [
        ("import json\nclass Jar(json.JSONEncoder):", "def default(self, value): pass"),
        ("class Jar(dict):", "def get(self, key): pass"),
        ("from absent import Base\nclass Jar(Base):", "def save(self): super().save()"),
        ("from .jar import *\nclass Jar(Base):", "def save(self): super().save()"),
    ],
)
def test_docstring_is_inherited_from_library(tmp_path, header, method):
    text = f"{header}\n    {method}\n    def seal(self): pass\n"
    assert find_undocumented(tmp_path, {"jar.py": text}) == ["seal"]


JAVA_BASE = "public abstract class Jar<T> { abstract void fill(T jam, int[] sizes); private void seal() {} }"
JAVA_BODY = (
    "{ public void fill(String jam, int... sizes) {} public void fill() {} public void seal() {} }"
)


@pytest.mark.parametrize(
    "files",
    [
        {"shop/Jar.java": JAVA_BASE, "shop/Urn.java": f"class Urn extends Jar<String> {JAVA_BODY}"},
        {
            "base/Jar.java": f"package base; {JAVA_BASE}",
            "base/Pot.java": "package base; public abstract class Pot extends Jar<String> {}",
            "shop/Urn.java": f"package shop; import base.Pot; class Urn extends Pot {JAVA_BODY}",
        },
        {
            "base/Jar.java": f"package base; {JAVA_BASE}",
            "shop/Urn.java": f"package shop; import base.*; class Urn extends Jar {JAVA_BODY}",
        },
        {
            "base/Jar.java": f"package base; {JAVA_BASE}",
            "shop/Jar.java": f"package shop; class Jar extends base.Jar<String> {JAVA_BODY}",
        },
    ],
)
def test_java_override_is_found_in_other_file(tmp_path, files):
    assert find_undocumented(tmp_path, files) == ["fill", "seal"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "interface A { void f(int a); } class B implements A { public void f(int a) {} public void g() {} }",
            ["g"],
        ),
        ("class A { void f(int a) {} } class B extends A { void f(long a) {} }", ["f", "f"]),
        ("enum A { ONE { void f() {} }; void f() {} }", ["f"]),
        ("class A implements Runnable { public void run() {} public void g() {} }", ["g"]),
        ("class A extends Absent { public void f() { super.f(); } public void g() {} }", ["g"]),
        ("class A implements Absent { public void f() {} void g() {} }", ["g"]),
        ("class A implements Absent { @Override public void f() {} public void g() {} }", ["g"]),
        ("class A extends B { void f() {} } class B extends A { void g() {} }", ["f", "g"]),
    ],
)
def test_java_override_without_annotation_needs_no_comment(tmp_path, text, expected):
    assert find_undocumented(tmp_path, {"A.java": text}) == expected
