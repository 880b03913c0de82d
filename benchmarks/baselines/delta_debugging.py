"""picire's delta debugging over tokens, as the SIVAND tool uses it."""

from functools import cache

from namelens.explain.predictor import Predict
from namelens.syntax.extraction import find_functions
from namelens.syntax.java.lexer import TOKEN
from namelens.syntax.java.masking import METHOD_NAME_TOKEN, mask_method_name
from namelens.syntax.parser import count_errors
from picire import DD, ConfigCache, Outcome


def reduce_method(method: str, predict: Predict) -> str:
    """Return a minimal token subsequence with the same label, among the parsable variants."""
    masked_method = mask_method_name(method)
    tokens = TOKEN.findall(masked_method)
    error_count, [label] = count_errors(masked_method, "java"), predict([masked_method])

    @cache
    def keeps_label(text: str) -> bool:
        return (
            count_errors(text, "java") <= error_count
            and any(function.name == METHOD_NAME_TOKEN for function in find_functions(text, "java"))
            and predict([text]) == [label]
        )

    def join_tokens(indices: list[int]) -> str:
        return " ".join(tokens[index] for index in indices)

    def test(indices: list[int], _: object) -> Outcome:
        is_interesting = len(indices) == len(tokens) or keeps_label(join_tokens(indices))
        return Outcome.FAIL if is_interesting else Outcome.PASS

    return join_tokens(DD(test, cache=ConfigCache())(list(range(len(tokens)))))
