"""Generates `@param` and `@return` descriptions, and keeps those that are likely true."""

from collections import Counter
from collections.abc import Sequence

from ...syntax.context import MethodInput
from ...syntax.subtokens import get_stems, split_subtokens
from ..base import TagDescriptions
from ..calibration import get_mean_log_probability
from ..default.context_tokenizer import OutputRequest
from .classifier import get_class_name
from .content import find_new_stems, get_content_stems, get_declaration_stems, get_signature
from .generator import CommentGenerator

_MIN_MEAN_LOG_PROBABILITY = -0.42
_FIRST_WORDS = ("The", "A", "An", "This", "True", "Whether")
_MAX_PARAMETERS = 8  # Each one costs an encoder pass.


def generate_tags(
    generator: CommentGenerator, methods: Sequence[MethodInput]
) -> list[TagDescriptions]:
    requests = [
        (row, request) for row, method in enumerate(methods) for request in _list_requests(method)
    ]
    encodings = [generator.encode_request(methods[row], request) for row, request in requests]
    descriptions: list[dict[str, str]] = [{} for _ in methods]
    outputs = generator.search(encodings, 1)
    for (row, request), [(text, hypothesis)] in zip(requests, outputs, strict=True):
        is_confident = get_mean_log_probability(hypothesis) >= _MIN_MEAN_LOG_PROBABILITY
        if is_confident and _is_grounded(text, methods[row], request.parameter):
            descriptions[row][request.parameter] = _to_phrase(text)
    return [
        TagDescriptions(returns=tags.pop("", None), parameters=_drop_shared_roles(tags))
        for tags in descriptions
    ]


def _drop_shared_roles(parameters: dict[str, str]) -> dict[str, str]:
    """Of "the list to add" and "the element to add", at most one is true; drop both."""
    roles = {name: text.partition(" to ")[2] for name, text in parameters.items()}
    counts = Counter(role for role in roles.values() if role not in ("", "use"))
    return {name: text for name, text in parameters.items() if counts[roles[name]] < 2}


def _list_requests(method: MethodInput) -> list[OutputRequest]:
    signature = get_signature(method.text, method.language)
    names = signature.parameters[:_MAX_PARAMETERS]
    requests = [OutputRequest("parameter", 0, name) for name in names]
    return requests + [OutputRequest("return", 0)] * signature.returns


def _is_grounded(text: str, method: MethodInput, parameter: str) -> bool:
    """Whether `text` has only words of the declaration, none twice, and all of `parameter`."""
    stems = get_content_stems(text)
    declaration_stems = get_declaration_stems(method.text, method.language, get_class_name(method))
    return (
        0 < len(stems) == len(set(stems))
        and text.partition(" ")[0] in _FIRST_WORDS
        and not find_new_stems(text, declaration_stems)
        and not find_new_stems(parameter, get_stems(text))
    )


def _to_phrase(sentence: str) -> str:
    """Remove the period, and the initial capital unless an identifier or an acronym has it."""
    first_word = sentence.partition(" ")[0]
    is_plain = len(split_subtokens(first_word)) == 1 and first_word.istitle()
    return (sentence[0].lower() + sentence[1:] if is_plain else sentence).removesuffix(".")
