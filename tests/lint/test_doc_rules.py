import pytest
from namelens.lint.stale_summary import confirm_summary, find_summary_candidates
from namelens.lint.stale_tag import check_tags
from namelens.syntax.edits import apply_edits
from namelens.syntax.extraction import find_functions


def find_stale_tags(text, language):
    return [finding for f in find_functions(text, language) for finding in check_tags(text, f)]


@pytest.mark.parametrize(
    ("language", "text", "message", "old", "new"),
    [
        ("java", "/** Fires.\n * @param jar the pot\n */ void f(Pot pot) {}", "`f` has no parameter `jar`; `pot` is undocumented", "jar", "pot"),
        ("java", "/** Fires.\n * @param pot it\n * @param jar gone\n */ void f(Pot pot) {}", "`f` has no parameter `jar`", "\n * @param jar gone", ""),
        ("java", "/** Fires. @return the heat */ void f() {}", "`@return` describes a value, but `f` returns `void`", "@return the heat", ""),
        ("java", "/// Fires.\n/// @throws IOException if cold\nvoid f() {}", "`f` does not declare the documented `IOException`", "\n/// @throws IOException if cold", ""),
        ("java", "/** @param <K> the type */ <T> void f() {}", "`f` has no type parameter `K`; `T` is undocumented", "K", "T"),
        ("cpp", "/// \\param[in] jar the pot\nint f(int pot) { return pot; }", "`f` has no parameter `jar`; `pot` is undocumented", "jar", "pot"),
        ("python", 'def f(pot):\n    """Fire.\n\n    Args:\n        jar: The pot.\n    """', "`f` has no parameter `jar`; `pot` is undocumented", "jar", "pot"),
        ("python", 'def f(pot):\n    """Fire.\n\n    :param int jar: The pot.\n    """', "`f` has no parameter `jar`; `pot` is undocumented", "jar", "pot"),
        ("python", 'def f(pot):\n    """Fire.\n\n    Parameters\n    ----------\n    jar : int\n        The pot.\n    """', "`f` has no parameter `jar`; `pot` is undocumented", "jar", "pot"),
    ],
)  # fmt: skip
def test_stale_tag_is_reported_and_fixed(language, text, message, old, new):
    [finding] = find_stale_tags(text, language)
    assert finding.message == message
    fixed = apply_edits(text, [finding.fix.edit])
    assert fixed == text.replace(old, new)
    assert find_stale_tags(fixed, language) == []


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("java", "/** @param <T> a type\n @param pots some\n @return one */ <T> T f(T... pots) { return null; }"),
        ("java", "/** @throws IllegalStateException if cold */ void f() {}"),
        ("java", "/** @throws IOException if cold */ void f() throws Exception {}"),
        ("java", "/** Use {@code @param x}. @return nothing */ void f() {}"),
        ("cpp", "/** @param pot unused */ void f(Pot&) {}"),
        ("cpp", "/** @return memory */ void *f() { return 0; }"),
        ("python", 'def f(**options):\n    """:param heat: how hot"""'),
        ("python", '@inject\ndef f():\n    """:param heat: how hot"""'),
    ],
)  # fmt: skip
def test_valid_tag_is_not_reported(language, text):
    assert find_stale_tags(text, language) == []


def test_two_stale_tags_get_no_guess():
    findings = find_stale_tags("/** @param a x\n@param b y */ void f(int c) {}", "java")
    assert [finding.fix for finding in findings] == [None, None]


def find_candidates(summary, first, second):
    text = f"class A {{ /** {summary} */ {first} /** {summary} */ {second} }}"
    return text, list(find_summary_candidates(find_functions(text, "java")))


def test_copied_summary_is_corrected_if_the_model_confirms_it():
    text, [candidate] = find_candidates(
        "Returns the width range.",
        "int getWidthRange() { return w; }",
        "int getHeightRange() { return h; }",
    )
    assert confirm_summary(text, candidate, candidate.corrected, margin=0.5) is None
    finding = confirm_summary(text, candidate, candidate.corrected, margin=6)
    assert finding.message == (
        'the summary of `getHeightRange` says "width", like that of `getWidthRange`'
    )
    assert "height range. */ int getHeightRange" in apply_edits(text, [finding.fix.edit])


@pytest.mark.parametrize(
    ("summary", "first", "second"),
    [
        ("Reads a time.", "int readTime() { return t; }", "int readDate() { return time / DAY; }"),
        ("Sets the type.", "void setType(int t) {}", "void setValue(int v) {}"),
    ],
)
def test_copied_summary_is_a_candidate(summary, first, second):
    [candidate] = find_candidates(summary, first, second)[1]
    assert (candidate.origin.text, candidate.function.text) == (first, second)


@pytest.mark.parametrize(
    ("summary", "first", "second"),
    [
        ("Removes the given node.", "void zooRemove() {}", "void zooAremove() {}"),
        ("Reads a time.", "int readTime() { return t; }", "int readDate() { return readTime(); }"),
        ("Writes the given bytes.", "void write() {}", "void add() {}"),
        ("Returns the item count.", "int getCount() { return n; }", "int size() { return count; }"),
        ("Returns the width or height.", "int width() { return w; }", "int height() { return h; }"),
        ("Returns the width range.", "@Deprecated int width() { return w; }", "int span() { return w; }"),
    ],
)  # fmt: skip
def test_shared_summary_that_fits_both_is_no_candidate(summary, first, second):
    assert find_candidates(summary, first, second)[1] == []


def test_name_fragment_is_not_written_into_a_summary():
    _, [candidate] = find_candidates(
        "Returns the dimension of the manifold.",
        "int getManifoldDimension() { return k; }",
        "int getCoDimension() { return n - k; }",
    )
    assert candidate.corrected is None
