import shutil
import subprocess

import pytest
from namelens.syntax.doc_formatter import create_doc_edit
from namelens.syntax.edits import apply_edits
from namelens.syntax.extraction import find_definitions_and_declarations
from namelens.syntax.facts.analysis import Facts, find_facts
from namelens.syntax.positions import LineIndex
from namelens.syntax.tag_descriptions import create_tagged_comment


def list_functions(text, language="java"):
    definitions, declarations = find_definitions_and_declarations(text, language)
    return [*definitions, *declarations]


def get_facts(code):
    return find_facts(list_functions(f"class Jar {{ {code} }}")[0])


def insert_comments(text, language="java"):
    edits = [
        create_doc_edit(
            LineIndex(text), item, create_tagged_comment(text, item, "Seals.", {}, None)
        )
        for item in sorted(list_functions(text, language), key=lambda item: item.start)
        if item.doc is None
    ]
    return apply_edits(text, edits)


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (
            "if (s == null || s.isEmpty()) return null; return f(s);",
            "`null` if `s` is `null` or empty",
        ),
        ("return n < 0 ? List.of() : f(s);", "an empty list if `n` is negative"),
        ("if (s != null) { return f(s); } return -1;", "-1 if `s` is `null`"),
        (
            "if (s == null) return null; if (lid == null) return null; return f(s);",
            "`null` if `s` or `lid` is `null`",
        ),
        ("if (n == 0) return 0; if (s == null) return 1; return f(s);", "0 if `n` is 0"),
        (
            "var item = items.get(s); if (item == null) return null; return f(item);",
            "`null` if `items.get(s)` is `null`",
        ),
        ("load(); if (n == 0) return s; return f(s);", "`s` if `n` is 0"),
        ("synchronized (lock) { if (n == 0) return 0; return f(s); }", "0 if `n` is 0"),
        (
            "for (var a : all) { if (a.fits(s)) return a; } return null;",
            "`null` if there is no match",
        ),
        (
            "try { return parse(s); } catch (IOException e) { log.warn(e); } return n;",
            "`n` if an `IOException` occurs",
        ),
        (
            "if (StringUtils.isBlank(s)) return null; load(); return full ? null : f(s);",
            "`null` (for example, if `s` is `null` or blank)",
        ),
        (
            "if (n < 0) return -1; for (var a : all) if (a == s) return f(a); return -1;",
            "-1 if `n` is negative, or if there is no match",
        ),
        ("return n < 0 ? s : n;", None),
        ("if (n > 9) return f(s); if (s == null) return 0; return g(s);", None),
        ("load(); if (lid == null) return 0; return f(s);", None),
        ("n--; if (n == 0) return 0; return f(s);", None),
        ("fill(s); if (s.isEmpty()) return 0; return f(s);", None),
        ("var item = items.remove(s); if (item == null) return 0; return f(s);", None),
        ("var item = items.get(s); load(); if (item == null) return 0; return f(s);", None),
        ("int k = n + 1; if (k == 0) return 0; return f(s);", None),
        ("if (!(o instanceof Lid l)) throw e; if (l.isOpen()) return 0; return f(s);", None),
        ("if (!state.compareAndSet(0, 1)) return 0; return f(s);", None),
        ("run(() -> { if (s == null) return 0; return 1; }); return f(s);", None),
        ("try { return parse(s); } catch (E e) { return 0; } finally { close(); }", None),
        ("if (n < 0) throw e; return s;", None),
    ],
)
def test_a_special_result_is_described_exactly_or_not_at_all(body, expected):
    case = get_facts(f"Object seal(String s, int n) {{ {body} }}").special_case
    assert (case and case.describe()) == expected


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("void seal() { if (sealed) return; twist(); }", "Does nothing if `sealed` is `true`."),
        ("void seal(Lid a) { if (a != null) a.twist(); }", "Does nothing if `a` is `null`."),
        ("void seal(int n) { if (n == 1) twist(); }", "Does nothing unless `n` is 1."),
        ("void seal(int n) { checkForUpdates(); if (n == 0) return; twist(); }", ""),
        ("void seal(int n) { wash(); if (n == 0) return; twist(); }", ""),
        ("void seal(int n) { if (n == 0) { wash(); return; } twist(); }", ""),
        ("void seal(int n) { if (n == 0) twist(); else wash(); }", ""),
        ("void seal(Lid a) { seal(a, true); }", "Equivalent to `seal(a, true)`."),
        ("Jar(Lid a) { this(a, MAX_SIZE); }", "Equivalent to `this(a, MAX_SIZE)`."),
        ("void seal(Lid a) { seal(a.getSize()); }", ""),
        ("void seal(Lid a) { other.seal(a, true); }", ""),
        ("Jar(Lid a) { super(a, 1); }", ""),
        ("void setLid(Lid a) { lid = a; cache = null; }", "Also sets `cache` to `null`."),
        ("void add(Lid a) { lids.add(a); cache.clear(); }", "Also clears `cache`."),
        ("void close() { a = null; b = null; lid.close(); c = null; }", ""),
        ("void seal() { busy = true; twist(); }", ""),
        ("void seal() { int n; twist(); n = 0; }", ""),
        (
            "void seal() { try { twist(); } catch (IOException e) { LOG.warn(e); } }",
            "Any `IOException` is logged and not rethrown.",
        ),
        ("void seal() { try { twist(); } catch (Exception e) {} }", "Any exception is ignored."),
        ("void seal() { wash(); try { twist(); } catch (Exception e) {} }", ""),
        ("void seal() { try { twist(); } catch (Exception e) { throw e; } }", ""),
        (
            "List<Lid> lids() { return Collections.unmodifiableList(lids); }",
            "The result is an unmodifiable view.",
        ),
        ("List<Lid> lids() { return new ArrayList<>(lids); }", "The result is a copy."),
        ("List<Lid> lids() { return new ArrayList<>(capacity); }", ""),
        (
            "Lid lid() { if (lid == null) lid = new Lid(); return lid; }",
            "The result is initialized lazily and then cached.",
        ),
        (
            "boolean fits(Lid a) { if (a == null) return false; return f(a); }",
            "Returns `false` if `a` is `null`.",
        ),
        ("Lid pop() { if (lids.poll() == a) return null; return a; }", "The result may be `null`."),
    ],
)
def test_a_sentence_states_only_what_the_code_proves(code, expected):
    assert " ".join(get_facts(code).sentences) == expected


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("boolean isFull() { return level >= size; }", "whether `level` is at least `size`"),
        ("boolean isLast() { return i == this.size; }", "whether `i` is the same as `this.size`"),
        ("double getArea() { return width * height; }", "`width * height`"),
        ("Jar seal() { twist(); return this; }", "this object, for chaining"),
        ("Jar seal() { if (sealed) return this; return new Jar(); }", None),
        ("boolean isReady() { return isClean() && sealed; }", None),
        ("String getLabel() { return name + size; }", None),
    ],
)
def test_a_result_is_described_by_its_expression(code, expected):
    assert get_facts(code).result == expected


