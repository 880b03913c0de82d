"""Sets up .venv on first use, then runs namelens or its tests.

python3 dev.py explain examples    any namelens command
python3 dev.py test                the tests; further arguments go to pytest
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts" if os.name == "nt" else "bin") / "python"
VERSION = (ROOT / ".python-version").read_text("utf-8").strip()
CPU_WHEELS = "https://download.pytorch.org/whl/cpu"


def run_pip(*arguments: str, **options: object) -> int:
    # Compiling every module is slow, and Python normally caches the few that it imports.
    compile_option = "--compile" if sys.dont_write_bytecode else "--no-compile"
    command = [PYTHON, "-m", "pip", "install", "--quiet", compile_option, *arguments]
    return subprocess.call(command, **options)


def find_base_python() -> list[str]:
    """Return the command of the project's Python version, whichever runs this script."""
    if sys.version.startswith(f"{VERSION}."):
        return [sys.executable]
    command = ["py", f"-{VERSION}"] if os.name == "nt" else [f"python{VERSION}"]
    if not shutil.which(command[0]):
        sys.exit(f"namelens needs Python {VERSION}, and found no {command[0]} on the PATH.")
    return command


def install(extras: str) -> None:
    project = (ROOT / "pyproject.toml").read_text("utf-8")
    marker_file = VENV / f"installed-{VERSION}{extras}"
    if marker_file.exists() and marker_file.read_text("utf-8") == project:
        return
    print(f"Setting up {VENV}; this takes up to a few minutes, once.", file=sys.stderr)
    # Packages built for another Python would be left unusable.
    is_stale = any(VERSION not in path.name for path in VENV.glob("installed*"))
    clear_option = ["--clear"] if is_stale else []
    subprocess.run([*find_base_python(), "-m", "venv", *clear_option, VENV], cwd=ROOT, check=True)
    # Only the tests need torch. On Linux its usual build brings gigabytes of CUDA.
    if extras and sys.platform == "linux":
        [torch] = re.findall(r'"(torch==[^"]+)"', project)
        if run_pip("--no-deps", "--no-index", torch, stderr=subprocess.DEVNULL):
            run_pip("--no-deps", "--index-url", CPU_WHEELS, torch)
    if run_pip("--editable", f"{ROOT}{extras}"):
        sys.exit("The install failed; pip's message is above.")
    marker_file.write_text(project, "utf-8")


if __name__ == "__main__":
    if sys.argv[1:2] == ["test"]:
        install("[dev]")
        sys.exit(subprocess.call([PYTHON, "-m", "pytest", *sys.argv[2:]], cwd=ROOT))
    install("")
    sys.exit(subprocess.call([PYTHON.with_name("namelens"), *sys.argv[1:]]))
