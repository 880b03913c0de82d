"""Pairs of words that programmers confuse, or that negate each other. All arguments are stems."""

from ..common.english import stem_word


def _parse_pairs(pairs: str) -> frozenset[frozenset[str]]:
    return frozenset(frozenset(map(stem_word, pair.split("/"))) for pair in pairs.split())


_NEGATING_PREFIXES = ("un", "in", "im", "dis", "non")
_NEGATIONS = _parse_pairs(
    "enabled/disabled visible/hidden shown/hidden show/hide show/hidden hide/visible open/closed "
    "online/offline success/failure success/failed allowed/forbidden allowed/denied "
    "included/excluded required/optional present/absent activate/inactive deactivate/active "
    "deactivate/activate"
)
CONTRASTS = _parse_pairs(
    "width/height min/max minimum/maximum x/y first/last start/end left/right top/bottom "
    "row/column add/remove open/close push/pop encode/decode encrypt/decrypt read/write "
    "lock/unlock upper/lower latitude/longitude input/output horizontal/vertical start/stop "
    "increment/decrement width/depth height/depth x/z y/z"
)


def is_negation(first: str, second: str) -> bool:
    """Whether one state holds exactly when the other does not."""
    shorter, longer = sorted((first, second), key=len)
    is_prefixed = len(shorter) > 3 and longer.removesuffix(shorter) in _NEGATING_PREFIXES
    return is_prefixed or {first, second} in _NEGATIONS


def are_antonyms(first: str, second: str) -> bool:
    return is_negation(first, second) or {first, second} in CONTRASTS
