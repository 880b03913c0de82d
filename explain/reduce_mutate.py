"""The search for key features: Reduce selects a region, and Mutate minimizes it.

A feature set *passes* when it is sufficient and necessary for the label. Candidates are tried in
order of relevance to the label. The order never skips a check that a status claims.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, batched, combinations, islice

from .explanation import Budget, Status
from .oracle import FeatureMask, Oracle, Search, Variant
from .relevance import Relevance

_MAX_REGION_UNITS = 3
_MAX_GUESSED_FEATURES = 21
_MAX_EXHAUSTIVE_FEATURES = 3
"""So few features have so few subsets that removing them one at a time saves nothing."""
_MAX_PROBED_GROUPS = 16
"""Probing takes quadratic time, so delta debugging first shrinks a set with more groups."""
_MIN_CHUNK_SIZE = 3
_CHAIN_LENGTH = 2
_SPECULATIVE_BATCH_SIZE, _EXHAUSTIVE_BATCH_SIZE = 4, 16
"""For candidates of which an early one probably passes, and for those that all need a check."""
_PREFIX_STEP_GROWTH = 1.5
_MAX_SUBSETS_PER_VARIANT, _INCOMPLETE_SUBSET_DIVISOR = 2, 8
"""If the budget cannot cover the subsets, a fraction of it is spent on the smallest ones."""


def find_region(oracle: Oracle, budget: Budget, relevance: Relevance) -> Search[FeatureMask | None]:
    """Reduce: return the signature with a small set of units that passes, or None for a prior.

    Each context item is one unit.
    """
    renderer = oracle.renderer
    units = [*(unit.token_mask for unit in renderer.units), *oracle.item_masks]
    if not budget.follows_paper:
        units = relevance.sort_units(units)
    regions = (
        renderer.signature_mask | sum(selection)
        for size in range(budget.follows_paper, _MAX_REGION_UNITS + 1)
        for selection in combinations(units, size)
    )
    # A prior is rare, so its check shares a model call with the first regions.
    first_regions = list(islice(regions, _SPECULATIVE_BATCH_SIZE - 1))
    empty_input = Variant(renderer.fully_masked_text, item_mask=0)
    is_prior, *_ = yield from oracle.query(
        [empty_input, *(oracle.render_sufficient(mask)[0] for mask in first_regions)]
    )
    if is_prior:
        return None
    if (index := (yield from oracle.find_first_passing(first_regions))) is not None:
        return first_regions[index]
    region, _ = yield from _find_first_passing(
        oracle, regions, budget.regions, _SPECULATIVE_BATCH_SIZE
    )
    if region is not None:
        return region
    # The whole input passes, because the empty input gets another label.
    oracle.is_flat = False
    limit = budget.total // 2
    if budget.follows_paper:
        return (yield from _delta_debug(oracle, oracle.all_features_mask, units, limit))
    sizes = _iter_prefix_sizes(1, len(units))
    region = yield from _find_passing_prefix(oracle, renderer.signature_mask, units, sizes, limit)
    return (yield from _minimize(oracle, region or oracle.all_features_mask, units, limit))


def find_key_features(
    oracle: Oracle, region: FeatureMask, budget: Budget, relevance: Relevance
) -> Search[tuple[FeatureMask, Status]]:
    """Mutate: return a passing subset of `region`, and how minimal it is known to be."""
    limit = budget.total
    features = [*(1 << token for token in oracle.renderer.tree.order), *oracle.item_masks]
    features = [feature for feature in features if feature & region]
    if budget.follows_paper:
        retained = yield from _remove_greedily(oracle, region, features, limit)
        features.sort()
    else:
        features = relevance.sort_features(features)
        sizes = _iter_prefix_sizes(1, min(len(features), _MAX_GUESSED_FEATURES + 1))
        guess = yield from _find_passing_prefix(oracle, 0, features, sizes, limit)
        retained = yield from _minimize(
            oracle, guess or region, features, limit, _MAX_EXHAUSTIVE_FEATURES
        )
        if not oracle.is_within_budget(limit):
            return retained, "partial"
    # Subsets are tried smallest first, so the first that passes is minimal.
    features = [feature for feature in features if feature & retained]
    subsets = (
        sum(selection)
        for size in range(1, len(features))
        for selection in combinations(features, size)
    )
    is_exhaustive = len(features) <= _MAX_EXHAUSTIVE_FEATURES
    subset_budget = budget.subsets
    if 2 ** len(features) > _MAX_SUBSETS_PER_VARIANT * subset_budget and not budget.follows_paper:
        subset_budget //= _INCOMPLETE_SUBSET_DIVISOR
    subset_limit = limit if is_exhaustive else min(limit, oracle.cost + subset_budget)
    subset, is_complete = yield from _find_first_passing(
        oracle, subsets, subset_limit, _EXHAUSTIVE_BATCH_SIZE
    )
    if is_complete:
        return subset or retained, "minimal"
    return retained, "partial" if budget.follows_paper or is_exhaustive else "locally-minimal"


def _minimize(
    oracle: Oracle,
    retained: FeatureMask,
    groups: Sequence[FeatureMask],
    limit: int,
    min_group_count: int = 0,
) -> Search[FeatureMask]:
    """Remove `groups`, which are most relevant first, from `retained` until none can be removed.

    It stops earlier at `limit`, or when at most `min_group_count` groups remain. Each round probes
    in one batch which groups sufficiency requires, and tries those with few of the others.
    """
    groups = [group for group in groups if group & retained]
    if len(groups) > _MAX_PROBED_GROUPS:
        retained = yield from _delta_debug(oracle, retained, groups[::-1], limit, _MIN_CHUNK_SIZE)
    while oracle.is_within_budget(limit):
        groups = [group for group in groups if group & retained]
        if len(groups) <= min_group_count:
            break
        required: list[FeatureMask] = []
        optional: list[FeatureMask] = []
        for batch in batched(groups, _EXHAUSTIVE_BATCH_SIZE, strict=False):
            if not oracle.is_within_budget(limit):
                return retained
            verdicts = yield from oracle.check_sufficiency(retained & ~group for group in batch)
            for group, is_sufficient in zip(batch, verdicts, strict=True):
                (optional if is_sufficient else required).append(group)
        if not optional:
            break
        groups = [*required, *optional]
        sizes = _iter_prefix_sizes(max(1, len(required) - 1), len(groups) - 1)
        base = retained & ~sum(groups)
        smaller = yield from _find_passing_prefix(oracle, base, groups, sizes, limit)
        if smaller is None:
            smaller = yield from _remove_greedily(oracle, retained, optional[::-1], limit)
        if smaller == retained:
            break
        retained = smaller
    return retained


def _iter_prefix_sizes(start: int, end: int) -> Iterator[int]:
    """Yield sizes in `range(start, end)` at growing intervals, such as 1, 2, 3, 5, 8 and 13."""
    size, step = start, 1.0
    while size < end:
        yield size
        size, step = size + int(step), step * _PREFIX_STEP_GROWTH


def _find_passing_prefix(
    oracle: Oracle,
    base: FeatureMask,
    groups: Sequence[FeatureMask],
    sizes: Iterable[int],
    limit: int,
) -> Search[FeatureMask | None]:
    """Return `base` with the first `size` of `groups`, for the first of `sizes` that passes."""
    prefixes = (base | sum(groups[:size]) for size in sizes)
    prefix, _ = yield from _find_first_passing(oracle, prefixes, limit, _SPECULATIVE_BATCH_SIZE)
    return prefix


def _find_first_passing(
    oracle: Oracle, candidates: Iterable[FeatureMask], limit: int, batch_size: int
) -> Search[tuple[FeatureMask | None, bool]]:
    """Return the first passing candidate or None, and False if `limit` ended the search."""
    remaining = iter(candidates)
    while batch := list(islice(remaining, batch_size)):
        if not oracle.is_within_budget(limit):
            return None, False
        index = yield from oracle.find_first_passing(batch)
        if index is not None:
            return batch[index], True
    return None, True


def _remove_greedily(
    oracle: Oracle, retained: FeatureMask, groups: Sequence[FeatureMask], limit: int
) -> Search[FeatureMask]:
    """Remove each of `groups` in turn from `retained`, if the result passes.

    Most removals succeed, so several consecutive ones are checked speculatively in one batch.
    """
    groups = [group for group in groups if group & retained]
    index = 0
    while index < len(groups) and oracle.is_within_budget(limit):
        batch = groups[index : index + _CHAIN_LENGTH]
        steps = list(accumulate(batch, lambda mask, group: mask & ~group, initial=retained))
        step_count = yield from oracle.count_passing_steps(steps[1:])
        retained = steps[step_count]
        index += min(step_count + 1, len(batch))
    return retained


def _delta_debug(
    oracle: Oracle,
    retained: FeatureMask,
    groups: Sequence[FeatureMask],
    limit: int,
    min_chunk_size: int = 1,
) -> Search[FeatureMask]:
    """Remove halves of `groups` from `retained`, then quarters, down to `min_chunk_size`."""
    size = len(groups)
    while (size := size // 2) >= min_chunk_size:
        groups = [group for group in groups if group & retained]
        chunks = [sum(groups[start : start + size]) for start in range(0, len(groups), size)]
        retained = yield from _remove_greedily(oracle, retained, chunks, limit)
    return retained
