import torch
from namelens.training.muon import Muon


def compute_weight_deltas(make_optimizer):
    torch.manual_seed(0)
    initial_weights = [torch.randn(shape) for shape in [(8, 24), (24, 8), (8, 24), (16, 16)]]
    matrices = [torch.nn.Parameter(weight.clone()) for weight in initial_weights]
    optimizer = make_optimizer(matrices)
    optimizer.param_groups[0]["lr"] = 0.05
    for _ in range(4):
        for exponent, matrix in enumerate(matrices[:-1]):
            matrix.grad = torch.randn(matrix.shape) * 10**exponent
        optimizer.step()
    return [
        matrix.detach() - initial for matrix, initial in zip(matrices, initial_weights, strict=True)
    ]


def test_updates_match_torch_muon_and_skip_parameters_without_gradients():
    *actual_deltas, frozen_delta = compute_weight_deltas(lambda matrices: Muon(matrices, 0.1))
    *expected_deltas, _ = compute_weight_deltas(
        lambda matrices: torch.optim.Muon(
            matrices, weight_decay=0.1, adjust_lr_fn="match_rms_adamw"
        )
    )
    for actual, expected in zip(actual_deltas, expected_deltas, strict=True):
        assert (actual - expected).norm() < 0.05 * expected.norm()
    assert not frozen_delta.any()
