"""The check for the libraries of the `train` extra."""

from importlib.util import find_spec

from .errors import InputError


def require_train_extra(operation: str) -> None:
    """Raise `InputError` unless the `train` extra is installed. `operation` starts the message."""
    if missing := [name for name in ("torch", "onnx") if find_spec(name) is None]:
        raise InputError(
            f"{operation} needs {' and '.join(missing)}; install the `train` extra, with "
            '`pip install ".[train]"` in the namelens checkout'
        )
