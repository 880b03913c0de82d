"""Decides which feature sets are sufficient and necessary, by querying a model in batches.

A search is a generator: it yields a batch of variants, and is sent whether each gets the label.
The caller can therefore batch, cancel or interleave searches.
"""

from collections.abc import Generator, Iterable, Sequence
from functools import lru_cache
from itertools import batched
from typing import NamedTuple

from ..syntax.context import ContextItem, Method, MethodInput
from .renderers import VariantRenderer
from .tree import list_token_indices

type Search[T] = Generator[list[Method], list[bool], T]

FeatureMask = int
"""A set of features: one bit per token, as in a `TokenMask`, and then one per context item."""

_REMAINDER_BATCH_SIZE = 2
_MAX_RENDERS_PER_QUERY = 4
_RENDER_CACHE_SIZE = 64
_CHARACTERS_PER_VARIANT = 3000
_ITEMS_PER_VARIANT = 3


class Variant(NamedTuple):
    text: str
    item_mask: FeatureMask

    @property
    def cost(self) -> int:
        """A long variant counts as several, so that a budget bounds the time."""
        item_cost = self.item_mask.bit_count() // _ITEMS_PER_VARIANT
        return 1 + len(self.text) // _CHARACTERS_PER_VARIANT + item_cost


def create_input(method: MethodInput, text: str, context: tuple[ContextItem, ...]) -> Method:
    """Return the model's input for a variant of `method`: a string for Java with no `context`."""
    if method.language == "java" and not context:
        return text
    return MethodInput(text, method.language, context, method.name_style)


class Oracle:
    """Checks candidate feature sets of one input, caching verdicts and counting their cost."""

    def __init__(self, method: MethodInput, renderer: VariantRenderer) -> None:
        self._method, self.renderer, self.context = method, renderer, method.context
        self._token_count = renderer.all_tokens_mask.bit_length()
        self.item_masks = [1 << self._token_count + index for index in range(len(self.context))]
        self.all_items_mask: FeatureMask = sum(self.item_masks)
        self.all_features_mask: FeatureMask = renderer.all_tokens_mask | self.all_items_mask
        self.is_flat = True
        """Whether a sufficiency variant lists its units in sequence, without their nesting."""
        self.variant_count = 0
        self.cost = 0
        self._render_cost = 0
        # Candidates recur, and those that differ only in context items share their text.
        self._render_flat = lru_cache(_RENDER_CACHE_SIZE)(renderer.render_flat)
        self._render_nested = lru_cache(_RENDER_CACHE_SIZE)(renderer.render_nested)
        self._render_remainder = lru_cache(_RENDER_CACHE_SIZE)(renderer.render_remainder)
        self._is_valid = lru_cache(_RENDER_CACHE_SIZE)(renderer.is_valid)
        # None marks a variant that adds a syntax error, and so is not valid evidence.
        self._verdicts: dict[Variant, bool | None] = {
            Variant(renderer.full_text, self.all_items_mask): True
        }

    def is_within_budget(self, limit: int) -> bool:
        """Rendering is limited too, because many sets can produce the same cached variant."""
        return self.cost < limit and self._render_cost < _MAX_RENDERS_PER_QUERY * limit

    def get_items(self, mask: FeatureMask) -> tuple[ContextItem, ...]:
        return tuple(self.context[index] for index in list_token_indices(mask >> self._token_count))

    def render_sufficient(self, mask: FeatureMask) -> list[Variant]:
        """Return the variants that contain only the features in `mask`."""
        render = self._render_flat if self.is_flat else self._render_nested
        texts = render(mask & self.renderer.all_tokens_mask)
        return [Variant(text, mask & self.all_items_mask) for text in texts]

    def render_remainder(self, mask: FeatureMask) -> Variant:
        """Return the whole input without the features in `mask`."""
        text = self._render_remainder(mask & self.renderer.all_tokens_mask)
        return Variant(text, self.all_items_mask & ~mask)

    def query(self, variants: Iterable[Variant]) -> Search[list[bool | None]]:
        """Return whether each variant gets the label, or None if it adds a syntax error."""
        variants = list(variants)
        self._render_cost += sum(variant.cost for variant in variants)
        uncached = [variant for variant in dict.fromkeys(variants) if variant not in self._verdicts]
        self._verdicts.update(dict.fromkeys(uncached))
        self.variant_count += len(uncached)
        self.cost += sum(variant.cost for variant in uncached)
        if valid := [variant for variant in uncached if self._is_valid(variant.text)]:
            verdicts = yield [
                create_input(self._method, text, self.get_items(mask)) for text, mask in valid
            ]
            self._verdicts.update(zip(valid, verdicts, strict=True))
        return [self._verdicts[variant] for variant in variants]

    def check_sufficiency(self, candidates: Iterable[FeatureMask]) -> Search[list[bool | None]]:
        """Return whether each candidate's first sufficiency variant gets the label."""
        return (yield from self.query(self.render_sufficient(mask)[0] for mask in candidates))

    def find_first_passing(self, candidates: Sequence[FeatureMask]) -> Search[int | None]:
        """Return the index of the first candidate that is sufficient and necessary."""
        # Sufficiency is checked first because its variants are short.
        verdicts = yield from self.check_sufficiency(candidates)
        indices = [index for index, verdict in enumerate(verdicts) if verdict]
        # The first candidate usually passes, and a remainder is long.
        for batch in (indices[:1], *batched(indices[1:], _REMAINDER_BATCH_SIZE, strict=False)):
            results = yield from self._check_candidates([candidates[index] for index in batch])
            if True in results:
                return batch[results.index(True)]
        return None

    def count_passing_steps(self, chain: Sequence[FeatureMask]) -> Search[int]:
        """Return the length of a prefix of `chain` whose last set is sufficient and necessary.

        Each set in `chain` is a subset of the previous one. The set after the prefix fails.
        """
        verdicts = yield from self.check_sufficiency(chain)
        length = next((index for index, verdict in enumerate(verdicts) if not verdict), len(chain))
        steps = chain[:length]
        # If the last step passes, the earlier steps need no check.
        if (yield from self._check_candidates(steps[-1:])) != [False]:
            return length
        return (yield from self._check_candidates(steps)).index(False)

    def _check_candidates(self, candidates: Sequence[FeatureMask]) -> Search[list[bool]]:
        """Return whether each candidate passes both checks."""
        evidence = [
            (self.render_sufficient(mask), self.render_remainder(mask)) for mask in candidates
        ]
        yield from self.query(
            variant for sufficient, remainder in evidence for variant in (*sufficient, remainder)
        )
        return [
            all(map(self._verdicts.get, sufficient)) and self._verdicts[remainder] is False
            for sufficient, remainder in evidence
        ]
