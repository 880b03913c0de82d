"""Samples the training examples of a context model: an output request, and an input for it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random
from typing import NamedTuple

from ...common.english import stem_word
from ...summarizers.default.context_tokenizer import ANY_GROUNDING, ContextTokenizer, OutputRequest
from ...summarizers.tokenization.encoding import Encoding
from ...summarizers.tokenization.vocabulary import (
    MAX_OUTPUT_TOKENS,
    STOP_WORDS,
    UNKNOWN,
    Task,
    TokenIds,
    Vocabulary,
)
from ...syntax.context import (
    CallSite,
    ClassName,
    ContextItem,
    DocumentedNeighbor,
    MethodInput,
    Scope,
    Supertypes,
)
from ...syntax.doc_tags import parse_doc_tags
from ...syntax.functions import Function
from ...syntax.languages import Language
from ...syntax.method_subtokens import mask_function, truncate_body
from ...syntax.name_style import is_special_name
from ...syntax.python.docstring_parts import parse_docstring_descriptions
from ...syntax.signature import parse_signature
from ...syntax.subtokens import split_lowercase
from ...syntax.summary_words import JOIN_WORD, PUNCTUATION, split_summary
from ..corpus.inputs import InputRequest, build_project_inputs
from ..corpus.records import Record
from .shard import ShardWriter
from .storage import NAME_KIND, TAG_KIND, get_summary_kind

_SCOPE_PROBABILITIES = (0.2, 0.3, 0.5)
_MAX_SENTENCE_REPEATS = 3
_ANY_GROUNDING_PROBABILITY = 0.25
_ABLATION_PROBABILITY, _MAX_ITEM_DROP_RATE = 0.1, 0.6  # explanations drop context items
_NO_CALLERS_PROBABILITY = 0.2  # new code has no callers
_NO_COMMENTS_PROBABILITY = 0.25  # many files and projects have no comments
_MIN_TAG_TOKENS = 2

_GENERIC_WORDS = STOP_WORDS.union(
    PUNCTUATION,
    [JOIN_WORD],
    """this it be not no are was has have been will can all any each otherwise true false null new
    current provided supplied passed used use using contains containing represents representing
    returns return returned gets get sets set creates create checks check determines tests retrieves
    called invoked method function instance object value values else there their them these those
    only same based associated corresponding""".split(),
)
"""Words that do not count toward the grounding level. Trained weights depend on this list."""


class Example(NamedTuple):
    record: Record
    request: OutputRequest
    label: str


def write_context_shard(
    records: Sequence[Record],
    language: Language,
    tasks: Sequence[Task],
    vocabulary: Vocabulary,
    corpus_directory: Path | None,
    path: Path,
) -> None:
    """Write the examples of one project's `records` to `path`, seeded by the file name.

    Without `corpus_directory`, no input has context. With it, this function loads FAISS.
    """
    rng = Random(path.name)
    examples = select_examples(records, tasks, rng, language)
    requests = [
        InputRequest(record, _sample_scope(request, rng), reads_name=request.kind != "name")
        for record, request, _ in examples
    ]
    if corpus_directory:
        inputs = build_project_inputs(corpus_directory, language, requests)
    else:
        inputs = (MethodInput(example.record.code, language) for example in examples)
    tokenizers = {task: ContextTokenizer(vocabulary, task) for task in tasks}
    writer = ShardWriter()
    for (_, request, label), complete_input in zip(examples, inputs, strict=True):
        method = drop_context_items(complete_input, rng)
        if request.kind != "name" and rng.random() >= _ANY_GROUNDING_PROBABILITY:
            request = request._replace(grounding=compute_grounding(label, method))
        tokenizer = tokenizers["name" if request.kind == "name" else "comment"]
        encoding = tokenizer.encode_request(method, request)
        if request.kind in ("name", "summary"):
            kind = NAME_KIND if request.kind == "name" else get_summary_kind(language)
            writer.add_example(encoding, tokenizer.encode_target(label, encoding), kind)
        else:
            writer.add_example(encoding, _encode_tag_target(label, encoding, vocabulary), TAG_KIND)
    writer.write(path)


def select_examples(
    records: Sequence[Record], tasks: Sequence[Task], rng: Random, language: Language = "java"
) -> list[Example]:
    """Return the examples of `records` in order, keeping a repeated sentence at most 3 times."""
    examples = [
        example for record in records for example in _iterate_examples(record, tasks, language)
    ]
    sentence_counts: Counter[tuple[object, ...]] = Counter()
    selected_indexes: list[int] = []
    for index in rng.sample(range(len(examples)), len(examples)):
        _, request, label = examples[index]
        if request.kind != "name":
            words = split_summary(label)
            key = (request.kind == "summary", *(words or ()))
            sentence_counts[key] += 1
            if not words or sentence_counts[key] > _MAX_SENTENCE_REPEATS:
                continue
        selected_indexes.append(index)
    return [examples[index] for index in sorted(selected_indexes)]


def _iterate_examples(
    record: Record, tasks: Sequence[Task], language: Language
) -> Iterator[Example]:
    is_operator = language == "cpp" and is_special_name(record.name, language)  # never masked
    if "name" in tasks and not record.is_comment_only and not is_operator:
        yield Example(record, OutputRequest("name"), record.name)
    if "comment" not in tasks:
        return
    if record.comment:
        yield Example(record, OutputRequest("summary"), record.comment)
    if not (descriptions := _parse_descriptions(record.doc or "", language)):
        return
    # A stale tag describes a parameter or a result that the method does not have.
    signature = parse_signature(Function(language, record.name, 0, 0, record.code))
    for parameter, description in descriptions:
        if parameter in signature.parameters:
            yield Example(record, OutputRequest("parameter", parameter=parameter), description)
        elif not parameter and signature.returns:
            yield Example(record, OutputRequest("return"), description)


def _parse_descriptions(doc: str, language: Language) -> list[tuple[str, str]]:
    """Return (parameter name, description) pairs. The name is empty for the return value."""
    if language == "python":
        return parse_docstring_descriptions(doc)
    return [
        (tag.name, tag.description)
        for tag in parse_doc_tags(doc)
        if tag.kind == "return" or (tag.kind == "parameter" and tag.name)
    ]


def _sample_scope(request: OutputRequest, rng: Random) -> Scope:
    [scope] = rng.choices(list(Scope), _SCOPE_PROBABILITIES)
    reads_neighbors = request.kind in ("name", "summary")
    return scope if reads_neighbors else min(scope, Scope.FILE)


def drop_context_items(method: MethodInput, rng: Random) -> MethodInput:
    """Return `method` without a random subset of its context, which is usually empty."""
    is_ablated = rng.random() < _ABLATION_PROBABILITY
    drop_rate = rng.uniform(0, _MAX_ITEM_DROP_RATE) if is_ablated else 0.0
    has_callers = rng.random() >= _NO_CALLERS_PROBABILITY
    has_comments = {scope: rng.random() >= _NO_COMMENTS_PROBABILITY for scope in Scope}

    def is_available(item: ContextItem) -> bool:
        if isinstance(item, DocumentedNeighbor):
            return has_comments[item.scope]
        return has_callers or not isinstance(item, CallSite)

    return method.with_context(
        item for item in method.context if is_available(item) and rng.random() >= drop_rate
    )


def compute_grounding(sentence: str, method: MethodInput) -> int:
    """Count, up to 3, the content words of `sentence` that `method` and its class do not have."""
    function = mask_function(method.text, method.language)
    classes = (item.text for item in method.context if isinstance(item, ClassName | Supertypes))
    known_words = split_lowercase(" ".join((function.name, *classes)))
    known_words += (subtoken.text for subtoken in truncate_body(function.subtokens))
    known_stems = set(map(stem_word, set(known_words)))
    new_word_count = sum(
        word not in _GENERIC_WORDS and stem_word(word) not in known_stems
        for word in split_summary(sentence) or ()
    )
    return min(new_word_count, ANY_GROUNDING - 1)


def _encode_tag_target(description: str, encoding: Encoding, vocabulary: Vocabulary) -> TokenIds:
    """Like `Tokenizer.encode_target`, but a description may be shorter than a summary."""
    target = tuple(vocabulary.encode(split_summary(description) or [], encoding.oov_tokens))
    has_valid_length = _MIN_TAG_TOKENS <= len(target) < MAX_OUTPUT_TOKENS["comment"]
    return target if has_valid_length and target.count(UNKNOWN) <= 1 else ()
