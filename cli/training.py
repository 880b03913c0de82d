"""The commands that train and evaluate models. Each imports its heavy libraries when it runs."""

from pathlib import Path
from typing import Annotated, Literal

from rich.table import Table
from typer import Argument, Option

from ..common.extras import require_train_extra
from ..engine.api import ARCHITECTURES, find_model, get_architecture, load
from ..training.arguments import (
    BATCHES_PER_STEP,
    FINE_TUNING_LEARNING_RATE,
    LEARNING_RATE,
    TrainingArguments,
)
from ..training.corpus.manifest import BUNDLED_MANIFEST, MAX_METHODS_PER_PROJECT
from ..training.corpus.records import Corpus
from .options import Clones, CorpusArgument, Json, Model
from .terminal import print_json, print_styled, show_progress, stdout_console

ArchitectureOption = Annotated[
    str, Option(metavar="NAME", help=f"One of {', '.join(ARCHITECTURES)}.")
]
PretrainedOption = Annotated[
    str | None, Option("--from", metavar="NAME|DIRECTORY", help="Fine-tune this model.")
]
CommentsOption = Annotated[
    int | None,
    Option("--comments", min=1, help="Train on comments only, at most this many per project."),
]


def run_corpus(
    output_directory: Annotated[Path, Argument(help="The corpus directory to write.")],
    source: Annotated[
        Path,
        Option("--from", help="A manifest or a source directory.", show_default="bundled manifest"),
    ] = BUNDLED_MANIFEST,
    clones: Clones = None,
    max_methods: Annotated[
        int, Option("--cap", min=1, help="Maximum methods per training project.")
    ] = MAX_METHODS_PER_PROJECT,
) -> None:
    """Extract the distinct methods of a manifest's projects, cloning any that are missing."""
    from ..training.corpus.builder import build_corpus

    with show_progress() as progress:
        corpus = build_corpus(source, output_directory, clones or [], max_methods, progress)
    for split, count in sorted(corpus.description["methods"].items()):
        print_styled(f"{split:<14}{count:>10,}")
    print_styled(f"{output_directory / 'files.tsv'} lists the status of every file.")


def run_prepare(
    corpus: CorpusArgument,
    architecture: ArchitectureOption = "default",
    pretrained_name: PretrainedOption = None,
    comments_per_project: CommentsOption = None,
) -> None:
    """Tokenize a corpus for training on other machines, and print the dataset directory."""
    from ..training.data.preprocess import prepare_dataset

    pretrained = find_model(pretrained_name) if pretrained_name else None
    selected = get_architecture(pretrained.architecture if pretrained else architecture)
    with show_progress() as progress:
        dataset_directory = prepare_dataset(
            Corpus.open(corpus), selected, pretrained, progress, comments_per_project
        )
    print_styled(str(dataset_directory))


def run_train(
    corpus: CorpusArgument,
    output_directory: Annotated[
        Path, Argument(help="The model directory; a run in it is resumed.")
    ],
    architecture: ArchitectureOption = "default",
    minutes: Annotated[
        float, Option(help="Time budget of the whole run.")
    ] = TrainingArguments.minutes,
    steps: Annotated[int | None, Option(help="Maximum number of optimizer steps.")] = None,
    pretrained_name: PretrainedOption = None,
    comments_per_project: CommentsOption = None,
    learning_rate: Annotated[
        float | None,
        Option(show_default=f"{LEARNING_RATE}, or {FINE_TUNING_LEARNING_RATE} with --from"),
    ] = None,
    batches: Annotated[
        int | None,
        Option(
            help="Batches per optimizer step.",
            show_default=f"{BATCHES_PER_STEP['cpu']}, or {BATCHES_PER_STEP['cuda']} on a GPU",
        ),
    ] = None,
    batch_size: Annotated[int | None, Option(help="Mean examples per batch.")] = None,
    dropout: Annotated[float | None, Option(show_default="that of the architecture")] = None,
    weight_decay: float = TrainingArguments.weight_decay,
    width: Annotated[int | None, Option(help="Hidden size; a multiple of 8.")] = None,
    encoder_layers: Annotated[int | None, Option(show_default="5")] = None,
    decoder_layers: Annotated[int | None, Option(show_default="2")] = None,
    use_compile: Annotated[
        bool, Option("--compile", help="Apply torch.compile; needs a C++ compiler.")
    ] = False,
) -> None:
    """Train a model, on a GPU if there is one, and calibrate it on the validation split."""
    config = {"width": width, "encoder_layers": encoder_layers, "decoder_layers": decoder_layers}
    arguments = TrainingArguments(
        minutes=minutes,
        steps=steps,
        learning_rate=learning_rate,
        batches=batches,
        batch_size=batch_size,
        dropout=dropout,
        weight_decay=weight_decay,
        compile=use_compile,
        config={name: value for name, value in config.items() if value is not None},
        pretrained=find_model(pretrained_name) if pretrained_name else None,
    )
    require_train_extra("`namelens train`")
    from ..training.pipeline import train_model

    with show_progress() as progress:
        state = train_model(
            Corpus.open(corpus),
            output_directory,
            arguments,
            progress,
            architecture,
            comments_per_project,
        )
    print_styled(
        f"{output_directory}: {state.examples:,} examples in {state.seconds / 60:.1f} minutes"
    )


