"""Builds a vocabulary of the tokens that many projects use. A model copies all others."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable
from itertools import groupby, islice
from operator import attrgetter

from ...summarizers.char_cnn.tokenizer import BASE_TOKENS, MAX_SUBWORD_LENGTH
from ...summarizers.code2vec.tokenizer import normalize_name
from ...summarizers.registry import Architecture
from ...summarizers.tokenization.vocabulary import MAX_WHOLE_TOKENS, SPECIAL_TOKENS, Vocabulary
from ...syntax.java.lexer import is_identifier
from ...syntax.java.masking import MASK_TOKEN, strip_comments
from ...syntax.languages import LANGUAGES, Language
from ...syntax.subtokens import capitalize_first, split_lowercase, split_subtokens
from ...syntax.summary_words import PUNCTUATION, tokenize_summary
from ..corpus.records import Corpus, Record
from ..parallel import map_in_processes
from ..progress import Progress

_VOCABULARY_SIZES = {
    "default": 8000,
    "code2vec": 6400,
    "code2seq": 7400,
    "extreme": 8000,
    "sequence-gnn": 4800,
    "char-cnn": 4400,
}
_SAMPLE_STRIDE = 4  # in a large project, every fourth method gives an equally good ranking
_MIN_SCORE = 1.3  # rare tokens stay out of the vocabulary, so that the model learns to copy
_TOKEN_PATTERN = re.compile(r"\w+")
_SUFFIX_BOUNDARY = re.compile(r"(?<=[a-z]{3})(?=(?:s|ed|ing|ly|er|able|ion|ment)$)")

CounterPair = tuple[Counter[str], Counter[str]]
"""One project's counts for the main vocabulary, and for an optional second table."""


def get_training_languages(architecture: Architecture) -> tuple[Language, ...]:
    """Return all languages for a comment model, and only Java for a name model."""
    return tuple(LANGUAGES) if "comment" in architecture.tasks else ("java",)


def build_vocabulary(corpus: Corpus, architecture: Architecture, progress: Progress) -> Vocabulary:
    """Return the vocabulary of `architecture` for the training split of `corpus`."""

    def rank_tokens(count_tokens: Callable[[list[Record]], CounterPair]) -> list[list[str]]:
        """Return one ranking per counter, by the sum of log counts over projects."""
        calls = (
            (list(records),)
            for language in get_training_languages(architecture)
            for _, records in groupby(
                corpus.read_records(language, "train"), attrgetter("repository")
            )
        )
        score_tables: list[dict[str, float]] = [defaultdict(float), defaultdict(float)]
        for project_count, counters in enumerate(map_in_processes(count_tokens, calls), start=1):
            for scores, counts in zip(score_tables, counters, strict=True):
                for token, count in counts.items():
                    scores[token] += math.log(count + 0.5)
            progress("Building the vocabulary", project_count, len(corpus.training_projects))
        return list(map(_sort_by_score, score_tables))

    size = _VOCABULARY_SIZES[architecture.name]
    if architecture.name == "code2vec":
        names, tokens = rank_tokens(_count_names_and_tokens)
        labels = [*SPECIAL_TOKENS, *filter(is_identifier, names)]
        return Vocabulary(labels[:size], {}, [*SPECIAL_TOKENS, *tokens][:MAX_WHOLE_TOKENS])
    if architecture.name == "char-cnn":
        subwords, _ = rank_tokens(_count_subwords)
        subwords = [subword for subword in subwords if 1 < len(subword) <= MAX_SUBWORD_LENGTH]
        return Vocabulary([*BASE_TOKENS, *subwords][:size])
    if "comment" not in architecture.tasks:
        subtokens, _ = rank_tokens(_count_code_subtokens)
        return Vocabulary([*SPECIAL_TOKENS, *subtokens][:size])
    subtokens, cased_forms = rank_tokens(_count_code_and_comment_subtokens)
    tokens = [*SPECIAL_TOKENS, *PUNCTUATION, *subtokens][:size]
    casing = {form.lower(): form for form in reversed(cased_forms)}
    return Vocabulary(
        tokens, {token: casing[token] for token in tokens if casing.get(token, token) != token}
    )


def _sort_by_score(scores: dict[str, float]) -> list[str]:
    tokens = (
        token
        for token, score in scores.items()
        if score > _MIN_SCORE and token.isascii() and token != MASK_TOKEN
    )
    return sorted(tokens, key=lambda token: (-scores[token], token))


def _count_tokens(records: list[Record]) -> Counter[str]:
    """Return the number of sampled methods that contain each token."""
    counts: Counter[str] = Counter()
    for record in islice(records, 0, None, _SAMPLE_STRIDE if len(records) > 1000 else 1):
        counts.update(set(_TOKEN_PATTERN.findall(strip_comments(record.code))))
    return counts


def _count_subtokens(token_counts: Counter[str]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for token, count in token_counts.items():
        for subtoken in split_lowercase(token):
            counts[subtoken] += count
    return counts


def _count_code_subtokens(records: list[Record]) -> CounterPair:
    name_counts = Counter(record.name for record in records)
    return _count_subtokens(_count_tokens(records) + name_counts), Counter()


def _count_code_and_comment_subtokens(records: list[Record]) -> CounterPair:
    """Return the counts of lowercase subtokens, and of their cased forms inside summaries."""
    summaries = [tokenize_summary(record.comment or "") for record in records]
    summary_counts = Counter(token for summary in summaries for token in summary)
    cased_counts = Counter(
        token
        for summary in summaries
        for token in summary[1:]
        if token.isalpha() and len(split_subtokens(token)) == 1
    )
    return _count_code_subtokens(records)[0] + _count_subtokens(summary_counts), cased_counts


def _count_names_and_tokens(records: list[Record]) -> CounterPair:
    """Return the counts of unsplit method names, and of unsplit lowercase tokens."""
    token_counts: Counter[str] = Counter()
    for token, count in _count_tokens(records).items():
        token_counts["".join(split_lowercase(token))] += count
    return Counter(normalize_name(record.name) for record in records), token_counts


def _count_subwords(records: list[Record]) -> CounterPair:
    """Return the counts of the summaries' subtokens, and of their stems and suffixes."""
    counts: Counter[str] = Counter()
    for record in records:
        for subtoken in split_subtokens(capitalize_first(record.comment or "")):
            counts.update({subtoken, *_SUFFIX_BOUNDARY.split(subtoken)})
    return counts, Counter()
