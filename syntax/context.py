"""A model's input: one function, and items of context from its file and its workspace."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from enum import IntEnum
from typing import TYPE_CHECKING, ClassVar, Literal, Self

from .languages import Language

if TYPE_CHECKING:  # The trainer imports this module on machines without tree-sitter.
    from .method_subtokens import Subtoken
    from .name_style import NameStyle

ContextKind = Literal["class", "file", "supertypes", "call-site", "neighbor", "documented-neighbor"]


class Scope(IntEnum):
    """How far the context of an input reaches."""

    NONE = 0
    FILE = 1
    WORKSPACE = 2


@dataclass(frozen=True, slots=True)
class ContextItem:
    """A part of the context that an explanation keeps or drops as a whole.

    The location is not compared, so moving code does not invalidate a cached prediction.
    """

    kind: ClassVar[ContextKind]
    text: str
    path: str = field(compare=False)
    line: int = field(compare=False)
    """From 1."""


@dataclass(frozen=True, slots=True)
class ClassName(ContextItem):
    """`text` is the enclosing class's name."""

    kind = "class"


@dataclass(frozen=True, slots=True)
class FileName(ClassName):
    """Outside any class, the model reads the file's stem in place of a class name."""

    kind = "file"


@dataclass(frozen=True, slots=True)
class Supertypes(ContextItem):
    """`text` is the simple names of the class's supertypes, separated by commas."""

    kind = "supertypes"


@dataclass(frozen=True, slots=True)
class CallSite(ContextItem):
    """A call of the function in its own file. `text` is the caller's name."""

    kind = "call-site"
    subtokens: tuple["Subtoken", ...]
    """The code around the call, with the called name masked."""


@dataclass(frozen=True, slots=True)
class Neighbor(ContextItem):
    """A function with similar code, for predicting a name. `text` is its name."""

    kind = "neighbor"
    class_name: str
    scope: Scope
    """`FILE` for a function of the same file, and `WORKSPACE` for any other."""
    rank: int
    """From 0, among the neighbors of its kind and scope."""
    similarity_bucket: int
    """From 0 to 19."""
    similarity: float = field(compare=False)
    subtokens: frozenset[str]
    """Those of its code that also occur in its name, its summary, or the input's code."""
    has_same_signature: bool
    is_override: bool
    shares_supertype: bool
    is_name_taken: bool
    """Whether another method of the input's class has this name."""
    vote_bucket: int
    """From 0 to 3: how many of the closest functions have this name."""
    summary: str


@dataclass(frozen=True, slots=True)
class DocumentedNeighbor(Neighbor):
    """A function with similar code and a similar name, for writing a summary."""

    kind = "documented-neighbor"


@dataclass(frozen=True, slots=True)
class MethodInput:
    """Everything that a prediction depends on, apart from the model."""

    text: str
    language: Language = "java"
    context: tuple[ContextItem, ...] = ()
    name_style: "NameStyle | None" = None
    """How a Python or C++ name is spelled; by default in snake case. No network reads it."""

    @property
    def scope(self) -> Scope:
        scopes = (item.scope if isinstance(item, Neighbor) else Scope.FILE for item in self.context)
        return max(scopes, default=Scope.NONE)

    def with_context(self, items: Iterable[ContextItem]) -> Self:
        return replace(self, context=tuple(items))

    def for_task(self, reads_name: bool) -> Self:
        """Keep only the items that a comment model (`reads_name`) or a name model reads.

        Documented neighbors are retrieved by name, so a name model must never get them.
        """
        excluded = ("call-site", "neighbor") if reads_name else ("documented-neighbor",)
        return self.with_context(item for item in self.context if item.kind not in excluded)

    def limit_scope(self, scope: Scope) -> Self:
        """Drop the items from beyond `scope`."""
        return self.with_context(
            item
            for item in self.context
            if (item.scope if isinstance(item, Neighbor) else Scope.FILE) <= scope
        )


Method = str | MethodInput
"""A string is an input with no context."""
