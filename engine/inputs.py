"""Builds model inputs from a parsed file and one snapshot of the workspace index."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from ..lint.imposed_names import is_override
from ..lint.source_view import SourceView
from ..syntax.context import MethodInput
from ..syntax.functions import Function
from ..syntax.java.type_declarations import find_enclosing_types
from ..workspace.index.query import OpenFileHashes, SimilarMethod
from ..workspace.java_inheritance import TypeHierarchy, can_override
from ..workspace.neighbors import NeighborQuery
from .parsed_file import ParsedFile
from .workers.workspace_client import SnapshotHandle


def reads_context(predict: object) -> bool:
    """Return whether a model's `predict` or `comment` function reads `MethodInput.context`."""
    return getattr(predict, "reads_context", False)


def create_source_view(source: ParsedFile) -> SourceView:
    return SourceView(Path(source.resolved_path), source.text, source.language)


class InputBuilder:
    """Every method takes functions of `source`."""

    def __init__(
        self,
        source: ParsedFile,
        snapshot: SnapshotHandle | None = None,
        unsaved_files: Sequence[ParsedFile] = (),
    ) -> None:
        """Indexed methods that `source` or one of `unsaved_files` no longer has are skipped."""
        self.source = source
        self._snapshot = snapshot
        self._unsaved_files = unsaved_files
        self._inherited_names: dict[frozenset[str], set[str]] = {}

    def build_inputs(
        self, functions: Sequence[Function], reads_name: bool | None
    ) -> list[MethodInput]:
        """Add the context for comments (`reads_name`), for names (False) or for both (None)."""
        searches = [
            self._snapshot.search_neighbors(
                self._create_queries(functions), for_summary, self._open_file_hashes
            )
            for for_summary in ((False, True) if reads_name is None else (reads_name,))
            if self._snapshot and functions
        ]
        # The workspace process runs the searches while this one builds the file's context.
        inputs = [self.source.get_input(function, reads_name) for function in functions]
        for wait_for_neighbors in searches:
            inputs = [
                method.with_context([*method.context, *neighbors])
                for method, neighbors in zip(inputs, wait_for_neighbors(), strict=True)
            ]
        return inputs

    def search_similar_methods(self, methods: Sequence[Function]) -> list[list[SimilarMethod]]:
        """Without a workspace, every list is empty."""
        if not self._snapshot or not methods:
            return [[] for _ in methods]
        queries = self._create_queries(methods)
        return self._snapshot.search_similar_methods(queries, self._open_file_hashes).result()

    @cached_property
    def view(self) -> SourceView:
        return create_source_view(self.source)

    def is_name_taken(self, method: Function, name: str) -> bool:
        """Whether the class of `method`, or else its file, declares or inherits `name`."""
        if method.language == "java":
            return self.source.has_method(method, name) or self._inherits_method(method, name)
        members = self.view.classes.find_members(method)
        sibling_names = self.source.context.create_query(method).sibling_names
        scopes = (sibling_names, members.methods, members.fields, members.inherited)
        return any(name in scope for scope in scopes)

    def is_override(self, method: Function) -> bool:
        """Whether `method` overrides a method of this file or of another, even without a marker."""
        if method.language == "java":
            return can_override(method) and self._inherits_method(method, method.name)
        return is_override(method, self.view.classes.find_members(method))

    def _inherits_method(self, method: Function, name: str) -> bool:
        """Whether a supertype of the class of `method`, here or in the workspace, has `name`."""
        supertypes = frozenset(
            supertype
            for declaration in find_enclosing_types(self.source.types, method.start)[-1:]
            for supertype in declaration.supertypes
            if supertype != declaration.name
        )
        if supertypes not in self._inherited_names:
            names = TypeHierarchy(self.source.types).find_method_names(supertypes)
            if self._snapshot and supertypes:
                names |= self._snapshot.find_method_names(supertypes).result()
            self._inherited_names[supertypes] = names
        return name in self._inherited_names[supertypes]

    def _create_queries(self, functions: Sequence[Function]) -> list[NeighborQuery]:
        return list(map(self.source.context.create_query, functions))

    @cached_property
    def _open_file_hashes(self) -> OpenFileHashes:
        files = (*self._unsaved_files, self.source)
        return {file.resolved_path: file.method_hashes for file in files}
