"""Faults to plant in real Java methods, as a programmer makes them by copying or refactoring.

Each mutation returns the edit that plants its fault in `method`, or None if it does not apply.
None of them uses the rules' code.
"""

import re
from collections.abc import Callable

from namelens.engine.parsed_file import ParsedFile
from namelens.syntax.doc_parser import extract_summary
from namelens.syntax.edits import Edit
from namelens.syntax.functions import Function
from namelens.syntax.java.type_declarations import find_enclosing_types
from namelens.syntax.subtokens import get_stems, get_subtokens

type Mutation = Callable[[ParsedFile, Function], Edit | None]

_FIELD = re.compile(
    r"(?:private|protected) (?:final |volatile |transient )*([\w.<>\[\], ?]+) (\w+)\s*[=;]"
)
_OPPOSITE_WORDS = "Width/Height Min/Max First/Last Start/End Left/Right Top/Bottom Input/Output"


def use_other_field(source: ParsedFile, method: Function) -> Edit | None:
    """An accessor uses the next field of the same type."""
    if (fields := _find_accessed_field(source, method)) is None or len(fields) < 2:
        return None
    field, other = fields[:2]
    parameters, body = _split_after_name(method)
    prefix = r"(?<=this\.)" if re.search(rf"\b{field}\b", parameters) else r"(?<!\w)"
    return _replace_body(method, re.sub(rf"{prefix}{field}\b(?!\s*\()", other, body))


def drop_this(source: ParsedFile, method: Function) -> Edit | None:
    """A setter assigns its parameter to itself."""
    if not method.name.startswith("set") or not (fields := _find_accessed_field(source, method)):
        return None
    body = _split_after_name(method)[1]
    return _replace_body(method, re.sub(rf"this\.({fields[0]} = {fields[0]};)", r"\1", body))


def negate_accessor(source: ParsedFile, method: Function) -> Edit | None:
    """A boolean accessor negates the value of its field."""
    if not (fields := _find_accessed_field(source, method)):
        return None
    if not re.search(rf"\bboolean {fields[0]}\b", source.text):
        return None
    pattern = rf"(return (?=(?:this\.)?{fields[0]};)|\b{fields[0]} = (?=(?!true|false)\w+;))"
    return _replace_body(method, re.sub(pattern, r"\1!", _split_after_name(method)[1]))


def negate_predicate(_: ParsedFile, method: Function) -> Edit | None:
    """A one-line predicate on something that its name mentions returns the opposite."""
    body = _split_after_name(method)[1]
    pattern = r"\{\s*return (!?)([\w.]+(?:\(\))?)( [!=]= (?:null|0))?;\s*\}"
    match = re.fullmatch(pattern, body)
    if not match or not re.match("(?:is|has)[A-Z]", method.name):
        return None
    negation, operand, comparison = match.groups()
    is_mentioned = get_stems(operand) & (get_stems(method.name) - get_stems("is has"))
    if not (is_mentioned and (comparison or "(" in operand)):
        return None
    if comparison:
        operator = " ==" if "!" in comparison else " !="
        return _replace_body(method, f"{{ return {operand}{operator}{comparison[3:]}; }}")
    return _replace_body(method, f"{{ return {'' if negation else '!'}{operand}; }}")


def flip_flag(_: ParsedFile, method: Function) -> Edit | None:
    """A method such as `enable` sets the flag that it is named for to the other value."""
    parameters, body = _split_after_name(method)
    matches = list(re.finditer(r"(?<=[{;])\s*(?:this\.)?(\w+) = (true|false);", body))
    if len(matches) != 1 or not parameters.startswith("()"):
        return None
    [match] = matches
    if not get_stems(match[1]) - get_stems("m is") <= get_stems(method.name):
        return None
    value = "false" if match[2] == "true" else "true"
    return _replace_body(method, body[: match.start(2)] + value + body[match.end(2) :])


def name_command_get(source: ParsedFile, method: Function) -> Edit | None:
    """A void command is named like a getter."""
    match = re.fullmatch(r"(?:update|reset|clear|load|remove|init|refresh)([A-Z]\w*)", method.name)
    is_void = re.search(r"\bvoid\s+\Z", _get_header(method))
    return _rename(source, method, f"get{match[1]}") if match and is_void else None


def name_number_has(source: ParsedFile, method: Function) -> Edit | None:
    """A method that returns a count is named like a predicate."""
    match = re.fullmatch(r"get([A-Z]\w*)(?:Count|Size|Length)", method.name)
    is_number = re.search(r"\b(?:int|long)\s+\Z", _get_header(method))
    return _rename(source, method, f"has{match[1]}") if match and is_number else None


def swap_add_and_remove(source: ParsedFile, method: Function) -> Edit | None:
    """`addX` calls `remove` on its collection, or the reverse."""
    verb, body = get_subtokens(method.name)[0], _split_after_name(method)[1]
    opposite = {"add": "remove", "remove": "add"}.get(verb)
    if opposite and source.is_lint_eligible(method) and body.count(f".{verb}(") == 1:
        return _replace_body(method, body.replace(f".{verb}(", f".{opposite}("))
    return None


def misspell_object_method(_: ParsedFile, method: Function) -> Edit | None:
    """A method of `Object` is misspelled, and has no `@Override`."""
    name = {"hashCode": "hashcode", "toString": "tostring", "equals": "equal"}.get(method.name)
    return _drop_override(method, name) if name and method.is_override else None


