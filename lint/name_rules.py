"""The rules on names that use the model or the workspace, and which names are worth suggesting."""

import re
from collections.abc import Iterable

from ..common.english import stem_word
from ..syntax.context import ContextItem, Neighbor
from ..syntax.functions import Function
from ..syntax.method_subtokens import mask_function
from ..syntax.name_style import NameStyle, apply_name_style, is_reserved_name
from ..syntax.subtokens import get_first_subtoken, get_stems, get_subtokens, is_same_name
from .antonyms import CONTRASTS
from .findings import Finding

_MIN_PROBABILITY = 0.5
_MIN_MARGIN = 4.0
_MIN_COPY_SIMILARITY, _MIN_COPY_LENGTH = 0.95, 15
_MIN_HABIT_SIMILARITY, _MIN_HABIT_VOTE_BUCKET = 0.6, 2
_PLACEHOLDER_NAME = re.compile(
    r"(?:extracted(?:Method|Function)?|(?:new|my|extract)Method|(?:new|my)Func(?:tion)?"
    r"|foo|bar|baz|te?mp|todo|xxx+"
    r"|do(?:It|Stuff|Something|Thing)|unnamed)_?\d*|(?:method|func(?:tion)?|[fm])_?\d+"
)


def is_placeholder(name: str) -> bool:
    """Whether `name` says nothing, like the one that an IDE gives an extracted method."""
    return _PLACEHOLDER_NAME.fullmatch(apply_name_style(name, NameStyle("camel"))) is not None


def is_worth_suggesting(name: str, method: Function) -> bool:
    """Whether `name` is more than the current name, or that name with words dropped."""
    is_abridged = {*get_subtokens(name)} <= {*get_subtokens(method.name)}
    is_reserved = is_reserved_name(name, method.language)
    return not (is_abridged or is_reserved or is_same_name(name, method.name))


def replaces_verb(name: str, current_name: str) -> bool:
    """Whether `name` has another verb than `current_name`, and no other object."""
    verb, *rest = get_subtokens(current_name)
    keeps_object = len(get_subtokens(name)) == 1 or {*map(stem_word, rest)} <= get_stems(name)
    return get_first_subtoken(name) != verb and keeps_object


def find_contradiction(method: Function) -> tuple[str, str] | None:
    """Return a stem of the name that the code lacks, and its antonym that the code has."""
    name = get_stems(method.name)
    pairs = [pair for pair in CONTRASTS if len(pair & name) == 1]
    subtokens = mask_function(method.text, method.language).subtokens if pairs else ()
    code = {stem for subtoken in subtokens for stem in get_stems(subtoken.text)}
    for [word], [antonym] in sorted((sorted(pair & name), sorted(pair - name)) for pair in pairs):
        if antonym in code and word not in code:
            return word, antonym
    return None


def check_misleading_name(
    method: Function, prediction: str, probability: float, margin: float
) -> Finding | None:
    """Report a name that `prediction` equals but for the antonym which the code has.

    `margin` is the log-probability of `prediction` minus that of the current name.
    """
    contradiction = find_contradiction(method)
    if not contradiction or probability < _MIN_PROBABILITY or margin < _MIN_MARGIN:
        return None
    if get_stems(method.name) ^ get_stems(prediction) != {*contradiction}:
        return None
    words = {stem_word(word): word for word in get_subtokens(f"{method.name} {prediction}")}
    word, antonym = map(words.get, contradiction)
    message = f'`{method.name}` says "{word}", but its code has only "{antonym}"'
    return Finding("misleading-name", method, message, None, prediction, probability)


def check_inconsistent_name(method: Function, context: Iterable[ContextItem]) -> Finding | None:
    """Report a copy of `method` under another name, or a habit of using another verb."""
    neighbors = [item for item in context if isinstance(item, Neighbor) and item.kind == "neighbor"]
    if any(is_same_name(neighbor.text, method.name) for neighbor in neighbors):
        return None
    length = len(mask_function(method.text, method.language).subtokens)
    for neighbor in neighbors:
        if not neighbor.has_same_signature or neighbor.is_name_taken:
            continue
        other = f"`{neighbor.class_name}.{neighbor.text}`"
        is_habit = (
            neighbor.similarity >= _MIN_HABIT_SIMILARITY
            and neighbor.vote_bucket >= _MIN_HABIT_VOTE_BUCKET
            and get_subtokens(neighbor.text)[1:] == get_subtokens(method.name)[1:]
        )
        if is_habit:
            message = f"three or more methods like `{method.name}` are named like {other}"
        elif neighbor.similarity >= _MIN_COPY_SIMILARITY and length >= _MIN_COPY_LENGTH:
            message = f"`{method.name}` has nearly the same code as {other}"
        else:
            continue
        return Finding("inconsistent-name", method, message, suggestion=neighbor.text)
    return None
