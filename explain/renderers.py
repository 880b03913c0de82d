"""Selects the tree builder and the renderer for a method's language."""

from ..syntax.languages import Language
from .cpp.renderer import CppRenderer
from .cpp.tree_builder import CppTreeBuilder
from .java.renderer import JavaRenderer
from .java.tree_builder import JavaTreeBuilder
from .python.renderer import PythonRenderer
from .python.tree_builder import PythonTreeBuilder
from .rendering.renderer import Renderer
from .rendering.tree_builder import TreeBuilder
from .rendering.variants import VariantRenderer
from .tree import MethodTree

__all__ = ["VariantRenderer", "build_tree", "create_renderer"]

_CLASSES: dict[Language, tuple[type[TreeBuilder], type[Renderer]]] = {
    "java": (JavaTreeBuilder, JavaRenderer),
    "python": (PythonTreeBuilder, PythonRenderer),
    "cpp": (CppTreeBuilder, CppRenderer),
}


def build_tree(method: str, reads_name: bool, language: Language = "java") -> MethodTree:
    """The name and the recursive calls of `method` are masked unless `reads_name` is true."""
    return _CLASSES[language][0](method, reads_name).build()


def create_renderer(method: str, reads_name: bool, language: Language = "java") -> VariantRenderer:
    """Return the renderer for the result of `build_tree`."""
    tree = build_tree(method, reads_name, language)
    return VariantRenderer(method, reads_name, tree, _CLASSES[language][1]())
