"""The context that a function's own file provides: its class, its callers and its neighbors."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import groupby
from pathlib import PurePath
from typing import NamedTuple

import numpy as np

from ..syntax.classes import find_classes, find_declaring_class
from ..syntax.context import (
    CallSite,
    ClassName,
    ContextItem,
    FileName,
    MethodInput,
    Scope,
    Supertypes,
)
from ..syntax.doc_parser import extract_summary
from ..syntax.functions import Function
from ..syntax.java.type_declarations import JavaType
from ..syntax.languages import Language
from ..syntax.method_subtokens import (
    SELF_SUBTOKEN,
    UNKNOWN_SUBTOKEN,
    Subtoken,
    mask_calls,
    mask_function,
    truncate_body,
)
from ..syntax.name_style import Case, count_cases, select_name_style
from ..syntax.parser import find_descendants, get_node_text, parse, query_nodes
from ..syntax.positions import LineIndex
from ..syntax.summary_words import split_summary
from .index.query import hash_method
from .neighbors import (
    TERM_BITS,
    TERM_WEIGHTS,
    MethodProfile,
    NeighborQuery,
    Terms,
    compute_idf,
    compute_terms,
    select_neighbors,
)

_MAX_CALL_SITES, _SUBTOKENS_BEFORE_CALL, _SUBTOKENS_AFTER_CALL = 2, 6, 4
_SUMMARY_LENGTHS = range(3, 36)
_MAX_TOKEN_SUBTOKENS = 256
_MAX_CACHED_FUNCTIONS = 1024
_BLOCK_SIZE = 256
"""A larger file is searched for neighbors in blocks of about this many functions."""


class _TfidfMatrix:
    """The sparse TF-IDF vectors of `rows`, with document frequencies counted over those rows."""

    def __init__(self, rows: Sequence[Terms]) -> None:
        self.rows = rows
        sizes = np.array([len(row) for row in rows])
        self._starts = sizes.cumsum() - sizes
        terms, self._term_ids, frequencies = np.unique(
            np.concatenate(rows), return_inverse=True, return_counts=True
        )
        self._term_count = len(terms)
        weights = compute_idf(len(rows), frequencies) * np.take(TERM_WEIGHTS, terms >> TERM_BITS)
        self._squares = (weights * weights)[self._term_ids]
        self._norms = np.sqrt(np.add.reduceat(self._squares, self._starts))

    def compute_cosines(self, query_row: int) -> np.ndarray:
        """Return each row's similarity to `query_row`, rounded so that ties are reproducible."""
        is_in_query = np.zeros(self._term_count, bool)
        is_in_query[self._term_ids[self._starts[query_row] :][: len(self.rows[query_row])]] = True
        products = np.add.reduceat(self._squares * is_in_query[self._term_ids], self._starts)
        return (products / (self._norms * self._norms[query_row])).round(6)


class _MaskedCaller(NamedTuple):
    body_texts: tuple[str, ...]
    window: tuple[Subtoken, ...]
    """The code around the first call."""


class _FunctionCode:
    """What a function's text alone determines, so that it outlives an edit of another function."""

    def __init__(self, text: str, language: Language) -> None:
        _, self._subtokens, self.signature = mask_function(text, language)
        self.body_texts = _get_body_texts(self._subtokens)
        self.tokens = _join_tokens(self._subtokens)
        self.called_names = {item.identifier for item in self._subtokens if item.is_self_call}
        self._masked_callers: dict[str, _MaskedCaller] = {}

    def mask_callee(self, name: str) -> _MaskedCaller:
        """Mask the calls of `name`, which is in `called_names`."""
        if name not in self._masked_callers:
            subtokens, (center, *_) = mask_calls(self._subtokens, name)
            start = max(center - _SUBTOKENS_BEFORE_CALL, 0)
            window = tuple(subtokens[start : center + 1 + _SUBTOKENS_AFTER_CALL])
            self._masked_callers[name] = _MaskedCaller(_get_body_texts(subtokens), window)
        return self._masked_callers[name]


_analyze_code = lru_cache(maxsize=_MAX_CACHED_FUNCTIONS)(_FunctionCode)


