"""Splits a method into the units that Reduce selects."""

from collections.abc import Iterator
from dataclasses import dataclass

from ...syntax.positions import Span
from ..tree import MethodTree, Node, RenderRule, Slot, TokenMask
from .grammar import Grammar


@dataclass(frozen=True)
class Unit:
    """A part of the signature, a simple statement or a control header."""

    node: Node
    token_mask: TokenMask
    spans: list[Span]
    """One span, or several for a discontiguous header such as a `switch` and its labels."""
    is_statement: bool


def find_units(tree: MethodTree, grammar: Grammar) -> list[Unit]:
    """Return the units in source order. The tokens outside every unit are the signature."""
    units: list[Unit] = []
    if tree.root.kind == "ERROR":
        return units
    for child in tree.root.children:
        if child.kind in grammar.statement_containers | grammar.controls:
            units += _find_statement_units(child, tree, grammar)
            continue
        for node in child.children if child.kind == "modifiers" else [child]:
            is_name = node.type_token is not None and node.type_token == tree.name_token
            if is_name or node.kind in grammar.signature_units | {grammar.parameter_list}:
                units.append(Unit(node, node.token_mask, [node.span], is_statement=False))
    return units


def _find_statement_units(body: Node, tree: MethodTree, grammar: Grammar) -> Iterator[Unit]:
    stack = [body]
    while stack:
        node = stack.pop()
        if node.kind in grammar.statement_containers:
            stack += reversed(node.children)
        elif node.kind in grammar.controls:
            header, nested = _split_control(node, grammar)
            assert node.type_token is not None
            token_mask = sum(part.token_mask for part in header) | 1 << node.type_token
            spans = sorted([tree.spans[node.type_token], *(part.span for part in header)])
            yield Unit(node, token_mask, _merge_spans(spans, nested), is_statement=True)
            stack += reversed(nested)
        else:
            yield Unit(node, node.token_mask, [node.span], is_statement=True)


def _split_control(control: Node, grammar: Grammar) -> tuple[list[Node], list[Node]]:
    """Return the header nodes of a control statement, and its nested statements."""
    header: list[Node] = []
    nested: list[Node] = []
    stack = [(child, False) for child in reversed(control.children)]
    while stack:
        node, is_nested = stack.pop()
        if node.kind in grammar.statement_containers:
            stack += ((child, True) for child in reversed(node.children))
        elif node.kind in grammar.labels or not (
            is_nested
            or node.slot in (Slot.BODY, Slot.STATEMENT)
            or node.render_rule is RenderRule.BRANCH
        ):
            header.append(node)
        else:
            nested.append(node)
    return header, nested


def _merge_spans(spans: list[Span], separators: list[Node]) -> list[Span]:
    """Merge consecutive `spans`, except where one of `separators` starts between them."""
    starts = iter(node.span.start for node in separators)
    next_separator = next(starts, None)
    merged = spans[:1]
    for span in spans[1:]:
        is_separated = False
        while next_separator is not None and next_separator < span.start:
            is_separated, next_separator = True, next(starts, None)
        if is_separated:
            merged.append(span)
        else:
            merged[-1] = Span(merged[-1].start, max(span.end, merged[-1].end))
    return merged