def narrow_equals(_: ParsedFile, method: Function) -> Edit | None:
    """`equals` takes its own class in place of `Object`."""
    if method.name != "equals" or not method.is_override or not method.class_name:
        return None
    text = method.text.replace("@Override", "").replace("Object", method.class_name, 1)
    return Edit(method.start, method.end, text)


def miscapitalize_override(_: ParsedFile, method: Function) -> Edit | None:
    """Any other override has a capital letter in lower case, and no `@Override`."""
    name = re.sub(r"[A-Z](?=[^A-Z]*\Z)", lambda match: match[0].lower(), method.name)
    is_other = "Override" in method.annotations and method.name not in ("hashCode", "toString")
    return _drop_override(method, name) if is_other and name != method.name else None


def rename_parameter(_: ParsedFile, method: Function) -> Edit | None:
    if not (match := re.search(r"@param\s+(\w+)", method.doc or "")):
        return None
    suffix = method.text[method.name_end - method.start :]
    renamed = re.sub(rf"(?<![\w.]){match[1]}\b", f"{match[1]}Value", suffix)
    return Edit(method.name_end, method.end, renamed) if renamed != suffix else None


def remove_parameter(_: ParsedFile, method: Function) -> Edit | None:
    match = re.search(r"(?:, |(?<=\())[\w.\[\] ]+ (\w+)(?=\))", _split_after_name(method)[0])
    if not match or not re.search(rf"@param\s+{match[1]}\b", method.doc or ""):
        return None
    return Edit(method.name_end + match.start(), method.name_end + match.end(), "")


def return_void(_: ParsedFile, method: Function) -> Edit | None:
    match = re.search(r"(?<=\s)(?!void)[\w.\[\]]+(?=\s+\Z)", _get_header(method))
    if not match or not re.search(r"@return[ \t]+\w", method.doc or ""):
        return None
    return Edit(method.start + match.start(), method.start + match.end(), "void")


def remove_throws(_: ParsedFile, method: Function) -> Edit | None:
    match = re.search(r"throws (\w+)\s*\Z", _split_after_name(method)[0])
    if not match or not re.search(rf"@throws\s+{match[1]}\b", method.doc or ""):
        return None
    return Edit(method.name_end + match.start(), method.name_end + match.end(), "")


def copy_summary(source: ParsedFile, method: Function) -> Edit | None:
    """A method has the doc comment of the preceding one, of which it is a modified copy."""
    index = source.functions.index(method)
    origin = source.functions[index - 1]
    if not index or not method.doc or not origin.doc or origin.name == method.name:
        return None
    summary, own_summary = (extract_summary(item.doc or "", "java") for item in (origin, method))
    is_similar = get_subtokens(origin.name)[0] == get_subtokens(method.name)[0]
    start = source.text.rfind(method.doc, 0, method.start)
    if not is_similar or not summary or summary == own_summary or start < 0:
        return None
    return Edit(start, start + len(method.doc), f"/** {summary}. */")


def swap_name_word(source: ParsedFile, method: Function) -> Edit | None:
    """A word of the name is replaced by its opposite."""
    for pair in _OPPOSITE_WORDS.split():
        for word, opposite in (pair.split("/"), pair.split("/")[::-1]):
            if word.lower() in get_subtokens(method.name)[1:]:
                return _rename(source, method, method.name.replace(word, opposite))
    return None


MUTATIONS: dict[str, list[Mutation]] = {
    "wrong-field": [use_other_field, drop_this],
    "inverted-boolean": [negate_accessor, negate_predicate, flip_flag],
    "prefix-mismatch": [name_command_get, name_number_has, swap_add_and_remove],
    "near-override": [misspell_object_method, narrow_equals, miscapitalize_override],
    "stale-tag": [rename_parameter, remove_parameter, return_void, remove_throws],
    "stale-summary": [copy_summary],
    "misleading-name": [swap_name_word],
}


def _get_header(method: Function) -> str:
    return method.text[: method.name_start - method.start]


def _split_after_name(method: Function) -> tuple[str, str]:
    """Return the text from the name to the body, and the body."""
    parameters, brace, rest = method.text[method.name_end - method.start :].partition("{")
    return parameters, brace + rest


def _replace_body(method: Function, body: str) -> Edit | None:
    old_body = _split_after_name(method)[1]
    return Edit(method.end - len(old_body), method.end, body) if body != old_body else None


def _rename(source: ParsedFile, method: Function, name: str) -> Edit | None:
    """Return None if the name is imposed on `method`, or if the file has `name` already."""
    if not source.is_lint_eligible(method) or any(item.name == name for item in source.functions):
        return None
    return Edit(method.name_start, method.name_end, name)


def _drop_override(method: Function, name: str) -> Edit:
    return Edit(method.start, method.name_end, _get_header(method).replace("@Override", "") + name)


def _find_accessed_field(source: ParsedFile, method: Function) -> list[str] | None:
    """Return the field that an accessor is named for, then the class's others of that type."""
    match = re.fullmatch(r"(?:get|set|is)([A-Z]\w*)", method.name)
    owners = find_enclosing_types(source.types, method.start)
    if not match or not owners:
        return None
    declared = _FIELD.findall(source.text, *owners[-1].span)
    types = {
        name: field_type
        for field_type, name in declared
        if name in owners[-1].fields and "static" not in field_type
    }
    for name, field_type in types.items():
        if name.lower() in (match[1].lower(), f"m{match[1].lower()}"):
            names = [other for other in types if types[other] == field_type]
            return names[names.index(name) :] + names[: names.index(name)]
    return None