@pytest.mark.parametrize(
    "code", ["int getSize() { return size; }", "void seal() { if (a == ) return; f(); }"]
)
def test_a_plain_or_broken_method_has_no_facts(code):
    assert get_facts(code) == Facts()


SHELF = r"""
/** A shelf. */
public class Shelf {
    /** Creates a shelf. */
    public Shelf() {}

    public String find(String key) { return key.equals("*/ @x {") ? null : key.trim(); }
    public void add(String a) { add(a, "\\user <b>&"); }
    public void add(String a, String b) { if (a.equals("<b>&")) return; a.notify(); }
    public int getArea(int theWidthOfShelf, int theDepth) { return theWidthOfShelf * theDepth; }
}
"""


def test_code_is_marked_up_and_escaped():
    text = insert_comments(SHELF)
    assert "or {@code null} if {@code key} equals\n" in text
    assert '<code>"*&#47; &#64;x {"</code>' in text
    assert '<code>add(a, "&#92;&#92;user &lt;b&gt;&amp;")</code>' in text
    assert 'Seals. Does nothing if {@code a} equals {@code "<b>&"}.' in text


def test_a_doxygen_condition_has_markdown_code_spans():
    text = insert_comments(
        "void Seal(Lid* a) { if (a->size > 9) throw std::range_error(); }", "cpp"
    )
    assert "@throws std::range_error if the size of `a` is greater than 9" in text


@pytest.mark.skipif(not shutil.which("javadoc"), reason="needs a JDK")
def test_doclint_accepts_facts_that_quote_special_characters(tmp_path):
    (tmp_path / "Shelf.java").write_text(insert_comments(SHELF))
    command = ["javadoc", "-Xdoclint:all", "-Werror", "-quiet", "-d", "html", "Shelf.java"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stderr
