"""Collects the statements that the syntax tree proves about one function."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial

from tree_sitter import Node

from ..cpp.functions import parse_cpp
from ..functions import Function
from ..java.constructors import wrap_in_class
from ..java.methods import CONSTRUCTOR_KINDS
from ..parser import find_descendants, get_code_children, parse
from ..signature import parse_signature
from .effects import describe_delegation, describe_resets, describe_skipped_body
from .exceptions import always_throws, describe_swallowed_exceptions, find_throw_conditions
from .results import (
    BOOLEAN_VALUES,
    SpecialCase,
    describe_expression,
    describe_lazy_initialization,
    describe_ownership,
    find_fallback,
    find_search_miss,
    find_special_case,
    list_results,
)
from .scope import BLOCK_KINDS, CallerScope, unwrap_locks

THIS_RESULT = "this object, for chaining"

_DEFINITION_KINDS = ("method_declaration", "function_definition", *CONSTRUCTOR_KINDS)
_MAX_CACHED_FUNCTIONS = 5000
_MAX_FUNCTION_LENGTH = 20_000


@dataclass(frozen=True)
class Facts:
    sentences: tuple[str, ...] = ()
    """They follow the summary."""
    result: str | None = None
    """A complete description of the result."""
    special_case: SpecialCase | None = None
    """An exception to the usual result."""
    exceptions: Mapping[str, str] = field(default_factory=dict)
    always_throws: bool = False

    @property
    def is_informative(self) -> bool:
        return bool(self.sentences or self.result or self.special_case or self.exceptions)


@lru_cache(maxsize=_MAX_CACHED_FUNCTIONS)
def find_facts(function: Function) -> Facts:
    """Return the facts about a Java method, or the throw conditions of a C++ function."""
    if function.language == "python" or len(function.text) > _MAX_FUNCTION_LENGTH:
        return Facts()
    is_java = function.language == "java"
    text = wrap_in_class(function.text) if is_java else function.text
    root = parse(text, "java") if is_java else parse_cpp(text)
    definition = next(find_descendants(root, _DEFINITION_KINDS), None)
    body = definition and definition.child_by_field_name("body")
    if not definition or not body or body.type not in BLOCK_KINDS or body.has_error:
        return Facts()
    statements, signature = unwrap_locks(get_code_children(body), text), parse_signature(function)
    create_scope = partial(CallerScope, text, function.language, signature.parameters)
    exceptions = find_throw_conditions(create_scope(), statements)
    if not is_java or not statements or always_throws(statements):
        return Facts(exceptions=exceptions, always_throws=always_throws(statements))
    sentences = _describe_effects(create_scope, statements, function, signature.returns)
    facts = Facts()
    if signature.returns:
        result_type = create_scope().get_field_text(definition, "type")
        facts = _describe_result(create_scope, statements, result_type)
    return replace(facts, sentences=(*sentences, *facts.sentences), exceptions=exceptions)


def _describe_effects(
    create_scope: Callable[[], CallerScope],
    statements: Sequence[Node],
    function: Function,
    has_result: bool,
) -> list[str]:
    scope = create_scope()
    # With a result, `find_fallback` says what an exception leads to.
    sentences = [None if has_result else describe_swallowed_exceptions(scope, statements)]
    if len(statements) == 1:
        sentences.append(describe_delegation(scope, statements[0], function.name))
    if not function.is_constructor:
        sentences.append(describe_resets(scope, statements, function.name))
    if not function.is_constructor and not has_result:
        early_exit = find_special_case(create_scope(), statements)
        sentences.append(
            f"Does nothing {early_exit.condition}."
            if early_exit
            else describe_skipped_body(create_scope(), statements)
        )
    return list(filter(None, sentences))


def _describe_result(
    create_scope: Callable[[], CallerScope], statements: Sequence[Node], result_type: str
) -> Facts:
    scope = create_scope()
    results = list_results(statements)
    if results and all(result.type == "this" for result in results):
        return Facts(result=THIS_RESULT) if len(statements) > 1 else Facts()
    if len(results) == len(statements) == 1 and statements[0].type == "return_statement":
        if description := describe_expression(scope, results[0], result_type):
            return Facts(result=description)
        if results[0].type in ("true", "false", "null_literal"):
            return Facts((f"This implementation always returns `{scope.get_text(results[0])}`.",))
        if sentence := describe_ownership(scope, results[0]):
            return Facts((sentence,))
    if sentence := describe_lazy_initialization(scope, statements):
        return Facts((sentence,))
    for find_case in (find_special_case, find_search_miss, find_fallback):
        if case := find_case(create_scope(), statements):
            if case.value not in BOOLEAN_VALUES:
                return Facts(special_case=case)
            # One of many tests in a predicate says little, unless it is a check for null.
            is_useful = case.is_exhaustive or "`null`" in case.condition
            return Facts((f"Returns {case.value} {case.condition}.",) * is_useful)
    if 0 < sum(result.type == "null_literal" for result in results) < len(results):
        return Facts(("The result may be `null`.",))
    return Facts()