class FileContext:
    """Builds the inputs for `functions`, all those of the file `text` in source order."""

    def __init__(
        self,
        path: str,
        text: str,
        language: Language,
        functions: Sequence[Function],
        comment_only: Sequence[Function] = (),
    ) -> None:
        """The `comment_only` functions get inputs too, but are never context for `functions`."""
        self._comment_only = comment_only
        self._path, self._text, self._functions = path, text, functions
        self._language: Language = language
        self._lines = LineIndex(text)
        self._indexes = {function.name_start: index for index, function in enumerate(functions)}
        self._codes = [_analyze_code(function.text, language) for function in functions]
        self._matrices: dict[tuple[range, bool], _TfidfMatrix] = {}

    @cached_property
    def types(self) -> list[JavaType]:
        return find_classes(self._text, self._language)

    @cached_property
    def profiles(self) -> list[MethodProfile]:
        """One profile for each function, in source order."""
        profiles: list[MethodProfile] = []
        for function, code in zip(self._functions, self._codes, strict=True):
            class_name, supertypes, _ = self._find_class(function)
            class_name = class_name or PurePath(self._path).stem
            profiles.append(
                MethodProfile(
                    function.name,
                    class_name,
                    self._path,
                    self._get_line(function.name_start),
                    code.body_texts,
                    code.signature,
                    supertypes,
                    function.is_override,
                    _extract_readable_summary(function.doc, self._language) if function.doc else "",
                    code.tokens,
                    hash_method(function),
                )
            )
        return profiles

    def create_query(self, function: Function) -> NeighborQuery:
        """Return the query that retrieves the neighbors of `function` from a workspace index."""
        if function.is_comment_only and self._comment_only:
            return self._complete_context.create_query(function)
        index = self._indexes[function.name_start]
        return NeighborQuery(
            self.profiles[index],
            self._names_by_class[function.class_name],
            frozenset(self._nested_hashes.get(index, ())),
            self._language,
        )

    def build_input(self, function: Function, reads_name: bool | None = None) -> MethodInput:
        """Return `function` with the items for comments (`reads_name`), for names, or for both."""
        if function.is_comment_only and self._comment_only:
            return self._complete_context.build_input(function, reads_name)
        class_name, supertypes, offset = self._find_class(function)
        line = self._get_line(offset)
        items: list[ContextItem] = [
            ClassName(class_name, self._path, line)
            if class_name
            else FileName(PurePath(self._path).stem, self._path, line)
        ]
        if supertypes:
            items.append(Supertypes(", ".join(supertypes), self._path, line))
        if not reads_name:
            items += self._find_call_sites(function)
        query = self.create_query(function)
        for for_summary in (False, True) if reads_name is None else (reads_name,):
            ranked = self._rank_functions(function, for_summary)
            items += select_neighbors(query, ranked, Scope.FILE, for_summary)
        style = None
        if self._language != "java" and not reads_name:
            style = select_name_style(function.name, self._cases, self._language)
        return MethodInput(function.text, self._language, tuple(items), style)

    @cached_property
    def _cases(self) -> Counter[Case]:
        return count_cases(function.name for function in self._functions)

    @cached_property
    def _complete_context(self) -> FileContext:
        members = sorted([*self._functions, *self._comment_only], key=lambda member: member.start)
        return FileContext(self._path, self._text, self._language, members)

    def _find_class(self, function: Function) -> tuple[str, tuple[str, ...], int]:
        """Return the name, the supertypes and the offset of the class that holds `function`.

        Outside any class, the name is empty.
        """
        declaration = find_declaring_class(self.types, function)
        if declaration is None:
            return function.class_name, (), function.start if function.class_name else 0
        if function.class_name:
            offset = self._text.find(declaration.name, declaration.span.start)
            return function.class_name, declaration.supertypes, offset
        for start, end, supertype in reversed(self._anonymous_classes):
            if start <= function.start < end:
                return declaration.name, (supertype,), start
        return declaration.name, (), declaration.span.start

    @cached_property
    def _anonymous_classes(self) -> list[tuple[int, int, str]]:
        """The span of each anonymous class's body, and the simple name of its supertype."""
        classes: list[tuple[int, int, str]] = []
        for body in query_nodes(parse(self._text, "java"), "java", "class_body"):
            creation = body.parent
            if creation and (created_type := creation.child_by_field_name("type")):
                names = list(
                    find_descendants(created_type, ["type_identifier"], ["type_arguments"])
                )
                if names:
                    classes.append((*body.byte_range, get_node_text(names[-1], self._text)))
        return classes

    @cached_property
    def _names_by_class(self) -> dict[str, frozenset[str]]:
        names: dict[str, set[str]] = defaultdict(set)
        for function in self._functions:
            names[function.class_name].add(function.name)
        return {class_name: frozenset(members) for class_name, members in names.items()}

    @cached_property
    def _nested_hashes(self) -> dict[int, set[int]]:
        """For a function's index, the content hashes of its enclosing and nested functions."""
        hashes: dict[int, set[int]] = defaultdict(set)
        enclosing: list[int] = []
        for index, function in enumerate(self._functions):
            enclosing = [
                outer for outer in enclosing if self._functions[outer].end > function.start
            ]
            for outer in enclosing:
                hashes[outer].add(self.profiles[index].content_hash)
                hashes[index].add(self.profiles[outer].content_hash)
            enclosing.append(index)
        return hashes

    @cached_property
    def _callers(self) -> dict[str, list[int]]:
        """For each called name, the indexes of the functions that call it."""
        callers: dict[str, list[int]] = defaultdict(list)
        for index, code in enumerate(self._codes):
            for name in code.called_names:
                callers[name].append(index)
        return dict(callers)

    def _find_call_sites(self, function: Function) -> list[CallSite]:
        sites: list[CallSite] = []
        for index in self._callers.get(function.name, ()):
            caller = self._functions[index]
            if caller.start < function.end and function.start < caller.end:
                continue
            window = self._codes[index].mask_callee(function.name).window
            offset = max(caller.text.find(f"{function.name}("), caller.name_start - caller.start)
            line = self._get_line(caller.start + offset)
            sites.append(CallSite(caller.name, self._path, line, window))
            if len(sites) == _MAX_CALL_SITES:
                break
        return sites

    def _rank_functions(
        self, function: Function, for_summary: bool
    ) -> Iterator[tuple[MethodProfile, float]]:
        """Yield the possible neighbors with their TF-IDF cosine similarity, the closest first."""
        query_index = self._indexes[function.name_start]
        block = _find_block(query_index, len(self._functions))
        profiles = self.profiles[block.start : block.stop]
        if for_summary and not any(profile.summary for profile in profiles):
            return
        matrix = self._get_matrix(block, for_summary)
        callers = () if for_summary else self._callers.get(function.name, ())
        # Otherwise the name, in its callers' code, would decide which neighbors a name model gets.
        if caller_rows := [index - block.start for index in callers if index in block]:
            terms = list(matrix.rows)
            for row in caller_rows:
                body_texts = self._codes[block[row]].mask_callee(function.name).body_texts
                profiles[row] = profiles[row]._replace(subtokens=body_texts)
                terms[row] = compute_terms(profiles[row], with_name=False)
            matrix = _TfidfMatrix(terms)
        similarities = matrix.compute_cosines(query_index - block.start)
        for row in np.argsort(-similarities, kind="stable").tolist():
            profile = profiles[row]
            if profile.name != function.name and (profile.summary or not for_summary):
                yield profile, float(similarities[row])

    def _get_matrix(self, block: range, with_name: bool) -> _TfidfMatrix:
        key = block, with_name
        if key not in self._matrices:
            rows = [compute_terms(self.profiles[index], with_name) for index in block]
            self._matrices[key] = _TfidfMatrix(rows)
        return self._matrices[key]

    def _get_line(self, offset: int) -> int:
        return self._lines.get_position(offset)[0] + 1


