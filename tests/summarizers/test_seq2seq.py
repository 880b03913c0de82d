import pytest
import torch
from namelens.summarizers.registry import ARCHITECTURES


@pytest.mark.parametrize("architecture", ["default", "extreme", "code2seq"])
def test_loss_is_negative_log_of_target_probability(architecture):
    """The architectures cover joint copying, gated copying and no copying."""
    torch.manual_seed(0)
    network = ARCHITECTURES[architecture].create_model({"vocabulary": 20, "width": 16})
    copies = network.has_copy_mechanism
    # 21 is an OOV token, 9 occurs twice in the source, and 15 does not occur in it.
    source_ids = torch.tensor([[9, 21, 9, 12] if copies else []] * 3, dtype=torch.long)
    targets = torch.tensor([9, 15, 21 if copies else 12])
    inputs = torch.randn(3, network.words.shape[1]), torch.randn(source_ids.shape), source_ids
    probabilities = network.compute_probabilities(*inputs)
    assert torch.allclose(probabilities.sum(-1), torch.ones(3))
    expected = -probabilities[range(3), targets].log()
    assert torch.allclose(network.compute_losses(*inputs, targets), expected, atol=1e-5)
