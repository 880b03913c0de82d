"""Queries of the workspace index, through its worker process and without a model."""

import sys
from pathlib import Path

import psutil
import pytest
from fixtures import make_counter_class, write_counter_classes
from namelens.common.errors import InputError
from namelens.engine.workers.client import WorkerProcess
from namelens.engine.workers.workspace_client import WorkspaceIndexClient
from namelens.syntax.context import DocumentedNeighbor, Scope
from namelens.syntax.extraction import find_functions
from namelens.workspace.file_context import FileContext
from namelens.workspace.index.query import hash_method
from namelens.workspace.neighbors import compute_terms, strip_name_terms

DOC = "/** Counts one more visit. */"
ZOO = make_counter_class("Zoo", doc=DOC)
OVERLOAD = f"{DOC} long notchUp(Object keeper) {{ return tally.merge(keeper, 1L, Long::sum); }}"
ZOO_WITH_OVERLOAD = ZOO.replace("}\n}", f"}}\n{OVERLOAD} }}")
FARM_METHOD = ("Farm", "notchUp")
SEARCH_KINDS = ["name neighbors", "summary neighbors", "similar methods"]


def create_query(path, text, index=0):
    functions = find_functions(text, "java")
    return FileContext(str(path), text, "java", functions).create_query(functions[index])


def hash_files(texts_by_path):
    return {
        str(path): frozenset(map(hash_method, find_functions(text, "java")))
        for path, text in texts_by_path.items()
    }


def search(snapshot, kind, path, text, unsaved_files=(), index=0):
    """Return the (file stem, name) of each result for the method at `index` in `text`."""
    queries = [create_query(path, text, index)]
    hashes = hash_files({path: text, **dict(unsaved_files)})
    if kind == "similar methods":
        [methods] = snapshot.search_similar_methods(queries, hashes).result()
        return {(Path(method.path).stem, method.name) for method in methods}
    [neighbors] = snapshot.search_neighbors(queries, kind == "summary neighbors", hashes)()
    return {(Path(neighbor.path).stem, neighbor.text) for neighbor in neighbors}


@pytest.fixture
def client(tmp_path):
    workspace_index = WorkspaceIndexClient([tmp_path])
    yield workspace_index
    workspace_index.stop()


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    directory = tmp_path_factory.mktemp("workspace").resolve()
    (directory / "Zoo.java").write_text(ZOO_WITH_OVERLOAD)
    farm = make_counter_class("Farm", doc=DOC).replace("1L", "step")
    (directory / "Farm.java").write_text(farm)
    return directory


@pytest.fixture(scope="module")
def snapshot(root):
    """Its closest match for a method of Zoo.java is always the saved version of that method."""
    workspace_index = WorkspaceIndexClient([root])
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("NAMELENS_CACHE", str(root / ".cache"))
        workspace_index.refresh().result()
    with workspace_index.open_snapshot() as handle:
        yield handle
    workspace_index.stop()


def test_name_terms_ignore_the_name_and_comments():
    def get_terms(method, with_name=False):
        return compute_terms(create_query("A.java", f"class A {{ {method} }}").profile, with_name)

    method = "int depth(N n) { return n == null ? 0 : 1 + depth(n.up); }"
    renamed = method.replace("depth", "zz").replace("{", "{ /* depth */")
    expected = get_terms(method).tolist()
    assert get_terms(renamed).tolist() == expected
    assert strip_name_terms(get_terms(method, with_name=True)).tolist() == expected
    assert get_terms(method.replace("up", "down")).tolist() != expected


@pytest.mark.parametrize("kind", SEARCH_KINDS)
@pytest.mark.parametrize(
    ("relative_path", "text"),
    [
        pytest.param("Zoo.java", ZOO_WITH_OVERLOAD, id="saved"),
        pytest.param("Zoo.java", ZOO.replace("1L", "2L"), id="edited"),
        pytest.param("Zoo.java", ZOO.replace("notchUp", "renamed"), id="renamed method"),
        pytest.param("Zoo.java", ZOO.replace("Zoo", "Aviary"), id="renamed class"),
        pytest.param("moved/Zoo.java", ZOO, id="moved or copied file"),
    ],
)
def test_a_method_retrieves_neither_itself_nor_its_overloads(
    root, snapshot, kind, relative_path, text
):
    assert search(snapshot, kind, root / relative_path, text) == {FARM_METHOD}


@pytest.mark.parametrize("kind", SEARCH_KINDS)
@pytest.mark.parametrize("name", ["notchUp", "renamed"])
def test_a_method_cut_from_an_unsaved_file_does_not_retrieve_its_saved_version(
    root, snapshot, kind, name
):
    pasted = (snapshot, kind, root / "Park.java", make_counter_class("Park", name))
    assert ("Zoo", "notchUp") in search(*pasted)
    assert search(*pasted, {root / "Zoo.java": "class Zoo {}"}) == {FARM_METHOD}


