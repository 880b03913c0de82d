"""Differential test of rename: a generated program prints the same before and after.

`NAMELENS_TEST_RENAME_COUNT` sets the number of renames that are attempted.
"""

import os
import random
import shutil
import subprocess
from pathlib import Path

import pytest
from namelens.common.errors import InputError
from namelens.engine.parsed_file import ParsedFile
from namelens.engine.rename import create_rename_edits
from namelens.syntax.edits import apply_edits

from .java_generator import LIBRARY_SOURCE, METHOD_NAMES, ProgramGenerator

RENAME_COUNT = int(os.environ.get("NAMELENS_TEST_RENAME_COUNT", "200"))
RENAMES_PER_PROGRAM = 4
SEED = 0
RUNNER_SOURCE = """public class Runner {
    public static void main(String[] packages) throws Exception {
        for (String name : packages) {
            try {
                Class.forName(name + ".Main").getMethod("start").invoke(null);
            } catch (java.lang.reflect.InvocationTargetException error) {
                System.out.print(" threw " + error.getCause().getClass());
            }
            System.out.println();
        }
    }
}
"""


def generate_renames(rename_count):
    """Yield (source, private method, new name); half of the names are ones that programs use."""
    generator = random.Random(SEED)
    while rename_count:
        source = ParsedFile(
            Path("Main.java"), ProgramGenerator(generator).generate_program(), "java"
        )
        methods = [function for function in source.functions if function.text.startswith("private")]
        sample_size = min(len(methods), RENAMES_PER_PROGRAM, rename_count)
        for method in generator.sample(methods, sample_size):
            used_name = generator.choice([name for name in METHOD_NAMES if name != method.name])
            yield source, method, generator.choice([used_name, "unusedName"])
        rename_count -= sample_size


def run_programs(programs, directory):
    """Compile and run `programs`, each in its own package, and return their output by source."""
    packages = [f"sample{index}" for index in range(len(programs))]
    files = {"Runner.java": RUNNER_SOURCE, "lib/Library.java": LIBRARY_SOURCE}
    for package, program in zip(packages, programs, strict=True):
        files[f"{package}/Main.java"] = program.replace("sample", package)
    for name, text in files.items():
        (directory / name).parent.mkdir(exist_ok=True)
        (directory / name).write_text(text, encoding="utf-8")
    options = ["-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC", "-proc:none", "-d", "classes"]
    subprocess.run(["javac", *options, *files], cwd=directory, check=True)
    command = ["java", "-cp", "classes", "Runner", *packages]
    output = subprocess.check_output(command, cwd=directory, text=True)
    return dict(zip(programs, output.splitlines(), strict=True))


@pytest.mark.skipif(not shutil.which("javac"), reason="needs javac")
def test_accepted_renames_preserve_program_output(tmp_path):
    accepted = []
    for source, method, name in generate_renames(RENAME_COUNT):
        try:
            edits = create_rename_edits(source, method, name)
        except InputError:
            continue
        accepted.append((source.text, apply_edits(source.text, edits)))
    programs = list(dict.fromkeys(text for pair in accepted for text in pair))
    outputs = run_programs(programs, tmp_path)
    changed = [(before, after) for before, after in accepted if outputs[before] != outputs[after]]
    print(f"{RENAME_COUNT} renames, {len(accepted)} accepted, {len(changed)} changed the output")
    assert not changed, "\n".join(changed[0])
    assert all(outputs[before] for before, _ in accepted)
    assert len(accepted) >= RENAME_COUNT / 2
