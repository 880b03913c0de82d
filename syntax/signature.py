"""The parts of a signature that get doc tags: parameters, the return value and exceptions."""

from dataclasses import dataclass

from .functions import Function
from .support import get_support


@dataclass(frozen=True)
class Signature:
    type_parameters: tuple[str, ...] = ()
    parameters: tuple[str, ...] = ()
    returns: bool = False
    exceptions: tuple[str, ...] = ()
    is_constructor: bool = False


def parse_signature(function: Function) -> Signature:
    return get_support(function.language).parse_signature(function)
