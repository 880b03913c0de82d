"""The built-in rename. In the fixtures, `§` marks each occurrence that must change."""

import shutil
import subprocess
from pathlib import Path

import pytest
from namelens.common.errors import InputError
from namelens.engine.parsed_file import ParsedFile
from namelens.engine.rename import create_rename_edits
from namelens.syntax.edits import apply_edits

RENAMED = [
    "class A { private int §(int n) { return n > 0 ? §(n - 1) + this.§(0) : 0; } }",
    "class B { int w; private int §() { int w = this.w; return w + §(); } }",
    "class C { private static <T> T §(T t) { return t; } java.util.function.UnaryOperator<String> u = C::§; Object o = C.<String>§(null); }",
    "class D { private void §() {} Runnable a = this::§, b = () -> §(); class In { void g() { §(); D.this.§(); } } }",
    "class E implements Runnable { private void §() {} public void run() { new Runnable() { public void run() { §(); } }; } }",
    '/** See {@link #§}. */ class F { /** Like {@link F#§()}, not {@link String#w}; w. */ private void §() { System.out.println("in w now"); } }',
    "enum G { ONE; private int §() { return 1; } int g() { return §(); } }",
    'record H(int x) { @SuppressWarnings("unused") private int §() { return x; } int g() { return /*é😀*/ §(); } }',
    "interface I { private int §() { return 1; } default int g() { return §(); } }",
    "class Base {} class J extends Base {\r\n\tprivate void §() {}\r\n\t{ §(); }\r\n}",
    "class K { private void §() {} class In { void w() { w(); this.w(); K.this.§(); } } { §(); } }",
    "class L { private static void §() {} static class Sub extends L { { §(); } } enum E { ONE { { §(); } } } }",
    "class M { private void §() {} interface S { static void w() {} } class In implements S { { §(); } } }",
    "class N { private static int §() { return 1; } record R(int... w) { int g() { return w().length + N.§(); } } }",
    "package p; class O { static class In { private static void §() {} } { p.O.In.§(); O.In.§(); } }",
    "import java.util.function.Supplier; class P implements Supplier<Object> { private Object §() { return 1; } public Object get() { return §(); } }",
    "package p.q; /** {@link p.q.Q#§(int)} */ class Q { /** @see m/p.q.Q#§ \n @see other.Q#w(int) */ private void §(int w) {} }",
    "/** {@link R.In#§()}, {@link In#§}, {@link #w} */ class R { /** {@link §()} */ class In { private void §() {} } void w(R r) {} }",
    "/// See [#§()].\n/// Or [this][S#§()], [§()].\n/// Not [S##w] or http://a.test/b/S#w.\nclass S { private void §() {} }",
    "class T { int w; /** {@link #w}, {@link #§()} */ private void §() {} /** {@link #w()} */ class In { void w() {} } }",
    'class U { private String §() { return "\\u005c"" + §() + "\\u005c""; } }',
]
# Not compiled: these need a newer JDK than the test suite requires.
RENAMED_MODERN_SYNTAX = [
    "class A { private static int §() { return 1; } int f(Object o) { return o instanceof A.Dot(int x) && §() > x ? x : §(); } }",
    "class A { private int §() { return 1; } int f(Object o) { return switch (o) { case final String s when §() > 0 -> §(); case B _, C _ when §() > 1 -> §(); default -> 0; }; } }",
    "import module java.base; class A { private void §(String @N ... a) { §(); } }",
    "class A { private static int §() { return 1; } A(int n) { int m = §(); if (m > §()) throw new Error(); super(); §(); } A() { §(); this(§()); } }",
    "/// Calls [#§()].\nvoid main() { §(); }\nprivate void §() {}\nclass In { { §(); } }",
]
REJECTED = [
    ("class A { private static void w() {} enum E { X; { w(); } } }", "name", "inner class"),
    ("class A { private static void w() {} enum E { X { { w(); } } } }", "ordinal", "inner class"),
    (
        "class A { private static void w() {} record R(int size) { R { w(); } } }",
        "size",
        "inner class",
    ),
    (
        "class A { private static void w() {} record R(int... all) { R { w(); } } }",
        "all",
        "inner class",
    ),
    (
        "import java.util.function.Supplier; class A { private static void w() {} abstract class B implements Supplier<A> { { w(); } } }",
        "get",
        "inner class",
    ),
    (
        "class A { private void w() {} void g() { class L { void go() {} } new L() { { w(); } }; } }",
        "go",
        "inner class",
    ),
    (
        "class A { private void w() {} class In {} void g(B b) { b.new In() { { w(); } }; } }",
        "go",
        "may or may not",
    ),
    (
        "class A { private void w() {} class B extends A { { super.w(); } } }",
        "go",
        "may or may not",
    ),
    ("class A { private static void w() {} F f = A -> A.w(); }", "go", "may or may not"),
    (
        "class A extends Base { static class Builder extends Base.Builder { private void w() {} } }",
        "go",
        "supertype Base.Builder",
    ),
    (
        "class A extends Base { class B extends Node { private void w() {} } } class Node {}",
        "go",
        "supertype Node",
    ),
    (
        "class A { class Node {} } class B extends Node { private void w() {} }",
        "go",
        "supertype Node",
    ),
    (
        "class A { void g() { class Node {} } class B extends Node { private void w() {} } }",
        "go",
        "supertype Node",
    ),
    (
        "import shop.Supplier; class A implements Supplier { private void w() {} }",
        "go",
        "supertype",
    ),
    ("class A implements Supplier { private void w() {} }", "go", "supertype Supplier"),
    (
        "class A { private void w() {} } interface I { default void go() {} } class B extends A implements I {}",
        "go",
        "subclass",
    ),
    ('class A { @Cases(from = "v, w") void t() {} private void w() {} }', "go", "annotation"),
    (
        'class A { @Check("#{ bean.w() and true }") void t() {} private void w() {} }',
        "go",
        "annotation",
    ),
    (
        'class A { static final String S = "not w"; @Check(S) void t() {} private void w() {} }',
        "go",
        "annotation",
    ),
    ('class A { @Check("lo" + "ad") void t() {} private void w() {} }', "load", "annotation"),
    (
        'class A { private void w() {} Object m = A.class.getDeclaredMethod("on" + event); }',
        "go",
        "reflection",
    ),
    (
        'class A { private void w() {} Object m = A.class.getDeclaredMethod("go"); }',
        "go",
        "reflection",
    ),
    ('class A { private void w() {} Object m = call(this, "\\u0077"); }', "go", "reflection"),
    ("class A { private void w() {} { // \\u000a \\u0077();\n } }", "go", "Unicode"),
    ("class A { private Object[] w() { return all; } }", "parametersForSum", "by its name"),
    ("@Entity class A { private int w() { return h; } }", "getHeight", "by its name"),
    ("class A { int size; /** {@link #w} */ private void w() {} }", "size", "the field size"),
    (
        'class A { void log(Object o){} private void w(String s){} void g(){log("x");} }',
        "log",
        "clashes with the method log on line 1",
    ),
    (
        "import static java.lang.Math.max; class A { private int w() { return max(1, 2); } }",
        "max",
        "capture the call",
    ),
    (
        "class A { void log() {} class B { private void w() {} void g() { log(); } } }",
        "log",
        "capture the call",
    ),
    (
        "class A { private void w() {} class B { void log() { w(); } } }",
        "log",
        "would resolve to log of an inner class",
    ),
    ("class A { void log() {} } class B extends A { private void w() {} }", "log", "inherits"),
    ("interface Job { default void w() {} }", "go", "not private"),
    ("class A implements Job { public void w() {} }", "go", "other files may use it"),
    ("class A { /* private */ void w() {} }", "go", "not private"),
    ("class A { private void w() {} private void w(int n) {} }", "go", "overloaded"),
    ("class A { private void w() {} void g(A other) { other.w(); } }", "go", "may or may not"),
    (
        "class A { private void w() {} Object t = new Thread() { { w(); } }; }",
        "start",
        "may or may not",
    ),
    ("class A { private static void w() {} void g(B A) { A.w(); } }", "go", "may or may not"),
    (
        "import static p.A.B.w; class A { static class B { private static void w() {} } }",
        "go",
        "may or may not",
    ),
    (
        "class A extends Thread { private void w() {} }",
        "start",
        "supertype Thread",
    ),
    (
        'class A { private void w() {} Object m = A.class.getDeclaredMethod("w"); }',
        "go",
        "reflection",
    ),
    (
        'class A { private static Stream<A> w() { return all; } @MethodSource("w") void t(A a) {} }',
        "go",
        "by its name",
    ),
    ("class A { @PostConstruct private void w() {} }", "go", "@PostConstruct may find"),
    ("class A { @Bean private A w() { return a; } }", "go", "by its name"),
    ("class A { private void w(ObjectInputStream in) {} }", "readObject", "would find readObject"),
    (
        "import lombok.Getter; @Getter class A { int x; private int w() { return 1; } }",
        "getX",
        "Lombok",
    ),
    ("class A { private String w() { return s; } }", "toString", "inherits"),
    ("enum A { B; private String w() { return s; } }", "name", "inherits"),
    ("record A(int x) { private int w() { return 1; } }", "x", "inherits"),
    ("class A { private void w() {} void g() { if ( } }", "go", "syntax error"),
    ("class A { private void w() {} void g() { \\u0077(); } }", "go", "syntax error|Unicode"),
    ("class A { private void w() {} }", "class", "not a legal"),
    ("class A { private void w() {} }", "a b", "not a legal"),
]


