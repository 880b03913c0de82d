"""Architecture-specific behavior, tested with untrained models."""

import numpy as np
import pytest
import torch
from fixtures import ALL_SYNTAX_PATH, LIBRARY_PATH, read_method_texts
from hypothesis import given, settings
from hypothesis import strategies as st
from namelens.summarizers.char_cnn.tokenizer import (
    BASE_TOKENS,
    BEGIN_SUBWORDS,
    END_SUBWORDS,
    decode_subwords,
    encode_subwords,
)
from namelens.summarizers.code2seq.model import find_unique_rows
from namelens.summarizers.registry import ARCHITECTURES
from namelens.summarizers.sequence_gnn import tokenizer as graph
from namelens.summarizers.tokenization.encoding import hash_to_bucket
from namelens.summarizers.tokenization.java_ast import build_java_ast
from namelens.summarizers.tokenization.path_contexts import MAX_CONTEXTS, extract_path_contexts
from namelens.summarizers.tokenization.vocabulary import (
    NODE_LABEL_BUCKETS,
    SPECIAL_TOKENS,
    Vocabulary,
)

WORD_VOCABULARY = Vocabulary([*SPECIAL_TOKENS, "int", "jam", "jar", "lid"])
SUBWORD_VOCABULARY = Vocabulary([*BASE_TOKENS, "Open", "the", "jar", "Jar", "ed"])


def list_path_contexts(method):
    tokens, left_indices, paths, right_indices, _ = extract_path_contexts(method)
    words = [" ".join(subtokens) for subtokens in tokens]
    return [
        (words[left], tuple(path[path > 0]), words[right])
        for left, path, right in zip(left_indices, paths, right_indices, strict=True)
    ]


def test_path_contexts_match_a_hand_computed_example():
    def get_label(kind, field=None, operator=""):
        return hash_to_bucket(1, NODE_LABEL_BUCKETS, kind, operator, field)

    method, name = get_label("method_declaration"), get_label("identifier", "name")
    returned, parameters = (
        get_label("integral_type", "type"),
        get_label("formal_parameters", "parameters"),
    )
    plus = get_label("binary_expression", operator="+")
    down = (method, get_label("block", "body"), get_label("return_statement"), plus)
    left, right = get_label("identifier", "left"), get_label("identifier", "right")
    # The type and the body are three siblings apart, which exceeds the maximum path width of 2.
    assert list_path_contexts("int f() { return a + b; }") == [
        ("int", (returned, method, name), "<self>"),
        ("int", (returned, method, parameters), ""),
        ("<self>", (name, method, parameters), ""),
        ("<self>", (name, *down, left), "a"),
        ("<self>", (name, *down, right), "b"),
        ("", (parameters, *down, left), "a"),
        ("", (parameters, *down, right), "b"),
        ("a", (left, plus, right), "b"),
    ]


@pytest.mark.parametrize(
    "method", read_method_texts(LIBRARY_PATH) + read_method_texts(ALL_SYNTAX_PATH)
)
def test_paths_match_a_naive_tree_walk(method):
    tree = build_java_ast(method, 256)

    def list_ancestors(node):
        nodes = [node]
        while tree.parents[nodes[-1]] >= 0:
            nodes.append(tree.parents[nodes[-1]])
        return nodes

    expected = []
    for left in map(list_ancestors, tree.leaves):
        for right in (list_ancestors(leaf) for leaf in tree.leaves if leaf > left[0]):
            common_ancestor = next(node for node in left if node in right)
            up, down = left[: left.index(common_ancestor)], right[: right.index(common_ancestor)]
            width = sum(tree.parents[node] == common_ancestor for node in range(up[-1], down[-1]))
            if len(up + down) <= 8 and width <= 2:
                expected.append(
                    tuple(tree.labels[node] for node in [*up, common_ancestor, *down[::-1]])
                )
    actual = [path for _, path, _ in list_path_contexts(method)]
    assert set(actual) <= set(expected) and len(actual) == min(len(expected), MAX_CONTEXTS)


def test_context_sample_is_stable_when_a_statement_is_removed():
    statements = [f"jar{n}.fill(jam{n}, lid{n});" for n in range(30)]
    original, reduced = (
        set(list_path_contexts(f"void f() {{ {' '.join(statements[:n])} }}")) for n in (30, 29)
    )
    assert 150 < len(original) <= MAX_CONTEXTS  # the set removes duplicate contexts
    assert {context for context in original if "29" not in context[0] + context[2]} <= reduced


