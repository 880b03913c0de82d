"""The baselines: TF-IDF nearest-neighbor retrieval and, for comments, the name as words."""

import heapq
import re
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from ..summarizers import Suggestion
from ..syntax.context import MethodInput, Neighbor
from ..syntax.java.masking import strip_comments
from ..syntax.languages import Language
from ..syntax.method_subtokens import mask_function
from ..syntax.name_style import is_special_name
from ..syntax.subtokens import split_lowercase
from ..syntax.tokens import tokenize_code
from ..training.corpus.records import Corpus, Record, stable_hash
from .metrics import Row, score_summaries

_TOKEN_PATTERN = re.compile(r"\w+")
_MAX_NAME_CANDIDATES = 50_000


def score_baselines(corpus: Corpus, language: Language, records: list[Record]) -> Iterator[Row]:
    """Yield one row per baseline for the held-out `records`."""
    names = [" ".join(split_lowercase(record.name)) for record in records]
    yield score_summaries(language, "name as words", records, names)
    summaries = retrieve_nearest_summaries(corpus, language, records)
    yield score_summaries(language, "nearest neighbour", records, summaries)


def retrieve_nearest_summaries(
    corpus: Corpus, language: Language, queries: Sequence[Record]
) -> list[str]:
    """Return, for each query, the summary of the training function with the highest TF-IDF cosine.

    The terms are the subtokens of the code, including the function name. Requires scikit-learn.
    """
    records = [record for record in corpus.read_records(language, "train") if record.comment]
    nearest = _find_nearest(records, queries, partial(_extract_subtokens, language=language))
    return [(record and record.comment) or "" for record in nearest]


def retrieve_nearest_names(
    corpus: Corpus, language: Language, queries: Sequence[Record]
) -> list[str]:
    """Like `retrieve_nearest_summaries`, with every name masked, in a sample of the functions."""

    def extract_terms(record: Record) -> list[str]:
        return [subtoken.text for subtoken in mask_function(record.code, language).subtokens]

    records = heapq.nsmallest(
        _MAX_NAME_CANDIDATES,
        (
            record
            for record in corpus.read_records(language, "train")
            if not is_special_name(record.name, language)
        ),
        key=lambda record: stable_hash(record.code),
    )
    nearest = _find_nearest(records, queries, extract_terms)
    return [record.name if record else "" for record in nearest]


def select_nearest_name(method: MethodInput, training_name: str) -> Suggestion:
    """Return the name of the most similar neighbor in the context, or else `training_name`."""
    neighbors = (item for item in method.context if isinstance(item, Neighbor))
    nearest = max(neighbors, key=lambda neighbor: neighbor.similarity, default=None)
    return Suggestion(nearest.text if nearest else training_name, 1.0)


def _find_nearest(
    records: Sequence[Record], queries: Sequence[Record], extract_terms: Any
) -> list[Record | None]:
    from sklearn.feature_extraction.text import TfidfVectorizer

    if not records:
        return [None] * len(queries)
    vectorizer: Any = TfidfVectorizer(analyzer=extract_terms, sublinear_tf=True)
    term_matrix = vectorizer.fit_transform(records).T.tocsr()  # [terms, records]
    return [
        records[(vector @ term_matrix).toarray().argmax()]
        for vector in vectorizer.transform(queries)
    ]


def _extract_subtokens(record: Record, language: Language) -> list[str]:
    if language == "python":
        code = " ".join(token.text for token in tokenize_code(record.code, language))
    else:
        code = strip_comments(record.code)
    return [
        subtoken for token in _TOKEN_PATTERN.findall(code) for subtoken in split_lowercase(token)
    ]
