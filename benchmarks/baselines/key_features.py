"""picire and picireny, asked for a set of tokens that is both sufficient and necessary.

Necessity needs a valid method for any set of removed tokens, so both reducers get the tokens and
the renderer of namelens. Their results are locally minimal: neither tries all the subsets.
"""

from collections.abc import Callable, Iterable
from functools import cache

import picireny
from namelens.explain.predictor import Predict
from namelens.explain.renderers import create_renderer
from namelens.explain.tree import MethodTree, TokenMask, list_token_indices
from picire import DD, ConfigCache, Outcome


class _KeyFeatureTest:
    """The interestingness test. It caches labels, and stops at the first variant that fails."""

    def __init__(self, method: str, predict: Predict) -> None:
        self.renderer = renderer = create_renderer(method, reads_name=False)
        self._predict_label = cache(
            lambda text: predict([text])[0] if renderer.is_valid(text) else None
        )
        self._label = self._predict_label(renderer.full_text)
        self.is_prior = self._predict_label(renderer.fully_masked_text) == self._label

    def __call__(self, token_indices: Iterable[int], _config_id: object = None) -> Outcome:
        mask = sum(1 << index for index in token_indices)
        texts = self.renderer.render_nested(mask)
        if any(self._predict_label(text) != self._label for text in texts):
            return Outcome.PASS
        remainder_label = self._predict_label(self.renderer.render_remainder(mask))
        return Outcome.PASS if remainder_label in (None, self._label) else Outcome.FAIL


def find_with_picire(method: str, predict: Predict) -> TokenMask:
    """Return the key features that delta debugging finds in the list of tokens."""
    test = _KeyFeatureTest(method, predict)
    if test.is_prior:
        return 0
    indices = DD(test, cache=ConfigCache())(list_token_indices(test.renderer.all_tokens_mask))
    assert indices is not None
    return sum(1 << index for index in indices)


def find_with_picireny(method: str, predict: Predict) -> TokenMask:
    """Return the key features that hierarchical delta debugging finds in the syntax tree."""
    test = _KeyFeatureTest(method, predict)
    if test.is_prior:
        return 0

    def create_tester(test_builder: Callable[[list[int]], str]) -> Callable[..., Outcome]:
        return lambda config, _config_id: test(map(int, test_builder(config).split()))

    reduced_tree = picireny.reduce(
        _convert_tree(test.renderer.tree),
        hddmin=picireny.hddmin,
        reduce_class=DD,
        reduce_config={},
        tester_class=create_tester,
        tester_config={},
        cache_class=ConfigCache,
        unparse_with_whitespace=False,
    )
    return sum(1 << int(index) for index in reduced_tree.unparse(with_whitespace=False).split())


def _convert_tree(tree: MethodTree) -> picireny.HDDRule:
    """Return `tree` in picireny's classes. The text of a token is its index."""
    root = picireny.HDDRule(tree.root.kind, replace="")
    stack = [(tree.root, root)]
    while stack:
        node, rule = stack.pop()
        if node.type_token is not None:
            rule.add_child(picireny.HDDToken(node.kind, f"{node.type_token} ", replace=""))
        for child in node.children:
            rule.add_child(child_rule := picireny.HDDRule(child.kind, replace=""))
            stack.append((child, child_rule))
    return root
