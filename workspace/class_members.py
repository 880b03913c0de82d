"""What the class of a Python or C++ method declares and inherits."""

from collections.abc import Mapping
from typing import NamedTuple


class ClassMembers(NamedTuple):
    methods: frozenset[str] = frozenset()
    fields: frozenset[str] = frozenset()
    inherited: Mapping[str, str] = {}
    """For each name that a method can override, the base class that declares it."""
    is_complete: bool = True
    """False if the source of the class or of a base class was not found."""
