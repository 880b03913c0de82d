"""Checkpoints: the weights, optimizer state and counters needed to resume a run."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from safetensors.torch import load_file, save
from torch import Tensor, nn
from torch.optim import Optimizer

from ..common.atomic_write import write_atomically
from ..common.errors import InputError
from ..summarizers.storage import MODEL_FILE, create_header_metadata, read_header

CHECKPOINT_FILE = "checkpoint.safetensors"


@dataclass
class RunState:
    """Counters of a run. The field names are keys in the checkpoint header."""

    run: str
    """Identifies the dataset and the model config, so that a different run is not resumed."""
    seconds: float = 0.0
    steps: int = 0
    examples: int = 0
    epoch: int = 0
    steps_in_epoch: int = 0
    best_score: float | None = None


def check_output_directory(directory: Path) -> None:
    """Raise `InputError` if training in `directory` would overwrite a finished model."""
    if (directory / MODEL_FILE).exists() and not (directory / CHECKPOINT_FILE).exists():
        raise InputError(f"{directory} already contains a finished model; choose another directory")


def save_checkpoint(
    directory: Path, state: RunState, network: nn.Module, optimizers: Sequence[Optimizer]
) -> None:
    """Atomically replace the checkpoint in `directory`."""
    tensors = {f"network/{name}": tensor for name, tensor in network.state_dict().items()}
    for optimizer_index, optimizer in enumerate(optimizers):
        for parameter_index, moments in optimizer.state_dict()["state"].items():
            prefix = f"{optimizer_index}/{parameter_index}"
            tensors |= {f"{prefix}/{name}": tensor for name, tensor in moments.items()}
    tensors = {name: tensor.cpu().contiguous() for name, tensor in tensors.items()}
    metadata = create_header_metadata(state=asdict(state))
    write_atomically(directory / CHECKPOINT_FILE, save(tensors, metadata))


def load_checkpoint(
    directory: Path, run_id: str, network: nn.Module, optimizers: Sequence[Optimizer]
) -> RunState:
    """Restore `network` and `optimizers` in place, and return the state of the run.

    Returns the initial state if `directory` has no checkpoint. Raises `InputError` if the
    checkpoint belongs to a run other than `run_id`.
    """
    path = directory / CHECKPOINT_FILE
    if not path.exists():
        return RunState(run_id)
    state = RunState(**read_header(path, "delete it to restart the run")["state"])
    if state.run != run_id:
        raise InputError(
            f"{directory} contains a run with a different dataset or model config "
            f"({state.run}, not {run_id}); choose another directory"
        )
    weights: dict[str, Tensor] = {}
    optimizer_states: list[dict[int, dict[str, Tensor]]] = [{} for _ in optimizers]
    for key, tensor in load_file(path).items():
        match key.split("/"):
            case ["network", name]:
                weights[name] = tensor
            case [optimizer_index, parameter_index, name]:
                optimizer_state = optimizer_states[int(optimizer_index)]
                optimizer_state.setdefault(int(parameter_index), {})[name] = tensor.clone()
    network.load_state_dict(weights)
    for optimizer, optimizer_state in zip(optimizers, optimizer_states, strict=True):
        optimizer.load_state_dict(optimizer.state_dict() | {"state": optimizer_state})
    return state
