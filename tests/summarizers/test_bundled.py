"""Properties of every bundled model."""

import pytest
from fixtures import ALL_SYNTAX_PATH, LIBRARY_PATH, assert_same_suggestions, read_method_texts
from namelens.explain import explain
from namelens.explain.index.storage import INDEX_FILE, IndexFile
from namelens.summarizers import load
from namelens.summarizers.registry import ARCHITECTURES
from namelens.summarizers.storage import BUNDLED_DIRECTORY
from namelens.syntax.java.lexer import is_identifier

METHODS = [
    *read_method_texts(LIBRARY_PATH),
    *read_method_texts(ALL_SYNTAX_PATH),
    "int f() {" + "jam.stir(lid);" * 99 + "}",
]
NAME_MODELS = [name for name, architecture in ARCHITECTURES.items() if "name" in architecture.tasks]
COMMENT_MODELS = [
    name for name, architecture in ARCHITECTURES.items() if "comment" in architecture.tasks
]


@pytest.fixture(scope="module", params=NAME_MODELS)
def name_model(request):
    return load(request.param)


def test_names_do_not_depend_on_the_batch(name_model):
    for method, batched in zip(METHODS, name_model.suggest_names(METHODS), strict=True):
        assert_same_suggestions(name_model.suggest_names([method])[0], batched)
        assert all(is_identifier(suggestion.text) for suggestion in batched)


@pytest.mark.parametrize("name", COMMENT_MODELS)
def test_comments_do_not_depend_on_the_batch(name):
    model = load(name)
    unbatched = [model.suggest_comments([method], "java")[0] for method in METHODS]
    assert_same_suggestions(unbatched, model.suggest_comments(METHODS, "java"))


def test_suggestions_ignore_the_declared_name(name_model):
    method = "int depth(N n) { return n == null ? 0 : 1 + depth(n.up); }"
    assert name_model.suggest_names([method]) == name_model.suggest_names(
        [method.replace("depth", "zz")]
    )


def test_setter_is_named_and_explained(name_model):
    method = "public void zz(String name) { this.name = name; }"
    actual, expected = (
        explain(method, name_model.predict),
        explain(method, lambda x: name_model.predict(x)),
    )
    assert actual.prediction == "setName"
    assert (actual.features, actual.status) == (expected.features, expected.status)
    assert (
        set(name_model.predict(actual.sufficient))
        == {"setName"}
        != {*name_model.predict([actual.remainder])}
    )


def test_bundled_index_matches_the_model_fingerprint(name_model):
    index = IndexFile.open(
        name_model.info.directory / INDEX_FILE, name_model.info.fingerprint, recovery_hint=""
    )
    assert len(index.vectors) >= 3000


@pytest.mark.parametrize("name", ["extreme", "sequence-gnn"])
def test_oov_subtoken_is_copied(name):
    assert load(name).predict(["public int zz() { return zorblat; }"]) == ["getZorblat"]


def test_unsupported_task_falls_back_to_the_default_model(model):
    assert load("code2vec").comment(METHODS[:3]) == model.comment(METHODS[:3])
    assert load("char-cnn").suggest_names(METHODS[:3]) == model.suggest_names(METHODS[:3])


def test_bundled_files_are_within_size_limits():
    sizes = {path.parent.name: path.stat().st_size for path in BUNDLED_DIRECTORY.glob("*/model.*")}
    assert sizes.keys() == ARCHITECTURES.keys()
    assert (
        sum(path.stat().st_size for path in BUNDLED_DIRECTORY.glob("default/*.safetensors")) <= 20e6
    )
    assert sizes.pop("default") <= 16e6 and max(sizes.values()) <= 4e6
    assert sum(path.stat().st_size for path in BUNDLED_DIRECTORY.glob(f"*/{INDEX_FILE}")) <= 10e6
