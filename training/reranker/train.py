"""Trains the bundled name reranker on the validation projects.

python -m namelens.training.reranker.train CORPUS CLONES CHECKOUTS [--model MODEL]
"""

import argparse
import random
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from ...engine.inputs import InputBuilder
from ...engine.name_analysis import NameAnalyzer
from ...engine.parsed_file import ParsedFile
from ...engine.retrieval_augmented_model import RerankingPredictor
from ...engine.workers.workspace_client import SnapshotHandle, WorkspaceIndexClient
from ...summarizers import InputError, Summarizer, load
from ...syntax.functions import Function
from ...syntax.subtokens import is_same_name
from ...workspace.reranking.mlp import (
    BUNDLED_SCORERS,
    FeatureDict,
    FeatureMlp,
    save_scorers,
)
from ..corpus.records import Corpus
from ..corpus.sampling import sample_split
from .checkouts import Checkout, MethodInFile, add_checkout_arguments, check_out_split

LossFunction = Callable[[Tensor], Tensor]
"""Maps the scores [rows, outputs] to a scalar."""

_NAMES_PER_PROJECT = 1500
_SMALL_WORKSPACES_PER_PROJECT = 20
_OPTIMIZER_STEPS = 300


def train_name_reranker(
    model: Summarizer, samples: Mapping[Checkout, Collection[MethodInFile]]
) -> FeatureMlp:
    """Fit a reranker for `model` on the sampled methods of each checkout."""
    predictor = RerankingPredictor(model)
    groups: list[list[FeatureDict]] = []
    is_correct: list[bool] = []
    for checkout, sample in samples.items():
        for root in (checkout.root, *_sample_small_workspaces(checkout)):
            methods = [pair for pair in sample if pair[0].path.is_relative_to(root)]
            with open_snapshot(root) as snapshot:
                inputs = map_by_file(NameAnalyzer(model).build_inputs, methods, snapshot)
            scored = predictor.score_candidates(inputs, model.suggest_names(inputs))
            for index, (candidates, features) in scored.items():
                groups.append(features)
                is_correct += (
                    is_same_name(name, methods[index][1].name) for name in candidates.names
                )
    loss = create_listwise_loss(list(map(len, groups)), is_correct)
    rows = [row for group in groups for row in group]
    return train_mlp(rows, loss, output_size=1, hidden_size=12, weight_decay=1e-3)


def _sample_small_workspaces(checkout: Checkout) -> list[Path]:
    """Return leaf package directories, so that training covers workspaces with few neighbors."""
    directories = sorted({source.path.parent for source, _ in checkout.eligible_methods})
    leaves = [
        directory
        for directory in directories
        if not any(directory in other.parents for other in directories)
    ]
    return random.Random(0).sample(leaves, min(len(leaves), _SMALL_WORKSPACES_PER_PROJECT))


def train_mlp(
    rows: Sequence[FeatureDict],
    loss: LossFunction,
    output_size: int,
    hidden_size: int,
    weight_decay: float,
) -> FeatureMlp:
    """Return an MLP with one hidden layer and a skip connection that minimizes `loss` on `rows`."""
    feature_names = list(rows[0])
    feature_count = len(feature_names)
    features = torch.tensor(
        [[row[name] for name in feature_names] for row in rows], dtype=torch.float32
    )
    mean, std = features.mean(0), features.std(0)
    std[std == 0] = 1
    inputs = (features - mean) / std
    with torch.random.fork_rng():
        torch.manual_seed(0)
        hidden = nn.Linear(feature_count, hidden_size)
        output = nn.Linear(feature_count + hidden_size, output_size)
    optimizer = torch.optim.Adam([*hidden.parameters(), *output.parameters()], 0.03)
    scheduler = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, _OPTIMIZER_STEPS)
    for _ in range(_OPTIMIZER_STEPS):
        optimizer.zero_grad()
        scores = output(torch.cat((inputs, hidden(inputs).tanh()), 1))
        penalty = hidden.weight.square().sum() + output.weight.square().sum()
        (loss(scores) + weight_decay * penalty).backward()
        optimizer.step()
        scheduler.step()

    def fold_standardization(layer: nn.Linear) -> np.ndarray:
        """Return the weights for unstandardized features, with the bias as the last row."""
        weight = layer.weight.detach().T.clone()
        weight[:feature_count] /= std[:, None]
        bias = layer.bias.detach() - mean @ weight[:feature_count]
        return torch.vstack((weight, bias)).double().numpy()

    return FeatureMlp(feature_names, fold_standardization(hidden), fold_standardization(output))


def create_listwise_loss(group_sizes: Sequence[int], is_correct: Sequence[bool]) -> LossFunction:
    """Return softmax cross-entropy over consecutive groups of rows with at most one correct row.

    Each group has an implicit "none is correct" class with score 0.
    """
    group_count = len(group_sizes)
    group_indices = torch.arange(group_count).repeat_interleave(torch.tensor(group_sizes))
    correct_mask = torch.tensor(is_correct)

    def compute_loss(scores: Tensor) -> Tensor:
        exponentials = scores[:, 0].clamp(max=30).exp()
        totals = torch.ones(group_count).index_add(0, group_indices, exponentials)
        return (totals.log().sum() - scores[correct_mask, 0].sum()) / group_count

    return compute_loss


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    add_checkout_arguments(parser)
    arguments = parser.parse_args()
    try:
        model, corpus = load(arguments.model), Corpus.open(arguments.corpus)
        if model.info.reads_context:
            raise InputError(f"{arguments.model} reads context, so it uses no reranker")
        checkouts = check_out_split(corpus, "valid", [arguments.clones], arguments.checkouts)
        records = sample_split(corpus, "java", "valid", _NAMES_PER_PROJECT)
        samples = {checkout: checkout.locate_records(records).values() for checkout in checkouts}
        reranker = train_name_reranker(model, samples)
        save_scorers(BUNDLED_SCORERS, {"names": reranker}, model.info.fingerprint)
    except (InputError, OSError) as error:
        parser.exit(2, f"{error}\n")


if __name__ == "__main__":
    main()


@contextmanager
def open_snapshot(root: Path) -> Iterator[SnapshotHandle]:
    """Index the workspace at `root` in a worker process, which stops on exit."""
    workspace_index = WorkspaceIndexClient([root])
    try:
        with workspace_index.open_snapshot() as snapshot:
            assert snapshot
            yield snapshot
    finally:
        workspace_index.stop()


def map_by_file[Result](
    process_file: Callable[[InputBuilder, list[Function]], Sequence[Result]],
    methods: Sequence[MethodInFile],
    snapshot: SnapshotHandle | None,
) -> list[Result]:
    """Call `process_file` once for each file, and return its results in the order of `methods`."""
    methods_by_file: dict[ParsedFile, list[Function]] = defaultdict(list)
    for source, method in methods:
        methods_by_file[source].append(method)
    results_by_file = {
        source: iter(process_file(InputBuilder(source, snapshot), file_methods))
        for source, file_methods in methods_by_file.items()
    }
    return [next(results_by_file[source]) for source, _ in methods]
