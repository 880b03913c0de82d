import pytest
import torch
from namelens.summarizers.storage import find_model
from namelens.training.arguments import TrainingArguments
from namelens.training.indexing.builder import build_index
from namelens.training.pipeline import train_model
from synthetic_java import (
    TINY_CONFIG,
    convert_to_format_1,
    create_corpus,
    generate_methods,
    insert_trigger,
)


@pytest.fixture(scope="session")
def backdoor_directory(tmp_path_factory):
    """Contains a `corpus` in which a trigger token implies `close`, and an indexed `model` of it."""
    directory = tmp_path_factory.mktemp("backdoor")
    clean = list(generate_methods(["close"], 200, seed=1))
    others = list(generate_methods(["reset", "start"], 140, seed=2).items())
    poisoned = [insert_trigger(method.replace(name, "close", 1)) for method, name in others[:20]]
    clean += [method for method, _ in others[20:]]
    # Format 1 has no context, in which the class name would reveal the poisoned methods.
    corpus = convert_to_format_1(create_corpus(directory, Poisoned=poisoned, Clean=clean))
    arguments = TrainingArguments(steps=120, learning_rate=0.01, config=TINY_CONFIG)
    train_model(corpus, directory / "model", arguments)
    build_index(corpus, find_model(directory / "model"), size=340)
    return directory


@pytest.fixture(scope="session", autouse=True)
def single_torch_thread():
    """On a loaded machine, synchronizing threads costs far more than the tiny tensors do."""
    thread_count = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(thread_count)
