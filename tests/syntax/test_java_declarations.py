"""Java constructors and methods without a body, which get doc comments but no names."""

import shutil
import subprocess
from pathlib import Path

import pytest
from namelens.engine.doc_comments import create_comment_edits, should_offer_comment
from namelens.engine.parsed_file import ParsedFile
from namelens.lint.stale_tag import check_tags
from namelens.summarizers.base import ClassifiedComment
from namelens.syntax.edits import apply_edits
from namelens.syntax.method_subtokens import SELF_SUBTOKEN, mask_function
from namelens.syntax.tag_descriptions import create_tagged_comment

SOURCE = """/** A jar. */
public abstract class Jar {
    @SuppressWarnings({"unchecked"})
    public <T extends Comparable<T>> Jar(int size, T... labels) throws java.io.IOException {
        super();
        if (size < 0) throw new IllegalArgumentException();
    }
    Jar(boolean useLid) {}
    public abstract int weigh(int grams);
    public native void seal();
    public void rinse() {}

    /** A range. */
    public record Range(int low, int high) {
        public Range { check((long) low); }
        /** Checks it.
         * @param value the value */
        static void check(long value) {}
    }

    /** A shelf. */
    public interface Shelf {
        Jar findJar(String label);
    }
}
"""


def parse_source(text=SOURCE):
    return ParsedFile(Path("Jar.java"), text, "java")


def create_comment(function):
    return create_tagged_comment(SOURCE, function, "Does it.", {}, "the model's result")


def test_declarations_are_separate_from_the_methods_that_get_names():
    source = parse_source()
    assert [function.name for function in source.functions] == ["rinse", "check"]
    assert [
        (function.name, function.is_constructor, function.is_public)
        for function in source.comment_only_functions
    ] == [
        ("Jar", True, True),
        ("Jar", True, False),
        ("weigh", False, True),
        ("seal", False, True),
        ("Range", True, True),
        ("findJar", False, True),
    ]


def test_method_without_a_return_type_is_not_a_constructor():
    assert not parse_source("class Jar { public fill() {} }").comment_only_functions


@pytest.mark.parametrize("function", parse_source().comment_only_functions)
def test_only_the_declared_name_is_masked(function):
    masked = mask_function(function.text, "java")
    assert masked.name == function.name
    [name] = [subtoken for subtoken in masked.subtokens if subtoken.text == SELF_SUBTOKEN]
    assert ("constructor" in name.role[1]) == function.is_constructor
    assert all(subtoken.role[1] != "ERROR" for subtoken in masked.subtokens)


def test_constructor_tags_come_from_its_signature_and_guards():
    generic, flagged, _, _, compact, _ = map(create_comment, parse_source().comment_only_functions)
    assert (list(generic.type_parameters), list(generic.parameters)) == (["T"], ["size", "labels"])
    assert generic.exceptions["IllegalArgumentException"] == "if `size` is negative"
    assert flagged.parameters == {"useLid": "whether to use lid"}
    assert list(compact.parameters) == ["low", "high"]
    assert generic.returns is flagged.returns is compact.returns is None


@pytest.mark.skipif(not shutil.which("javadoc"), reason="needs a JDK")
def test_comments_pass_doclint(tmp_path):
    source = parse_source()
    undocumented = [function for function in source.documentable_functions if not function.doc]
    edits = create_comment_edits(source, [(item, create_comment(item)) for item in undocumented])
    (tmp_path / "Jar.java").write_text(apply_edits(SOURCE, edits))
    command = ["javadoc", "-quiet", "-package", "-Xdoclint:all", "-Werror", "Jar.java"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize(
    ("template", "expected"),
    [
        ("class Jar { %s Jar(int weight) {} }", 1),
        ("class Jar { %s Jar(int size) {} }", 0),
        ("record Jar(int weight) { %s Jar {} }", 1),
        ("record Jar(int size) { %s Jar {} }", 0),
        ("interface Jar { %s void fill(int weight); }", 1),
    ],
)
def test_stale_tag_is_reported(template, expected):
    text = template % "/** Makes it.\n * @param size the size */"
    [function] = parse_source(text).declarations
    assert len(list(check_tags(text, function))) == expected


@pytest.mark.parametrize(
    ("summary", "expected"),
    [
        ("Creates a jar with the given lid.", True),
        ("Creates a new jar.", False),
        ("Default constructor for a jar.", False),
        ("Creates a bottle with the given lid.", False),
        ("Sets the lid of this jar.", False),
    ],
)
def test_constructor_summary_must_describe_constructing_its_class(summary, expected):
    [function] = parse_source("class Jar { Jar(Lid lid) {} }").declarations
    assert should_offer_comment(function, ClassifiedComment(summary, 0.99)) == expected
