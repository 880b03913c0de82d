"""Shows a variant of a method to a person, with a placeholder for each masked token."""

from typing import NamedTuple

from ..syntax.java.masking import MASK_TOKEN, METHOD_NAME_TOKEN
from ..syntax.languages import Language
from ..syntax.tokens import locate_tokens

MASK_PLACEHOLDER = "□"
_PLACEHOLDERS = {MASK_TOKEN: MASK_PLACEHOLDER, METHOD_NAME_TOKEN: METHOD_NAME_TOKEN}
_MEANINGS = {
    MASK_PLACEHOLDER: "a masked token",
    METHOD_NAME_TOKEN: "the method's name, which the model never sees",
}


class VariantRun(NamedTuple):
    text: str
    is_placeholder: bool


def split_variant(variant: str, language: Language = "java") -> list[VariantRun]:
    """Split `variant` into code and placeholders. The text of a literal is never a placeholder."""
    runs: list[VariantRun] = []
    offset = 0
    for token, start in zip(*locate_tokens(variant, language), strict=True):
        if token.kind.endswith("identifier") and (placeholder := _PLACEHOLDERS.get(token.text)):
            runs += (
                VariantRun(variant[offset:start], False),
                VariantRun(placeholder, True),
            )
            offset = start + len(token.text)
    return [*runs, VariantRun(variant[offset:], False)]


def describe_placeholders(runs: list[VariantRun]) -> str:
    """Return one line that explains the placeholders in `runs`; empty if there are none."""
    meanings = "; ".join(
        f"{placeholder} is {meaning}"
        for placeholder, meaning in _MEANINGS.items()
        if VariantRun(placeholder, True) in runs
    )
    return meanings and f"{meanings}."
