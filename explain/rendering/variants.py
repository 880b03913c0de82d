"""Renders the variants of a method from token masks."""

from ...syntax.java.masking import MASK_TOKEN, METHOD_NAME_TOKEN
from ...syntax.languages import Language
from ...syntax.masking import mask_function_name, strip_comments
from ...syntax.parser import count_errors
from ..tree import MethodTree, TokenMask
from .fragments import Fragment, FragmentKind
from .renderer import Renderer
from .units import find_units


class VariantRenderer:
    """Renders variants of one method. A list of several holds one per statement wrapper."""

    def __init__(self, method: str, reads_name: bool, tree: MethodTree, renderer: Renderer) -> None:
        self.language: Language = renderer.grammar.language
        self.tree = tree
        self.units = find_units(tree, renderer.grammar)
        self.all_tokens_mask: TokenMask = tree.root.token_mask
        self.signature_mask: TokenMask = self.all_tokens_mask & ~sum(
            unit.token_mask for unit in self.units
        )
        self.full_text = (strip_comments if reads_name else mask_function_name)(
            method, self.language
        )
        self.fully_masked_text = renderer.format_empty_method(
            MASK_TOKEN if reads_name else METHOD_NAME_TOKEN
        )
        self._error_count = count_errors(self.full_text, self.language)
        self._renderer = renderer

    def render_nested(self, retained: TokenMask) -> list[str]:
        """Render only the `retained` tokens, nested under their retained control headers."""
        if retained == self.all_tokens_mask:
            return [self.full_text]
        if not retained:
            return [self.fully_masked_text]
        return self._renderer.render_variants(self.tree.root, self._render_children(retained))

    def render_flat(self, retained: TokenMask) -> list[str]:
        """Render only the `retained` tokens, with their units in sequence and not nested."""
        units = [unit for unit in self.units if unit.is_statement and unit.token_mask & retained]
        if not units:
            return self.render_nested(retained)
        fragments = (self._renderer.render(unit.node, unit.token_mask & retained) for unit in units)
        # The contents of a branch are the branch itself in a statement, such as an empty `try`.
        texts = ((fragment.contents or [fragment])[0].text for fragment in fragments if fragment)
        body = Fragment(self._renderer.format_block(texts), FragmentKind.OTHER)
        header = self._render_children(retained & ~self.tree.root.children[-1].token_mask)[:-1]
        return self._renderer.render_variants(self.tree.root, [*header, body])

    def render_remainder(self, removed: TokenMask) -> str:
        """Render the method without the `removed` tokens."""
        return self.render_nested(self.all_tokens_mask & ~removed)[0]

    def is_valid(self, variant: str) -> bool:
        """Return whether `variant` has no more syntax errors than the original method."""
        return count_errors(variant, self.language) <= self._error_count

    def _render_children(self, retained: TokenMask) -> list[Fragment | None]:
        return [self._renderer.render(child, retained) for child in self.tree.root.children]
