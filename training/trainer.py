"""The training loop of every architecture. Requires only torch, numpy and safetensors."""

import json
import time
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn.parallel import DistributedDataParallel
from torch.optim import Optimizer

from ..summarizers.serialization import save_model
from .arguments import BATCHES_PER_STEP, TrainingArguments
from .checkpoint import RunState, check_output_directory, load_checkpoint, save_checkpoint
from .data.dataset import Indices
from .distributed import DistributedContext, create_autocast, init_distributed
from .muon import Muon
from .progress import Progress, ignore_progress
from .training_task import TrainingTask

_WARMUP_STEPS = 60
_DECAY_FRACTION = 0.7  # the learning rate decays linearly to 0 over this last part of the run
_CHECKPOINT_INTERVAL_SECONDS = 60
_VALIDATION_COUNT = 12
_GPU_BATCH_SIZE = 600  # a CPU uses the network's smaller batch size, which fits its cache

_MIN_STEP_CAP_SECONDS = 10.0
_INITIAL_STEP_COUNT = 3  # at least one of these steps usually runs without compiling
_MAX_STEP_RATIO = 5  # of the slowest regular step to the fastest


def train_on_dataset(
    dataset_directory: Path,
    output_directory: Path,
    arguments: TrainingArguments,
    progress: Progress = ignore_progress,
) -> RunState:
    """Train until the budget in `arguments` is used, and return the final state of the run.

    Resumes from a checkpoint in `output_directory`, and saves there the uncalibrated model with
    the best validation score.
    """
    check_output_directory(output_directory)
    with init_distributed() as context:
        task = TrainingTask(dataset_directory, arguments, context.device)
        run_id = json.dumps([dataset_directory.name, task.settings["sizes"]])
        return _run_training_loop(task, output_directory, run_id, arguments, context, progress)


def _run_training_loop(
    task: TrainingTask,
    output_directory: Path,
    run_id: str,
    arguments: TrainingArguments,
    context: DistributedContext,
    progress: Progress,
) -> RunState:
    network, device = task.network, context.device
    optimizers = _create_optimizers(network, arguments.weight_decay)
    state = load_checkpoint(output_directory, run_id, network, optimizers)
    module: nn.Module = task
    if context.world_size > 1:
        # A batch has one task, and may leave the parameters of the other task unused.
        module = DistributedDataParallel(task, find_unused_parameters=True)
    if context.is_main_process:  # marks the directory as resumable before a model is saved
        save_checkpoint(output_directory, state, network, optimizers)
    batches_per_step = max(context.world_size, arguments.batches or BATCHES_PER_STEP[device.type])
    default_batch_size = _GPU_BATCH_SIZE if device.type == "cuda" else network.train_batch_size
    steps = _iterate_steps(
        task, state, batches_per_step, arguments.batch_size or default_batch_size
    )
    checkpoint_seconds, timer = state.seconds, StepTimer()
    while (start_fraction := _get_completed_fraction(arguments, state)) < 1:
        start_time = time.monotonic()
        batches = next(steps)
        loss = _accumulate_gradients(module, batches, state.steps * batches_per_step, context)
        scale = min((state.steps + 1) / _WARMUP_STEPS, (1 - start_fraction) / _DECAY_FRACTION, 1.0)
        _step_optimizers(network, optimizers, arguments.peak_learning_rate * scale)
        example_count = sum(map(len, batches))
        stage = f"Training (loss {loss.item() / example_count:.2f})"
        state.steps += 1
        state.examples += example_count
        # All processes use the main process's clock, so that they stop at the same step.
        step_seconds = timer.clamp_step_seconds(time.monotonic() - start_time)
        state.seconds += context.broadcast_from_main(step_seconds)
        if not context.is_main_process:
            continue
        fraction = min(_get_completed_fraction(arguments, state), 1.0)
        progress(stage, fraction, 1.0)
        validates = int(fraction * _VALIDATION_COUNT) > int(start_fraction * _VALIDATION_COUNT)
        if validates:
            with create_autocast(device):
                _validate_and_save_best(task, output_directory, state)
        if validates or state.seconds - checkpoint_seconds > _CHECKPOINT_INTERVAL_SECONDS:
            save_checkpoint(output_directory, state, network, optimizers)
            checkpoint_seconds = state.seconds
    return state


