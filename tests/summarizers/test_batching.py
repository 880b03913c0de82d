"""The batcher's cache of encoder outputs, on a backend whose encoder returns its input."""

from namelens.summarizers.generation.batching import Batcher
from namelens.summarizers.tokenization.encoding import Encoding


class IdentityBackend:
    max_batch_tokens = 1024

    def __init__(self):
        self.encoded_ids = []

    def run(self, graph_name, source):
        self.encoded_ids += source[:, 0, 0].tolist()
        return [source[..., 0]]

    def map(self, function, batches):
        return list(map(function, batches))


def get_first_ids(batcher, lengths_by_id):
    """Encode one input per item, which repeats its ID, and return the ID in each output."""
    encodings = [
        Encoding.from_rows([[token_id]] * length, is_truncated=False)
        for token_id, length in lengths_by_id.items()
    ]
    return batcher.map(lambda output, _: output[0][:, 0].tolist(), encodings)


def test_only_a_long_input_stays_cached_after_another_call():
    backend = IdentityBackend()
    batcher = Batcher(backend)
    assert get_first_ids(batcher, {1: 5, 2: 50, 3: 51}) == [1, 2, 3]
    assert get_first_ids(batcher, {4: 5}) == [4]
    backend.encoded_ids.clear()
    assert get_first_ids(batcher, {2: 50, 1: 5, 4: 5, 5: 50}) == [2, 1, 4, 5]
    assert sorted(backend.encoded_ids) == [1, 5]


def test_equal_inputs_are_encoded_once():
    backend, token_ids = IdentityBackend(), [1, 2, 1, 1, 2] * 40
    encodings = [Encoding.from_rows([[token_id]], is_truncated=False) for token_id in token_ids]
    assert Batcher(backend).map(lambda output, _: output[0][:, 0].tolist(), encodings) == token_ids
    # There are at most five batches, and only one has both inputs.
    assert len(backend.encoded_ids) <= 6


def test_the_oldest_long_inputs_are_evicted():
    backend = IdentityBackend()
    batcher = Batcher(backend)
    for token_id in range(1, 30):
        get_first_ids(batcher, {token_id: 50})
    backend.encoded_ids.clear()
    assert get_first_ids(batcher, {1: 50, 27: 50}) == [1, 27]
    assert backend.encoded_ids == [1]
