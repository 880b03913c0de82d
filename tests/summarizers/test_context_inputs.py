"""The context model's inputs. expected_rows.json holds the format that its weights were trained on."""

import json
from pathlib import Path

import pytest
from namelens.summarizers.default.context_tokenizer import ContextTokenizer, OutputRequest
from namelens.summarizers.storage import find_model
from namelens.summarizers.tokenization.vocabulary import Vocabulary
from namelens.syntax.context import CallSite, Neighbor, Scope
from namelens.syntax.extraction import find_functions
from namelens.syntax.method_subtokens import SELF_SUBTOKEN
from namelens.workspace.file_context import FileContext

FIXTURES = Path(__file__).with_name("context")
EXPECTED_ROWS = json.loads((FIXTURES / "expected_rows.json").read_text())
KILN = (FIXTURES / "Kiln.java").read_text()
VOCABULARY = Vocabulary(**find_model("default").settings["vocabulary"])


def parse_file(name, text=None):
    text = text or (FIXTURES / name).read_text()
    functions = find_functions(text, "java")
    return FileContext(name, text, "java", functions), functions


def build_input(name, line, text=None):
    context, functions = parse_file(name, text)
    [function] = (f for f, p in zip(functions, context.profiles, strict=True) if p.line == line)
    return context.build_input(function), context.create_query(function)


def add_workspace_neighbors(method, query):
    from namelens.workspace.index.neighbor_index import NeighborIndex

    index = NeighborIndex([*parse_file("Kiln.java")[0].profiles, query.profile])
    [for_name], [for_summary] = index.search([query], False), index.search([query], True)
    return method.with_context([*method.context, *for_name, *for_summary])


def encode_rows(method, kind):
    tokenizer = ContextTokenizer(VOCABULARY, "name" if kind == "name" else "comment")
    if kind in ("name", "summary"):
        encoding = tokenizer.encode_input(method)
    else:
        request = OutputRequest(kind, 0, "pot" if kind == "parameter" else "")
        encoding = tokenizer.encode_request(method, request)
    words = VOCABULARY.decode(encoding.rows[:, 0].tolist(), encoding.oov_tokens)
    return [(word, *row[1:]) for word, row in zip(words, encoding.rows.tolist(), strict=True)]


@pytest.mark.parametrize("case", EXPECTED_ROWS)
def test_input_rows_match_the_training_format(case):
    name, line, kind, scope = case.split()
    method, query = build_input(name, int(line))
    method = add_workspace_neighbors(method, query).limit_scope(Scope(int(scope)))
    rows = [row.split() for row in EXPECTED_ROWS[case].split(";")]
    expected = [(word, *map(int, features)) for word, *features in rows]
    actual = encode_rows(method, kind)
    assert [row[:2] + row[3:] for row in actual] == [row[:2] + row[3:] for row in expected]
    # The workspace index rounds term weights, which can move a similarity to the next bucket.
    tolerance = int(method.scope == Scope.WORKSPACE)
    assert [row[2] for row in actual] == pytest.approx([row[2] for row in expected], abs=tolerance)


@pytest.mark.parametrize("new_name", ["zz", "getGlazeTemperature"])
def test_renaming_a_method_and_its_calls_does_not_change_the_name_input(new_name):
    original, _ = build_input("Kiln.java", 43)
    renamed, _ = build_input("Kiln.java", 43, KILN.replace("coolDown", new_name))
    [site] = (item for item in original.context if isinstance(item, CallSite))
    assert (site.text, site.line) == ("close", 40)
    assert SELF_SUBTOKEN in [subtoken.text for subtoken in site.subtokens]
    assert encode_rows(renamed, "name") == encode_rows(original, "name")
    assert encode_rows(renamed, "summary") != encode_rows(original, "summary")


def test_overloads_are_neither_neighbors_nor_call_sites():
    method, query = build_input("Kiln.java", 26)
    assert method.text.startswith("public boolean load")
    names = [item.text for item in add_workspace_neighbors(method, query).context]
    assert "close" in names and "load" not in names
    assert "load" not in [word for word, *_ in encode_rows(method, "name")]


def test_a_copy_of_the_file_does_not_supply_the_name():
    _, query = build_input("copy/Kiln.java", 43, KILN)
    method = add_workspace_neighbors(*build_input("copy/Kiln.java", 43, KILN))
    neighbors = [item for item in method.context if isinstance(item, Neighbor)]
    assert any(neighbor.scope == Scope.WORKSPACE for neighbor in neighbors)
    assert query.profile.name not in [neighbor.text for neighbor in neighbors]


def test_a_comment_input_does_not_contain_the_methods_own_comment():
    documented, _ = build_input("Kiln.java", 11)
    reworded, _ = build_input("Kiln.java", 11, KILN.replace("in degrees", "in Kelvin"))
    assert encode_rows(documented, "summary") == encode_rows(reworded, "summary")


def test_inputs_are_equal_after_code_moves_down():
    assert build_input("Kiln.java", 43)[0] == build_input("Kiln.java", 45, "\n\n" + KILN)[0]
