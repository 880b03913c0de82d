"""The sequence-gnn tokenizer: a method as a graph of subtokens, tokens and syntax nodes."""

from ...syntax.java.lexer import is_identifier
from ...syntax.java.masking import MASK_TOKEN
from ...syntax.languages import Language
from ...syntax.method_subtokens import split_with_shapes
from ..tokenization.encoding import Encoding, ExtendedVocabulary
from ..tokenization.java_ast import build_java_ast
from ..tokenization.tokenizer import Tokenizer
from ..tokenization.vocabulary import JOIN, START_NAME

_MAX_TOKENS = 72
_MAX_SUBTOKENS_PER_TOKEN = 5
_NO_EDGE = 0  # row 0 is the start token, which is never the target of an edge
PARENT, PREVIOUS_TOKEN, LAST_USE, WHOLE_TOKEN = range(3, 7)


class GraphTokenizer(Tokenizer):
    def encode(self, function: str, language: Language) -> Encoding:
        """Return one row per node: token ID, label, shape + 1, and the target row of each edge.

        Subtokens come first, in source order. A token with one subtoken has no separate row.
        """
        tree = build_java_ast(function, _MAX_TOKENS)
        vocabulary = ExtendedVocabulary(self.vocabulary)
        no_edges = [_NO_EDGE] * 4
        rows = [[START_NAME, 0, 1, *no_edges]]
        subtoken_rows: dict[int, range] = {}
        for leaf, text in tree.leaves.items():
            subtokens = split_with_shapes(text)[:_MAX_SUBTOKENS_PER_TOKEN]
            subtoken_rows[leaf] = range(len(rows), len(rows) + len(subtokens))
            label = tree.labels[leaf]
            rows += (
                [vocabulary.get_token_id(subtoken), label, 1 + shape, *no_edges]
                for subtoken, shape in subtokens
            )
        node_rows: list[int] = []
        previous_row, last_uses = _NO_EDGE, dict[str, int]()
        for node, (label, parent) in enumerate(zip(tree.labels, tree.parents, strict=True)):
            leaf_rows = subtoken_rows.get(node, ())
            if len(leaf_rows) == 1:
                row = leaf_rows[0]
            else:
                row = len(rows)
                rows.append([JOIN, label, 0, *no_edges])
                for subtoken_row in leaf_rows:
                    rows[subtoken_row][WHOLE_TOKEN] = row
            node_rows.append(row)
            rows[row][PARENT] = node_rows[parent] if parent >= 0 else _NO_EDGE
            if (text := tree.leaves.get(node)) is not None:
                rows[row][PREVIOUS_TOKEN], previous_row = previous_row, row
                if is_identifier(text) and text != MASK_TOKEN:
                    rows[row][LAST_USE], last_uses[text] = last_uses.get(text, _NO_EDGE), row
        return Encoding.from_rows(rows, tree.is_truncated, tuple(vocabulary.oov_tokens))


TOKENIZER_CLASS = GraphTokenizer
