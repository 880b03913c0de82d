"""The engine's inputs, caching and results, with a stub model that records what it receives."""

from types import SimpleNamespace

import namelens
import pytest
from fixtures import make_counter_class, write_counter_classes
from namelens.common.errors import InputError
from namelens.engine import api
from namelens.engine.parsed_file import ParsedFile
from namelens.engine.results import FileExplanation
from namelens.engine.workers.workspace_client import SnapshotHandle
from namelens.engine.workspace_examples import get_workspace_examples
from namelens.summarizers import Suggestion
from namelens.summarizers.base import TagDescriptions
from namelens.syntax.context import MethodInput, Scope

PET_SOURCE = """class Pet {
    int getAge() { return age; }
    void feed() { bowl.fill(getAge()); }
}
"""


class StubModel:
    """Predicts the name of the first workspace neighbor, or else `from` plus the class name."""

    def __init__(self, reads_context=True):
        self.name_inputs, self.comment_inputs = [], []
        self.info = SimpleNamespace(name="stub")
        self.predict = lambda methods: list(map(self.predict_name, methods))
        self.comment = lambda methods: [f"Uses {name}." for name in self.predict(methods)]
        self.predict.reads_context = self.comment.reads_context = reads_context

    @staticmethod
    def predict_name(method):
        context = () if isinstance(method, str) else method.context
        names = [item.text for item in context if getattr(item, "scope", None) == Scope.WORKSPACE]
        names += [f"from{item.text}" for item in context if item.kind == "class"]
        return names[0] if names else "unknown"

    def suggest_names(self, methods, max_count=5):
        self.name_inputs += methods
        return [[Suggestion(name, 0.1)] for name in self.predict(methods)]

    def suggest_tags(self, functions):
        return [TagDescriptions() for _ in functions]

    def suggest_comments(self, functions):
        self.comment_inputs += functions
        return [Suggestion(text, 0.9) for text in self.comment(functions)]


@pytest.fixture
def stub_model(monkeypatch):
    model = StubModel()
    monkeypatch.setattr(api, "load", lambda *_: model)
    return model


@pytest.fixture
def workspace_source(tmp_path):
    write_counter_classes(tmp_path, "Farm", doc="/** Counts one more animal for a keeper. */")
    [path] = write_counter_classes(tmp_path, "Zoo", method="draft")
    return ParsedFile.read_java(path)


def predict_all(engine, source, unsaved_files=()):
    """Request names and comments for the whole file, and return the predicted names."""
    engine.suggest_comments(source, source.functions, unsaved_files)
    results = engine.suggest_names(source, source.functions, unsaved_files)
    return [result.names[0].text for result in results]


def get_kinds(method):
    return {item.kind for item in method.context}


def test_context_comes_from_unsaved_text(tmp_path, stub_model):
    (tmp_path / "Pet.java").write_text(PET_SOURCE)
    source = ParsedFile(tmp_path / "Pet.java", PET_SOURCE.replace("Pet", "Dog"), "java")
    with api.open_engine() as engine:
        assert predict_all(engine, source) == ["fromDog", "fromDog"]
    assert get_kinds(stub_model.name_inputs[0]) == {"class", "call-site", "neighbor"}
    assert get_kinds(stub_model.comment_inputs[0]) == {"class"}


def test_edit_predicts_only_changed_inputs(tmp_path, stub_model):
    def count_predictions(text):
        stub_model.name_inputs.clear()
        stub_model.comment_inputs.clear()
        predict_all(engine, ParsedFile(tmp_path / "Pet.java", text, "java"))
        return len(stub_model.name_inputs), len(stub_model.comment_inputs)

    with api.open_engine() as engine:
        assert count_predictions(PET_SOURCE) == (2, 2)
        assert count_predictions("import a.B;\n\n" + PET_SOURCE) == (0, 0)
        assert count_predictions(PET_SOURCE.replace("return age", "return  age")) == (1, 1)
        # The body of `feed` is a call site of `getAge`, which only a name input has.
        assert count_predictions(PET_SOURCE.replace("bowl", "dish")) == (2, 1)
        assert count_predictions(PET_SOURCE.replace("Pet", "Dog")) == (2, 2)


