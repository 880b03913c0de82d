"""Every architecture learns a tiny corpus with the shared trainer."""

import random
import string

import pytest
from namelens.summarizers import load
from namelens.training.arguments import TrainingArguments
from namelens.training.pipeline import train_model
from synthetic_java import KEY_STATEMENTS, create_corpus, generate_methods

UNSEEN_METHODS = generate_methods(list(KEY_STATEMENTS), 20, seed=5)


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    methods = generate_methods(list(KEY_STATEMENTS), 600, seed=4).items()
    documented = [f"/** Will {name} the kitchen, okay. */ {method}" for method, name in methods]
    rng = random.Random(0)
    # A subtoken of only one method is out of vocabulary, so these names require copying.
    fields = ("".join(rng.choices(string.ascii_lowercase, k=7)) for _ in range(100))
    getters = [f"int fetch{field.title()}() {{ return {field}; }}" for field in fields]
    return create_corpus(tmp_path_factory.mktemp("architectures"), Kitchen=documented + getters)


def train_architecture(corpus, directory, architecture, width):
    arguments = TrainingArguments(steps=150, learning_rate=0.01, batches=2, config={"width": width})
    train_model(corpus, directory, arguments, architecture_name=architecture)
    return load(directory)


@pytest.mark.parametrize("architecture", ["code2vec", "code2seq", "extreme", "sequence-gnn"])
def test_name_model_learns_names_and_copies_if_supported(architecture, corpus, tmp_path):
    model = train_architecture(corpus, tmp_path, architecture, width=32)
    assert model.predict(list(UNSEEN_METHODS)) == list(UNSEEN_METHODS.values())
    [name] = model.predict(["int f() { return zorblat; }"])
    assert (name == "fetchZorblat") == (architecture in ("extreme", "sequence-gnn")), name


def test_char_cnn_generates_summaries_with_out_of_vocabulary_words(corpus, tmp_path):
    model = train_architecture(corpus, tmp_path, "char-cnn", width=48)
    assert "kitchen," not in model.info.settings["vocabulary"]["words"]
    expected = [f"Will {name} the kitchen, okay." for name in UNSEEN_METHODS.values()]
    assert model.comment(list(UNSEEN_METHODS)) == expected
