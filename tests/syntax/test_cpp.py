import re
from pathlib import Path

import pytest
from namelens.engine.doc_comments import create_comment_edits
from namelens.engine.parsed_file import ParsedFile
from namelens.syntax.cpp.functions import find_cpp_declarations, find_cpp_functions
from namelens.syntax.doc_formatter import DocComment
from namelens.syntax.edits import apply_edits
from namelens.syntax.tag_descriptions import create_tagged_comment

COMMENT = "/** Does it. */\n"


def add_comments(text, tags=False, summary="Does it."):
    source = ParsedFile(Path("absent"), text, "cpp")
    comments = [
        (
            function,
            create_tagged_comment(text, function, summary, {}, None)
            if tags
            else DocComment(summary),
        )
        for function in source.functions
        if function.doc is None
    ]
    return apply_edits(text, create_comment_edits(source, comments))


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("marked", "names"),
    [
        ("|JAR_OPEN\nvoid fill() {}", ["fill"]),
        ("|JAR_OPEN JAR_FAST unsigned long count() { return 0; }", ["count"]),
        ('|JAR_OLD("x")\nJAR_OPEN std::vector<int> list() { return {}; }', ["list"]),
        ("|JAR_OPEN BOOL WINAPI seal() { return 1; }", ["seal"]),
        ("|template <class T>\nJAR_OPEN const T& top() JAR_NOEXCEPT { return t; }", ["top"]),
        ("|void fill() JAR_LOCKS(mutex) {}", ["fill"]),
        ("|SIZE JAR::size() { return 0; }", ["size"]),
        ("|LIST<int> JAR<T>::list() { return {}; }", ["list"]),
        ("struct JAR {\nJAR() : lid(0), jam(0) {}\n|void fill() {}\n};", ["fill"]),
        ("void JAR_NAME(fill)(int a) {}", []),
        ("/// Filling the jar ///\n|void fill() {}", ["fill"]),
        ("|Jar operator--(int) JAR_NOEXCEPT { return jar; }", ["operator--"]),
        ("struct Jar {\nJAR_FAST Jar() JAR_NOEXCEPT : lid(0) {}\n|void fill() {}\n};", ["fill"]),
        ("struct Jar {\n|JAR_FAST operator Lid&() { return lid; }\n};", ["operator Lid&"]),
        ("struct Jar {\n|[[nodiscard]] friend int size(Jar) { return 1; }\n};", ["size"]),
        ("struct Jar {\nJAR_FAST Jar() noexcept(noexcept(f())) : lid(0) {}\n};", []),
        ("JAR_BEGIN_SCOPE\n|void fill() {}", ["fill"]),
        ("JAR_REGISTER(lid)\n\n|void fill() {}", ["fill"]),
        ("class Jar {\nQ_OBJECT\n|void fill() {}\n};", ["fill"]),
        ("|#if WIDE\nlong mix(long a)\n#else\nint mix(int a)\n#endif\n{ return a; }", ["mix"]),
        ("|#if A\nint mix(long a) {\n#elif B\nint mix(int a) {\n#endif\nreturn a; }", ["mix"]),
        ("|#if 0\nint old()\n#else\nint mix()\n#endif\n{ return 1; }", ["mix"]),
        ("|#ifdef FAST\ninline\n#endif\nint mix() { return 1; }", ["mix"]),
        ("|int mix(int a\n#if B\n, int b\n#endif\n) { return a; }", ["mix"]),
        (
            "#if A\n|int one() { return 1; }\n#else\n|int two() { return 2; }\n#endif\n",
            ["one", "two"],
        ),
        ("|void f() {\n#if A\nif (a) {\n#else\nif (b) {\n#endif\n}}\n|void g() {}", ["f", "g"]),
        ("|void (*choose(bool fast))(int) { return 0; }", ["choose"]),
        ("|int (&row(int index))[3] { return rows[index]; }", ["row"]),
        ("|int (max)(int a) { return a; }", ["max"]),
        ("struct Jar {\n|explicit operator bool() const { return 1; }\n};", ["operator bool"]),
        ("|Jar::operator const char*() const { return 0; }", ["operator const char*"]),
        ("////////////\n|void fill() {}", ["fill"]),
        ("////////////\n// Filling the jar\n////////////\n|void fill() {}", ["fill"]),
        ("////// Filling the jar //////\n|void fill() {}", ["fill"]),
        ("////////////\n/// Fills the jar.\n////////////\nvoid fill() {}", ["fill"]),
        ("////////////\n// Fills the jar.\nvoid fill() {}", ["fill"]),
        ("// Fills the jar.\nJAR_OPEN\nvoid fill() {}", ["fill"]),
        ("JAR_OPEN\n// Fills the jar.\nvoid fill() {}", ["fill"]),
    ],
)
def test_function_is_found_and_comment_is_inserted_at_marker(marked, names, line_end):
    text = f"{marked}\n".replace("|", "").replace("\n", line_end)
    expected = f"{marked}\n".replace("|", COMMENT).replace("\n", line_end)
    assert [function.name for function in find_cpp_functions(text)] == names
    assert add_comments(text) == expected == add_comments(expected)


