"""The classes of a file, in any language."""

from collections.abc import Sequence

from .cpp.classes import find_cpp_classes
from .functions import Function
from .java.type_declarations import JavaType, find_enclosing_types, find_java_types
from .languages import Language
from .python.classes import find_python_classes

_FINDERS = {"java": find_java_types, "python": find_python_classes, "cpp": find_cpp_classes}


def find_classes(text: str, language: Language) -> list[JavaType]:
    return _FINDERS[language](text)


def find_declaring_class(classes: Sequence[JavaType], function: Function) -> JavaType | None:
    """Return the innermost class around `function` or, in C++, the one that qualifies its name."""
    enclosing = find_enclosing_types(classes, function.start)
    if function.language != "java":
        name = function.class_name.partition("<")[0]
        enclosing = [item for item in enclosing or classes if name and item.name == name]
    return enclosing[-1] if enclosing else None