def test_the_query_file_is_excluded_if_its_hashes_are_missing(root, snapshot):
    query = create_query(root / "Zoo.java", ZOO.replace("notchUp", "renamed"))
    [methods] = snapshot.search_similar_methods([query], {}).result()
    assert [Path(method.path).stem for method in methods] == ["Farm"]


def test_name_neighbors_do_not_depend_on_the_current_name(root, snapshot):
    names = ["notchUp", "zz"]
    queries = [create_query(root / "Park.java", make_counter_class("Park", name)) for name in names]
    original, renamed = snapshot.search_neighbors(queries, False, {})()
    assert original == renamed
    assert [(item.text, item.scope, item.summary) for item in original] == [
        ("notchUp", Scope.WORKSPACE, "")
    ]


def test_summary_neighbors_have_their_summaries(root, snapshot):
    query = create_query(root / "Zoo.java", ZOO)
    [[neighbor]] = snapshot.search_neighbors([query], True, {})()
    assert isinstance(neighbor, DocumentedNeighbor)
    assert (neighbor.summary.rstrip("."), neighbor.line) == ("Counts one more visit", 5)


def test_method_names_include_those_of_indexed_and_platform_types(snapshot):
    assert {"notchUp", "run"} <= snapshot.find_method_names(["Farm", "Runnable"]).result()
    assert snapshot.find_method_names(["Unknown"]).result() == set()


def test_nested_methods_do_not_retrieve_each_other(tmp_path, client):
    path = tmp_path / "A.java"
    path.write_text(
        "class A { void f() { post(new Runnable() { public void run() { tick(clock); } }); }"
        " void g() { tick(clock); } }"
    )
    with client.open_snapshot() as snapshot:
        for index in (0, 1):
            results = search(snapshot, "similar methods", path, path.read_text(), index=index)
            assert results == {("A", "g")}


def test_an_open_snapshot_is_unaffected_by_a_refresh(tmp_path, client):
    [farm_path] = write_counter_classes(tmp_path, "Farm")
    query = ("name neighbors", tmp_path / "Zoo.java", ZOO)
    with client.open_snapshot() as old_snapshot:
        write_counter_classes(tmp_path, "Farm", method="tick")
        assert client.refresh([farm_path]).result()
        with client.open_snapshot() as new_snapshot:
            assert search(old_snapshot, *query) == {FARM_METHOD}
            assert search(new_snapshot, *query) == {("Farm", "tick")}


def test_the_index_process_has_low_priority_and_restarts_after_a_crash(tmp_path, client):
    write_counter_classes(tmp_path, "Farm")
    query = ("name neighbors", tmp_path / "Zoo.java", ZOO)
    other_children = psutil.Process().children()
    with client.open_snapshot() as snapshot:
        [child] = set(psutil.Process().children()) - set(other_children)
        assert sys.platform == "win32" or child.nice() >= 5
        child.kill()
        for _ in range(2):  # While the process exits, and after it has exited.
            with pytest.raises(InputError, match="try again"):
                search(snapshot, *query)
    with client.open_snapshot() as snapshot:
        assert search(snapshot, *query) == {FARM_METHOD}


def test_an_edit_repeats_only_the_searches_of_changed_methods(tmp_path, client, monkeypatch):
    (tmp_path / "Farm.java").write_text(make_counter_class("Farm"))
    path, query_counts, call = tmp_path.resolve() / "Zoo.java", [], WorkerProcess.call

    def count_queries(process, priority, method, *args):
        query_counts.extend([len(args[1])] if method.__name__ == "search_neighbors" else [])
        return call(process, priority, method, *args)

    def search_all(text, unsaved_files=()):
        queries = [create_query(path, text, index) for index in range(2)]
        hashes = hash_files({path: text, **dict(unsaved_files)})
        with client.open_snapshot() as snapshot:
            return snapshot.search_neighbors(queries, False, hashes)()

    monkeypatch.setattr(WorkerProcess, "call", count_queries)
    expected = search_all(ZOO_WITH_OVERLOAD)
    assert all(expected)
    assert search_all("\n" + ZOO_WITH_OVERLOAD) == expected
    search_all(ZOO_WITH_OVERLOAD.replace("Object keeper", "Integer keeper"))
    assert query_counts == [2, 1]
    assert search_all(ZOO_WITH_OVERLOAD, {path.with_stem("Farm"): "class Farm { }"}) == [[], []]
