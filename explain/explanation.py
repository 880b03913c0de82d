"""The result of an explanation, and the budget that limits its search."""

from dataclasses import dataclass
from typing import Literal

from ..syntax.context import ContextItem
from ..syntax.languages import Language
from ..syntax.name_style import NameStyle
from ..syntax.positions import Span

Status = Literal["minimal", "locally-minimal", "partial", "prior"]

STATUS_DESCRIPTIONS: dict[Status, str] = {
    "minimal": "these features are sufficient and necessary, and no subset of them is",
    "locally-minimal": "these features are sufficient and necessary, and none can be removed alone",
    "partial": "these features are sufficient and necessary; the budget ended the search",
    "prior": "the model predicts this with everything masked, so there are no key features",
}


@dataclass(frozen=True)
class Budget:
    """Limits on a search, counted in variants so that results are reproducible.

    A long variant counts as several. A batch that has started is always completed.
    """

    regions: int = 64
    """For enumerating regions of up to three units."""
    subsets: int = 80
    """For enumerating the subsets of a locally minimal set."""
    total: int = 1500
    follows_paper: bool = False
    """Skip the empty region, keep source order, and make one Mutate pass before the subsets."""


THOROUGH = Budget(regions=5000, subsets=5000, total=20_000)


@dataclass(frozen=True)
class Feature:
    """A token among the key features. `start` and `end` are character offsets into the method."""

    text: str
    start: int
    end: int
    kind: str
    """The grammar's type for the token or, for an operator or a keyword, for its node."""
    parent: str
    """The grammar's type for the parent node."""


@dataclass(frozen=True)
class Explanation:
    """The key features of a prediction, which are `features` and `context`, with the evidence."""

    prediction: str
    status: Status
    features: list[Feature]
    region: list[Span]
    """The spans of the method's units that Reduce retained."""
    region_size: int
    """The number of units, context items included. A `switch` or `do` header has several spans."""
    sufficient: list[str]
    """Methods made of `features` alone. Given `context`, each gets the prediction."""
    remainder: str | None
    """The method without `features`, or None for a `prior`."""
    remainder_prediction: str | None
    """The label of `remainder` given `remainder_context`. It differs from the prediction."""
    is_partly_read: bool
    """Whether the model truncates the method."""
    variants: int
    """The number of distinct variants that the search generated."""
    seconds: float
    context: tuple[ContextItem, ...] = ()
    """The context items among the key features, in input order."""
    remainder_context: tuple[ContextItem, ...] = ()
    """The other items that the model read; empty for a `prior`."""
    language: Language = "java"
    """The language of `sufficient` and `remainder`."""
    name_style: NameStyle | None = None
    """The input's `MethodInput.name_style`, in which the labels are spelled."""
