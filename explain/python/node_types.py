"""Groups of tree-sitter Python node types, and how the explainer renders each type."""

from ...syntax.java.masking import MASK_TOKEN
from ..rendering.fragments import DEDENT, INDENT, FragmentKind
from ..rendering.grammar import Grammar, parse_kinds
from ..tree import RenderRule

EMPTY_BLOCK = f"{INDENT}pass{DEDENT}"
F_STRING = "formatted_string"
"""The type of a `string` with interpolations. Any other string is a leaf."""

_NUMBERS = parse_kinds("integer float complex_pattern")
_VALUES = parse_kinds("string true false none ellipsis")
_MASKED_LEAVES = _NUMBERS | _VALUES | {"identifier"}
_DELETED_LEAVES = parse_kinds("pass_statement string_content format_specifier")

DISPLAYS = parse_kinds("list set tuple dictionary")
_COMPREHENSIONS = parse_kinds(
    "list_comprehension set_comprehension dictionary_comprehension generator_expression"
)
_OPERATORS = DISPLAYS | parse_kinds(
    "binary_operator boolean_operator comparison_operator unary_operator not_operator subscript "
    "conditional_expression named_expression lambda await yield assignment augmented_assignment "
    f"{F_STRING}"
)
_STATEMENTS = parse_kinds(
    "return_statement raise_statement assert_statement delete_statement break_statement "
    "continue_statement global_statement nonlocal_statement import_statement import_from_statement"
)
_COMPOUNDS = parse_kinds(
    "if_statement for_statement while_statement try_statement with_statement match_statement"
)
_BRANCHES = parse_kinds("elif_clause except_clause case_clause")
_STATEMENT_CLAUSES = parse_kinds("else_clause finally_clause")
_MASKED_CLAUSES = parse_kinds(
    "parenthesized_expression expression_list pattern_list tuple_pattern list_pattern type "
    "as_pattern as_pattern_target with_clause with_item dotted_name aliased_import"
)
_CLAUSES = (
    _MASKED_CLAUSES
    | _STATEMENT_CLAUSES
    | parse_kinds(
        "pair slice list_splat dictionary_splat list_splat_pattern keyword_argument interpolation "
        "for_in_clause if_clause relative_import"
    )
)
_LISTS = {
    "argument_list": ("(", ", ", ")"),
    "parameters": ("(", ", ", ")"),
    "concatenated_string": ("", " ", ""),
}

GRAMMAR = Grammar(
    language="python",
    render_rules={
        **dict.fromkeys(_MASKED_LEAVES | _DELETED_LEAVES, RenderRule.LEAF),
        **dict.fromkeys(_LISTS, RenderRule.LIST),
        **dict.fromkeys(_OPERATORS | _COMPREHENSIONS, RenderRule.OPERATOR),
        **dict.fromkeys(_STATEMENTS | {"expression_statement"}, RenderRule.STATEMENT),
        **dict.fromkeys(_COMPOUNDS, RenderRule.COMPOUND),
        **dict.fromkeys(_BRANCHES, RenderRule.BRANCH),
        **dict.fromkeys(_CLAUSES, RenderRule.CLAUSE),
        "block": RenderRule.BLOCK,
        "attribute": RenderRule.ACCESS,
        "call": RenderRule.CALL,
    },
    empty_texts={
        **dict.fromkeys(
            _MASKED_LEAVES
            | _OPERATORS
            | _COMPREHENSIONS
            | _MASKED_CLAUSES
            | parse_kinds("attribute call concatenated_string generic_type"),
            MASK_TOKEN,
        ),
        **dict.fromkeys(
            _BRANCHES | _STATEMENT_CLAUSES | parse_kinds("decorator if_clause lambda_parameters"),
            "",
        ),
        **dict.fromkeys(("argument_list", "parameters"), "()"),
        "block": EMPTY_BLOCK,
    },
    fragment_kinds={
        **dict.fromkeys(("identifier", "subscript", "generic_type"), FragmentKind.VARIABLE),
        **dict.fromkeys(
            _VALUES | DISPLAYS | _COMPREHENSIONS | {F_STRING, "parenthesized_expression"},
            FragmentKind.PRIMARY,
        ),
        **dict.fromkeys(_NUMBERS, FragmentKind.OPERATION),
        **dict.fromkeys(("assignment", "augmented_assignment"), FragmentKind.STATEMENT),
        "await": FragmentKind.SIDE_EFFECT,
    },
    lists=_LISTS,
    kinds_with_type_token=_OPERATORS
    | _STATEMENTS
    | _COMPOUNDS
    | _BRANCHES
    | parse_kinds("attribute argument_list parameters for_in_clause if_clause"),
    required_type_tokens={"for_statement": "for", "for_in_clause": "for", "with_statement": "with"},
    parameter_list="parameters",
    signature_units=frozenset({"decorator"}),
    controls=_COMPOUNDS | _BRANCHES,
    statement_containers=_STATEMENT_CLAUSES | {"block"},
)
