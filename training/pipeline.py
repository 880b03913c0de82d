"""The stages of `namelens train`: preprocess, train and calibrate."""

from pathlib import Path

from ..summarizers.registry import get_architecture
from .arguments import TrainingArguments
from .calibration import calibrate_model
from .checkpoint import RunState, check_output_directory
from .corpus.records import Corpus
from .data.preprocess import prepare_dataset
from .progress import Progress, ignore_progress
from .trainer import train_on_dataset


def train_model(
    corpus: Corpus,
    output_directory: Path,
    arguments: TrainingArguments,
    progress: Progress = ignore_progress,
    architecture_name: str = "default",
    comments_per_project: int | None = None,
) -> RunState:
    """Write a calibrated model to `output_directory`, and return the final state of the run.

    `arguments.pretrained` overrides `architecture_name`. With `comments_per_project`, the model
    trains on comments only; see `prepare_dataset`.
    """
    check_output_directory(output_directory)  # fail before preprocessing, which takes minutes
    pretrained = arguments.pretrained
    architecture = get_architecture(pretrained.architecture if pretrained else architecture_name)
    dataset = prepare_dataset(corpus, architecture, pretrained, progress, comments_per_project)
    state = train_on_dataset(dataset, output_directory, arguments, progress)
    calibrate_model(corpus, output_directory, progress)
    return state
