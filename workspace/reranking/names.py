"""Reranks a model's names together with those of similar methods in the workspace."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from ...syntax.java.lexer import is_identifier
from ...syntax.subtokens import Subtokens, compute_subtoken_f1, get_subtokens, to_camel_case
from ..index.query import SimilarMethod
from .mlp import FeatureDict, FeatureMlp

_MAX_RETRIEVED_NAMES = 3
_MAX_CANDIDATES = 6  # More take longer and do not change the ranking.
_MIN_LOG_PROBABILITY = -30.0


class Candidates(NamedTuple):
    primary_candidates: list[str]
    """The model's prediction, then the retrieved names. Only these can rank first, so that the
    variants of an explanation need no beam search."""
    alternatives: list[str]

    @property
    def names(self) -> list[str]:
        return self.primary_candidates + self.alternatives


def collect_name_candidates(
    model_names: Sequence[str], neighbors: Sequence[SimilarMethod]
) -> Candidates:
    """Merge `model_names` with the most voted names of `neighbors`, whose spelling is preferred."""
    votes: dict[Subtokens, float] = defaultdict(float)
    spellings: dict[Subtokens, str] = {}
    for neighbor in neighbors:
        for name in _get_voted_names(neighbor):
            subtokens = get_subtokens(name)
            is_camel_case = name.isalnum() and not name[0].isupper()
            spelling = name if is_camel_case else to_camel_case(subtokens)
            if is_identifier(spelling):
                votes[subtokens] += _compute_vote_weight(neighbor)
                spellings.setdefault(subtokens, spelling)
    for name in model_names:
        spellings.setdefault(get_subtokens(name), name)
    predicted = list(dict.fromkeys(map(get_subtokens, model_names)))
    retrieved = sorted(votes, key=lambda subtokens: -votes[subtokens])[:_MAX_RETRIEVED_NAMES]
    primary = dict.fromkeys([predicted[0], *retrieved])
    alternatives = [subtokens for subtokens in predicted if subtokens not in primary]
    return Candidates(
        [spellings[subtokens] for subtokens in primary],
        [spellings[subtokens] for subtokens in alternatives[: _MAX_CANDIDATES - len(primary)]],
    )


def extract_name_features(
    candidates: Candidates,
    log_probabilities: Sequence[float],
    neighbors: Sequence[SimilarMethod],
    is_override: bool,
) -> list[FeatureDict]:
    """Return the features of each of `candidates.names`, given the model's `log_probabilities`.

    The features of a primary candidate do not depend on the alternatives.
    """
    scores = [max(score, _MIN_LOG_PROBABILITY) for score in log_probabilities]
    primary_scores = list(zip(candidates.primary_candidates, scores, strict=False))
    best_score = max(score for _, score in primary_scores)
    voters_by_name: dict[Subtokens, list[SimilarMethod]] = defaultdict(list)
    rewrites_by_name: dict[Subtokens, list[SimilarMethod]] = defaultdict(list)
    subtoken_votes: dict[str, float] = defaultdict(float)
    verb_votes: dict[Subtokens, float] = defaultdict(float)
    total_votes = 0.05
    for neighbor in neighbors:
        if not neighbor.is_sibling:
            voters_by_name[get_subtokens(neighbor.name)].append(neighbor)
        if neighbor.rewritten_name:
            rewrites_by_name[get_subtokens(neighbor.rewritten_name)].append(neighbor)
        if voted_names := _get_voted_names(neighbor):
            subtokens, weight = get_subtokens(voted_names[-1]), _compute_vote_weight(neighbor)
            total_votes += weight
            verb_votes[subtokens[:1]] += weight
            for subtoken in set(subtokens):
                subtoken_votes[subtoken] += weight
    non_siblings = [neighbor for neighbor in neighbors if not neighbor.is_sibling]
    method_features = {
        "best score": best_score,
        "max similarity": _get_max_similarity(non_siblings),
        "neighbor count": math.log1p(len(non_siblings)),
        "is override": float(is_override),
    }
    rows: list[FeatureDict] = []
    for rank, (name, score) in enumerate(zip(candidates.names, scores, strict=True)):
        subtokens = get_subtokens(name)
        voters, rewrites = voters_by_name[subtokens], rewrites_by_name[subtokens]
        same_signature_voters = [voter for voter in voters if voter.has_same_signature]
        mean_subtoken_votes = sum(subtoken_votes[item] for item in subtokens) / (
            len(subtokens) or 1
        )
        candidate_features = {
            "score": score,
            "log score": math.log(0.05 - min(score, 0)),
            "is prediction": float(rank == 0),
            "subtoken count": min(len(subtokens), 6),
            "agreement": sum(
                math.exp(other_score - best_score) * compute_subtoken_f1(name, other_name)
                for other_name, other_score in primary_scores
            ),
            "similarity": _get_max_similarity(voters),
            "voter count": math.log1p(len(voters)),
            "vote share": sum(map(_compute_vote_weight, voters)) / total_votes,
            "same-signature similarity": _get_max_similarity(same_signature_voters),
            "same-signature count": math.log1p(len(same_signature_voters)),
            "shared-supertype similarity": _get_max_similarity(
                voter for voter in voters if voter.shares_supertype
            ),
            "shared-supertype same-signature count": math.log1p(
                sum(voter.shares_supertype for voter in same_signature_voters)
            ),
            "rewrite similarity": _get_max_similarity(rewrites),
            "rewrite count": math.log1p(len(rewrites)),
            "sibling rewrite similarity": _get_max_similarity(
                neighbor for neighbor in rewrites if neighbor.is_sibling
            ),
            "rewrite overlap": max(
                (compute_subtoken_f1(name, neighbor.name) for neighbor in rewrites), default=0
            ),
            "subtoken share": mean_subtoken_votes / total_votes,
            "verb share": verb_votes[subtokens[:1]] / total_votes,
        }
        rows.append(method_features | candidate_features)
    return rows


def rank_names(
    candidates: Candidates, features: Sequence[FeatureDict], reranker: FeatureMlp
) -> list[tuple[str, float]]:
    """Return (name, probability) pairs: the best primary candidate, then the rest by probability.

    The probabilities sum to less than 1, since the author's name may be none of the candidates.
    """
    odds = np.exp(reranker(features)[:, 0].clip(max=30))
    ranked = list(zip(candidates.names, (odds / (1 + odds.sum())).tolist(), strict=True))
    best = ranked.pop(int(odds[: len(candidates.primary_candidates)].argmax()))
    return [best, *sorted(ranked, key=lambda pair: -pair[1])]


def find_supporting_neighbors(name: str, neighbors: Sequence[SimilarMethod]) -> list[SimilarMethod]:
    """Return the `neighbors` that vote for `name`, in descending order of vote weight."""
    voters = (
        neighbor
        for neighbor in neighbors
        if get_subtokens(name) in map(get_subtokens, _get_voted_names(neighbor))
    )
    return sorted(voters, key=_compute_vote_weight, reverse=True)


def _get_voted_names(neighbor: SimilarMethod) -> list[str]:
    """Return the neighbor's name and then its rewritten name, if it has one.

    A sibling does not vote for its own name: overloads are never retrieved, so the vote would
    reveal that the queried method has a different name.
    """
    names = [] if neighbor.is_sibling else [neighbor.name]
    return [*names, neighbor.rewritten_name] if neighbor.rewritten_name else names


def _compute_vote_weight(neighbor: SimilarMethod) -> float:
    return (
        neighbor.similarity**2 * (1 + neighbor.has_same_signature) * (1 + neighbor.shares_supertype)
    )


def _get_max_similarity(neighbors: Iterable[SimilarMethod]) -> float:
    return max((neighbor.similarity for neighbor in neighbors), default=0.0)
