"""The --workspace option and the check command."""

import json
from pathlib import Path

import pytest
from fixtures import MISLEADING_SOURCE, make_counter_class, write_counter_classes
from repositories import run_git

pytestmark = pytest.mark.usefixtures("stub_model")

DOC_COMMENT = "/** Notches up one more visit by this keeper. */"


@pytest.fixture
def workspace_file(tmp_path):
    write_counter_classes(tmp_path, "Aviary", "Farm", doc=DOC_COMMENT)
    return write_counter_classes(tmp_path, "Zoo", method="draft")[0]


@pytest.fixture
def misleading_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "Zoë Box.java").write_text(MISLEADING_SOURCE, "utf-8")
    return Path("Zoë Box.java")


def get_flagged_names(result):
    return {row["name"] for row in result.rows}


def test_workspace_names_and_comments_require_the_option(namelens, workspace_file):
    [without_workspace] = namelens("suggest", "--json", workspace_file).rows
    [with_workspace] = namelens(
        "suggest", "--json", "--workspace", workspace_file.parent, workspace_file
    ).rows
    assert (
        "notchUp" not in str(without_workspace) and with_workspace["names"][0]["name"] == "notchUp"
    )
    assert sum(name["probability"] for name in with_workspace["names"]) <= 1
    workspace_file.write_text(make_counter_class("Zoo"))
    [renamed] = namelens(
        "suggest", "--json", "--workspace", workspace_file.parent, workspace_file
    ).rows
    assert renamed["names"] == with_workspace["names"] and renamed["comment"] == DOC_COMMENT[4:-3]
    assert (
        DOC_COMMENT
        in namelens(
            "document", "--all", "--no-tags", "--workspace", workspace_file.parent, workspace_file
        ).out
    )


def test_workspace_without_other_methods_changes_no_suggestion(namelens, tmp_path):
    [path] = write_counter_classes(tmp_path, "Zoo", doc=DOC_COMMENT)
    assert (
        namelens("suggest", "--json", "--workspace", tmp_path, path).rows
        == namelens("suggest", "--json", path).rows
    )


def test_explain_uses_the_workspace(namelens, workspace_file):
    [row] = namelens("explain", "--json", "--workspace", workspace_file.parent, workspace_file).rows
    assert row["prediction"] == "notchUp" != row["remainder_prediction"]


def test_why_lists_workspace_methods_first(namelens, workspace_file):
    [row] = namelens("why", "--json", "--workspace", workspace_file.parent, workspace_file).rows
    locations = [
        (example["match"], example["path"], example["line"]) for example in row["examples"]
    ]
    assert locations[0] == ("workspace", "Aviary.java", 5)
    assert {match for match, _, _ in locations[:-5]} == {"workspace"}
    assert "workspace" not in {match for match, _, _ in locations[-5:]}
    assert (
        f"{workspace_file.parent / 'Aviary.java'}:5"
        in namelens("why", "--workspace", workspace_file.parent, workspace_file).out
    )


def test_missing_workspace_is_an_error(namelens, workspace_file):
    result = namelens("suggest", "--workspace", workspace_file.parent / "nope", workspace_file)
    assert result.code == 2 and "nope: no such directory" in result.err


@pytest.mark.parametrize("options", [(), ("--workspace", ".")])
def test_check_reports_misleading_names(namelens, misleading_file, options):
    result = namelens("check", "--json", *options, misleading_file)
    assert result.code == 1
    findings = [(row["name"], row["line"], row["suggestion"]) for row in result.rows]
    assert findings == [("getWidth", 7, None), ("isEmpty", 11, "makeEmpty")]


def test_check_is_suppressed_by_annotation_and_ignore_file(namelens, misleading_file):
    assert (
        "Box.java:7: `getWidth` returns `height`, not the field `width`"
        in namelens("check", misleading_file).out
    )
    misleading_file.write_text(
        MISLEADING_SOURCE.replace("public", '@SuppressWarnings("namelens") public', 1)
    )
    Path(".namelensignore").write_text("Zoë Box.java#Box.isEmpty\n", "utf-8")
    result = namelens("check", misleading_file)
    assert (result.code, result.out) == (0, "")


def test_unannotated_override_is_detected_from_the_workspace(namelens, misleading_file):
    misleading_file.write_text(
        MISLEADING_SOURCE.replace(
            "class Box {", "class Box extends Shape { @Override void draw() {}"
        )
    )
    assert "isEmpty" in get_flagged_names(
        namelens("check", "--json", "--workspace", ".", misleading_file)
    )
    Path("Shape.java").write_text(
        "abstract class Shape implements Sized {} interface Sized { void isEmpty(); }"
    )
    assert get_flagged_names(namelens("check", "--json", "--workspace", ".", misleading_file)) == {
        "getWidth"
    }


def test_sarif_has_findings_despite_an_unreadable_file(namelens, misleading_file):
    result = namelens("check", "--sarif", misleading_file, "Missing.java")
    log = json.loads(result.out)
    [run] = log["runs"]
    assert (result.code, log["version"], len(run["results"])) == (2, "2.1.0", 2)
    assert run["results"][0]["ruleId"] == run["tool"]["driver"]["rules"][0]["id"]
    assert run["results"][0]["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "Zo%C3%AB%20Box.java"},
        "region": {"startLine": 7, "startColumn": 16, "endLine": 7, "endColumn": 24},
    }
    assert run["invocations"][0]["executionSuccessful"]


def test_diff_checks_only_changed_methods(namelens, misleading_file):
    def run_check_diff(revision="HEAD"):
        return namelens("check", "--json", "--diff", revision, ".")

    assert run_check_diff().code == 2  # no repository
    run_git(Path.cwd(), "init")
    assert get_flagged_names(run_check_diff()) == {"getWidth", "isEmpty"}
    run_git(Path.cwd(), "add", ".")
    run_git(Path.cwd(), "commit", "-m", "Add")
    assert run_check_diff().code == 0
    run_git(Path.cwd(), "mv", misleading_file, "Moved.java")
    Path("Moved.java").write_text(
        MISLEADING_SOURCE.replace("{ return height", "{ /* tall */ return height", 1).replace(
            "items.makeEmpty", "this.items.makeEmpty"
        ),
        newline="\r\n",
    )
    run_git(Path.cwd(), "add", ".")
    assert get_flagged_names(run_check_diff()) == {"isEmpty"}
    assert "no revision --nope" in run_check_diff("--nope").err
