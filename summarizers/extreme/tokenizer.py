"""The extreme tokenizer: a method as a flat sequence of subtokens and punctuation."""

from ...syntax.java.lexer import TOKEN
from ...syntax.java.masking import mask_method_name
from ...syntax.languages import Language
from ...syntax.method_subtokens import split_with_shapes
from ..tokenization.encoding import Encoding, ExtendedVocabulary, hash_to_bucket
from ..tokenization.tokenizer import Tokenizer
from ..tokenization.vocabulary import EOS, JOIN, SHAPE_BUCKETS, START_NAME

_MAX_POSITIONS = 200


class ExtremeTokenizer(Tokenizer):
    def encode(self, function: str, language: Language) -> Encoding:
        """Return rows of (subtoken ID, shape), or (JOIN, bucket) for punctuation and quotes."""
        vocabulary = ExtendedVocabulary(self.vocabulary)
        rows = [(START_NAME, 0)]
        for match in TOKEN.finditer(mask_method_name(function)):
            token = match.group()
            if token[0] in "\"'" or not split_with_shapes(token):
                punctuation = token[0] if token[0] in "\"'" else token
                rows.append((JOIN, hash_to_bucket(16, SHAPE_BUCKETS, punctuation)))
            rows += (
                (vocabulary.get_token_id(subtoken), shape)
                for subtoken, shape in split_with_shapes(token)
            )
            if len(rows) > _MAX_POSITIONS:
                break
        # The model predicts EOS by attending to the EOS of the source.
        input_rows = [*rows[: _MAX_POSITIONS - 1], (EOS, 0)]
        return Encoding.from_rows(
            input_rows, len(rows) >= _MAX_POSITIONS, tuple(vocabulary.oov_tokens)
        )


TOKENIZER_CLASS = ExtremeTokenizer
