"""The tables that tell the shared tree builder and renderer how to treat each node type."""

from collections.abc import Mapping
from dataclasses import dataclass

from ...syntax.languages import Language
from ..tree import RenderRule
from .fragments import FragmentKind

Kinds = frozenset[str]


def parse_kinds(names: str) -> Kinds:
    return frozenset(names.split())


@dataclass(frozen=True)
class Grammar:
    language: Language
    render_rules: Mapping[str, RenderRule]
    """The default is `RenderRule.TEMPLATE`."""
    empty_texts: Mapping[str, str]
    """The text of a fully removed node. The default is its template, with its children removed."""
    fragment_kinds: Mapping[str, FragmentKind]
    lists: Mapping[str, tuple[str, str, str]]
    """The opening text, the separator and the closing text of each `RenderRule.LIST`."""
    kinds_with_type_token: Kinds
    required_type_tokens: Mapping[str, str]
    """The type token of each node type where it is not the first keyword or punctuation."""
    parameter_list: str
    signature_units: Kinds
    """The parts of a signature that are units, besides the name and `parameter_list`."""
    controls: Kinds
    """The statements and clauses that have a header and nested statements."""
    statement_containers: Kinds
    labels: Kinds = frozenset()
    """The nodes in `statement_containers` that belong to the enclosing control header."""

    def is_type_token(self, parent: str, token: str) -> bool:
        """Return whether `token` can identify the node type `parent`. The first such is used."""
        return (
            parent in self.kinds_with_type_token
            and self.required_type_tokens.get(parent, token) == token
        )
