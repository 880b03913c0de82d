"""The `check-model` command."""

from itertools import islice

from ..common.errors import InputError
from ..engine.determinism_check import check_determinism
from ..syntax.languages import NAME_LANGUAGES
from .options import Model, TargetArguments
from .targets import Targets, format_location
from .terminal import print_styled

_MAX_METHODS = 100


def check_model(arguments: TargetArguments, model: Model = "default") -> None:
    """Check that a model's predictions are deterministic and independent of the batch."""
    targets = Targets(arguments, NAME_LANGUAGES)
    methods = list(islice(targets.iter_functions(), _MAX_METHODS))
    if len(methods) < 2:
        raise InputError(f"the check needs at least two functions, but found {len(methods)}")
    has_failed = False
    for result in check_determinism(model, methods):
        if indices := result.affected_indices:
            has_failed = True
            print_styled(
                ("fails  ", "bold red"),
                f"{result.condition}: {len(indices)} of {len(methods)} predictions change, "
                f"first at {format_location(*methods[indices[0]])}",
            )
        else:
            print_styled(("ok     ", "green"), result.condition)
    targets.exit_command(int(has_failed))
