"""Groups of tree-sitter C++ node types, and how the explainer renders each type."""

from ...syntax.java.masking import MASK_TOKEN
from ..rendering.fragments import FragmentKind
from ..rendering.grammar import Grammar, parse_kinds
from ..tree import RenderRule

MACRO, CONDITION = "macro", "preproc_condition"
"""The types of two leaves that the grammar lacks: a macro that it cannot parse, and the condition
of a directive."""

_NAMES = parse_kinds(
    "identifier field_identifier type_identifier namespace_identifier statement_identifier"
)
_VALUES = parse_kinds(
    "string_literal raw_string_literal concatenated_string char_literal true false null this"
)
_NUMBERS = parse_kinds("number_literal user_defined_literal")
_MASKED_LEAVES = (
    _NAMES
    | _VALUES
    | _NUMBERS
    | parse_kinds(
        "primitive_type sized_type_specifier placeholder_type_specifier operator_name "
        f"destructor_name dependent_name gnu_asm_expression {CONDITION}"
    )
)
DIRECTIVES = parse_kinds("preproc_call preproc_def preproc_function_def preproc_include")
_DELETED_LEAVES = DIRECTIVES | parse_kinds(
    "type_qualifier storage_class_specifier virtual_specifier virtual ref_qualifier noexcept "
    "explicit_function_specifier attribute_declaration attribute_specifier requires_clause "
    "ms_declspec_modifier ms_call_modifier throw_specifier"
)
_DELIMITED_LEAVES = {
    "lambda_capture_specifier": "[]",
    "pure_virtual_clause": f"= {MASK_TOKEN};",  # as which `matrix(i) = 0;` parses
}
_LISTS = {
    "argument_list": ("(", ", ", ")"),
    "parameter_list": ("(", ", ", ")"),
    "initializer_list": ("{", ", ", "}"),
    "template_argument_list": ("<", ", ", ">"),
}
_OPERATORS = parse_kinds(
    "binary_expression unary_expression update_expression assignment_expression cast_expression "
    "conditional_expression pointer_expression sizeof_expression new_expression delete_expression "
    "comma_expression co_await_expression"
)
_OPERATORS_WITHOUT_TOKEN = parse_kinds("subscript_expression lambda_expression")
_ACCESSES = parse_kinds("field_expression qualified_identifier")
_CALLS = parse_kinds("call_expression compound_literal_expression")
TEMPLATE_NAMES = parse_kinds("template_type template_function template_method")
_STATEMENTS = parse_kinds(
    "return_statement throw_statement break_statement continue_statement goto_statement "
    "co_return_statement co_yield_statement"
)
CONDITIONALS = parse_kinds("preproc_if preproc_ifdef")
CONDITIONAL_BRANCHES = parse_kinds("preproc_else preproc_elif preproc_elifdef")
_CONTROLS = CONDITIONALS | parse_kinds(
    "if_statement while_statement do_statement for_statement for_range_loop switch_statement "
    "labeled_statement"
)
_BRANCHES = parse_kinds("catch_clause case_statement")
_MASKED_CLAUSES = parse_kinds("parenthesized_expression pointer_declarator reference_declarator")
_DELETED_CLAUSES = CONDITIONAL_BRANCHES | parse_kinds("else_clause init_statement")

GRAMMAR = Grammar(
    language="cpp",
    render_rules={
        **dict.fromkeys(
            _MASKED_LEAVES | _DELETED_LEAVES | _DELIMITED_LEAVES.keys(), RenderRule.LEAF
        ),
        **dict.fromkeys(_LISTS, RenderRule.LIST),
        **dict.fromkeys(_OPERATORS | _OPERATORS_WITHOUT_TOKEN, RenderRule.OPERATOR),
        **dict.fromkeys(_ACCESSES, RenderRule.ACCESS),
        **dict.fromkeys(_CALLS, RenderRule.CALL),
        **dict.fromkeys(_STATEMENTS | _CONTROLS | {"expression_statement"}, RenderRule.STATEMENT),
        **dict.fromkeys(_BRANCHES, RenderRule.BRANCH),
        **dict.fromkeys(
            _MASKED_CLAUSES | _DELETED_CLAUSES | {"condition_clause", "subscript_argument_list"},
            RenderRule.CLAUSE,
        ),
        "compound_statement": RenderRule.BLOCK,
        "try_statement": RenderRule.COMPOUND,
        "declaration": RenderRule.DECLARATION,
        "init_declarator": RenderRule.DECLARATOR,
    },
    empty_texts={
        **dict.fromkeys(
            _MASKED_LEAVES
            | _OPERATORS
            | _OPERATORS_WITHOUT_TOKEN
            | _ACCESSES
            | _CALLS
            | TEMPLATE_NAMES
            | _MASKED_CLAUSES
            | parse_kinds(
                "init_declarator parameter_declaration type_descriptor dependent_type decltype "
                "fold_expression parameter_pack_expansion"
            ),
            MASK_TOKEN,
        ),
        **dict.fromkeys(
            _DELETED_CLAUSES
            | parse_kinds(
                "catch_clause template_argument_list trailing_return_type field_initializer_list"
            ),
            "",
        ),
        **dict.fromkeys(("argument_list", "parameter_list"), "()"),
        **dict.fromkeys(("compound_statement", "initializer_list"), "{}"),
        "condition_clause": f"({MASK_TOKEN})",
        "subscript_argument_list": f"[{MASK_TOKEN}]",
        **_DELIMITED_LEAVES,
    },
    fragment_kinds={
        **dict.fromkeys(_NAMES | TEMPLATE_NAMES | {"subscript_expression"}, FragmentKind.VARIABLE),
        **dict.fromkeys(
            _VALUES | {"parenthesized_expression", "fold_expression"}, FragmentKind.PRIMARY
        ),
        **dict.fromkeys(_NUMBERS, FragmentKind.OPERATION),
        **dict.fromkeys(
            ("assignment_expression", "update_expression", "delete_expression"),
            FragmentKind.SIDE_EFFECT,
        ),
    },
    lists=_LISTS,
    kinds_with_type_token=_OPERATORS
    | _ACCESSES
    | _STATEMENTS
    | _CONTROLS
    | _BRANCHES
    | frozenset(_LISTS)
    | parse_kinds("try_statement init_declarator subscript_argument_list"),
    required_type_tokens={"new_expression": "new", "delete_expression": "delete"},
    parameter_list="parameter_list",
    signature_units=frozenset({"attribute_declaration", "field_initializer_list"}),
    controls=_CONTROLS | _BRANCHES | {"try_statement"},
    statement_containers=CONDITIONAL_BRANCHES | {"compound_statement", "else_clause"},
    labels=frozenset({CONDITION}),
)
