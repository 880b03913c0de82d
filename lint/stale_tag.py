"""The rule for doc tags that no longer fit the signature."""

import ast
import re
import warnings
from collections.abc import Iterator
from dataclasses import replace

import docstring_parser

from ..syntax.doc_tags import DocTag, parse_doc_tags
from ..syntax.edits import Edit
from ..syntax.functions import Function
from ..syntax.positions import Span
from ..syntax.signature import Signature, parse_signature
from .findings import Finding, Fix

# Without resolving types, only these are known to need a `throws` clause.
_CHECKED_EXCEPTIONS = frozenset(
    "IOException FileNotFoundException UnsupportedEncodingException MalformedURLException "
    "InterruptedException ExecutionException SQLException URISyntaxException "
    "ClassNotFoundException CloneNotSupportedException NoSuchMethodException "
    "NoSuchFieldException IllegalAccessException InstantiationException "
    "GeneralSecurityException NoSuchAlgorithmException NamingException ServletException "
    "SAXException XMLStreamException Exception Throwable".split()
)
_TRANSPARENT_DECORATORS = {"staticmethod", "classmethod", "abstractmethod", "override", "property"}
_DESCRIBES_NO_VALUE = re.compile(r"(?i)\W*(?:returns?\W+)?(?:void|nothing|none|no |n/a|$)")
_UNNAMED_PARAMETER = re.compile(r"[(,]\s*(?:const\s+)?[\w:<>]+[\s*&]*(?:/\*.*?\*/\s*)?[,)=]|\.\.\.")


def find_doc_start(text: str, function: Function) -> int | None:
    """Return the offset of the doc comment in the file `text`, unless it is in another file."""
    if function.doc is None:
        return None
    if function.doc in function.text:
        return function.start + function.text.index(function.doc)
    start = text.rfind(function.doc, 0, function.start)
    return start if start >= 0 else None


def check_tags(text: str, function: Function) -> Iterator[Finding]:
    """Yield a finding for each stale tag of `function`, which is in the file `text`."""
    doc_start = find_doc_start(text, function)
    if doc_start is None or function.doc is None or function.has_syntax_error:
        return
    if function.language == "python":
        yield from _check_docstring(function, function.doc, doc_start)
    elif tags := parse_doc_tags(function.doc):
        declaration = text[function.start - function.prefix_length : function.end]
        # A declaration is parsed as a definition with an empty body.
        definition = re.sub(r"(?:=\s*(?:0|default|delete)\s*)?;\Z", "{}", declaration)
        signature = parse_signature(replace(function, text=definition))
        for tag in tags:
            if problem := _find_problem(function, signature, tag, tags):
                span = Span(doc_start + tag.span.start, doc_start + tag.span.end)
                fix = _create_fix(text, span, signature, tag, tags)
                yield Finding("stale-tag", function, problem, fix, doc_span=span)


def _find_problem(
    function: Function, signature: Signature, tag: DocTag, tags: list[DocTag]
) -> str | None:
    name, is_cpp = function.name, function.language == "cpp"
    header = function.text[: function.name_start - function.start]
    if tag.kind == "return":
        description = (function.doc or "")[tag.name_span.end : tag.span.end]
        is_void = re.search(r"\bvoid\s+(?:[\w<>]+::)*\Z", header) and not signature.returns
        if is_void and not _DESCRIBES_NO_VALUE.match(description):
            return f"`@return` describes a value, but `{name}` returns `void`"
    elif tag.kind == "exception":
        if not is_cpp and not signature.exceptions and tag.name in _CHECKED_EXCEPTIONS:
            return f"`{name}` does not declare the documented `{tag.name}`"
    elif tag.name and tag.name not in (*signature.parameters, *signature.type_parameters):
        parameter_list = function.text[function.name_end - function.start :].partition("{")[0]
        # A C++ tag may describe an unnamed parameter, or one of the class's template.
        if is_cpp and (
            _UNNAMED_PARAMETER.search(parameter_list)
            if tag.kind == "parameter"
            else not signature.type_parameters
        ):
            return None
        kind = "parameter" if tag.kind == "parameter" else "type parameter"
        return f"`{name}` has no {kind} `{tag.name}`{_list_undocumented(signature, tag, tags)}"
    return None


