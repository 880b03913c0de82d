"""Constraints, selection and tags of a model that reads context, with a scripted network."""

import numpy as np
import pytest
from namelens.summarizers.base import MIN_COMMENT_PROBABILITY
from namelens.summarizers.comments.classifier import Candidate, create_candidates, load_weights
from namelens.summarizers.comments.generator import CommentGenerator, select_candidate
from namelens.summarizers.comments.tags import generate_tags
from namelens.summarizers.default.context_tokenizer import ContextTokenizer, OutputRequest
from namelens.summarizers.default.feature_ids import GROUNDING, TASK
from namelens.summarizers.generation.beam_search import Hypothesis
from namelens.summarizers.generation.verb_form import VerbForm
from namelens.summarizers.tokenization.vocabulary import (
    EOS,
    MAX_OOV_TOKENS,
    SPECIAL_TOKENS,
    Vocabulary,
)
from namelens.syntax.context import MethodInput
from namelens.syntax.extraction import find_functions
from namelens.workspace.file_context import FileContext

WORDS = "return returns close closes seals the lid jar of to , or null if absent oven"
VOCABULARY = Vocabulary([*SPECIAL_TOKENS, *WORDS.split()])
VERB_FORMS = dict.fromkeys(
    ("java", "cpp", "python"), VerbForm(VOCABULARY, ["return", "close", "open"], False)
)
TOKENIZER = ContextTokenizer(VOCABULARY, "comment", VERB_FORMS)
WIDTH = len(VOCABULARY) + MAX_OOV_TOKENS
GETTER = MethodInput("Lid getLid(Jar jar) { return jar.lid; }")


class ScriptedBackend:
    """Writes `sentences[task, grounding]` with probability 0.9 per token."""

    max_batch_tokens = 10_000

    def __init__(self, sentences):
        self.sentences = {key: VOCABULARY.encode(s.split(), ()) for key, s in sentences.items()}

    def map(self, function, items):
        return list(map(function, items))

    def run(self, graph, *arrays):
        if graph == "encode":
            return [arrays[0][:, 0, 2:4] - (TASK, GROUNDING)]
        if graph == "decode":
            previous, _, *past = arrays
            start = past[0] if past else np.zeros((len(previous), 1), int)
            positions = start + np.arange(previous.shape[1])
            return [positions, positions, positions[:, -1:] + 1]
        positions, _, requests = arrays
        probabilities = np.full((len(positions), WIDTH), 1e-4, np.float32)
        probabilities[:, len(VOCABULARY) :] = 0
        for row, position, request in zip(probabilities, positions, requests, strict=True):
            token_ids = self.sentences[tuple(request)]
            row[token_ids[position] if position < len(token_ids) else EOS] = 0.9
        return [probabilities]


def create_generator(*summaries, parameter="", result=""):
    sentences = {(1, level): summary for level, summary in enumerate(summaries)}
    backend = ScriptedBackend(sentences | {(2, 0): parameter, (3, 0): result})
    return CommentGenerator(backend, TOKENIZER)


def select_next_word(method, prefix, probabilities):
    encoding = TOKENIZER.encode_request(method, OutputRequest("summary", 0))
    constraints, row = TOKENIZER.create_constraints(), np.zeros((1, WIDTH), np.float32)
    row[0, VOCABULARY.encode(list(probabilities), ())] = list(probabilities.values())
    prefix_ids = tuple(VOCABULARY.encode(prefix.split(), ()))
    allowed = constraints.apply(row, [prefix_ids], [constraints.create_context(encoding)])
    return VOCABULARY.words[allowed.argmax()]


def build_last_input(text):
    functions = find_functions(text, "java")
    return FileContext("Jar.java", text, "java", functions).build_input(functions[-1], True)


