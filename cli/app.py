"""The Typer application: registers the commands and the global options."""

from importlib.metadata import version
from typing import Annotated

import typer

from . import training
from .check import check
from .check_model import check_model
from .compare import compare
from .document import document
from .explain import explain
from .model_server import allow_server, show_request_progress
from .suggest import suggest, summarize
from .why import why

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)


def _print_version(is_requested: bool) -> None:
    if is_requested:
        print(f"namelens {version('namelens')}")
        raise typer.Exit


@app.callback()
def _parse_global_options(
    context: typer.Context,
    _: Annotated[
        bool,
        typer.Option(
            "--version", callback=_print_version, is_eager=True, help="Print the version."
        ),
    ] = False,
) -> None:
    """Suggests method names and doc comments, and explains the predictions."""
    context.with_resource(show_request_progress())


def serve(stdio: Annotated[bool, typer.Option("--stdio", hidden=True)] = True) -> None:
    """Run the language server on standard input and output."""
    from ..server.app import serve

    serve()


for command in (suggest, explain, why, check, document, compare, summarize, allow_server, serve):
    app.command()(command)
for name, command in (training.COMMANDS | {"check-model": check_model}).items():
    app.command(name, rich_help_panel="Training and evaluation")(command)
