"""The rules, and the finding that each reports."""

from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, Self

from ..syntax.edits import Edit
from ..syntax.functions import Function
from ..syntax.positions import Span

RuleId = Literal[
    "wrong-field",
    "inverted-boolean",
    "prefix-mismatch",
    "near-override",
    "stale-tag",
    "stale-summary",
    "misleading-name",
    "inconsistent-name",
]


class Rule(NamedTuple):
    description: str
    remedy: str
    blames_name: bool = False
    """Whether the remedy is a rename, so that a method with an imposed name is exempt."""
    is_about_doc: bool = False
    is_default: bool = True


RULES: dict[RuleId, Rule] = {
    "wrong-field": Rule(
        "An accessor reads or writes another field than the one it is named for.",
        "Use the field that the name says, or rename the method.",
    ),
    "inverted-boolean": Rule(
        "A method returns or stores the opposite of what its name says.",
        "Negate the value, or rename the method.",
    ),
    "prefix-mismatch": Rule(
        "A method's verb contradicts its return type or its only action.",
        "Rename the method, or correct its code.",
        blames_name=True,
    ),
    "near-override": Rule(
        "A method almost has the name and parameters of an inherited one.",
        "Correct the name, and mark the method as an override.",
    ),
    "stale-tag": Rule(
        "A doc comment's tag does not fit the signature.",
        "Correct or remove the tag.",
        is_about_doc=True,
    ),
    "stale-summary": Rule(
        "A doc comment describes another method.", "Correct the summary.", is_about_doc=True
    ),
    "misleading-name": Rule(
        "The code and the model both contradict a word of the name.",
        "Rename the method, or correct its code.",
        blames_name=True,
    ),
    "inconsistent-name": Rule(
        "Nearly the same method has another name.",
        "Use one name for both methods.",
        blames_name=True,
        is_default=False,
    ),
}


class Fix(NamedTuple):
    """An edit of a comment, which cannot change behavior."""

    title: str
    edit: Edit


@dataclass(frozen=True)
class Finding:
    rule: RuleId
    function: Function
    message: str
    """States the evidence, with code in backticks."""
    fix: Fix | None = None
    suggestion: str | None = None
    """A better name or summary."""
    probability: float | None = None
    """Of `suggestion`, if it is the model's."""
    doc_span: Span | None = None
    """File offsets of the part of the doc comment that is at fault."""

    def with_suggestion(self, suggestion: str, probability: float) -> Self:
        return replace(self, suggestion=suggestion, probability=probability)

    @property
    def span(self) -> Span:
        return self.doc_span or Span(self.function.name_start, self.function.name_end)
