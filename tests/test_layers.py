"""The import rules of docs/architecture.md."""

import ast
import subprocess
import sys
from importlib.util import resolve_name
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent

# Packages and libraries. Any package may import a library that is not listed here.
ALLOWED_IMPORTS = {
    "common": "",
    "syntax": "common tree_sitter",
    "summarizers": "common syntax torch numpy safetensors onnx onnxruntime",
    "explain": "common syntax tree_sitter faiss numpy",
    "workspace": "common syntax tree_sitter faiss numpy",
    "lint": "common syntax workspace tree_sitter",
    "engine": "common syntax summarizers explain workspace lint",
    "training": "common syntax summarizers explain workspace lint engine torch numpy safetensors",
    "evaluation": "common syntax summarizers explain workspace lint engine training numpy sklearn",
    "server": "common syntax engine pygls lsprotocol",
    "cli": "common syntax engine training evaluation server typer rich",
}
RESTRICTED_IMPORTS = {"click", *ALLOWED_IMPORTS, *" ".join(ALLOWED_IMPORTS.values()).split()}

NATIVE_LIBRARIES = "torch faiss onnxruntime"
LSP_LIBRARIES = "pygls lsprotocol"
TERMINAL_LIBRARIES = "typer rich"


def find_imports(root, path):
    """Yield the dotted name of every import in `path`, without the `namelens.` prefix."""
    anchor = ".".join(["namelens", *path.relative_to(root).parent.parts])
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.removeprefix("namelens.") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), anchor)
            yield from (f"{module}.{alias.name}".removeprefix("namelens.") for alias in node.names)


def find_violations(root, package):
    paths = sorted((root / package).rglob("*.py"))
    assert paths
    allowed = [package, *ALLOWED_IMPORTS[package].split()]
    return [
        f"{path.relative_to(root).as_posix()} imports {name}"
        for path in paths
        for name in find_imports(root, path)
        if name.partition(".")[0] in RESTRICTED_IMPORTS - set(allowed)
    ]


def find_loaded_libraries(modules, libraries):
    """Return the `libraries` that a new process has loaded after importing `modules`."""
    code = (
        f"import sys, {', '.join(f'namelens.{module}' for module in modules)}; print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    return [library for library in libraries.split() if library in loaded]


def list_modules(package, excluded=()):
    paths = (ROOT / package).rglob("[!_]*.py")
    names = {".".join(path.relative_to(ROOT).with_suffix("").parts) for path in paths}
    return sorted(names - set(excluded))


def test_every_package_has_an_import_rule():
    packages = {path.parent.name for path in ROOT.glob("*/__init__.py")}
    assert packages == {"api", *ALLOWED_IMPORTS}  # api/ is installed as the top-level package.


@pytest.mark.parametrize("package", ALLOWED_IMPORTS)
def test_package_has_only_allowed_imports(package):
    assert find_violations(ROOT, package) == []


@pytest.mark.parametrize(
    ("path", "code", "name"),
    [
        ("syntax/a.py", "import torch.nn", "torch.nn"),
        ("explain/a.py", "from ..summarizers import load", "summarizers.load"),
        ("summarizers/a/b.py", "from ... import training", "training"),
        ("workspace/a.py", "import namelens.engine.parsed_file", "engine.parsed_file"),
        ("workspace/a.py", "from ..lint import exemptions", "lint.exemptions"),
        ("engine/a.py", "def f():\n    from lsprotocol import types", "lsprotocol.types"),
        ("engine/a.py", "import rich", "rich"),
        ("training/a.py", "import faiss", "faiss"),
        ("training/a.py", "from ..evaluation import metrics", "evaluation.metrics"),
        ("server/a.py", "from ..explain import Explanation", "explain.Explanation"),
        ("cli/a.py", "import numpy as np", "numpy"),
    ],
)
def test_a_forbidden_import_is_found(tmp_path, path, code, name):
    (tmp_path / path).parent.mkdir(parents=True)
    (tmp_path / path).write_text(code)
    assert find_violations(tmp_path, path.partition("/")[0]) == [f"{path} imports {name}"]


FAISS_MODULES = [
    "explain.index.search",
    "workspace.index.neighbor_index",
    "workspace.index.snapshot",
    "workspace.index.tfidf_index",
]


@pytest.mark.parametrize(
    ("package", "forbidden"),
    [
        ("syntax", f"{NATIVE_LIBRARIES} {LSP_LIBRARIES} {TERMINAL_LIBRARIES}"),
        ("explain", f"{NATIVE_LIBRARIES} {LSP_LIBRARIES} {TERMINAL_LIBRARIES}"),
        ("workspace", f"{NATIVE_LIBRARIES} {LSP_LIBRARIES} {TERMINAL_LIBRARIES}"),
        ("lint", f"{NATIVE_LIBRARIES} {LSP_LIBRARIES} {TERMINAL_LIBRARIES}"),
        ("common", f"{NATIVE_LIBRARIES} {LSP_LIBRARIES} {TERMINAL_LIBRARIES}"),
        ("engine", f"{NATIVE_LIBRARIES} {LSP_LIBRARIES} {TERMINAL_LIBRARIES}"),
        ("server", f"{NATIVE_LIBRARIES} namelens.training"),
    ],
)
def test_package_does_not_load_forbidden_libraries(package, forbidden):
    assert (
        find_loaded_libraries([package, *list_modules(package, excluded=FAISS_MODULES)], forbidden)
        == []
    )


def test_the_command_line_starts_without_torch_and_faiss():
    assert find_loaded_libraries(["cli.main"], NATIVE_LIBRARIES) == []


def test_top_level_package_imports_no_subpackage():
    code = "import sys, namelens; print(namelens.__all__, [m for m in sys.modules if 'namelens.' in m])"
    output = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert output == "['MethodInput', 'read_methods'] []\n"


def test_torch_and_faiss_never_load_each_other():
    """Each brings an OpenMP runtime, and together they crash on Arm Macs."""
    assert find_loaded_libraries(FAISS_MODULES, f"{NATIVE_LIBRARIES} {LSP_LIBRARIES}") == ["faiss"]
    modules = [*list_modules("summarizers"), *list_modules("training")]
    modules += list_modules("evaluation", excluded=["evaluation.study.report"])  # requires an extra
    assert find_loaded_libraries(modules, f"torch faiss sklearn {LSP_LIBRARIES}") == ["torch"]


@pytest.mark.parametrize(("importer", "target"), [("tests", "benchmarks"), ("benchmarks", "tests")])
def test_tests_and_benchmarks_do_not_import_each_other(importer, target):
    target_modules = {target, *(path.stem for path in (ROOT / target).rglob("*.py"))}
    imported_modules = {
        name.partition(".")[0]
        for path in (ROOT / importer).rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, ast.Import | ast.ImportFrom)
        for name in [getattr(node, "module", None) or node.names[0].name]
    }
    assert imported_modules & target_modules == set()


def test_commands_other_than_train_and_calibrate_do_not_load_torch():
    modules = [
        "cli.app",
        "training.corpus.builder",
        "training.data.preprocess",
        "training.indexing.builder",
    ]
    modules += [
        "evaluation.evaluate",
        "evaluation.study.runner",
        "summarizers.runtime.onnx_backend",
    ]
    assert find_loaded_libraries(modules, "torch onnx") == []
