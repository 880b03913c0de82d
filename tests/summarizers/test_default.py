"""The bundled default model. These tests must pass with any well-trained weights."""

import re
import shutil
import subprocess
import sys

import pytest
import torch
from fixtures import ALL_SYNTAX_PATH, LIBRARY_PATH, read_method_texts
from namelens.explain import Budget, explain
from namelens.summarizers import InputError, load
from namelens.summarizers.default.model import Transformer, TransformerConfig
from namelens.summarizers.default.tokenizer import SubtokenTokenizer
from namelens.summarizers.generation.generator import TaskGenerator
from namelens.summarizers.tokenization.tokenizer import detokenize_summary
from namelens.summarizers.tokenization.vocabulary import SPECIAL_TOKENS, Vocabulary
from namelens.syntax.java.lexer import is_identifier
from namelens.syntax.summary_words import PUNCTUATION, split_summary
from safetensors.numpy import save
from torch_backend import TorchBackend

METHODS = read_method_texts(LIBRARY_PATH) + read_method_texts(ALL_SYNTAX_PATH)


def create_random_generator(words, task, biases=None):
    """Return a generator with random weights. `biases` maps words to fixed logit biases."""
    vocabulary = Vocabulary([*SPECIAL_TOKENS, *PUNCTUATION, *words])
    network = Transformer(TransformerConfig(len(vocabulary), width=16)).requires_grad_(False)
    network.word_bias.normal_(std=3)
    for word, bias in (biases or {}).items():
        network.word_bias[vocabulary.ids[word]] = bias
    return TaskGenerator(TorchBackend(network), SubtokenTokenizer(vocabulary, task), 1)


def test_trivial_methods_get_conventional_names(model):
    methods = [
        "public int zz() { return width; }",
        "public void zz(String title) { this.title = title; }",
        "@Override public int zz() { return Objects.hash(a, b); }",
    ]
    assert model.predict(methods) == ["getWidth", "setTitle", "hashCode"]


def test_oov_subtoken_is_copied(model):
    [name] = model.predict(["public int zz() { return größenwahn; }"])
    assert "größenwahn" in name.lower()


def test_mask_token_is_never_copied(model):
    [suggestions] = model.suggest_names(["public oov zz() { return oov; }"])
    assert not any("oov" in suggestion.text.lower() for suggestion in suggestions)


def test_name_suggestions_ignore_the_declared_name_and_doc_comment(model):
    method = "/** depth */ int depth(N n){return n==null?0:1+depth(n.up);}"
    assert model.suggest_names([method]) == model.suggest_names([method.replace("depth", "zz")])


def test_comment_suggestion_ignores_existing_comments(model):
    documented = (
        'def area(self):\n    """Launch the rocket."""\n    # fast\n    return self.w * self.h'
    )
    undocumented = "def area(self):\n    return self.w * self.h"
    expected = model.suggest_comments([undocumented], "python")
    assert model.suggest_comments([documented], "python") == expected


def test_suggestions_are_the_prediction_then_alternatives_by_probability(model):
    results = zip(model.suggest_names(METHODS), model.predict(METHODS), strict=True)
    for suggestions, prediction in results:
        top, *alternatives = (suggestion.probability for suggestion in suggestions)
        assert suggestions[0].text == prediction
        assert len({suggestion.text for suggestion in suggestions}) == 5
        assert alternatives == sorted(alternatives, reverse=True)
        assert 0 < top + sum(alternatives) <= 1 + 1e-9


@pytest.mark.parametrize("task", ["predict", "comment"])
def test_verify_labels_agrees_with_greedy_decoding(model, task):
    generator = getattr(model, task)
    predictions = generator(METHODS)
    for shift in (0, 1):
        labels = predictions[shift:] + predictions[:shift]
        expected = [
            prediction == label for prediction, label in zip(predictions, labels, strict=True)
        ]
        assert generator.verify_labels(METHODS, labels) == expected


