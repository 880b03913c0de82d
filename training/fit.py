"""Train on a dataset from `namelens prepare`. Requires only torch, numpy and safetensors.

python -m namelens.training.fit DATASET MODEL --minutes 10
torchrun --nproc-per-node 8 -m namelens.training.fit DATASET MODEL --minutes 10
"""

import argparse
import json
from pathlib import Path

from ..common.errors import InputError
from ..summarizers.storage import find_model
from .arguments import TrainingArguments
from .trainer import train_on_dataset


def main() -> None:
    # An omitted option stays out of the namespace, so `TrainingArguments` supplies every default.
    parser = argparse.ArgumentParser(usage=__doc__, argument_default=argparse.SUPPRESS)
    parser.add_argument("dataset", type=Path, help="directory printed by `namelens prepare`")
    parser.add_argument("model", type=Path, help="output directory; a run in it is resumed")
    parser.add_argument("--minutes", type=float, help="time budget of the whole run")
    parser.add_argument("--steps", type=int, help="maximum number of optimizer steps")
    parser.add_argument("--learning-rate", type=float, help="peak learning rate")
    parser.add_argument("--from", dest="pretrained", help="model to fine-tune")
    parser.add_argument("--sizes", dest="config", type=json.loads, help="model config, as JSON")
    parser.add_argument("--batches", type=int, help="batches per step, over all processes")
    parser.add_argument("--batch-size", type=int, help="mean examples per batch")
    parser.add_argument("--dropout", type=float, help="dropout probability")
    parser.add_argument("--weight-decay", type=float, help="weight decay of the matrices")
    parser.add_argument("--compile", action="store_true", help="apply torch.compile")
    options = vars(parser.parse_args())
    if not isinstance(options.get("config", {}), dict):
        parser.error(f"--sizes is {options['config']!r}, but must be a JSON object")
    dataset_directory, output_directory = options.pop("dataset"), options.pop("model")
    try:
        if "pretrained" in options:
            options["pretrained"] = find_model(options["pretrained"])
        print(train_on_dataset(dataset_directory, output_directory, TrainingArguments(**options)))
    except InputError as error:
        parser.exit(2, f"{error}\n")


if __name__ == "__main__":
    main()
