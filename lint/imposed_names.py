"""The Python and C++ functions whose names the language, a base class or a framework imposes."""

import re

from ..syntax.functions import Function
from ..syntax.name_style import is_special_name
from ..workspace.class_members import ClassMembers

_HOOK_NAMES = {
    "python": re.compile(
        r"main|_+|_\w+_|(?:async)?(?:[sS]etUp|[tT]earDown)\w*|(?:setup|teardown)(?:_\w+)?"
        r"|includeme|load_tests|(?:test|pytest|visit|depart)_\w+|do_[A-Z]+"
    ),
    "cpp": re.compile(
        r"w?main|w?WinMain|DllMain|LLVMFuzzer\w+|(?:Java|JNI|PyInit|luaopen)_\w+|on_\w+_\w+"
        r"|c?r?(?:begin|end)|swap|what|(?:try_)?lock(?:_shared)?|unlock(?:_shared)?|(?:de)?allocate"
        r"|(?:to|from)_json|hash_value|qHash|Absl[A-Z]\w+|PrintTo|make_error_code|tag_invoke"
        r"|intrusive_ptr_\w+|await_\w+|(?:initial|final)_suspend|(?:return|yield)_(?:value|void)"
        r"|get_return_object|unhandled_exception|[a-z]\w+Event|[A-Z][A-Z0-9_]+"
    ),
}
# Any other decorator may register the function under its name, as a command or a fixture does.
_NEUTRAL_DECORATORS = frozenset(
    "property cached_property staticmethod classmethod abstractmethod cache lru_cache wraps final "
    "contextmanager asynccontextmanager".split()
)
_VIRTUAL = re.compile(r"\bvirtual\b")


def is_hook(function: Function) -> bool:
    """Whether the language or a framework finds `function` by its name."""
    return (
        is_special_name(function.name, function.language)
        or _HOOK_NAMES[function.language].fullmatch(function.name) is not None
        or not _NEUTRAL_DECORATORS.issuperset(function.annotations)
        or function.prefix_length > 0
    )


def is_override(method: Function, members: ClassMembers) -> bool:
    """Whether `method` overrides an inherited one, or is likely to since a base is unknown."""
    if method.is_override or method.name in members.inherited:
        return True
    if members.is_complete:
        return False
    if method.language == "python":
        return not method.name.startswith("_") or f"super().{method.name}" in method.text
    return _VIRTUAL.search(method.text, 0, method.name_start - method.start) is not None
