"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

TargetArguments = Annotated[
    list[str], Argument(metavar="TARGET...", help="A file, a directory or FILE:LINE.")
]
CorpusArgument = Annotated[Path, Argument(help="A directory created by `namelens corpus`.")]
Model = Annotated[
    str, Option(metavar="NAME|DIRECTORY", help="A bundled model or a model directory.")
]
Workspace = Annotated[
    list[Path] | None,
    Option(metavar="DIRECTORY", help="Use this project's methods in predictions; may be repeated."),
]
Json = Annotated[bool, Option("--json", help="Print one JSON object per line.")]
Clones = Annotated[
    list[Path] | None,
    Option(metavar="DIRECTORY", help="Contains clones of training projects; may be repeated."),
]