def test_reindex_predicts_only_changed_inputs(tmp_path, stub_model, workspace_source):
    with api.open_engine(roots=[tmp_path]) as engine:
        assert predict_all(engine, workspace_source) == ["notchUp"]
        neighbor_path = tmp_path / "Farm.java"
        neighbor_path.write_text("\n\n" + neighbor_path.read_text())
        assert engine.refresh_workspace([neighbor_path]).result()
        predict_all(engine, workspace_source)
        assert (len(stub_model.name_inputs), len(stub_model.comment_inputs)) == (1, 1)

        changed_paths = write_counter_classes(tmp_path, "Farm", method="chalkUp")
        assert engine.refresh_workspace(changed_paths).result()
        assert predict_all(engine, workspace_source) == ["chalkUp"]
        assert (len(stub_model.name_inputs), len(stub_model.comment_inputs)) == (2, 2)


def test_unsaved_edit_removes_stale_neighbor(tmp_path, stub_model, workspace_source):
    unsaved = ParsedFile(tmp_path / "Farm.java", make_counter_class("Farm", "other"), "java")
    with api.open_engine(roots=[tmp_path]) as engine:
        assert predict_all(engine, workspace_source, [unsaved]) == ["fromZoo"]


def test_model_without_context_is_not_rerun_after_context_change(tmp_path, monkeypatch):
    model = StubModel(reads_context=False)
    monkeypatch.setattr(api, "load", lambda *_: model)
    with api.open_engine() as engine:
        for text in (PET_SOURCE, PET_SOURCE.replace("Pet", "Dog")):
            predict_all(engine, ParsedFile(tmp_path / "Pet.java", text, "java"))
    assert (len(model.name_inputs), len(model.comment_inputs)) == (2, 2)


def test_explanation_retrieves_once_and_locates_key_neighbor(
    tmp_path, stub_model, workspace_source, monkeypatch
):
    searches, search_neighbors = [], SnapshotHandle.search_neighbors
    monkeypatch.setattr(
        SnapshotHandle,
        "search_neighbors",
        lambda *args: searches.append(args) or search_neighbors(*args),
    )
    [method] = workspace_source.functions
    with api.open_engine(roots=[tmp_path]) as engine:
        result = engine.explain(workspace_source, method)
    assert len(searches) == 1
    assert result.explanation.prediction == result.suggestions[0].text == "notchUp"
    located = FileExplanation(workspace_source, method, result.explanation)
    assert located.context == [("neighbor", "notchUp", tmp_path.resolve() / "Farm.java", 5)]
    assert located.remainder_context == [("class", "Zoo", workspace_source.path, 1)]


def test_workspace_examples_have_predicted_name_or_are_key_features(tmp_path, workspace_source):
    write_counter_classes(tmp_path, "Park", method="chalkUp")
    write_counter_classes(tmp_path, "Ranch", method="markUp")
    [method] = namelens.read_methods(workspace_source.path, tmp_path)
    method = method.for_task(reads_name=False)
    explanation = SimpleNamespace(
        prediction="markUp",
        features=[SimpleNamespace(text=text) for text in ("merge", "absent")],
        context=tuple(item for item in method.context if item.text == "chalkUp"),
    )
    examples = get_workspace_examples(method, explanation, [tmp_path])
    assert [(example.name, example.path, example.features) for example in examples] == [
        ("markUp", "Ranch.java", ["merge"]),
        ("chalkUp", "Park.java", ["merge"]),
    ]


def test_compare_passes_context(tmp_path, stub_model):
    source = ParsedFile(tmp_path / "Pet.java", PET_SOURCE, "java")
    with api.open_engine() as engine:
        [result] = engine.compare(source, source.functions[0], models=["default"])
    assert result.names[0].text == result.explanation.prediction == "fromPet"


def test_read_methods_returns_engine_inputs(tmp_path, stub_model, workspace_source):
    with api.open_engine(roots=[tmp_path]) as engine:
        predict_all(engine, workspace_source)
    [method] = namelens.read_methods(str(workspace_source.path), workspace=tmp_path)
    assert namelens.MethodInput is MethodInput
    assert get_kinds(method) == {"class", "neighbor", "documented-neighbor"}
    assert [method.for_task(reads_name=False)] == stub_model.name_inputs
    assert [method.for_task(reads_name=True)] == stub_model.comment_inputs
    assert namelens.read_methods(workspace_source.path) == [method.limit_scope(Scope.FILE)]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((3,), "path must be a str or a path, not int"),
        (("A.java", ["src"]), "workspace must be a str or a path, not list"),
        (("A.java", "missing"), "missing: no such directory"),
        (("notes.txt",), "notes.txt: not a Java, Python or C"),
        (("Missing.java",), "Missing.java"),
    ],
)
def test_read_methods_rejects_invalid_arguments(arguments, message):
    with pytest.raises(InputError, match=message):
        namelens.read_methods(*arguments)
