"""The `allow-server` command, and the status line for requests to a model server."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

import typer

from ..common.errors import InputError
from ..engine.model_server import (
    describe_disclosure,
    find_server_config,
    needs_consent,
    record_consent,
    watch_requests,
)
from .terminal import print_styled, stderr_console


def allow_server(
    model: Annotated[str, typer.Argument(metavar="DIRECTORY", help="The model's directory.")],
    is_confirmed: Annotated[bool, typer.Option("--yes", help="Do not ask.")] = False,
) -> None:
    """Show the address of a remote model server, and allow sending code to it."""
    if (config := find_server_config(model)) is None:
        raise InputError(f"{model}: not a model server; its namelens.toml needs `url` and `model`")
    disclosure = describe_disclosure(config)
    if needs_consent(config):
        if not is_confirmed:
            typer.confirm(f"Send {disclosure}?", abort=True)
        record_consent(config)
    print_styled(f"This model may send {disclosure}.")


@contextmanager
def show_request_progress() -> Iterator[None]:
    """On a terminal, show a status line while the block waits for a model server."""
    status = stderr_console.status("")

    def update_status(completed_count: int, pending_count: int) -> None:
        if pending_count and stderr_console.is_terminal:
            status.update(f"Model server: {completed_count} answered, {pending_count} pending")
            status.start()
        else:
            status.stop()

    with watch_requests(update_status):
        yield
