"""A network together with its datasets, loss and validation metrics.

Shapes: B examples, S source length, T target length, D width.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ..common.errors import InputError
from ..summarizers.modeling.seq2seq import Seq2SeqModel
from ..summarizers.registry import get_architecture
from ..summarizers.serialization import load_weights
from ..summarizers.storage import ModelInfo
from ..summarizers.tokenization.vocabulary import PAD, START_TOKEN_IDS
from .arguments import TrainingArguments
from .data.dataset import Batch, Indices, TokenizedDataset, round_up_to_bucket
from .data.storage import NAME_KIND, TAG_KIND, find_shards, read_metadata

_TASK_WEIGHTS = {"name": 1.0, "comment": 0.6}  # a summary has over 3 times the tokens of a name
_VALIDATION_BATCH_SIZE = 100


class TrainingTask(nn.Module):
    """A module whose forward pass maps example indices to their loss."""

    def __init__(
        self, dataset_directory: Path, arguments: TrainingArguments, device: torch.device
    ) -> None:
        super().__init__()
        self._metadata = read_metadata(dataset_directory)
        self.architecture = get_architecture(self._metadata.pop("architecture"))
        subtokens, pretrained = self._metadata["vocabulary"]["words"], arguments.pretrained
        if pretrained and pretrained.settings["vocabulary"]["words"] != subtokens:
            raise InputError(
                f"{dataset_directory} does not use the vocabulary of {pretrained.name}; "
                f"run `namelens prepare --from {pretrained.name}`"
            )
        if pretrained and pretrained.reads_context and not self._metadata["reads_context"]:
            raise InputError(
                f"{pretrained.name} reads context, but {dataset_directory} has none; "
                f"run `namelens prepare --from {pretrained.name}`"
            )
        config = pretrained.settings["sizes"] if pretrained else arguments.config
        torch.manual_seed(0)
        self.network = self.architecture.create_model(config | {"vocabulary": len(subtokens)}).to(
            device
        )
        self._train_dataset = TokenizedDataset(find_shards(dataset_directory, "train"), device)
        # A corpus too small for a validation split is validated on its training split.
        valid_shards = find_shards(dataset_directory, "valid")
        self._valid_dataset = (
            TokenizedDataset(valid_shards, device) if valid_shards else self._train_dataset
        )
        if pretrained:
            self._load_pretrained(pretrained)
        else:  # the output bias starts at the unigram distribution, which saves the first steps
            log_counts = (self._train_dataset.count_target_tokens(len(subtokens)) + 1).log()
            self.network.word_bias.data.copy_(log_counts - log_counts.mean())
        for module in self.network.modules():
            if isinstance(module, nn.Dropout) and arguments.dropout is not None:
                module.p = arguments.dropout
        self._compute_token_losses = Seq2SeqModel.compute_losses
        if arguments.compile:
            for layer in self.network.get_compilable_layers():
                layer.compile(dynamic=True)
            self._compute_token_losses = torch.compile(Seq2SeqModel.compute_losses, dynamic=True)

    @property
    def settings(self) -> dict[str, Any]:
        """The `settings` of the model header: everything but the weights."""
        return self._metadata | {"sizes": asdict(self.network.config)}

    def _load_pretrained(self, pretrained: ModelInfo) -> None:
        """Load the weights of `pretrained`, and inherit its training projects for indexing."""
        if "name" not in self._metadata["tasks"]:
            pretrained = pretrained.get_comment_model()
        self.network.load_state_dict(load_weights(pretrained))
        sources = [*pretrained.settings.get("trained_on", ()), *self._metadata["trained_on"]]
        self._metadata["trained_on"] = list(dict.fromkeys(sources))

    def sample_epoch(self, epoch: int, batch_size: int) -> list[Indices]:
        """Return the shuffled batches of one epoch, seeded by `epoch`."""
        rng = np.random.default_rng(epoch)
        kinds = self._train_dataset.kinds
        if self._metadata["reads_context"]:
            indices = _subsample_for_summaries(rng.permutation(len(kinds)), kinds)
        elif "name" in self.architecture.tasks:
            indices = rng.permutation(len(kinds))
        else:  # resample, so that every language has the same number of examples
            groups = [np.flatnonzero(kinds == kind) for kind in np.unique(kinds)]
            size = len(kinds) // len(groups)
            indices = np.concatenate([np.resize(rng.permutation(group), size) for group in groups])
        batches = list(self._train_dataset.group_by_length(indices, batch_size))
        return [batches[index] for index in rng.permutation(len(batches))]

    def forward(self, indices: Indices) -> Tensor:
        """Return the task-weighted cross-entropy, summed over the target tokens of a batch."""
        batch = self._train_dataset.get_batch(indices)
        if self.network.has_copy_mechanism:
            batch = batch.augment(len(self.network.words))
        # A batch of size 1 triggers recompilation, and is too rare to justify it.
        with torch.compiler.set_stance("default" if len(indices) > 1 else "force_eager"):
            tensors = self._run_teacher_forcing(batch)
            is_token = batch.targets.flatten() != PAD
            # A CPU saves time by skipping padding. A GPU would have to synchronize for the count.
            if not is_token.is_cuda:
                # Few distinct row counts: a CPU generates matrix kernels for each new shape.
                row_count = int(round_up_to_bucket(int(is_token.sum()), 16, buckets_per_octave=4))
                rows = torch.argsort(is_token, descending=True, stable=True)[:row_count]
                tensors, is_token = [tensor[rows] for tensor in tensors], is_token[rows]
            losses = self._compute_token_losses(self.network, *tensors) * is_token
        return losses.sum() * _TASK_WEIGHTS[batch.task]

    def _run_teacher_forcing(self, batch: Batch) -> list[Tensor]:
        """Return states [B*T, D], copy logits and source IDs [B*T, S], and targets [B*T]."""
        encoder_output = self.network.encode(batch.source)
        decoder_input = functional.pad(
            batch.targets[:, :-1], (1, 0), value=START_TOKEN_IDS[batch.task]
        )
        states, copy_logits, _ = self.network.decode(encoder_output, decoder_input)
        source_ids = encoder_output.source_ids.repeat_interleave(batch.targets.shape[1], 0)
        targets = batch.targets.flatten()
        return [states.flatten(0, 1), copy_logits.flatten(0, 1), source_ids, targets]

    @torch.no_grad()
    def validate(self) -> dict[str, float]:
        """Return each task's token loss and accuracy, and a `score` for which higher is better."""
        values: dict[str, list[Tensor]] = defaultdict(list)
        dataset = self._valid_dataset
        self.network.eval()
        with torch.compiler.set_stance("force_eager"):
            for indices in dataset.group_by_length(np.arange(len(dataset)), _VALIDATION_BATCH_SIZE):
                for metric, tensor in self._compute_token_metrics(dataset.get_batch(indices)):
                    values[metric].append(tensor.float())
        self.network.train()
        means = {metric: torch.cat(tensors).mean().item() for metric, tensors in values.items()}
        # Accuracy tracks F1 better than loss, which rises when a model becomes overconfident.
        score = sum(
            weight * (means[f"{task} accuracy"] - means[f"{task} loss"] / 50)
            for task, weight in _TASK_WEIGHTS.items()
            if f"{task} loss" in means
        )
        return means | {"score": score}

    def _compute_token_metrics(self, batch: Batch) -> Iterator[tuple[str, Tensor]]:
        is_token = batch.targets.flatten() != PAD
        *outputs, targets = (tensor[is_token] for tensor in self._run_teacher_forcing(batch))
        probabilities = self.network.compute_probabilities(*outputs)
        yield f"{batch.task} loss", -(probabilities.gather(1, targets[:, None])[:, 0] + 1e-12).log()
        yield f"{batch.task} accuracy", probabilities.argmax(-1) == targets


def _subsample_for_summaries(indices: Indices, kinds: Indices) -> Indices:
    """Drop names and tags from the shuffled `indices`, so that summaries get enough training.

    The target is 2 names and 1/3 of a tag per summary. At least half of the names and a quarter of
    the tags remain, so that a corpus with few summaries does not overfit them.
    """
    names, tags = (indices[kinds[indices] == kind] for kind in (NAME_KIND, TAG_KIND))
    summaries = indices[~np.isin(kinds[indices], (NAME_KIND, TAG_KIND))]
    if not len(summaries):
        return indices
    name_count = max(2 * len(summaries), len(names) // 2)
    tag_count = max(len(summaries) // 3, len(tags) // 4, 1)
    return np.concatenate((names[:name_count], summaries, tags[:tag_count]))
