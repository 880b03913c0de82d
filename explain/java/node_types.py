"""Groups of tree-sitter Java node types, and how the explainer renders each type."""

from ...syntax.java.masking import MASK_TOKEN
from ..rendering.fragments import FragmentKind
from ..rendering.grammar import Grammar, parse_kinds
from ..tree import RenderRule

NAMES = parse_kinds("identifier type_identifier underscore_pattern")
NUMBERS = parse_kinds(
    "decimal_integer_literal hex_integer_literal octal_integer_literal binary_integer_literal "
    "decimal_floating_point_literal hex_floating_point_literal"
)
VALUES = parse_kinds("string_literal character_literal true false null_literal this")
LEAVES = (
    NAMES
    | NUMBERS
    | VALUES
    | parse_kinds("super void_type integral_type floating_point_type boolean_type dimensions")
)
TYPES = parse_kinds("generic_type array_type annotated_type wildcard")
ANNOTATIONS = parse_kinds("annotation marker_annotation")

_LISTS = {
    "argument_list": ("(", ", ", ")"),
    "annotation_argument_list": ("(", ", ", ")"),
    "formal_parameters": ("(", ", ", ")"),
    "inferred_parameters": ("(", ", ", ")"),
    "resource_specification": ("(", "; ", ")"),
    "array_initializer": ("{", ", ", "}"),
    "element_value_array_initializer": ("{", ", ", "}"),
    "type_arguments": ("<", ", ", ">"),
    "type_parameters": ("<", ", ", ">"),
    "throws": ("throws ", ", ", ""),
    "catch_type": ("", " | ", ""),
    "modifiers": ("", " ", ""),
}
BLOCKS = parse_kinds("block constructor_body class_body interface_body switch_block")
CONTROLS = parse_kinds(
    "if_statement while_statement do_statement for_statement enhanced_for_statement "
    "synchronized_statement labeled_statement switch_statement try_statement "
    "try_with_resources_statement catch_clause"
)
CLAUSES = parse_kinds("else_clause finally_clause switch_block_statement_group switch_rule")

_OPERATORS = parse_kinds(
    "binary_expression unary_expression update_expression assignment_expression cast_expression "
    "ternary_expression instanceof_expression array_access object_creation_expression "
    "array_creation_expression lambda_expression method_reference class_literal switch_expression"
)
_STATEMENTS = parse_kinds(
    "expression_statement return_statement throw_statement yield_statement assert_statement "
    "break_statement continue_statement"
)

_RENDER_RULES: dict[str, RenderRule] = {
    **dict.fromkeys(LEAVES, RenderRule.LEAF),
    **dict.fromkeys(_LISTS, RenderRule.LIST),
    **dict.fromkeys(BLOCKS, RenderRule.BLOCK),
    **dict.fromkeys(_OPERATORS, RenderRule.OPERATOR),
    **dict.fromkeys(_STATEMENTS | CONTROLS, RenderRule.STATEMENT),
    **dict.fromkeys(CLAUSES, RenderRule.CLAUSE),
    **dict.fromkeys(
        ("parenthesized_expression", "dimensions_expr", "switch_label"), RenderRule.CLAUSE
    ),
    **dict.fromkeys(
        ("field_access", "scoped_type_identifier", "scoped_identifier"), RenderRule.ACCESS
    ),
    **dict.fromkeys(("try_statement", "try_with_resources_statement"), RenderRule.COMPOUND),
    "method_invocation": RenderRule.CALL,
    "local_variable_declaration": RenderRule.DECLARATION,
    "variable_declarator": RenderRule.DECLARATOR,
    "catch_clause": RenderRule.BRANCH,
}

_KINDS_WITH_TYPE_TOKEN = (
    _OPERATORS
    | CONTROLS
    | _STATEMENTS - {"expression_statement"}
    | parse_kinds(
        "field_access method_invocation variable_declarator switch_label argument_list "
        "formal_parameters array_initializer type_arguments throws"
    )
)

_EMPTY_TEXTS = {
    **dict.fromkeys(LEAVES | TYPES | _OPERATORS, MASK_TOKEN),
    **dict.fromkeys(
        parse_kinds(
            "field_access method_invocation scoped_type_identifier scoped_identifier catch_type "
            "variable_declarator parenthesized_expression resource"
        ),
        MASK_TOKEN,
    ),
    **dict.fromkeys(
        ANNOTATIONS
        | CLAUSES
        | _STATEMENTS
        | CONTROLS
        | parse_kinds(
            "modifiers type_parameters type_arguments throws dimensions superclass type_bound "
            "super_interfaces guard annotation_argument_list local_variable_declaration"
        ),
        "",
    ),
    **dict.fromkeys(BLOCKS | {"array_initializer", "element_value_array_initializer"}, "{}"),
    **dict.fromkeys(("argument_list", "formal_parameters"), "()"),
    **dict.fromkeys(("formal_parameter", "record_pattern_component"), f"{MASK_TOKEN} {MASK_TOKEN}"),
}

_FRAGMENT_KINDS = {
    **dict.fromkeys(NAMES | {"field_access", "array_access"}, FragmentKind.VARIABLE),
    **dict.fromkeys(("method_invocation", "object_creation_expression"), FragmentKind.CALL),
    **dict.fromkeys(VALUES | {"class_literal", "parenthesized_expression"}, FragmentKind.PRIMARY),
    **dict.fromkeys(("assignment_expression", "update_expression"), FragmentKind.SIDE_EFFECT),
    **dict.fromkeys(NUMBERS, FragmentKind.OPERATION),
    **dict.fromkeys(
        ("class_declaration", "record_declaration", "enum_declaration", "ERROR"),
        FragmentKind.STATEMENT,
    ),
}

GRAMMAR = Grammar(
    language="java",
    render_rules=_RENDER_RULES,
    empty_texts=_EMPTY_TEXTS,
    fragment_kinds=_FRAGMENT_KINDS,
    lists=_LISTS,
    kinds_with_type_token=_KINDS_WITH_TYPE_TOKEN,
    required_type_tokens={"object_creation_expression": "new", "class_literal": "class"},
    parameter_list="formal_parameters",
    signature_units=ANNOTATIONS | {"throws"},
    controls=CONTROLS,
    statement_containers=CLAUSES | {"block", "switch_block"},
    labels=frozenset({"switch_label"}),
)
