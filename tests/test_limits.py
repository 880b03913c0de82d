"""Past each limit a quick refusal, under a cap on memory and time; below them, a quick answer."""

import subprocess
import sys
import time

import pytest
from fixtures import OVER_LIMIT_SOURCES
from namelens.common.encoding import read_source
from namelens.common.errors import InputError
from namelens.explain import explain
from namelens.syntax.extraction import find_functions
from namelens.syntax.java.rename import compute_rename_edits

resource = pytest.importorskip("resource")


def capped():
    resource.setrlimit(resource.RLIMIT_DATA, (2 << 30, 2 << 30))
    resource.setrlimit(resource.RLIMIT_CPU, (30, 30))


@pytest.mark.parametrize("reason", OVER_LIMIT_SOURCES)
def test_past_a_limit(reason, tmp_path):
    (tmp_path / "A.java").write_text(OVER_LIMIT_SOURCES[reason])
    arguments = [sys.executable, "-m", "namelens.cli", "explain", tmp_path / "A.java"]
    done = subprocess.run(arguments, capture_output=True, text=True, preexec_fn=capped)
    assert done.returncode == 2 and "Traceback" not in done.stderr
    assert reason in " ".join(done.stderr.split()) and "A.java" in done.stderr


@pytest.mark.parametrize(
    "reason", [reason for reason in OVER_LIMIT_SOURCES if "declarations" not in reason]
)
def test_python_refuses_before_it_asks_the_model(reason):
    asked = []
    with pytest.raises(InputError, match=reason.replace("10,000,000", "200,000")):
        explain(OVER_LIMIT_SOURCES[reason], lambda methods: asked.extend(methods) or [])
    assert not asked


def test_a_huge_file_is_refused_unread(tmp_path):
    with (tmp_path / "A.java").open("wb") as file:
        file.truncate(50_000_000)
    with pytest.raises(InputError, match="A.java: the file is longer"):
        read_source(tmp_path / "A.java")


@pytest.mark.parametrize("line", ["x = (a // 2)", "x = 1  # :(", "x = '''\n(\n'''"])
def test_python_is_not_taken_to_nest_where_java_would(line):
    assert len(find_functions(f"{line}\n" * 3000 + "def f(): pass", "python")) == 1


# Each takes a tenth of the time allowed, and would take many times more if it grew as the square.
LONG = {
    "commented-out code": ("java", "class A {" + "// x();\n" * 50_000 + "int f() {} }", 1),
    "commented-out C++": ("cpp", "// x();\n" * 50_000 + "int f() {}", 1),
    "members": ("cpp", "class A { public:" + "int f() { return 1; }\n" * 10_000 + "};", 10_000),
    "unparsed": ("java", "class A {" + "int f(A @N ... a) {}\n" * 4000 + "}", 4000),
}


@pytest.mark.parametrize("shape", LONG)
def test_finding_functions_in_a_long_file(shape):
    language, text, count = LONG[shape]
    began = time.process_time()
    assert len(find_functions(text, language)) == count
    assert time.process_time() - began < 3


@pytest.mark.parametrize("uses", ["A.w(); " * 2000, "x = " + "w() + " * 1999 + "w();"], ids=len)
def test_renaming_many_uses(uses):
    text = f"class A {{ private static int w() {{ {uses} }} }}"
    began = time.process_time()
    assert len(compute_rename_edits(text, find_functions(text, "java")[0], "go")) == 2001
    assert time.process_time() - began < 3
