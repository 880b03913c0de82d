"""The example index. FAISS runs in a worker process, because it cannot share one with torch."""

import shutil
from dataclasses import replace

import numpy as np
import pytest
from namelens.common.errors import InputError
from namelens.engine.workers.client import Priority, Worker
from namelens.engine.workers.example_service import ExampleService
from namelens.explain import Feature, explain
from namelens.explain.index.embedding import embed_features, normalize_vectors
from namelens.explain.index.storage import IndexFile
from namelens.explain.index.types import IndexEntry, RepositoryInfo
from namelens.summarizers.storage import find_model
from namelens.syntax.context import CallSite, ClassName

PRIOR = explain("void f() {}", lambda methods: ["x"] * len(methods))


def make_features(text, parent="method_invocation"):
    return [Feature(word, 0, 0, "identifier", parent) for word in text.split()]


@pytest.fixture(scope="module")
def find_nearest_examples(tmp_path_factory):
    rows = [
        ("readAllLines", "stream"),
        ("readAllLines", "reader buffer"),
        ("readLines", "file"),
        ("read", "reader"),
        ("writeLines", "writer"),
        ("consume", "reader"),
        ("other", "thing"),
    ]
    directory, model = tmp_path_factory.mktemp("Zoë 模型"), find_model("default")
    shutil.copy(model.path, directory)
    entries = [IndexEntry(name, 0, "a b/A.java", 7, text.split(), []) for name, text in rows]
    vectors = np.stack([embed_features(make_features(text)) for _, text in rows])
    entries.append(IndexEntry("render", 0, "B.java", 1, ["draw frame"], [(0, 1, 0, 4)]))
    vectors = np.vstack([vectors, embed_features(make_features("drawFrame"))])
    entries.append(IndexEntry("read_all_lines", 0, "a/files.py", 3, ["reader"], []))
    vectors = np.vstack([vectors, embed_features(make_features("reader"))])
    origins = [RepositoryInfo("us/shelf", "abc", "MIT")]
    IndexFile.from_entries(model.fingerprint, origins, entries, vectors).save(
        directory / "index.npz"
    )
    worker = Worker(ExampleService, str(directory))
    yield lambda name, text, context=(), language="java": worker.call(
        Priority.INTERACTIVE,
        ExampleService.find_nearest,
        replace(
            PRIOR, prediction=name, features=make_features(text), context=context, language=language
        ),
    ).result()
    worker.stop()


def test_match_kind_ranks_before_similarity(find_nearest_examples):
    examples = find_nearest_examples("readAllLines", "reader")
    assert [(example.name, example.match) for example in examples] == [
        ("readAllLines", "same-name"),
        ("readAllLines", "same-name"),
        ("readLines", "name-words"),
        ("read", "name-words"),
        ("consume", "features-only"),
    ]
    assert examples[0].features == ["reader", "buffer"]
    assert examples[-1].similarity == pytest.approx(1)
    assert examples[0].url == "https://github.com/us/shelf/blob/abc/a%20b/A.java#L7"


def test_examples_are_in_the_language_of_the_query(find_nearest_examples):
    for name, match in (("read_all_lines", "same-name"), ("scan", "features-only")):
        [example] = find_nearest_examples(name, "reader", language="python")
        assert (example.path, example.match) == ("a/files.py", match)
    with pytest.raises(InputError, match=r"index has no C\+\+ functions"):
        find_nearest_examples("ReadAllLines", "reader", language="cpp")


def test_without_key_features_only_names_can_match(find_nearest_examples):
    assert [example.name for example in find_nearest_examples("readFully", "")] == ["read"]


def test_key_context_alone_finds_examples(find_nearest_examples):
    first, *_ = find_nearest_examples("paint", "", (CallSite("drawFrame", "Other.java", 3, ()),))
    assert (first.name, first.match, first.ranges) == ("render", "features-only", [(0, 1, 0, 4)])


def test_a_context_item_is_similar_to_tokens_with_its_subtokens():
    items = [CallSite("drawFrame", "", 1, ()), ClassName("Jar", "", 1)]
    tokens = normalize_vectors(embed_features(make_features("frameToDraw")))
    related, unrelated = (normalize_vectors(embed_features([], [item])) @ tokens for item in items)
    assert related > unrelated + 0.2


def test_token_embedding_matches_stored_indexes():
    """A format 1 index stores vectors, so the embedding of tokens must never change."""
    vector = embed_features(
        [
            Feature("lineCount", 0, 0, "identifier", "field_access"),
            Feature("int", 0, 0, "integral_type", "method_declaration"),
        ]
    )
    assert np.count_nonzero(vector) == 31
    assert vector[[1, 2, 15, 61, 92, 114, 124]].tolist() == [2, -2, 6, 4, -4, 4, 2]


def test_similarity_depends_on_subtokens_and_node_types():
    query, *others = normalize_vectors(
        np.stack(
            [
                embed_features(make_features("lineCount")),
                embed_features(make_features("lineCount", "field_access")),
                embed_features(make_features("lineWidth", "field_access")),
                embed_features(make_features("jar", "field_access")),
            ]
        )
    )
    other_parent, shared_subtoken, unrelated = (query @ vector for vector in others)
    assert 0.99 > other_parent > shared_subtoken > unrelated
