"""A Java method's abstract syntax tree, in flat lists."""

from typing import NamedTuple

from ...syntax.java.masking import mask_method_name
from ...syntax.parser import get_node_text, parse
from .encoding import hash_to_bucket
from .vocabulary import NODE_LABEL_BUCKETS

_NODES_PER_LEAF = 3
_OPERATIONS = frozenset({"binary_expression", "unary_expression", "assignment_expression"})


class JavaAst(NamedTuple):
    """Nodes are numbered in source order, a parent before its children."""

    labels: list[int]
    """A nonzero hash bucket of each node's type, operator and field name."""
    parents: list[int]
    """The index of each node's parent, or -1 for the root."""
    leaves: dict[int, str]
    """The text of each leaf, by node index."""
    is_truncated: bool


def build_java_ast(method: str, max_leaves: int) -> JavaAst:
    """Return the tree of `method` with its name masked, truncated to `max_leaves` leaves.

    Punctuation and keywords that the node type implies are omitted.
    """
    text = mask_method_name(method)
    cursor = parse(text, "java").walk()
    labels: list[int] = []
    parents: list[int] = []
    leaves: dict[int, str] = {}
    ancestors = [(-1, "")]
    while (node := cursor.node) is not None:
        parent, parent_type = ancestors[-1]
        if (node.is_named and not node.is_missing) or parent_type == "modifiers":
            if len(leaves) == max_leaves or len(labels) == _NODES_PER_LEAF * max_leaves:
                return JavaAst(labels, parents, leaves, True)
            node_type = node.type
            operator = node.child_by_field_name("operator") if node_type in _OPERATIONS else None
            labels.append(
                hash_to_bucket(
                    1,
                    NODE_LABEL_BUCKETS,
                    node_type,
                    operator.type if operator else "",
                    cursor.field_name,
                )
            )
            parents.append(parent)
            is_inner = node_type == "modifiers" or (
                node.named_child_count and node_type != "string_literal"
            )
            if is_inner and cursor.goto_first_child():
                ancestors.append((len(labels) - 1, node_type))
                continue
            leaves[len(labels) - 1] = get_node_text(node, text)
        while not cursor.goto_next_sibling():
            if not cursor.goto_parent():
                return JavaAst(labels, parents, leaves, False)
            ancestors.pop()
    return JavaAst(labels, parents, leaves, False)