class StepTimer:
    """Excludes stalls, such as compilation or system sleep, from the time budget."""

    def __init__(self) -> None:
        self._step_count = 0
        self._min_seconds = float("inf")

    def clamp_step_seconds(self, seconds: float) -> float:
        """Record a step's duration, and return the part that counts against the budget."""
        self._step_count += 1
        self._min_seconds = min(self._min_seconds, seconds)
        has_estimate = self._step_count > _INITIAL_STEP_COUNT
        max_seconds = _MAX_STEP_RATIO * self._min_seconds if has_estimate else 0.0
        return min(seconds, max(_MIN_STEP_CAP_SECONDS, max_seconds))


def _get_completed_fraction(arguments: TrainingArguments, state: RunState) -> float:
    """Return the used fraction of the step budget if there is one, else of the time budget."""
    budget_seconds = arguments.minutes * 60
    if arguments.steps is not None and state.seconds < budget_seconds:
        return state.steps / arguments.steps
    return state.seconds / budget_seconds


def _create_optimizers(network: nn.Module, weight_decay: float) -> list[Optimizer]:
    """Return Muon for the weight matrices of the layers, and AdamW for all other parameters."""
    layers = (module for module in network.modules() if isinstance(module, nn.Linear | nn.RNNBase))
    matrices = [weight for layer in layers for weight in layer.parameters() if weight.ndim == 2]
    matrix_ids = set(map(id, matrices))
    others = [parameter for parameter in network.parameters() if id(parameter) not in matrix_ids]
    others.sort(key=lambda parameter: parameter.ndim == 1)  # checkpoints depend on this order
    return [
        Muon(matrices, weight_decay),
        torch.optim.AdamW(others, betas=(0.9, 0.99), weight_decay=0.3 * weight_decay, fused=True),
    ]


def _iterate_steps(
    task: TrainingTask, state: RunState, batches_per_step: int, batch_size: int
) -> Iterator[list[Indices]]:
    """Yield the batches of each step without end, advancing the epoch counters of `state`."""
    while True:
        batches = task.sample_epoch(state.epoch, batch_size)
        for start in range(state.steps_in_epoch * batches_per_step, len(batches), batches_per_step):
            state.steps_in_epoch += 1
            yield batches[start : start + batches_per_step]
        state.epoch, state.steps_in_epoch = state.epoch + 1, 0


def _accumulate_gradients(
    module: nn.Module, batches: list[Indices], base_seed: int, context: DistributedContext
) -> Tensor:
    """Sum the gradients of `batches` over all processes, and return an estimate of their loss."""
    local_indices = range(context.rank, len(batches), context.world_size)
    # DistributedDataParallel averages gradients, so the weight turns that mean into a sum. The last
    # step of an epoch may have no batch for this process, which must still join the all-reduce.
    weight = context.world_size if local_indices else 0
    local_indices = local_indices or range(1)
    total_loss = torch.zeros(())
    for index in local_indices:
        # The seed depends on the batch only, so a resumed or distributed run gives the same result.
        torch.manual_seed(base_seed + index)
        synchronization = nullcontext()
        if isinstance(module, DistributedDataParallel) and index != local_indices[-1]:
            synchronization = module.no_sync()
        with synchronization:
            with create_autocast(context.device):
                loss = module(batches[index]) * weight
            loss.backward()
        total_loss = total_loss + loss.detach()
    return total_loss


def _step_optimizers(network: nn.Module, optimizers: list[Optimizer], learning_rate: float) -> None:
    # The loss is a sum over tokens, so clipping applies to every step and normalizes the gradient.
    is_finite = nn.utils.clip_grad_norm_(network.parameters(), 1.0).isfinite()
    for optimizer in optimizers:
        for group in optimizer.param_groups:
            group["lr"] = learning_rate
        if is_finite:  # on a GPU, recurrent layers run in float16 and can overflow
            optimizer.step()
        optimizer.zero_grad()


def _validate_and_save_best(task: TrainingTask, output_directory: Path, state: RunState) -> None:
    metrics = task.validate()
    if state.best_score is None or metrics["score"] > state.best_score:
        state.best_score = metrics["score"]
        weights = task.network.state_dict()
        save_model(output_directory, task.architecture.name, task.settings, weights)
    counters = {"seconds": round(state.seconds), "steps": state.steps, "examples": state.examples}
    with (output_directory / "log.jsonl").open("a", encoding="utf-8") as log_file:
        print(json.dumps(counters | metrics), file=log_file)
