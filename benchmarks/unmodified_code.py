"""On unmodified projects: how often a rename is recommended, and whether comment edits are safe.

Every method has its file's context, and there is no workspace.
"""

import ast
import tempfile
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

from corpus_samples import create_parser, sample_records
from namelens.common.encoding import decode_source
from namelens.common.errors import InputError
from namelens.common.git import find_clone, list_files, read_blobs
from namelens.engine.api import Engine, open_engine
from namelens.engine.doc_comments import create_comment_edits
from namelens.engine.parsed_file import ParsedFile
from namelens.syntax.edits import apply_edits
from namelens.syntax.languages import detect_language
from namelens.training.corpus.manifest import BUNDLED_MANIFEST, Project, read_manifest
from namelens.training.corpus.records import Corpus, Record
from namelens.training.corpus.sources import FileKey, read_files
from reporting import report_result

_DOCUMENTED_PROJECTS = ("PhilJay/MPAndroidChart", "tornadoweb/tornado", "tesseract-ocr/tesseract")


def count_verdicts(
    engine: Engine, corpus: Corpus, records: Sequence[Record], root: Path
) -> Counter[str]:
    """Count the verdicts on `records`, as if their files were under the directory `root`."""
    records_by_file: dict[FileKey, list[Record]] = defaultdict(list)
    for record in records:
        records_by_file[record.repository, record.path].append(record)
    verdicts: Counter[str] = Counter()
    for key, text in read_files(corpus.directory, records_by_file).items():
        source = ParsedFile(root / key[1], text, "java")
        methods = [source.find_function(item.name, item.line) for item in records_by_file[key]]
        verdicts.update(result.verdict for result in engine.suggest_names(source, methods))
    return verdicts


def dump_without_docstrings(text: str) -> str:
    """Return the Python syntax tree of `text`, without the docstrings of its functions."""
    tree = ast.parse(text)
    for node in ast.walk(tree):
        is_function = isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)
        if is_function and ast.get_docstring(node) is not None:
            del node.body[0]
    return ast.dump(tree)


def document_file(engine: Engine, source: ParsedFile) -> dict[str, int]:
    """Insert a comment into each undocumented function of `source`, and count the outcomes.

    `create_comment_edits` rejects edits that change a token. For Python, `ast` checks that too.
    """
    undocumented = [function for function in source.functions if function.doc is None]
    comments = engine.document(source, undocumented, include_all=True)
    try:
        edits = create_comment_edits(source, [(item.function, item.comment) for item in comments])
    except InputError as error:
        report_result(f"rejected {source.path}", str(error))
        return {"files rejected": 1}
    edited = ParsedFile(source.path, apply_edits(source.text, edits), source.language)
    counts = {
        "files": 1,
        "comments inserted": len(edits),
        "functions still undocumented": sum(function.doc is None for function in edited.functions),
    }
    if source.language == "python":
        trees = {dump_without_docstrings(version.text) for version in (source, edited)}
        counts["syntax trees changed"] = len(trees) - 1
    return counts


def document_project(
    engine: Engine, project: Project, clone_directory: Path, max_files: int | None
) -> Counter[str]:
    """Return the totals of `document_file` for up to `max_files` files of `project`."""
    clone = find_clone(project.repository, project.commit, [clone_directory])
    if clone is None:
        raise SystemExit(f"{clone_directory} has no clone of {project.repository}@{project.commit}")
    entries = list_files(clone, project.commit).items()
    sources = (entry for entry in entries if detect_language(entry[0]) == project.language)
    blobs = dict(islice(sources, max_files))
    counts: Counter[str] = Counter()
    for path, data in zip(blobs, read_blobs(clone, blobs.values()), strict=True):
        source = ParsedFile(clone / path, decode_source(data or b"").text, project.language)
        counts.update(document_file(engine, source))
    return counts


def main() -> None:
    parser = create_parser(__doc__)
    parser.add_argument("clones", type=Path, help="directory with clones of the test projects")
    parser.add_argument("--methods", type=int, default=4000, help="methods that get a verdict")
    parser.add_argument("--files", type=int, help="maximum files to document per project")
    arguments = parser.parse_args()
    records = sample_records(arguments.corpus, arguments.split, arguments.methods)
    with open_engine(arguments.model) as engine, tempfile.TemporaryDirectory() as root:
        report_result("verdicts", count_verdicts(engine, arguments.corpus, records, Path(root)))
        for project in read_manifest(BUNDLED_MANIFEST):
            if project.repository in _DOCUMENTED_PROJECTS:
                counts = document_project(engine, project, arguments.clones, arguments.files)
                report_result(project.repository, counts)


if __name__ == "__main__":
    main()