def rename_method(text, name, old_name="w"):
    source = ParsedFile(Path("A.java"), text, "java")
    method = next(function for function in source.functions if function.name == old_name)
    return apply_edits(text, create_rename_edits(source, method, name))


@pytest.mark.parametrize("marked", RENAMED + RENAMED_MODERN_SYNTAX)
def test_rename_changes_exactly_the_references(marked):
    assert rename_method(marked.replace("§", "w"), "größe") == marked.replace("§", "größe")


@pytest.mark.parametrize(
    ("old_name", "marked"),
    [
        (
            "name",
            "class A { private static String §() { return s; } enum E { X; Object a = name(), b = A.§(); } { §(); } }",
        ),
        (
            "size",
            "class A { private static int §() { return 1; } record R(int size) { int g() { return size(); } } { §(); } }",
        ),
        (
            "run",
            "class A { private void §() {} abstract class B implements Runnable { { run(); } } { §(); } }",
        ),
    ],
)
def test_call_of_implicit_or_inherited_inner_method_is_unchanged(old_name, marked):
    assert rename_method(marked.replace("§", old_name), "go", old_name) == marked.replace("§", "go")


def test_lombok_accessor_of_inner_class_is_not_renamed():
    text = "import lombok.Data; class A { private int getX() { return 1; } @Data class B { int x, y = getX(); } }"
    with pytest.raises(InputError, match="Lombok"):
        rename_method(text, "go", "getX")