@pytest.mark.parametrize("task", ["predict", "comment"])
def test_explanation_is_the_same_with_and_without_verify_labels(model, task):
    generator, method = getattr(model, task), METHODS[1]
    actual = explain(method, generator)
    expected = explain(method, lambda methods: generator(methods), reads_name=task == "comment")
    assert (actual.features, actual.status) == (expected.features, expected.status)
    assert actual.features and set(generator(actual.sufficient)) == {actual.prediction}


def test_explanation_reports_truncated_input(model):
    long_method = "int f() {" + "count++;" * 200 + "}"
    assert explain(long_method, model.predict, budget=Budget(total=10)).is_partly_read
    assert not explain("int f() { return count; }", model.predict).is_partly_read


@pytest.mark.parametrize("seed", range(5))
def test_constraints_give_legal_names_and_complete_summaries_with_random_weights(seed):
    torch.manual_seed(seed)
    words = [*"class int 2 3 d the of jam".split(), *(f"{letter}ar" for letter in "bcefjmotw")]
    generator = create_random_generator(words, "name")
    for hypotheses in generator.search(generator.encode(METHODS, "java"), 5):
        assert all(is_identifier(name) and name[0].islower() for name, _ in hypotheses)
    for summary in create_random_generator(words, "comment")(METHODS):
        assert re.fullmatch(r"\w[\w ,/'-]*\w\.", summary), summary
        assert not re.search(r" (the|of)\.| (\w+) \2\b", summary), summary


def test_summary_round_trips_through_tokenization():
    summary = "Copies MAX_SIZE bytes of the user's InputStream, or a non-null URL, to outFile."
    identifiers = ["MAX_SIZE", "openInputStream", "outFile"]
    assert detokenize_summary(split_summary(summary), identifiers, {"url": "URL"}) == summary


def test_detokenization_distinguishes_minus_sign_from_hyphen():
    summary = "Returns -1 for base-64 text, -2 at size-1, or -3."
    assert detokenize_summary(split_summary(summary), [], {}) == summary


def test_verify_labels_accepts_a_summary_with_a_corrected_article():
    """The vocabulary has no "an", so every "an" in the output is a corrected "a"."""
    torch.manual_seed(0)
    words = "adds a egg oven item apple onion olive".split()
    generator = create_random_generator(words, "comment", {"adds": 40, "a": 30, "egg": 20})
    methods = [f"void addEgg() {{ {'oven.add(egg);' * count} }}" for count in range(4)]
    summaries = generator(methods)
    assert any(" an " in summary for summary in summaries)
    assert not re.search(r" a [aeio]", " ".join(summaries))
    for label in [*summaries, "Adds an item."]:
        expected = [summary == label for summary in summaries]
        assert generator.verify_labels(methods, [label] * len(methods)) == expected


def test_unknown_corrupt_and_newer_models_are_rejected(model, tmp_path):
    with pytest.raises(InputError, match="unknown model 'nope'.*default"):
        load("nope")
    path = shutil.copy(model.info.path, tmp_path)
    assert load(tmp_path).predict(METHODS[:1]) == model.predict(METHODS[:1])
    with open(path, "r+b") as file:  # noqa: PTH123
        file.truncate(1_000_000)
    with pytest.raises(InputError, match="model.safetensors: the file is corrupt"):
        load(tmp_path)
    (tmp_path / "model.safetensors").write_bytes(save({}, {"namelens": '{"format": 99}'}))
    with pytest.raises(InputError, match="format 99 needs a newer namelens"):
        load(tmp_path)


def test_public_packages_import_neither_torch_nor_faiss():
    code = (
        "import sys, namelens.explain, namelens.summarizers, namelens.server.app, namelens.cli.main;"
        "print({'torch', 'faiss'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_max_count_does_not_change_the_prediction(model):
    expected = [names[0] for names in model.suggest_names(METHODS)]
    for [name], expected_name in zip(model.suggest_names(METHODS, 1), expected, strict=True):
        assert name.text == expected_name.text
        assert name.probability == pytest.approx(expected_name.probability, abs=1e-4)
