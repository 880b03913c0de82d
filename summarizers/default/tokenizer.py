"""The tokenizer of a `default` model that was trained without context."""

from functools import lru_cache

from ...syntax.languages import LANGUAGES, Language
from ...syntax.masking import mask_function_name
from ...syntax.method_subtokens import MAX_BODY_SUBTOKENS, Subtoken, split_tokens, truncate_body
from ...syntax.tokens import tokenize_code
from ..tokenization.encoding import Encoding, ExtendedVocabulary, hash_to_bucket
from ..tokenization.tokenizer import Tokenizer
from ..tokenization.vocabulary import START_TOKEN_IDS
from .feature_ids import AFTER, BEFORE, LANGUAGE, NO_FEATURE, ROLE, SHAPE


class SubtokenTokenizer(Tokenizer):
    def encode(self, function: str, language: Language) -> Encoding:
        text = mask_function_name(function, language) if self.task == "name" else function
        subtokens = split_tokens(tokenize_code(text, language), language)
        body, vocabulary = truncate_body(subtokens), ExtendedVocabulary(self.vocabulary)
        rows = [
            (START_TOKEN_IDS[self.task], LANGUAGE + LANGUAGES.index(language), 0, 0, 0, NO_FEATURE)
        ]
        rows += (
            (vocabulary.get_token_id(subtoken.text), *get_code_features(subtoken), NO_FEATURE)
            for subtoken in body
        )
        identifiers = tuple(
            dict.fromkeys(subtoken.identifier for subtoken in body if subtoken.identifier)
        )
        is_truncated = len(subtokens) > MAX_BODY_SUBTOKENS
        return Encoding.from_rows(
            rows, is_truncated, tuple(vocabulary.oov_tokens), identifiers, language
        )


TOKENIZER_CLASS = SubtokenTokenizer


def get_code_features(subtoken: Subtoken) -> tuple[int, int, int, int]:
    """Return the feature IDs of the shape, the role, and the punctuation before and after."""
    return _hash_features(*subtoken[1:6])


@lru_cache(maxsize=1 << 16)
def _hash_features(
    shape: int,
    occurrence: int,
    role: tuple[str, str, str | None],
    before: str | None,
    after: tuple[str, ...],
) -> tuple[int, int, int, int]:
    return (
        SHAPE + shape + 16 * occurrence,
        hash_to_bucket(ROLE, BEFORE, *role),
        0 if before is None else hash_to_bucket(BEFORE, AFTER, before),
        hash_to_bucket(AFTER, NO_FEATURE, *after) if after else 0,
    )