@pytest.mark.parametrize(("slots", "signals"), [("slots", "signals"), ("Q_SLOTS", "Q_SIGNALS")])
def test_qt_sections_and_conditionals_determine_access(slots, signals):
    text = f"""class JAR_SHARED Jar : public QObject {{
    Q_OBJECT
    Q_PROPERTY(int level READ level)
public {slots}:
    void fill() {{}}
private {slots}:
    void rinse() {{}}
#ifdef DEBUG
    void dump() {{}}
#endif
{signals}:
    void filled();
protected {slots}:
    void seal() {{}}
public:
    Q_INVOKABLE int level() const {{ return 1; }}
}};"""
    functions = find_cpp_functions(text) + find_cpp_declarations(text)
    assert {function.class_name for function in functions} == {"Jar"}
    assert {function.name: function.is_public for function in functions} == {
        **dict.fromkeys(["fill", "level", "filled"], True),
        **dict.fromkeys(["rinse", "dump", "seal"], False),
    }


def test_function_pointer_variable_is_not_a_declaration():
    declarations = find_cpp_declarations("int (*handler)(int);\nint (*find(char key))(int);")
    assert [function.name for function in declarations] == ["find"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("JAR_OPEN\nvoid fill(int a) {}", "@param a"),
        ("JarOpen void fill(int a) {}", "@param a"),
        ("VOID WINAPI fill(int a) {}", "@param a"),
        ("auto fill(int a) { run([] { return 1; }); }", "@param a"),
        ("auto fill(int) -> void {}", ""),
        ("JAR_OPEN void* fill() { return 0; }", "@return"),
        ("std::function<void()> fill() { return 0; }", "@return"),
        ("void (*choose(bool fast))(int other) { return 0; }", "@param fast @return"),
        ("void each(void (*visit)(int item), int[SIZE]) {}", "@param visit"),
        ("struct Jar { operator bool() const { return 1; } };", "@return"),
        ("#if A\nvoid mix(long a)\n#else\nvoid mix(int a)\n#endif\n{}", "@param a"),
        (
            "template <int N = 2, std::integral I, auto... V> void f() {}",
            "@tparam N @tparam I @tparam V",
        ),
        (
            "template <template <class X> class C, class = Tag, class... R> void f() {}",
            "@tparam C @tparam R",
        ),
        ("struct Jar { template <class T> friend void f(T t) {} };", "@tparam T @param t"),
    ],
)
def test_tags_match_signature(text, expected):
    tags = re.findall(r"@t?param \w+|@return", add_comments(text, tags=True))
    assert " ".join(tags) == expected


def test_doxygen_special_characters_are_escaped():
    result = add_comments("void f() {}", summary="Sets #size to 5% of $(HOME).")
    assert result == "/** Sets \\#size to 5\\% of \\$(HOME). */\nvoid f() {}"
