"""Completes a doc comment with tag descriptions that follow from names, types and conditions."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from .doc_formatter import DocComment
from .facts.analysis import find_facts
from .facts.exceptions import ALWAYS
from .functions import Function
from .java.masking import METHOD_NAME_TOKEN
from .python.docstring_parts import parse_header
from .signature import parse_signature
from .subtokens import PREDICATE_VERBS, split_lowercase, split_subtokens
from .support import get_support
from .tokens import Token

_BOOLEAN_TYPES = ("boolean", "Boolean", "bool")
_PRIMITIVE_KINDS = ("primitive_type", "boolean_type", "void_type")
_PRIMITIVE_PARENTS = ("integral_type", "floating_point_type", "sized_type_specifier")
_MIN_DESCRIPTIVE_LENGTH = 3
# These do not make a noun phrase after "the".
_FUNCTION_WORDS = frozenset(
    "from to by of for in on at as with and or if other that all it is has when where what".split()
)
# A boolean whose name is one of these verbs and an object, as `useCache` is, requests that action.
_OPTION_VERBS = frozenset(
    "add allow create disable enable exclude follow ignore include keep load preserve remove show "
    "skip use".split()
)
_PARTICIPLE = re.compile(r"\w{2,}[^e]ed")
_ABBREVIATIONS = {
    "arg": "argument",
    "args": "arguments",
    "buf": "buffer",
    "clazz": "class",
    "cls": "class",
    "cmd": "command",
    "ctx": "context",
    "dest": "destination",
    "dir": "directory",
    "dst": "destination",
    "env": "environment",
    "id": "ID",
    "idx": "index",
    "kwargs": "keyword arguments",
    "len": "length",
    "msg": "message",
    "obj": "object",
    "param": "parameter",
    "params": "parameters",
    "pos": "position",
    "req": "request",
    "src": "source",
    "str": "string",
    "url": "URL",
    "val": "value",
}
_TYPE_PARAMETERS = {"K": "the key type", "V": "the value type", "E": "the element type"}
_DECLARED_EXCEPTIONS = {
    "IOException": "if an I/O error occurs",
    "InterruptedException": "if the thread is interrupted",
    "SQLException": "if a database error occurs",
    "TimeoutException": "if the operation times out",
}
_ANY_EXCEPTION = "if the operation fails"
_VARIADIC_PARAMETERS = {
    "*": "additional positional arguments",
    "**": "additional keyword arguments",
}
_PREDICATE_SUMMARY = re.compile(
    r"(?:Returns?(?: true)?|Checks?|Tests?|Determines?) (?:if|whether) ([^,`]+)\."
)
_GETTER_SUMMARY = re.compile(r"(?:Returns?|Gets?) ((?:the|an?) [^,`]+)\.")
_VARIADIC_NAME = re.compile(r"_?(?:a|k|kw|kwds?|(?:kw|k)?args)")


def create_tagged_comment(
    text: str, function: Function, summary: str, parameters: Mapping[str, str], returns: str | None
) -> DocComment:
    """Return a comment with a description for every tag of `function`, which is in the file `text`.

    The descriptions in `parameters` and `returns` take precedence over those derived from names,
    but not over a result that `find_facts` describes.
    """
    if function.language == "python":
        return _create_docstring(function, summary, parameters, returns)
    # The prefix of a friend function holds its template parameters.
    declaration = text[function.start - function.prefix_length : function.end]
    signature = parse_signature(replace(function, text=declaration))
    tokens = get_support(function.language).mask_name(function.text)[1]
    texts = [token.text for token in tokens]
    name_index = texts.index(METHOD_NAME_TOKEN) if METHOD_NAME_TOKEN in texts else 0

    def describe_parameter(name: str) -> str:
        is_declared = name in texts[name_index:] and name not in function.record_components
        index = texts.index(name, name_index) if is_declared else 0
        return parameters.get(name) or _describe_variable(name, _find_type(tokens, index))

    facts = find_facts(function)
    if signature.returns:
        result_type = _find_type(tokens, name_index)
        returns = (
            facts.result
            or returns
            or _extract_result(summary, result_type)
            or _describe_result(function, texts, result_type)
        )
        if (case := facts.special_case) and not re.search(r", or | if ", returns):
            returns = f"{returns}, or {case.describe()}"
    exceptions = {
        name: _DECLARED_EXCEPTIONS.get(name.rpartition(".")[2], _ANY_EXCEPTION)
        for name in signature.exceptions
    }
    for name, condition in facts.exceptions.items():
        # Library calls may throw a standard exception too. Another may have this one cause.
        is_partial = exceptions.get(name, _ANY_EXCEPTION) != _ANY_EXCEPTION and condition != ALWAYS
        exceptions[name] = f"{condition}, or {exceptions[name]}" if is_partial else condition
    return DocComment(
        summary,
        {name: _describe_type_parameter(name) for name in signature.type_parameters},
        {name: describe_parameter(name) for name in signature.parameters},
        returns if signature.returns else None,
        exceptions,
        " ".join(facts.sentences),
    )


def _create_docstring(
    function: Function, summary: str, parameters: Mapping[str, str], returns: str | None
) -> DocComment:
    """Describe every parameter, but the result only if the model does: no tool requires it."""
    header = parse_header(function.text)
    descriptions: dict[str, str] = {}
    for name, (asterisks, annotation, is_boolean) in header.parameters.items():
        if asterisks and _VARIADIC_NAME.fullmatch(name):
            descriptions[name] = _VARIADIC_PARAMETERS[asterisks]
        else:
            type_name = annotation if annotation.isidentifier() else ""
            derived = _describe_variable(name, "bool" if is_boolean else type_name)
            descriptions[name] = parameters.get(name) or derived
    is_property = any(name.endswith("property") for name in function.annotations)
    has_result = header.returns and not is_property
    return DocComment(summary, parameters=descriptions, returns=returns if has_result else None)


def _find_type(tokens: Sequence[Token], index: int) -> str:
    """Return the simple name of the type before the name at `index`, or "array", or ""."""
    depth = 0
    for token in reversed(tokens[:index]):
        if token.parent in ("type_arguments", "template_argument_list"):
            depth += (token.text == ">") - (token.text == "<")
        elif depth:
            continue
        elif token.text in ("]", "..."):
            return "array"
        elif token.text in (",", "("):
            break
        elif token.kind in ("type_identifier", *_PRIMITIVE_KINDS) or (
            token.parent in _PRIMITIVE_PARENTS
        ):
            return token.text
    return ""


def _to_words(identifier: str) -> str:
    """Return `maxURLLen` as "max URL length"."""
    subtokens = split_subtokens(identifier.lower() if "_" in identifier else identifier)
    return " ".join(
        word if word.isupper() and len(word) > 1 else _ABBREVIATIONS.get(word.lower(), word.lower())
        for word in subtokens
    )


def _is_noun_phrase(identifier: str) -> bool:
    words = _to_words(identifier).split()
    return (
        bool(words)
        and _FUNCTION_WORDS.isdisjoint((words[0], words[-1]))
        and not _PARTICIPLE.fullmatch(words[-1])
        and (max(map(len, words)) >= _MIN_DESCRIPTIVE_LENGTH or words == ["ID"])
    )


def _is_class_name(type_name: str) -> bool:
    """An all-caps name is a type parameter or a C++ macro."""
    return type_name[:1].isupper() and not type_name.isupper()


def _describe_variable(name: str, type_name: str) -> str:
    if type_name in _BOOLEAN_TYPES:
        verb, _, target = _to_words(name).partition(" ")
        is_action = verb in _OPTION_VERBS and _is_noun_phrase(target.replace(" ", "_"))
        return f"whether to {verb} {target}" if is_action else f"the {name} flag"
    type_words = split_lowercase(type_name)
    if (
        len(name) >= _MIN_DESCRIPTIVE_LENGTH
        and name not in type_words
        and any(word.startswith(name) for word in type_words[-1:])
    ):
        return f"the {_to_words(type_name)}"  # The name abbreviates the type, as `iter` does.
    if _is_noun_phrase(name):
        return f"the {_to_words(name)}"
    if _is_class_name(type_name) or type_name == "array":
        # The name distinguishes parameters of the same type.
        noun = _to_words(type_name)
        return f"the other {noun}" if name == "other" else f"the {noun} passed as {name}"
    return f"the value of {name}"


def _extract_result(summary: str, type_name: str) -> str | None:
    """Return the part of `summary` that describes the result, if it has one."""
    if type_name in _BOOLEAN_TYPES:
        match = _PREDICATE_SUMMARY.fullmatch(summary)
        return match and f"whether {match[1]}"
    match = _GETTER_SUMMARY.fullmatch(summary)
    return match and match[1]


def _describe_result(function: Function, tokens: Sequence[str], type_name: str) -> str:
    """`tokens` are the texts of the function's tokens."""
    results = [
        tokens[index + 1 : index + 4] for index, text in enumerate(tokens) if text == "return"
    ]
    if results and all("".join(result).startswith(("this;", "*this;")) for result in results):
        return "this object"
    verb, *rest = split_lowercase(function.name) or [""]
    if type_name in _BOOLEAN_TYPES:
        if verb == "is" and len(rest) == 1 and "()" in function.text.partition("{")[0]:
            return f"whether it is {rest[0]}"
        return "the result of the check" if verb in PREDICATE_VERBS else "the boolean result"
    subject = re.sub(r"^[gG]et_?", "", function.name)
    if verb == "get" and _is_noun_phrase(subject):
        return f"the {_to_words(subject)}"
    return f"the resulting {_to_words(type_name)}" if _is_class_name(type_name) else "the result"


def _describe_type_parameter(name: str) -> str:
    noun = re.sub(r"^T(?=[A-Z][a-z])|(?<=[a-z])(?:T|Type)$", "", name)
    if len(noun) >= _MIN_DESCRIPTIVE_LENGTH and noun != "Type":
        return f"the {_to_words(noun)} type"
    return _TYPE_PARAMETERS.get(name, f"the type parameter {name}")
