"""What the workspace index stores for one file."""

import sys
from pathlib import Path
from typing import NamedTuple

from ...common.encoding import read_source
from ...common.errors import InputError
from ...syntax.extraction import find_functions
from ...syntax.java.type_declarations import JavaType
from ...syntax.languages import detect_language
from ..file_context import FileContext
from ..file_discovery import is_generated
from ..neighbors import MethodProfile, Terms, compute_terms


class IndexedFile(NamedTuple):
    stat_signature: str
    """Changes whenever the file does."""
    profiles: list[MethodProfile]
    terms: list[Terms]
    """For each profile, its terms with those of its name."""
    types: list[JavaType]
    """Only those of a Java file."""


def index_file(path: Path, stat_signature: str) -> IndexedFile:
    """Parse the source file at `path`. An unreadable file gives no profiles and no types.

    A generated file gives only its types, which other classes may extend.
    """
    language = detect_language(path) or "java"
    try:
        text = read_source(path).text
        methods = [] if is_generated(text) else find_functions(text, language)
        context = FileContext(str(path), text, language, methods)
        profiles = list(map(intern_strings, context.profiles))
        types = context.types if language == "java" else []
    except InputError:
        return IndexedFile(stat_signature, [], [], [])
    terms = [compute_terms(profile, with_name=True) for profile in profiles]
    return IndexedFile(stat_signature, profiles, terms, types)


def intern_strings(profile: MethodProfile) -> MethodProfile:
    """Return `profile` with one shared copy of each string that recurs across methods."""
    return profile._replace(
        name=sys.intern(profile.name),
        class_name=sys.intern(profile.class_name),
        path=sys.intern(profile.path),
        subtokens=tuple(map(sys.intern, profile.subtokens)),
        signature=sys.intern(profile.signature),
        supertypes=tuple(map(sys.intern, profile.supertypes)),
    )
