"""The terms by which functions are compared, and the selection of a function's neighbors."""

import zlib
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import islice, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..syntax.context import DocumentedNeighbor, Neighbor, Scope
from ..syntax.languages import Language
from ..syntax.subtokens import split_lowercase
from ..syntax.summary_words import split_summary

Terms = NDArray[np.int32]
"""Distinct hashes in ascending order. The bits above `TERM_BITS` are the term's kind."""

TERM_BITS = 19
TERM_WEIGHTS = (1.0, 0.6, 2.0, 2.2, 1.8, 1.8)
_SUBTOKEN, _PAIR, _SIGNATURE, _NAME_SUBTOKEN, _NAME_PAIR, _NAME = range(len(TERM_WEIGHTS))

CANDIDATE_COUNT = 24
_NAME_NEIGHBOR_COUNT, _DOCUMENTED_NEIGHBOR_COUNT = 6, 2


class MethodProfile(NamedTuple):
    """The searchable description of one function."""

    name: str
    class_name: str
    path: str
    line: int
    subtokens: tuple[str, ...]
    """The subtokens that a model reads, in which the function's own name is masked."""
    signature: str
    supertypes: tuple[str, ...]
    """The simple names of the direct supertypes of its class."""
    is_override: bool
    summary: str
    """Empty if it has none that a model can read."""
    tokens: str
    """Its identifiers, keywords and literals' subtokens, in order and separated by spaces."""
    content_hash: int
    """The result of `hash_method`."""


class NeighborQuery(NamedTuple):
    profile: MethodProfile
    sibling_names: frozenset[str]
    """The names of all the methods of its class."""
    nested_hashes: frozenset[int] = frozenset()
    """The content hashes of the methods that it contains or is contained in."""
    language: Language = "java"


def compute_terms(profile: MethodProfile, with_name: bool) -> Terms:
    """Hash the subtokens, their pairs and the signature; and for summaries, the name too."""
    return _compute_terms(profile.subtokens, profile.signature, profile.name if with_name else None)


@lru_cache(maxsize=2048)  # An edit leaves the terms of the other functions unchanged.
def _compute_terms(subtokens: tuple[str, ...], signature: str, name: str | None) -> Terms:
    terms = _hash_sequence(subtokens, _SUBTOKEN, _PAIR)
    terms.add(_create_term(_SIGNATURE, _hash_text(signature)))
    if name is not None:
        terms |= _hash_sequence(split_lowercase(name), _NAME_SUBTOKEN, _NAME_PAIR)
        terms.add(_create_term(_NAME, _hash_text(name)))
    return np.array(sorted(terms), np.int32)


def strip_name_terms(terms: Terms) -> Terms:
    """Return a view of `terms` that equals what `compute_terms` gives without `with_name`."""
    return terms[: terms.searchsorted(_NAME_SUBTOKEN << TERM_BITS)]


def compute_idf(function_count: int, frequencies: NDArray[np.int64]) -> NDArray[np.float64]:
    """Return the weight of terms that occur in `frequencies` of `function_count` functions."""
    return np.log((function_count + 2) / np.maximum(frequencies, 1)) + 0.1


def select_neighbors(
    query: NeighborQuery,
    ranked: Iterable[tuple[MethodProfile, float]],
    scope: Scope,
    for_summary: bool,
) -> list[Neighbor]:
    """Describe the first functions of `ranked`, which pairs each with its cosine similarity.

    For a name, each neighbor has another name, and carries the votes of those that share it.
    """
    candidates = list(islice(ranked, CANDIDATE_COUNT))
    votes = Counter(candidate.name for candidate, _ in candidates)
    if for_summary:
        selected = candidates[:_DOCUMENTED_NEIGHBOR_COUNT]
    else:
        by_name: dict[str, tuple[MethodProfile, float]] = {}
        for candidate, similarity in candidates:
            by_name.setdefault(candidate.name, (candidate, similarity))
        selected = list(by_name.values())[:_NAME_NEIGHBOR_COUNT]
    method, neighbors = query.profile, list[Neighbor]()
    query_subtokens = frozenset(method.subtokens)
    for rank, (other, similarity) in enumerate(selected):
        summary = other.summary if for_summary else ""
        summary_words = split_summary(summary) if summary else None
        relevant = query_subtokens.union(split_lowercase(other.name), summary_words or ())
        neighbors.append(
            (DocumentedNeighbor if for_summary else Neighbor)(
                text=other.name,
                path=other.path,
                line=other.line,
                class_name=other.class_name,
                scope=scope,
                rank=rank,
                similarity_bucket=min(int(similarity * 19.5), 19),
                similarity=similarity,
                subtokens=relevant.intersection(other.subtokens),
                has_same_signature=other.signature == method.signature,
                is_override=other.is_override,
                shares_supertype=bool(method.supertypes)
                and other.supertypes[:1] == method.supertypes[:1],
                is_name_taken=other.name != method.name and other.name in query.sibling_names,
                vote_bucket=sum(votes[other.name] > threshold for threshold in (1, 2, 5)),
                summary=summary,
            )
        )
    return neighbors


def _hash_sequence(subtokens: Sequence[str], kind: int, pair_kind: int) -> set[int]:
    hashes = list(map(_hash_text, subtokens))
    terms = {_create_term(kind, value) for value in hashes}
    terms.update(
        _create_term(pair_kind, (first * 2654435761 + second) * 2246822519 >> 24)
        for first, second in pairwise(hashes)
    )
    return terms


@lru_cache(maxsize=1 << 16)
def _hash_text(text: str) -> int:
    return zlib.crc32(text.encode(errors="replace"))


def _create_term(kind: int, value: int) -> int:
    return kind << TERM_BITS | value & ((1 << TERM_BITS) - 1)
