"""Extracts the records of one project, and a status for every source file."""

import re
from collections import Counter, defaultdict
from collections.abc import Generator, Iterable
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from ...common.encoding import decode_source
from ...common.errors import InputError
from ...common.git import list_files, read_blobs
from ...syntax.cpp.headers import HEADER_SUFFIXES, DeclarationIndex
from ...syntax.doc_parser import extract_summary
from ...syntax.extraction import find_definitions_and_declarations
from ...syntax.functions import Function
from ...syntax.java.masking import strip_comments
from ...syntax.languages import Language, detect_language
from ...syntax.positions import LineIndex
from ...workspace.file_discovery import find_source_files, is_generated, is_test_path
from .manifest import Project
from .records import Record, stable_hash
from .sources import compress_text

_MAX_METHOD_CHARACTERS = 20_000
_VENDORED_PATH_PATTERN = re.compile(
    r"(?i)(?:^|/)(?:_?vendor(?:ed)?|third_?party|3rd_?party|external|deps)/"
)


@dataclass
class ExtractionResult:
    project: Project
    methods: list[tuple[int, Record]] = field(default_factory=list)
    """(fingerprint, record) pairs."""
    comment_only_methods: list[tuple[int, Record]] = field(default_factory=list)
    """Like `methods`. They do not count toward the project's cap."""
    file_statuses: dict[str, str] = field(default_factory=dict)
    """Maps each source path to `kept`, or to the reason for skipping it."""
    compressed_files: dict[str, bytes] = field(default_factory=dict)
    """Maps the path of each kept file that has a record to its compressed text."""
    skipped_counts: Counter[str] = field(default_factory=Counter)
    """The number of skipped methods in kept files, by reason."""


def extract_project(project: Project, location: Path, max_methods: int) -> ExtractionResult:
    """Read `project` from `location`: a clone or, without a commit, a plain directory.

    Skips the remaining files of a training project after `max_methods` methods.
    """
    result = ExtractionResult(project)
    files = _list_source_files(project, location)
    for path in files:
        result.file_statuses[path] = _get_path_status(path, project.language)
    selected_paths = sorted(
        (path for path, status in result.file_statuses.items() if status == "kept"),
        key=_get_sort_key,
    )
    declarations: dict[str, DeclarationIndex] = defaultdict(DeclarationIndex)
    inherited_docs = InheritedDocs()
    with closing(
        _read_files(project, location, (files[path] for path in selected_paths))
    ) as contents:
        for path in selected_paths:
            if project.split == "train" and len(result.methods) >= max_methods:
                result.file_statuses[path] = "past the project's cap"
                continue
            file_declarations = declarations[PurePosixPath(path).stem]
            try:
                text = _decode_source(next(contents), project.language)
                functions, others = find_definitions_and_declarations(text, project.language)
                if project.language == "cpp":
                    file_declarations.add(text)
                members = others if project.language == "java" else ()
                documented = [member for member in members if member.doc]
            except InputError as error:
                result.file_statuses[path] = str(error)
                continue
            inherited_docs.add_declarations(documented)
            if functions or documented:
                result.compressed_files[path] = compress_text(text)
            lines = LineIndex(text)
            for function in (*functions, *documented):
                # With several matching overloads, the comment could be a wrong label.
                matches = file_declarations.find_matching(function)
                doc = (matches[0].doc if len(matches) == 1 else None) or function.doc
                _add_function(result, path, lines, function, doc)
    result.methods = [
        (key, inherited_docs.fill_inherited(record)) for key, record in result.methods
    ]
    return result


def _get_sort_key(path: str) -> tuple[int, bool, str]:
    """Shuffle by hash, so that the cap samples uniformly. A header precedes its source file."""
    file = PurePosixPath(path)
    return stable_hash(file.stem), file.suffix not in HEADER_SUFFIXES, path


def _list_source_files(project: Project, location: Path) -> dict[str, str]:
    if project.commit:
        files = list_files(location, project.commit)
    else:
        files = {
            path.relative_to(location).as_posix(): str(path) for path in find_source_files(location)
        }
    return {path: key for path, key in files.items() if detect_language(path) == project.language}


def _read_files(project: Project, location: Path, keys: Iterable[str]) -> Generator[bytes | None]:
    if project.commit:
        yield from read_blobs(location, keys)
        return
    for key in keys:
        try:
            yield Path(key).read_bytes()
        except OSError:
            yield None


def _get_path_status(path: str, language: Language) -> str:
    if is_test_path(path):
        return "test code"
    return (
        "third-party code" if language != "java" and _VENDORED_PATH_PATTERN.search(path) else "kept"
    )


def _decode_source(data: bytes | None, language: Language) -> str:
    if data is None:
        raise InputError("unreadable")
    text = decode_source(data, is_python=language == "python").text
    if is_generated(text):
        raise InputError("generated code")
    return text


def _add_function(
    result: ExtractionResult, path: str, lines: LineIndex, function: Function, doc: str | None
) -> None:
    comment = extract_summary(doc, function.language) if doc else None
    if function.has_syntax_error:
        result.skipped_counts["syntax error"] += 1
    elif len(function.text) > _MAX_METHOD_CHARACTERS:
        result.skipped_counts["too long"] += 1
    else:
        record = Record(
            repository=result.project.repository,
            path=path,
            line=lines.get_position(function.name_start)[0] + 1,
            name=function.name,
            code=function.text,
            comment=comment,
            is_override="Override" in function.annotations,
            doc=doc,
            is_comment_only=function.is_comment_only,
        )
        methods = result.comment_only_methods if record.is_comment_only else result.methods
        methods.append((_compute_fingerprint(function, record), record))


def is_evaluable(record: Record, language: Language) -> bool:
    """Return whether `record` is a Java method with a body, or another function with a summary.

    Other records must not change the held-out samples of these.
    """
    return not record.is_comment_only and (language == "java" or record.comment is not None)


def _compute_fingerprint(function: Function, record: Record) -> int:
    """Return a hash that ignores whitespace and comments."""
    if function.language == "python":
        code = function.text.replace(function.doc or "", "")
    else:
        code = strip_comments(function.text)
    if record.is_comment_only:  # Unrelated types declare equal signatures, such as `void close();`.
        code = function.class_name + code
    # The prefix keeps a record that is not evaluable from displacing a duplicate that is.
    prefix = "" if is_evaluable(record, function.language) else "undocumented "
    return stable_hash(prefix + "".join(code.split()))


_IGNORED_SIGNATURE_PATTERN = re.compile(r"@[\w.]+|\bfinal\b|\s")


class InheritedDocs:
    """Types are not resolved: an override is matched by its name and its parameters as written."""

    def __init__(self) -> None:
        self._summaries: dict[str, set[str]] = defaultdict(set)

    def add_declarations(self, declarations: Iterable[Function]) -> None:
        for method in declarations:
            if method.doc and (summary := extract_summary(method.doc, "java")):
                self._summaries[_normalize_signature(method.name, method.text)].add(summary)

    def fill_inherited(self, record: Record) -> Record:
        """Return `record`, with `inherited` set if it is an override without a summary."""
        if record.comment or not record.is_override:
            return record
        summaries = self._summaries.get(_normalize_signature(record.name, record.code), ())
        # If declarations have different summaries, any choice could be a wrong label.
        return record._replace(inherited=min(summaries)) if len(summaries) == 1 else record


def _normalize_signature(name: str, code: str) -> str:
    parameters = _IGNORED_SIGNATURE_PATTERN.sub("", code).partition(f"{name}(")[2].partition(")")[0]
    return f"{name}({parameters})"