def _find_undocumented(signature: Signature, tag: DocTag, tags: list[DocTag]) -> list[str]:
    names = signature.parameters if tag.kind == "parameter" else signature.type_parameters
    return [name for name in names if all(other.name != name for other in tags)]


def _list_undocumented(signature: Signature, tag: DocTag, tags: list[DocTag]) -> str:
    names = _find_undocumented(signature, tag, tags)
    return f"; `{names[0]}` is undocumented" if len(names) == 1 else ""


def _create_fix(
    text: str, span: Span, signature: Signature, tag: DocTag, tags: list[DocTag]
) -> Fix | None:
    """Rename the tag if one parameter lacks a tag; remove it if none does."""
    is_parameter = tag.kind in ("parameter", "type-parameter")
    undocumented = _find_undocumented(signature, tag, tags) if is_parameter else []
    if not undocumented:
        # Removing from the end of the previous text takes the tag's line break and margin too.
        start = len(text[: span.start].rstrip(" \t").removesuffix("*").removesuffix("///").rstrip())
        is_own_line = re.search(r"[\r\n]", text[start : span.start])
        return Fix("Remove the tag", Edit(start if is_own_line else span.start, span.end, ""))
    declared = (*signature.parameters, *signature.type_parameters)
    stale_count = sum(other.kind == tag.kind and other.name not in declared for other in tags)
    if len(undocumented) > 1 or stale_count > 1:
        return None
    start = text.index(tag.name, span.start + tag.name_span.start - tag.span.start)
    edit = Edit(start, start + len(tag.name), undocumented[0])
    return Fix(f"Change the tag to `{undocumented[0]}`", edit)


def _check_docstring(function: Function, doc: str, doc_start: int) -> Iterator[Finding]:
    """Check Google, NumPy, Sphinx or Epydoc sections. A decorator may change the signature."""
    if not _TRANSPARENT_DECORATORS.issuperset(function.annotations) or ":" not in doc:
        return
    definition = _parse_definition(function)
    if definition is None or definition.args.kwarg or definition.args.vararg:
        return
    parameters = [node.arg for node in ast.walk(definition.args) if isinstance(node, ast.arg)]
    try:
        docstring = docstring_parser.parse(ast.get_docstring(definition) or "")
    except docstring_parser.ParseError, IndexError:
        return
    documented = [
        name.strip()
        for section in docstring.params
        if section.args[0] not in ("attribute", "ivar", "cvar", "var")
        for name in section.arg_name.split(",")
    ]
    undocumented = [name for name in parameters if name not in (*documented, "self", "cls")]
    stale = [name for name in documented if name.isidentifier() and name not in parameters]
    for name in stale:
        match = re.search(rf"(?m)(?:^[ \t]*|[:@]\w+ (?:[^:\n]* )?)({name})(?=\s*[:(]|$)", doc)
        if match is None or name == "self" or name[0].isupper():  # A continuation line, or a type.
            continue
        span = Span(doc_start + match.start(1), doc_start + match.end(1))
        message, fix = f"`{function.name}` has no parameter `{name}`", None
        if len(stale) == len(undocumented) == 1:
            message += f"; `{undocumented[0]}` is undocumented"
            fix = Fix(f"Change the name to `{undocumented[0]}`", Edit(*span, undocumented[0]))
        yield Finding("stale-tag", function, message, fix, doc_span=span)


def _parse_definition(function: Function) -> ast.FunctionDef | ast.AsyncFunctionDef | None:
    # Without decorators the text starts at `def`, so the body's indentation does not matter.
    start = re.search(r"(?:async\s+)?def\s", function.text)
    try:
        with warnings.catch_warnings(action="ignore"):
            definition = ast.parse(function.text[start.start() if start else 0 :]).body[0]
    except SyntaxError, ValueError, RecursionError, MemoryError:
        return None
    return definition if isinstance(definition, ast.FunctionDef | ast.AsyncFunctionDef) else None
