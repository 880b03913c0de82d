"""Time and peak memory of each command on a large input, and on one ten times its size.

It needs Unix. The times include startup.
"""

import os
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from command_client import NAMELENS_COMMAND, create_environment
from corpus_samples import create_parser
from reporting import report_result

_COMMANDS = ("suggest", "explain", "check", "document")
_LINES_PER_METHOD = 4


class InputGenerator(NamedTuple):
    unit: str
    base_size: int
    generate_members: Callable[[int], str]
    """Returns the members of a class that has the given number of `unit`."""


def create_method(body: str, index: int = 0) -> str:
    return f"public int total{index}(int a) {{\n{body}\nreturn a;\n}}\n"


def generate_sum(term_count: int) -> str:
    return create_method(f"a = {' + '.join(['a'] * term_count)};")


def generate_nested_blocks(depth: int) -> str:
    return create_method("if (a > 0) {" * depth + "a--;" + "}" * depth)


def generate_statements(count: int) -> str:
    return create_method("\n".join(f"a += count{index};" for index in range(count)))


def generate_methods(line_count: int) -> str:
    indexes = range(max(1, line_count // _LINES_PER_METHOD))
    return "".join(create_method(f"a += b{index};", index) for index in indexes)


_GENERATORS = (
    InputGenerator("terms in a sum", 500, generate_sum),
    InputGenerator("nested blocks", 200, generate_nested_blocks),
    InputGenerator("statements", 200, generate_statements),
    InputGenerator("lines in a file", 5000, generate_methods),
)


def measure_command(command: str, path: Path, model: str) -> tuple[float, int]:
    """Return the seconds, and the peak memory in MB of the largest process."""
    target = f"{path}:2" if command == "explain" else path
    arguments = [*NAMELENS_COMMAND, command, target, "--model", model]
    start_time = time.perf_counter()
    environment = create_environment(path.with_name("cache"))
    process = subprocess.Popen(arguments, stdout=subprocess.DEVNULL, env=environment)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in ((0, 1) if command == "check" else (0,)):
        raise subprocess.CalledProcessError(process.returncode, arguments)
    return round(time.perf_counter() - start_time, 1), usage.ru_maxrss // 1024


def main() -> None:
    parser = create_parser(__doc__, reads_corpus=False)
    parser.add_argument("--scales", type=float, nargs="+", default=[1, 10], help="size multipliers")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, "Large.java")
        for unit, base_size, generate_members in _GENERATORS:
            for size in (round(base_size * scale) for scale in arguments.scales):
                path.write_text(f"class Large {{\n{generate_members(size)}}}", "utf-8")
                results = {name: measure_command(name, path, arguments.model) for name in _COMMANDS}
                report_result(f"{size} {unit}, seconds and MB", results)


if __name__ == "__main__":
    main()