@lru_cache(maxsize=_MAX_CACHED_FUNCTIONS)
def _extract_readable_summary(doc: str, language: Language) -> str:
    summary = extract_summary(doc, language)
    return summary if summary and len(split_summary(summary) or ()) in _SUMMARY_LENGTHS else ""


def _get_body_texts(subtokens: Sequence[Subtoken]) -> tuple[str, ...]:
    return tuple(subtoken.text for subtoken in truncate_body(subtokens))


def _join_tokens(subtokens: Sequence[Subtoken]) -> str:
    """Return `MethodProfile.tokens`. Adjacent repeats, as in `this.x = x`, count once."""
    tokens = groupby(item.identifier or item.text for item in subtokens[:_MAX_TOKEN_SUBTOKENS])
    return " ".join(text for text, _ in tokens if text not in (SELF_SUBTOKEN, UNKNOWN_SUBTOKEN))


def _find_block(index: int, function_count: int) -> range:
    """Return the indexes of the block that holds `index`. The last block takes the remainder."""
    last_start = max(function_count // _BLOCK_SIZE - 1, 0) * _BLOCK_SIZE
    start = min(index // _BLOCK_SIZE * _BLOCK_SIZE, last_start)
    return range(start, function_count if start == last_start else start + _BLOCK_SIZE)