@pytest.mark.skipif(not shutil.which("javac"), reason="needs javac")
def test_renamed_code_compiles(tmp_path):
    paths = [tmp_path / f"File{index}.java" for index in range(len(RENAMED))]
    for path, marked in zip(paths, RENAMED, strict=True):
        path.write_bytes(rename_method(marked.replace("§", "w"), "walk").encode())
    subprocess.run(["javac", "-encoding", "utf-8", "-d", tmp_path, *paths], check=True)


@pytest.mark.parametrize(("text", "name", "reason"), REJECTED)
def test_unsafe_rename_is_rejected_with_reason(text, name, reason):
    with pytest.raises(InputError, match=reason):
        rename_method(text, name)


@pytest.mark.parametrize(
    "text",
    [
        "class A { @Bean private A w() { return a; } }",
        'class A { private static A w() { return a; } @MethodSource("w") void t(A a) {} }',
        'class A { private A w() { return a; } @Parameters(method = "v, w") void t(A a) {} }',
        "class A { private Object[] parametersForSum() { return all; } }",
        "class A { private static A sum() { return a; } class B { @MethodSource void sum(A a) {} } }",
        "class A { private static A provideAll() { return a; } @Parameters(source = A.class) void t(A a) {} }",
        "@Entity class A { private int getW() { return h; } }",
        "class A { private void readObject(ObjectInputStream in) {} }",
        "interface A extends CrudRepository<B, Long> { default B findByW(int w) { return b; } }",
    ],
)
def test_framework_bound_method_is_neither_linted_nor_renamed(text):
    source = ParsedFile(Path("A.java"), text, "java")
    assert not source.is_lint_eligible(source.functions[0])
    with pytest.raises(InputError, match="by its name"):
        create_rename_edits(source, source.functions[0], "go")
