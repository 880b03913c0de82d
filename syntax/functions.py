"""A language-independent function record. Offsets count characters."""

from collections.abc import Sequence
from dataclasses import dataclass

from .languages import Language


@dataclass(frozen=True, slots=True)
class Function:
    language: Language
    name: str
    name_start: int
    start: int
    text: str
    """From the first annotation, decorator or modifier to the end of the body."""
    doc: str | None = None
    """The doc comment as written, delimiters included."""
    class_name: str = ""
    """The name of the enclosing class."""
    annotations: tuple[str, ...] = ()
    is_public: bool = False
    is_override: bool = False
    has_syntax_error: bool = False
    prefix_length: int = 0
    """Length of the `friend` or `extern "C"` before `start`. A doc comment precedes it."""
    is_constructor: bool = False
    has_body: bool = True
    """False for a Java method that is abstract or native."""
    record_components: tuple[str, ...] = ()
    """The implicit parameters of a compact Java constructor."""

    @property
    def is_comment_only(self) -> bool:
        """Whether this is a Java constructor or a method without a body: it gets no name advice."""
        return self.language == "java" and (self.is_constructor or not self.has_body)

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def name_end(self) -> int:
        return self.name_start + len(self.name)


def find_function_at(functions: Sequence[Function], start: int, end: int) -> Function | None:
    """Return the function whose name is in `start..end`, else the innermost that overlaps it."""
    overlapping = [
        function for function in functions if function.start <= end and start <= function.end
    ]
    named = [function for function in overlapping if start <= function.name_start <= end]
    if named:
        return named[0]
    return min(overlapping, key=lambda function: len(function.text), default=None)
