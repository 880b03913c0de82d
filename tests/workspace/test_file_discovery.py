import pytest
from namelens.workspace.file_discovery import find_source_files, is_test_file, is_test_path


def test_ignored_files_and_build_output_are_skipped(tmp_path):
    files = {
        "pom.xml": "",
        ".gitignore": "gen/\n*.tmp.java\n",
        "src/.gitignore": "!keep.tmp.java\n",
        **dict.fromkeys(["target/A.java", "gen/B.java", ".idea/C.java", "D.tmp.java"], ""),
        **dict.fromkeys(["src/keep.tmp.java", "src/build/E.java", "F.py"], ""),
        **dict.fromkeys([".#Locked.java", "src/._Forked.java"], ""),
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    paths = [path.relative_to(tmp_path).as_posix() for path in find_source_files(tmp_path)]
    assert paths == ["F.py", "src/keep.tmp.java", "src/build/E.java"]


@pytest.mark.parametrize(
    ("path", "is_test"),
    [
        ("src/test/java/A.java", True),
        ("app/src/androidTest/A.java", True),
        ("src/JarTest.java", True),
        ("db/jar_test.cc", True),
        ("src/latest/Contest.java", False),
    ],
)
def test_test_path_detection(path, is_test):
    assert is_test_path(path) == is_test


def test_a_tests_directory_above_the_project_root_is_ignored(tmp_path):
    project = tmp_path / "tests" / "shop"
    (project / ".git").mkdir(parents=True)
    assert not is_test_file(project / "src" / "Cart.java")
    assert is_test_file(project / "test" / "Cart.java")
