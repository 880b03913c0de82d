"""Estimates which features are key features, from the label and the syntax tree alone.

The estimate only orders the search, so a wrong one costs time and never a guarantee.
"""

from collections.abc import Iterable

from ..syntax.context import Neighbor
from ..syntax.subtokens import get_stems
from .oracle import FeatureMask, Oracle
from .tree import list_token_indices

# A feature that is the only one to spell a subtoken of the label scores 1.
_RETURN_TYPE_SCORE, _LEAF_SCORE, _MODIFIER_SCORE = 0.25, 0.05, 0.04
_PARENT_WEIGHT = 0.3
"""The share of a leaf's score that its parent's type token gets, as `.` does from `get`."""
_TIE_BREAK_WEIGHT = 0.1


class Relevance:
    """Ranks the features and the units of one input by their relevance to `label`."""

    def __init__(self, oracle: Oracle, label: str) -> None:
        tree = oracle.renderer.tree
        texts = {1 << token: text for token, text in tree.leaf_texts.items()}
        for feature, item in zip(oracle.item_masks, oracle.context, strict=True):
            is_neighbor = isinstance(item, Neighbor)
            texts[feature] = f"{item.text} {item.summary}" if is_neighbor else item.text
        self._occurrences = dict.fromkeys(sorted(get_stems(label)), 0)
        precisions: dict[FeatureMask, float] = {}
        for feature, text in texts.items():
            stems = get_stems(text)
            for stem in (shared_stems := stems & self._occurrences.keys()):
                self._occurrences[stem] |= feature
            precisions[feature] = len(shared_stems) / (len(stems) or 1)
        self._scores = {
            feature: _LEAF_SCORE + self._score_overlap(feature) * precision**0.5
            for feature, precision in precisions.items()
        }
        self._add_syntax_scores(oracle)

    def sort_features(self, features: Iterable[FeatureMask]) -> list[FeatureMask]:
        """Return single-bit `features`, most relevant first. In a tie, the later one is first."""
        return sorted(features, key=lambda feature: self._scores.get(feature, 0.0))[::-1]

    def sort_units(self, units: Iterable[FeatureMask]) -> list[FeatureMask]:
        """Return `units`, those that spell the most of the label first."""

        def score_unit(unit: FeatureMask) -> float:
            scores = (self._scores.get(1 << index, 0.0) for index in list_token_indices(unit))
            return self._score_overlap(unit) + _TIE_BREAK_WEIGHT * max(scores, default=0.0)

        return sorted(units, key=score_unit, reverse=True)

    def _score_overlap(self, features: FeatureMask) -> float:
        """Count the label's stems in `features`. A stem that many features contain counts less."""
        masks = self._occurrences.values()
        return sum(mask.bit_count() ** -0.5 for mask in masks if mask & features)

    def _add_syntax_scores(self, oracle: Oracle) -> None:
        scores, root = self._scores, oracle.renderer.tree.root
        stack = [root]
        while stack:
            node = stack.pop()
            stack += node.children
            if node.children and node.type_token is not None:
                leaves = (child.token_mask for child in node.children if not child.children)
                best_score = max((scores.get(leaf, 0.0) for leaf in leaves), default=0.0)
                scores[1 << node.type_token] = _PARENT_WEIGHT * best_score
        modifiers = sum(child.token_mask for child in root.children if child.kind == "modifiers")
        for index in list_token_indices(oracle.renderer.signature_mask):
            score = _MODIFIER_SCORE if modifiers >> index & 1 else _RETURN_TYPE_SCORE
            scores[1 << index] = scores.get(1 << index, 0.0) + score
