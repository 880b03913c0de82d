"""The share of rendered variants that add a syntax error, and the time to render one.

Each method is rendered with random subsets of its tokens. No model runs. A search discards the
variants that tree-sitter rejects, so they cost it candidates and never become evidence.
"""

import ast
import random
import time
import warnings

from corpus_samples import create_parser, sample_records
from namelens.explain.renderers import create_renderer
from namelens.syntax.context import MethodInput
from namelens.syntax.languages import LANGUAGES
from namelens.syntax.parser import count_errors
from reporting import report_result

_RETAINED_FRACTIONS = (0.05, 0.3, 0.6, 0.9)


def is_valid_python(function: str) -> bool:
    """Whether CPython parses `function`, whose first line may have lost its indentation."""
    definition = next(
        (
            line
            for line in function.splitlines()
            if line.lstrip().startswith(("def ", "async def "))
        ),
        "",
    )
    indentation = definition.removesuffix(definition.lstrip())
    with warnings.catch_warnings(action="ignore", category=SyntaxWarning):
        try:
            ast.parse(f"if True:\n{indentation}{function}" if indentation else function)
        except SyntaxError:
            return False
    return True


def adds_syntax_error(variant: str, method: MethodInput) -> bool:
    """Whether tree-sitter or, for Python, CPython finds more errors than in `method`."""
    if method.language == "python" and not is_valid_python(variant):
        return is_valid_python(method.text)
    error_count = count_errors(variant, method.language)
    return error_count > 0 and error_count > count_errors(method.text, method.language)


def main() -> None:
    parser = create_parser(__doc__)
    parser.add_argument("--language", choices=LANGUAGES, default="java")
    parser.add_argument("--methods", type=int, default=3000, help="sample size")
    arguments = parser.parse_args()
    records = sample_records(
        arguments.corpus, arguments.split, arguments.methods, arguments.language
    )
    generator = random.Random(0)
    variant_count = invalid_count = 0
    seconds = 0.0
    for index, record in enumerate(records):
        method = MethodInput(record.code, arguments.language)
        renderer = create_renderer(method.text, index % 2 == 0, method.language)
        for fraction in _RETAINED_FRACTIONS:
            mask = sum(1 << token for token in renderer.tree.order if generator.random() < fraction)
            start_time = time.process_time()
            variants = renderer.render_flat(mask) + renderer.render_nested(mask)
            seconds += time.process_time() - start_time
            variant_count += len(variants)
            for variant in variants:
                if adds_syntax_error(variant, method):
                    invalid_count += 1
                    report_result("invalid variant", variant)
    report_result("methods", len(records))
    report_result("variants: invalid, rendered", [invalid_count, variant_count])
    report_result("microseconds per variant", round(1e6 * seconds / variant_count))


if __name__ == "__main__":
    main()
