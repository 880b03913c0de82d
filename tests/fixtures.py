"""Java sources shared by the tests."""

from pathlib import Path

import pytest
from namelens.syntax.extraction import find_functions

LIBRARY_PATH = Path(__file__).parent.parent / "examples" / "Library.java"
ALL_SYNTAX_PATH = Path(__file__).with_name("AllSyntax.java")
"""Every kind of statement and expression."""
MODERN_JAVA_PATH = Path(__file__).with_name("ModernJava.java")
"""A Java 25 compact source file, in which every method needs the parser's normalization."""


def read_method_texts(path):
    return [function.text for function in find_functions(path.read_text("utf-8"), "java")]


def assert_same_suggestions(actual, expected):
    """Assert equal texts, and probabilities within 1e-4."""
    assert [item.text for item in actual] == [item.text for item in expected]
    expected_probabilities = pytest.approx([item.probability for item in expected], abs=1e-4)
    assert [item.probability for item in actual] == expected_probabilities


def find_line_number(path, substring):
    lines = path.read_text("utf-8").splitlines()
    return next(line_number for line_number, line in enumerate(lines, start=1) if substring in line)


def make_counter_class(class_name, method="notchUp", field="tally", doc=""):
    """Return a class with a method whose default name only a workspace neighbor can supply."""
    return f"""class {class_name} {{
    java.util.Map<String, Long> {field};

    {doc}
    long {method}(String keeper) {{ return {field}.merge(keeper, 1L, Long::sum); }}
}}
"""


def write_counter_classes(directory, *class_names, **options):
    """Write one file per class name, and return the paths. See `make_counter_class`."""
    directory.mkdir(parents=True, exist_ok=True)
    for class_name in class_names:
        (directory / f"{class_name}.java").write_text(
            make_counter_class(class_name, **options), "utf-8"
        )
    return [directory / f"{class_name}.java" for class_name in class_names]


MISLEADING_SOURCE = """import java.util.*;

class Box {
    int width, height;
    List<String> items;

    public int getWidth() { return height; }

    public int getHeight() { return height; }

    public void isEmpty() { items.makeEmpty(); }

    int size() { return items.size(); }
}
"""

UNSUPPORTED_SYNTAX = """import module java.base;

class Geo {
    Geo(int width) { check(width); super(); }

    String sort(Object o) { return switch (o) { case final String s -> s; default -> label; }; }

    int place(Object o) { if (o instanceof Geo.Dot(int x)) return x; return origin; }

    int count(String @N ... all) { return all.length; }

    int getWidth() { return width; }
}
"""

OVER_LIMIT_SOURCES = {
    "longer than 10,000,000": "class A { int f() { return 1; } }" + " " * 10_000_000,
    "brackets nest more than 2,500": "class A { void f() {" + "(" * 100_000,
    "declarations nest more than 32": "class A { void f() { " * 1200 + "}}" * 1200,
    "longer than 200,000": "class A { void f() {" + "a++;" * 60_000 + "} }",
    "syntax nests more than 6,000": "int f() { return " + "a+" * 90_000 + "a; }",
}
"""Sources that exceed a limit, keyed by part of the expected error message."""
