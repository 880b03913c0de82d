"""External name models: a Python entry point, or a subprocess that exchanges JSON lines."""

import json
import math
import pkgutil
import subprocess
import sys
from collections.abc import Callable, Iterable, Sequence
from contextlib import redirect_stdout, suppress
from pathlib import Path
from typing import Any

from ..common.errors import InputError
from ..syntax.context import Method, MethodInput
from ..syntax.java.lexer import is_method_name
from ..syntax.java.masking import MASK_TOKEN, MASK_TOKEN_PATTERN, mask_method_name
from ..syntax.languages import Language
from ..syntax.subtokens import is_same_name, split_lowercase, to_camel_case
from ..syntax.validation import validate_methods
from .base import MAX_NAME_SUGGESTIONS, Suggestion
from .storage import ModelInfo

UNNAMED = "unnamed"
"""Replaces a response that contains no name."""

_BATCH_SIZE = 64


class ExternalNameModel:
    """Adapts a user's model to the `NameModel` protocol, and validates its responses."""

    def __init__(self, model_info: ModelInfo) -> None:
        self.info = model_info
        settings = model_info.settings
        self._model: Callable[[list[str]], Any]
        if "command" in settings:
            self._model = _SubprocessModel(settings["command"], model_info.directory)
        else:
            self._model = self._run_user_code(
                lambda: pkgutil.resolve_name(settings["entry_point"])()
            )
        self._mask_token = settings.get("placeholder") or getattr(
            self._model, "placeholder", MASK_TOKEN
        )

    def predict(self, methods: Iterable[Method], /, language: Language = "java") -> list[str]:
        results = self.suggest_names(validate_methods(methods, "methods", language))
        return [suggestions[0].text for suggestions in results]

    def suggest_names(
        self, methods: Sequence[MethodInput], max_count: int = MAX_NAME_SUGGESTIONS
    ) -> list[list[Suggestion]]:
        texts = [
            MASK_TOKEN_PATTERN.sub(lambda _: self._mask_token, mask_method_name(method.text))
            for method in methods
        ]
        return [
            suggestions[:max_count]
            for start in range(0, len(texts), _BATCH_SIZE)
            for suggestions in self._predict_batch(texts[start : start + _BATCH_SIZE])
        ]

    def score_names(
        self, methods: Sequence[MethodInput], names: Sequence[Sequence[str]]
    ) -> list[list[float]]:
        """Return the log-probability of each of `names[i]` for `methods[i]`.

        A name that the model does not suggest gets the probability of its last suggestion.
        """

        def score_name(name: str, suggestions: list[Suggestion]) -> float:
            match = next(
                (suggestion for suggestion in suggestions if is_same_name(suggestion.text, name)),
                suggestions[-1],
            )
            return math.log(max(match.probability, sys.float_info.min))

        return [
            [score_name(name, suggestions) for name in candidates]
            for candidates, suggestions in zip(names, self.suggest_names(methods), strict=True)
        ]

    def _predict_batch(self, texts: list[str]) -> list[list[Suggestion]]:
        response = self._run_user_code(lambda: self._model(texts))
        invalid_response = InputError(
            f"{self.info.name}: the model must answer a list of {{name, probability}} for each of "
            f"{len(texts)} methods, with at least one name and probabilities from 0 to 1"
        )
        try:
            results = [
                [(item["name"], float(item["probability"])) for item in items][
                    :MAX_NAME_SUGGESTIONS
                ]
                for items in response
            ]
        except (TypeError, ValueError, KeyError) as error:
            raise invalid_response from error
        has_valid_items = all(
            isinstance(name, str) and 0 <= probability <= 1
            for items in results
            for name, probability in items
        )
        if len(results) != len(texts) or not all(results) or not has_valid_items:
            raise invalid_response
        return [
            [Suggestion(to_method_name(name), probability) for name, probability in items]
            for items in results
        ]

    def _run_user_code(self, function: Callable[[], Any]) -> Any:
        """Call `function` with stdout redirected to stderr; raise its errors as `InputError`."""
        try:
            with redirect_stdout(sys.stderr):
                return function()
        except InputError:
            raise
        except Exception as error:
            raise InputError(f"{self.info.name}: the model failed with {error!r}") from error


def to_method_name(name: str) -> str:
    """Convert `name` to a legal Java method name: `get|size` to getSize, `class` to doClass."""
    subtokens = split_lowercase(name)
    candidates = (name, to_camel_case(subtokens), to_camel_case(["do", *subtokens]))
    return next(filter(is_method_name, candidates), UNNAMED)


class _SubprocessModel:
    """Runs `command` in `directory`. A request and its response are one JSON line each."""

    def __init__(self, command: list[str], directory: Path) -> None:
        # Windows resolves the executable before it changes the working directory.
        executable = (directory / command[0]).absolute()
        self._command = [str(executable) if executable.is_file() else command[0], *command[1:]]
        self._directory = directory
        self._process: subprocess.Popen[bytes] | None = None

    def __call__(self, methods: list[str]) -> Any:
        process = self._ensure_started()
        assert process.stdin and process.stdout
        try:
            process.stdin.write(json.dumps({"methods": methods}).encode() + b"\n")
            process.stdin.flush()
            for line in process.stdout:
                with suppress(ValueError, TypeError, KeyError):
                    return json.loads(line)["names"]
                sys.stderr.write(line.decode(errors="replace"))  # log output, not a response
        except OSError:
            pass
        except KeyboardInterrupt:
            process.kill()  # otherwise the next request would read this request's response
            process.wait()
            raise
        process.kill()
        raise InputError(
            f"{self._directory}: the model process ended without a response (exit {process.wait()})"
        )

    def _ensure_started(self) -> "subprocess.Popen[bytes]":
        if self._process is None or self._process.poll() is not None:
            try:
                self._process = subprocess.Popen(
                    self._command,
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    cwd=self._directory,
                )
            except OSError as error:
                raise InputError(
                    f"{self._directory}: cannot run {self._command[0]} ({error.strerror})"
                ) from error
        return self._process
