"""The rules that compare a method's name with its code, and need no model."""

import re
from collections import Counter
from collections.abc import Callable, Collection

from tree_sitter import Node

from ..common.english import stem_word
from ..syntax.parser import get_code_children
from ..syntax.subtokens import Subtokens, get_first_subtoken, get_stems, get_subtokens
from .antonyms import is_negation
from .findings import Finding, RuleId
from .method_view import MethodView, strip_field_prefix

_PROCESS_STEMS = get_stems(
    "start load initialize init connect finish complete build run prepare show"
)
_ASSERTION_CLASS = re.compile(
    r"Assert|Subject|Check|Valid|Precondition|Require|Ensure|Verif|Expect"
)
_NEGATING_CLASS = re.compile(r"(?i)not(?![a-z])|Not[A-Z]|negat|inver|complement|revers|opposite")
_VALUE_TYPE = re.compile(r"(?i)boolean|byte|short|int|integer|long|float|double|char|string")
_ABSENCE_TEST = re.compile(
    r"(?P<subject>[\w.()]+?)(?:\.isEmpty\(\)|(?:\.size\(\))? (?P<operator>==|!=|>) (?:null|0))"
)
_QUANTITY_STEMS = get_stems("size length count")
_NON_BINDING_ANNOTATIONS = frozenset({"SuppressWarnings", "SuppressLint", "VisibleForTesting"})
_BOOKKEEPING_STEMS = get_stems(
    "add remove delete pending change ignore exclude free pool dirty missing skip black to"
)
_CONTAINER_STEMS = get_stems("list set map cache queue")
_ADDING_VERBS = frozenset({"add", "append", "put", "insert", "push", "emplace"})
_REMOVING_VERBS = frozenset({"remove", "delete", "clear", "pop", "erase", "discard"})
_BULK_ADDITIONS = ("addAll", "putAll", "extend", "update")


def check_wrong_field(method: MethodView) -> str | None:
    verb, *rest = method.subtokens
    if verb not in ("get", "is", "set") or not (expected := method.find_field(tuple(rest))):
        return None
    name, (field, field_type) = method.function.name, expected
    if verb != "set":
        returned = {method.get_field_name(value) for value in _find_returned_values(method)}
        is_accessor = method.has_type(method.return_type, field_type)
        if is_accessor and len(returned) == 1 and not method.uses_field(field):
            other = returned.pop()
            if other and _is_unrelated(method, other, field):
                return f"`{name}` returns `{other}`, not the field `{field}`"
        return None
    if len(method.parameters) != 1 or not method.has_type(method.parameters[0][0], field_type):
        return None
    parameter, targets = method.parameters[0][1], list[str]()
    for left, right in method.iter_assignments():
        target = method.get_field_name(left)
        is_same_variable = method.get_text(left) == method.get_text(right) == parameter
        if is_same_variable or target == method.get_field_name(right) == field:
            return (
                f"`{name}` assigns `{method.get_text(right)}` to itself, and never sets the field"
            )
        # A conditional assignment next to other uses of the parameter is one case of several.
        is_main_use = _is_unconditional(method, right) or len(method.find_uses(parameter)) == 1
        if target and method.get_text(right) == parameter and is_main_use:
            targets.append(target)
    delegates = False
    for call in method.find_nodes(method.kinds.call):
        callee, arguments = _get_callee(method, call), _get_arguments(method, call)
        delegates |= get_first_subtoken(callee) == "set" and parameter in arguments
        target = method.get_field_name(method.split_call(call)[0])
        if target and callee in _BULK_ADDITIONS and arguments == [parameter]:
            targets.append(target)
    if (
        len(targets) == 1
        and _is_unrelated(method, targets[0], field)
        and not method.uses_field(field)
        and not delegates
    ):
        return f"`{name}` sets `{targets[0]}`, not the field `{field}`"
    return None


