"""The entry point of the `namelens` command."""

import gc
import io
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from ..common.errors import InputError

_INTERRUPTED_EXIT_CODE = 130


def main() -> None:
    with _exit_on_interrupt():
        _run_command()


@contextmanager
def _exit_on_interrupt() -> Iterator[None]:
    """Exit without a traceback after SIGINT, whichever exception the signal has caused.

    An extension module that is interrupted during its import raises ImportError.
    """
    is_interrupted = False

    def handle_interrupt(*_: object) -> None:
        nonlocal is_interrupted
        is_interrupted = True
        raise KeyboardInterrupt

    previous_handler = signal.getsignal(signal.SIGINT)
    if previous_handler is not signal.SIG_IGN:  # a shell's background job ignores SIGINT
        signal.signal(signal.SIGINT, handle_interrupt)
    try:
        yield
    except KeyboardInterrupt, Exception:
        if is_interrupted:
            sys.exit(_INTERRUPTED_EXIT_CODE)
        raise
    finally:
        signal.signal(signal.SIGINT, previous_handler)


def _run_command() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    if sys.argv[1:] in (["serve"], ["serve", "--stdio"]):
        # For a fast start, skip the other commands' imports and pause garbage collection.
        gc.disable()
        from ..server.app import serve

        gc.freeze()
        gc.enable()
        serve()
    from .app import app
    from .terminal import print_error

    try:
        app()
    except (InputError, OSError) as error:
        print_error(error)
        sys.exit(2)