def run_calibrate(
    corpus: CorpusArgument,
    model_directory: Annotated[Path, Argument(help="The model directory to update.")],
) -> None:
    """Fit a model's probabilities and verb form again. Build its index afterward."""
    require_train_extra("`namelens calibrate`")
    from ..training.calibration import calibrate_model

    with show_progress() as progress:
        model_info = calibrate_model(Corpus.open(corpus), model_directory, progress)
    tasks = ", ".join(model_info.settings["calibrations"]) or "none"
    print_styled(f"{model_directory}: calibrated tasks: {tasks}")


def run_evaluate(
    corpus: CorpusArgument,
    model: Model = "default",
    split: Annotated[Literal["valid", "test"], Option(help="Tune on valid; report test.")] = "test",
    baselines: Annotated[bool, Option("--baselines", help="Add the comment baselines.")] = False,
    per_project: Annotated[int, Option(min=1, help="Maximum methods per project.")] = 500,
    as_json: Json = False,
) -> None:
    """Evaluate a model's names and comments on held-out projects, for each scope of context."""
    from ..evaluation.evaluate import evaluate_model

    with show_progress() as progress:
        rows = list(
            evaluate_model(
                load(model), Corpus.open(corpus), split, baselines, progress, per_project
            )
        )
    if as_json:
        for row in rows:
            print_json(row)
        return
    for task in dict.fromkeys(row["task"] for row in rows):
        task_rows = [row for row in rows if row["task"] == task]
        columns = [key for key in task_rows[0] if key != "task"]
        table = Table(*columns, title=task, title_justify="left")
        for row in task_rows:
            table.add_row(*(_format_cell(key, row.get(key)) for key in columns))
        stdout_console.print(table)


def _format_cell(column: str, value: object) -> str:
    if isinstance(value, float):
        return f"{value:.3f}" if column == "ECE" else f"{value:.1f}"
    return "" if value is None else str(value)


def run_index(
    corpus: CorpusArgument,
    model: Model = "default",
    size: Annotated[int, Option(min=1, help="Number of training methods to index.")] = 50_000,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Use this Dask cluster, not local processes.")
    ] = None,
) -> None:
    """Explain training methods in bulk, and store the index that `why` searches."""
    from ..training.indexing.builder import build_index

    model_info = find_model(model)
    with show_progress() as progress:
        entry_count = build_index(Corpus.open(corpus), model_info, size, scheduler, progress)
    print_styled(f"{model_info.directory}: {entry_count:,} training methods indexed")


def run_study(
    corpus: CorpusArgument,
    output_directory: Annotated[
        Path, Argument(help="The results directory; a study in it is resumed.")
    ],
    model_names: Annotated[
        list[str] | None,
        Option(
            "--model", metavar="NAME|DIRECTORY", help="May be repeated.", show_default="default"
        ),
    ] = None,
    per_project: Annotated[int, Option(min=1, help="Methods per test project.")] = 64,
    protocol: Annotated[
        Literal["namelens", "paper"], Option(help="`paper` follows the paper's protocol.")
    ] = "namelens",
) -> None:
    """Measure models' key features over many methods, and write tables and a report."""
    from ..evaluation.study import runner

    with show_progress() as progress:
        runner.run_study(
            model_names or ["default"],
            Corpus.open(corpus),
            output_directory,
            per_project,
            protocol == "paper",
            progress,
        )
    print_styled(f"Wrote report.html, tables.csv and methods.jsonl to {output_directory}.")


COMMANDS = {
    "corpus": run_corpus,
    "prepare": run_prepare,
    "train": run_train,
    "calibrate": run_calibrate,
    "evaluate": run_evaluate,
    "index": run_index,
    "study": run_study,
}