def check_inverted_boolean(method: MethodView) -> str | None:
    if _NEGATING_CLASS.search(method.function.class_name):
        return None
    if method.subtokens[0] not in ("is", "get", "has"):
        return _check_inverted_assignment(method)
    values = _find_returned_values(method)
    is_boolean = method.return_type in ("boolean", "Boolean")
    if is_boolean and len(values) == 1 and _is_inverted_result(method, values[0]):
        return f"`{method.function.name}` returns `{method.get_text(values[0])}`"
    return None


def check_prefix_mismatch(method: MethodView) -> str | None:
    name, (verb, *rest) = method.function.name, method.subtokens
    if not method.statements:
        return None
    if verb in ("get", "is", "has") and rest and method.return_type == "void":
        # A result can also go to an output parameter, a callback, a framework or an exception.
        has_output = any(_may_be_output(method, *parameter) for parameter in method.parameters)
        is_plain = _NON_BINDING_ANNOTATIONS.issuperset(method.function.annotations)
        if method.find_nodes(method.kinds.throw):
            is_plain &= verb == "get" and _assigns_field(method)
        is_assertion = verb != "get" and _ASSERTION_CLASS.search(method.function.class_name)
        has_second_verb = "and" in rest
        is_mismatch = is_plain and not (has_output or is_assertion or has_second_verb)
        return f"`{name}` returns nothing" if is_mismatch else None
    if verb in ("is", "has") and rest and method.return_type in ("int", "long"):
        # Returning literals is the C convention for a boolean or a three-valued result.
        for value in _find_returned_values(method):
            text = method.get_text(value)
            if value.type != method.kinds.conditional and get_stems(text) & _QUANTITY_STEMS:
                return f"`{name}` returns the number `{text}`, not a boolean"
    for verbs, opposites in ((_ADDING_VERBS, _REMOVING_VERBS), (_REMOVING_VERBS, _ADDING_VERBS)):
        if verb in verbs and (call := _find_opposite_call(method, verbs, opposites)):
            return f"`{name}` does the opposite: it calls `{method.get_text(call)}`"
    return None


def check_near_override(method: MethodView) -> str | None:
    if (expected := method.find_missed_override()) is None:
        return None
    name = method.function.name
    if expected.endswith(")"):  # The name is right, and the parameter types are not.
        name += f"({', '.join(parameter_type for parameter_type, _ in method.parameters)})"
    return f"`{name}` does not override `{expected}`"


CODE_RULES: dict[RuleId, Callable[[MethodView], str | None]] = {
    "inverted-boolean": check_inverted_boolean,
    "wrong-field": check_wrong_field,
    "near-override": check_near_override,
    "prefix-mismatch": check_prefix_mismatch,
}
"""Each check returns the evidence, or None."""


def check_code(method: MethodView, rules: Collection[RuleId]) -> Finding | None:
    """Return the finding of the first of `CODE_RULES` that is in `rules` and has one."""
    for rule, check in CODE_RULES.items() if method.subtokens else ():
        if rule in rules and (message := check(method)):
            return Finding(rule, method.function, message)
    return None


def _is_inverted_result(method: MethodView, value: Node) -> bool:
    """Whether the accessor `method` returns `value`, which is the opposite of its name."""
    verb, claimed = method.subtokens[0], method.subtokens[1:]
    operand, is_negated = _strip_negation(method, value)
    if absence := _ABSENCE_TEST.fullmatch(method.get_condition_text(operand)):
        is_absent = (absence["operator"] in (None, "==")) != is_negated
        subject = get_stems(absence["subject"]) - get_stems("m this get")
        subject_words = strip_field_prefix(absence["subject"].removeprefix("this."))
        # `hasCosts` tests `costsByEdge`, and `isRegistered` tests `registeredDriver`.
        is_prefix = bool(claimed) and subject_words[: len(claimed)] == claimed
        is_subset = bool(subject) and subject <= {*map(stem_word, claimed)}
        if (verb == "has" and (is_subset or is_prefix)) or (
            verb == "is" and is_prefix and claimed[-1].endswith("ed")
        ):
            return is_absent and not {"no", "null", "empty", "zero"} & {*claimed}
        if claimed == ("empty",) and absence["operator"]:
            return not is_absent and bool(get_stems(absence[0]) & _QUANTITY_STEMS)
    state = strip_field_prefix(_get_state_name(method, operand) or "")
    if state[:1] == ("get",):
        state = state[1:]
    return _compare_states(method.subtokens if verb == "has" else claimed, state) is is_negated


