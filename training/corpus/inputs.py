"""Rebuilds the model input of a record from its project's files, as the engine does for a user."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import batched, chain, groupby
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

from ...common.errors import InputError
from ...syntax.context import MethodInput, Scope
from ...syntax.extraction import find_definitions_and_declarations
from ...syntax.functions import Function
from ...syntax.languages import Language
from ...syntax.positions import LineIndex
from ...workspace.file_context import FileContext
from ...workspace.index.records import intern_strings
from ...workspace.neighbors import MethodProfile, NeighborQuery
from ..parallel import map_in_processes
from .records import Corpus, Record
from .sources import read_files, read_project_files

_SEARCH_BATCH_SIZE = 256


class InputRequest(NamedTuple):
    record: Record
    scope: Scope
    reads_name: bool
    """True for the context items of a comment, and False for those of a name."""


class StoredFile:
    """A parsed source file of a corpus."""

    def __init__(self, path: str, text: str, language: Language) -> None:
        functions, declarations = find_definitions_and_declarations(text, language)
        comment_only, lines = list(declarations if language == "java" else ()), LineIndex(text)
        self._language: Language = language
        self._functions = {
            (lines.get_position(function.name_start)[0] + 1, function.text): function
            for function in (*functions, *comment_only)
        }
        self.context = FileContext(path, text, language, functions, comment_only)

    def find_function(self, record: Record) -> Function | None:
        """Return None if the installed parser disagrees with the one that built the corpus."""
        return self._functions.get((record.line, record.code))

    def build_input(self, record: Record, reads_name: bool) -> MethodInput:
        """Return `record` with the context of this file."""
        if function := self.find_function(record):
            return self.context.build_input(function, reads_name)
        return MethodInput(record.code, self._language)


def read_inputs(
    corpus: Corpus, language: Language, records: Sequence[Record], scope: Scope, reads_name: bool
) -> list[MethodInput]:
    """Return the input of each of `records`, with its context up to `scope`.

    A corpus in format 1 gives no context. Each run of records from one project is built in a worker
    process, so the caller may use torch.
    """
    if scope == Scope.NONE or not corpus.has_context:
        return [MethodInput(record.code, language) for record in records]
    calls = (
        (corpus.directory, language, [InputRequest(record, scope, reads_name) for record in group])
        for _, group in groupby(records, attrgetter("repository"))
    )
    return list(chain.from_iterable(map_in_processes(_list_project_inputs, calls)))


def _list_project_inputs(
    corpus_directory: Path, language: Language, requests: Sequence[InputRequest]
) -> list[MethodInput]:
    return list(build_project_inputs(corpus_directory, language, requests))


def build_project_inputs(
    corpus_directory: Path, language: Language, requests: Sequence[InputRequest]
) -> Iterator[MethodInput]:
    """Yield the input for each of `requests`, which must all be from one project.

    The workspace scope loads FAISS, so call this only in a process that does not use torch.
    """
    inputs = [MethodInput(request.record.code, language) for request in requests]
    indexes_by_path: dict[str, list[int]] = defaultdict(list)
    for index, request in enumerate(requests):
        if request.scope > Scope.NONE:
            indexes_by_path[request.record.path].append(index)
    if not indexes_by_path:
        yield from inputs
        return
    repository = requests[0].record.repository
    needs_workspace = any(request.scope == Scope.WORKSPACE for request in requests)
    files: Iterable[tuple[str, str]]
    if needs_workspace:
        files = read_project_files(corpus_directory, repository, language)
    else:
        texts = read_files(corpus_directory, ((repository, path) for path in indexes_by_path))
        files = ((path, text) for (_, path), text in texts.items())
    profiles: list[MethodProfile] = []
    queries: dict[int, NeighborQuery] = {}
    for path, text in files:
        try:
            file = StoredFile(path, text, language)
            profiles += map(intern_strings, file.context.profiles)
        except InputError:  # the file exceeds a parser limit, so it provides no context
            continue
        for index in indexes_by_path.get(path, ()):
            record, scope, reads_name = requests[index]
            inputs[index] = file.build_input(record, reads_name)
            if scope == Scope.WORKSPACE and (function := file.find_function(record)):
                queries[index] = file.context.create_query(function)
    yield from _add_workspace_neighbors(inputs, requests, queries, profiles) if queries else inputs


def _add_workspace_neighbors(
    inputs: Sequence[MethodInput],
    requests: Sequence[InputRequest],
    queries: dict[int, NeighborQuery],
    profiles: Sequence[MethodProfile],
) -> Iterator[MethodInput]:
    """Yield `inputs`, extending each whose index is in `queries` with neighbors from `profiles`."""
    from ...workspace.index.neighbor_index import NeighborIndex

    neighbor_index = NeighborIndex(profiles)
    for batch in batched(range(len(inputs)), _SEARCH_BATCH_SIZE):
        results = {index: inputs[index] for index in batch}
        for reads_name in (False, True):
            indexes = [
                index
                for index in batch
                if index in queries and requests[index].reads_name == reads_name
            ]
            rankings = neighbor_index.search([queries[index] for index in indexes], reads_name)
            for index, neighbors in zip(indexes, rankings, strict=True):
                results[index] = inputs[index].with_context((*inputs[index].context, *neighbors))
        yield from results.values()