@pytest.mark.parametrize(
    ("name", "layer"), [("code2vec", "from_path"), ("code2seq", "path_reader")]
)
def test_unique_path_is_encoded_once_per_training_batch(name, layer):
    network = (
        ARCHITECTURES[name].create_model({"vocabulary": len(WORD_VOCABULARY), "width": 16}).train()
    )
    rows = (
        ARCHITECTURES[name]
        .create_tokenizer(WORD_VOCABULARY, "name")
        .encode("int f() { return a + b; }", "java")
        .rows
    )
    encoded = []
    getattr(network, layer).register_forward_pre_hook(lambda _, x: encoded.append(len(x[0])))
    network.encode(torch.tensor(np.stack([rows] * 20)).long())
    assert encoded == [8]


def test_find_unique_rows_returns_inverse_indices():
    rows = torch.randint(3, (500, 4), generator=torch.Generator().manual_seed(0))
    unique_rows, inverse = find_unique_rows(rows)
    assert unique_rows[inverse].equal(rows) and len(unique_rows) == len(rows.unique(dim=0))


def test_graph_edges_match_a_hand_computed_example():
    encoding = graph.GraphTokenizer(WORD_VOCABULARY, "name").encode(
        "int f(int jamJar) { return jamJar; }", "java"
    )
    rows = encoding.rows
    assert (
        WORD_VOCABULARY.decode(rows[1:8, 0], encoding.oov_tokens)
        == "int <self> int jam jar jam jar".split()
    )
    program, method, parameters, parameter, declared, block, returning, used = range(8, 16)

    def get_edges(column):
        return {row: target for row, target in enumerate(rows[:, column].tolist()) if target}

    assert get_edges(graph.WHOLE_TOKEN) == {4: declared, 5: declared, 6: used, 7: used}
    assert get_edges(graph.LAST_USE) == {used: declared}
    assert get_edges(graph.PREVIOUS_TOKEN) == {2: 1, 3: 2, declared: 3, used: declared}
    assert get_edges(graph.PARENT) == {
        **dict.fromkeys([1, 2, parameters, block], method),
        **dict.fromkeys([3, declared], parameter),
        method: program,
        parameter: parameters,
        returning: block,
        used: returning,
    }


def test_extreme_attention_matches_the_unfactored_formula():
    """The model scales the kernels by the decoder state; the paper scales the features."""
    torch.manual_seed(0)
    network = (
        ARCHITECTURES["extreme"]
        .create_model({"vocabulary": len(WORD_VOCABULARY), "width": 16})
        .eval()
    )
    rows = (
        ARCHITECTURES["extreme"]
        .create_tokenizer(WORD_VOCABULARY, "name")
        .encode("int f() { jam(lid); }", "java")
        .rows
    )
    activations = {}
    network.second.register_forward_hook(lambda *call: activations.update(features=call[2][0]))
    network.gru.register_forward_hook(lambda *call: activations.update(state=call[2][0][0, 0]))
    encoder_output = network.encode(torch.tensor(rows[None]).long())
    attended, _, _ = network.decode(encoder_output, torch.tensor([[8]]))
    gated = activations["features"] * activations["state"]
    padded = torch.nn.functional.pad(30 * gated.T / gated.norm(), (0, 1))
    weights = torch.conv1d(padded, network.heads[0].T[None])[0].softmax(0)
    assert torch.allclose(attended[0, 0], weights @ encoder_output.states[0], atol=1e-4)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.sampled_from([" ", "the", "<end>", "\ud800"]) | st.text()).map("".join))
def test_any_comment_round_trips_through_subwords(comment):
    assert (
        decode_subwords(encode_subwords(comment, SUBWORD_VOCABULARY), SUBWORD_VOCABULARY) == comment
    )


def test_oov_word_is_encoded_as_subwords_and_bytes():
    the, opened, jar, x = (SUBWORD_VOCABULARY.ids[word] for word in ("the", "Open", "Jar", "x"))
    assert encode_subwords("the OpenJarx", SUBWORD_VOCABULARY) == (
        the,
        BEGIN_SUBWORDS,
        opened,
        jar,
        x,
        END_SUBWORDS,
    )


@pytest.mark.parametrize(
    ("language", "commented", "uncommented"),
    [
        (
            "python",
            'def f(a):\r\n    """Secret."""\r\n    return a  # secret',
            "def f(a): return a",
        ),
        ("python", "def f(a):\n    'Secret.'\n    return '#'", "def f(a): return '#'"),
        ("cpp", "int f() { /* secret */ return 1; // secret\n}", "int f(){return 1;}"),
    ],
)
def test_char_cnn_input_excludes_comments(language, commented, uncommented):
    tokenizer = ARCHITECTURES["char-cnn"].create_tokenizer(SUBWORD_VOCABULARY, "comment")
    assert tokenizer.encode(commented, language) == tokenizer.encode(uncommented, language)
    assert b"return" in bytes(tokenizer.encode(uncommented, language).rows[:, 0].tolist())