def _check_inverted_assignment(method: MethodView) -> str | None:
    verb = method.subtokens[0]
    assignments = [
        (field, right)
        for left, right in method.iter_assignments()
        if (field := method.get_field_name(left))
    ]
    counts = Counter(field for field, _ in assignments)
    for field, value in assignments:
        operand, is_negated = _strip_negation(method, value)
        state = strip_field_prefix(field)
        if verb == "set" and [name for _, name in method.parameters] == [method.get_text(operand)]:
            claimed = strip_field_prefix("_".join(method.subtokens[1:]))
        elif not method.parameters and value.type in ("true", "false"):
            claimed, is_negated = _get_claimed_state(method, state), value.type == "false"
            # `load` clears `loaded` before it starts work.
            is_reset = len(method.statements) > 1 and stem_word(verb) in _PROCESS_STEMS
            # `stop` clears the request flag `stop`, but a builder's `internal` sets `internal`.
            is_request = (
                method.subtokens == state
                and method.return_type.rstrip("*") != method.function.class_name
            )
            is_exception = not _is_unconditional(method, value) and not is_negated
            if (is_negated and is_reset) or is_request or is_exception:
                continue
        else:
            continue
        if _compare_states(claimed, state) is is_negated and counts[field] == 1:
            return f"`{method.function.name}` sets `{field}` to `{method.get_text(value)}`"
    return None


def _get_claimed_state(method: MethodView, state: Subtokens) -> Subtokens:
    """Return the words of the name that tell `state`: `markPaused` and `pauseAll` tell `paused`."""
    verb, rest = method.subtokens[:1], method.subtokens[1:]
    if verb in (("set",), ("mark",), ("on",), ("maybe",)):
        return tuple(word for word in rest if word != "as")
    is_participle = len(state) == 1 and state[0].endswith("ed")
    return verb if is_participle and stem_word(verb[0]) == stem_word(state[0]) else verb + rest


def _assigns_field(method: MethodView) -> bool:
    return any(method.get_field_name(left) for left, _ in method.iter_assignments())


def _may_be_output(method: MethodView, parameter_type: str, name: str) -> bool:
    """Whether the body can write to the parameter `name`, or hands it to code that can."""
    if _VALUE_TYPE.fullmatch(parameter_type):
        return False
    uses = method.find_uses(name)
    for use in uses:
        parent = use.parent
        # Outside Java, the receiver is in a member access, which is the callee.
        if parent and (outer := parent.parent) and outer.child_by_field_name("function") == parent:
            parent = outer
        call = parent.parent if parent and parent.type == "argument_list" else parent
        verb = get_first_subtoken(_get_callee(method, call)) if call else ""
        read_only_verbs = ("is", "has", "get") if call == parent else ("remove", "contains")
        if call == parent and call and call.parent and call.parent.type == "expression_statement":
            return True  # A call whose result is discarded has an effect.
        if verb not in read_only_verbs and not (parent and parent.type in method.kinds.binary):
            return True
    return not uses