@pytest.mark.parametrize(
    ("code", "language", "expected"),
    [
        ("void seal() { lid.close(); }", "java", "seals"),
        ("Lid seal() { return lid; }", "java", "returns"),
        ("void Jar::Seal() { lid_.Close(); }", "cpp", "seals"),
        ("void* Seal() { return lid_; }", "cpp", "returns"),
        ("def seal(self):\n    self.lid.close()", "python", "seals"),
        ("def seal(self):\n    return self.lid", "python", "returns"),
    ],
)
def test_only_a_function_with_a_result_starts_with_returns(code, language, expected):
    method = MethodInput(code, language)
    assert select_next_word(method, "", {"returns": 0.9, "seals": 0.1}) == expected


def test_a_null_alternative_needs_evidence_in_the_code():
    nullable = MethodInput("Lid getLid() { return open ? null : lid; }")
    probabilities = {",": 0.8, "of": 0.15, "<end>": 0.05}
    assert select_next_word(GETTER, "returns the lid", probabilities) == "<end>"
    assert select_next_word(nullable, "returns the lid", probabilities) == ","


def test_a_phrase_is_not_repeated():
    assert select_next_word(GETTER, "returns the lid of the", {"lid": 0.9, "jar": 0.1}) == "jar"


@pytest.mark.parametrize(
    ("comment", "expected"),
    [("/** Open the jar. */", "close"), ("/** Opens the jar. */", "closes"), ("", "closes")],
)
def test_the_verb_form_follows_the_documented_neighbors(comment, expected):
    method = build_last_input(f"class Jar {{ {comment} void open() {{}} void close() {{}} }}")
    assert select_next_word(method, "", {"close": 0.5, "closes": 0.5}) == expected


def test_an_informative_candidate_is_preferred_only_if_it_is_likely_true():
    plain = Candidate("Returns the lid.", {"score": 4.0}, False)
    likely, unlikely = (Candidate("Returns the hot lid.", {"score": s}, True) for s in (3.0, 0.5))
    selected = select_candidate([plain, likely], {"score": 1.0})
    assert selected.text == likely.text and selected.probability > MIN_COMMENT_PROBABILITY
    assert select_candidate([plain, unlikely], {"score": 1.0}).text == plain.text


def test_the_stored_weights_cover_exactly_the_features():
    [candidate] = create_candidates(GETTER, [("Returns the lid.", Hypothesis((7,), -1.0))], [-1.0])
    assert candidate.features.keys() == load_weights().keys()


@pytest.mark.parametrize(
    ("summary", "feature"),
    [
        ("Gets the lid of the given jar and row.", "omitted_name_words"),
        ("Gets the spare lid in the given row.", "omitted_parameters"),
        ("Gets the spare lid and the jar.", "has_incomplete_list"),
        ("Gets the spare lid of the oven.", "has_undeclared_object"),
    ],
)
def test_a_dropped_or_invented_detail_lowers_the_probability(summary, feature):
    method = MethodInput("Lid getSpareLid(Jar jar, int row) { return jar.lids[row]; }")
    texts = ["Gets the spare lid of the jar and row.", summary]
    outputs = [(text, Hypothesis((7,), -1.0)) for text in texts]
    complete, flawed = create_candidates(method, outputs, [-1.0, -1.0])
    assert complete.features[feature] == 0
    assert flawed.features[feature] * load_weights()[feature] < 0


def test_verify_labels_accepts_only_the_selected_candidate():
    generator = create_generator(
        "returns the lid", "returns the lid of the jar", "closes the oven to the lid"
    )
    [candidates] = generator.generate_candidates([GETTER])
    labels = [candidate.text for candidate in candidates] + ["Seals the jar.", "Stirs it."]
    [selected] = generator([GETTER])
    assert len(candidates) == 3 and selected == generator.suggest_comments([GETTER])[0].text
    assert generator.verify_labels([GETTER] * 5, labels) == [text == selected for text in labels]


def test_a_tag_description_with_an_invented_word_is_dropped():
    generator = create_generator(parameter="the jar", result="the lid of the oven")
    [tags] = generate_tags(generator, [GETTER])
    assert (tags.parameters, tags.returns) == ({"jar": "the jar"}, None)
