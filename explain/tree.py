"""The explainer's representation of a method: a tree of templates over numbered tokens.

Only tokens that can be key features are numbered, in source order: names, literals, modifiers,
and each node's *type token*, the keyword or operator that identifies its type.
"""

from dataclasses import dataclass, field
from enum import Enum, auto

from ..syntax.positions import Span

TokenMask = int
"""A set of tokens, with bit `i` set for token `i`."""


class RenderRule(Enum):
    """How a node is rendered when some of its tokens are removed."""

    LEAF = auto()
    TEMPLATE = auto()
    """Keeps its template, with `empty_text` for each removed child."""
    CLAUSE = auto()
    """A template that its parent may replace with its contents, such as `else`."""
    LIST = auto()
    BLOCK = auto()
    OPERATOR = auto()
    ACCESS = auto()
    CALL = auto()
    STATEMENT = auto()
    DECLARATION = auto()
    DECLARATOR = auto()
    COMPOUND = auto()
    """A statement with `BRANCH` children, such as `try`."""
    BRANCH = auto()
    """A clause with a header of its own, such as `catch` or `elif`."""


class Slot(Enum):
    """What the grammar accepts at a node's position in its parent."""

    ANY = auto()
    OPERAND = auto()
    ASSIGNMENT_TARGET = auto()
    FOR_CLAUSE = auto()
    """The initializer or the update of a `for` statement."""
    BODY = auto()
    STATEMENT = auto()
    """An item of a statement list."""
    ARGUMENTS = auto()
    """The arguments of a Python call, where a generator expression supplies the parentheses."""
    INTERPOLATION = auto()


@dataclass(eq=False, slots=True)
class Node:
    kind: str
    render_rule: RenderRule
    span: Span
    first_token: int
    """The index of the subtree's first token."""
    token_count: int = 0
    type_token: int | None = None
    """The index of the node's type token or, for a leaf, of its only token."""
    parts: list[str | Node] = field(default_factory=list)
    """The template: fixed text, interleaved with `children`."""
    children: list[Node] = field(default_factory=list)
    empty_text: str = ""
    """The text rendered when all its tokens are removed."""
    slot: Slot = Slot.ANY

    @property
    def token_mask(self) -> TokenMask:
        return ((1 << self.token_count) - 1) << self.first_token


@dataclass(frozen=True)
class MethodTree:
    root: Node
    spans: list[Span]
    """The span of each token in the original text."""
    leaf_texts: dict[int, str]
    """The rendered text of each name, literal and modifier, by token index."""
    order: list[int]
    """The token indices in post-order: children before their parents."""
    name_token: int | None
    """The index of the declared name, or None if it is masked."""


def list_token_indices(mask: TokenMask) -> list[int]:
    """Return the indices of the set bits of `mask`, in ascending order."""
    return [index for index, bit in enumerate(reversed(bin(mask))) if bit == "1"]
