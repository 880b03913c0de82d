"""Applying a suggested method name."""

from dataclasses import replace

from ..common.errors import InputError
from ..lint.name_rules import is_placeholder
from ..syntax.edits import Edit
from ..syntax.functions import Function
from ..syntax.java.rename import compute_rename_edits
from ..syntax.languages import LANGUAGE_LABELS
from .parsed_file import ParsedFile


def has_placeholder_name(method: Function) -> bool:
    """Whether `method` has a temporary name, such as the default of an IDE refactoring."""
    return is_placeholder(method.name) and not method.is_override


def create_rename_edits(source: ParsedFile, method: Function, name: str) -> list[Edit]:
    """Return the edits that rename `method` to `name`, or raise `InputError` if it is unsafe."""
    if method.language != "java":
        raise InputError(
            f"namelens renames only Java methods: use Rename Symbol of your "
            f"{LANGUAGE_LABELS[method.language]} language server to rename {method.name} to {name}"
        )
    try:
        if source.is_framework_bound(method):
            raise InputError(f"a framework or the platform finds {method.name} by its name")
        if source.is_framework_bound(replace(method, name=name)):
            raise InputError(f"a framework or the platform would find {name} by its name")
        return compute_rename_edits(source.text, method, name)
    except InputError as error:
        raise InputError(f"not renamed to {name}: {error}") from error