def _find_opposite_call(
    method: MethodView, verbs: Collection[str], opposites: Collection[str]
) -> Node | None:
    """Return the only call that changes a collection, if its verb is among `opposites`."""
    calls = [
        (call, {*get_subtokens(_get_callee(method, call))})
        for call in method.find_nodes(method.kinds.call)
    ]
    changes = [(call, words) for call, words in calls if words & {*verbs, *opposites, "set"}]
    assigned = (method.get_field_name(left) for left, _ in method.iter_assignments())
    if len(changes) != 1 or not changes[0][1] <= {*opposites, "all", "back", "front"}:
        return None
    [(call, _)] = changes
    receiver = _get_collection_name(method, method.split_call(call)[0])
    # `put(key, null)` and `put(key, count - 1)` remove.
    if receiver is None or re.search(
        r"\b(?:null|nullptr|None)\b|-", " ".join(_get_arguments(method, call))
    ):
        return None
    if any(field not in (None, receiver) for field in assigned):
        return None
    # Adding to `removedItems` or to `changes` is a way to remove an item.
    words = [*method.subtokens[1:], *(word for pair in method.parameters for word in pair)]
    subject = get_stems(" ".join(words))
    qualifiers = [word for word in strip_field_prefix(receiver) if stem_word(word) not in subject]
    is_bookkeeping = any(
        word.endswith("ed") or word.startswith("un") or stem_word(word) in _BOOKKEEPING_STEMS
        for word in qualifiers
    )
    holds_same_items = not is_bookkeeping and (
        bool(get_stems(receiver) & subject) or {*map(stem_word, qualifiers)} <= _CONTAINER_STEMS
    )
    passes_parameter = {name for _, name in method.parameters} & {*_get_arguments(method, call)}
    return call if holds_same_items and (passes_parameter or len(calls) == 1) else None


def _get_collection_name(method: MethodView, receiver: Node | None) -> str | None:
    """Return the name of the field, getter property or parameter that `receiver` refers to."""
    if receiver is None:
        return None
    if (text := method.get_text(receiver)) in (name for _, name in method.parameters):
        return text
    if (callee := _get_callee(method, receiver)).startswith("get"):
        return callee.removeprefix("get") or None
    return method.get_field_name(receiver)


def _get_arguments(method: MethodView, call: Node) -> list[str]:
    return list(map(method.get_text, get_code_children(call.child_by_field_name("arguments"))))


def _is_unrelated(method: MethodView, other: str, field: str) -> bool:
    """Whether the field `other` is neither a constant nor a variant of `field`.

    `cachedSize` is a variant of `size`, unless the class has a separate accessor for it.
    """
    field_stems, other_stems = (
        {*map(stem_word, strip_field_prefix(name))} for name in (field, other)
    )
    accessor = (method.subtokens[0], *strip_field_prefix(other))
    has_accessor = accessor != method.subtokens and method.has_accessor(accessor)
    return not other.isupper() and (has_accessor or not field_stems <= other_stems)


def _find_returned_values(method: MethodView) -> list[Node]:
    statements = method.find_nodes("return_statement")
    return [value for statement in statements for value in get_code_children(statement)]


def _is_unconditional(method: MethodView, value: Node) -> bool:
    """Whether the assignment of `value` is a top-level statement of the body."""
    return value.parent is not None and value.parent.parent in method.statements


def _strip_negation(method: MethodView, expression: Node) -> tuple[Node, bool]:
    is_negated = False
    while expression.type == "parenthesized_expression" or (
        expression.type == method.kinds.negation and expression.children[0].type in ("!", "not")
    ):
        is_negated ^= expression.type == method.kinds.negation
        expression = get_code_children(expression)[0]
    return expression, is_negated


def _get_callee(method: MethodView, expression: Node) -> str:
    is_call = expression.type == method.kinds.call
    return method.get_text(method.split_call(expression)[1]) if is_call else ""


def _get_state_name(method: MethodView, expression: Node) -> str | None:
    """Return the name of the field, or of the method without arguments, that `expression` is."""
    has_arguments = get_code_children(expression.child_by_field_name("arguments"))
    if not has_arguments and _get_callee(method, expression) in ("get", "booleanValue"):
        return method.get_field_name(method.split_call(expression)[0])
    return method.get_field_name(expression) or (
        None if has_arguments else _get_callee(method, expression)
    )


def _compare_states(first: Subtokens, second: Subtokens) -> bool | None:
    """Return True if both names mean the same, False if the opposite, and None if neither."""
    first_stems, second_stems = ({*map(stem_word, name)} for name in (first, second))
    if not first_stems or not second_stems:
        return None
    if first_stems == second_stems:
        return True
    if first_stems ^ second_stems in ({"not"}, {"non"}):
        return False
    if len(first_stems - second_stems) != 1 or len(second_stems - first_stems) != 1:
        return None
    return False if is_negation(*(first_stems ^ second_stems)) else None
