"""Seconds for each feature through LSP, the CLI and Python, in each language, without a workspace.

An input is real files of the corpus, concatenated until it has the given number of functions. A
usual file has about 20. In the first input, the target is a function of median length; in the
others, it is the closest to ten times that length. The CLI's times include startup.
"""

import asyncio
import statistics
import tempfile
import time
from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from command_client import time_command
from corpus_samples import create_parser, sample_files
from editing_workload import insert_statement, request_first_lenses
from lsprotocol import types as lsp
from namelens import read_methods
from namelens.engine.parsed_file import ParsedFile
from namelens.explain import explain
from namelens.summarizers import Summarizer, load
from namelens.syntax.extraction import find_functions
from namelens.syntax.functions import Function
from namelens.syntax.languages import LANGUAGES, Language
from namelens.workspace.file_discovery import is_generated
from pygls.exceptions import JsonRpcException
from reporting import report_result, time_awaitable, time_call
from server_client import ServerClient, start_server

_FRONT_ENDS = ("lsp", "cli", "python")
_SUFFIXES: dict[Language, str] = {"java": ".java", "python": ".py", "cpp": ".cpp"}
_SAMPLED_FILE_COUNT = 200
_LARGE_FUNCTION_RATIO = 10
_LSP_COMMANDS = ("explain", "why", "compare", "suggestComment", "insertComment", "documentFile")


class Input(NamedTuple):
    source: ParsedFile
    target: Function

    @property
    def label(self) -> str:
        counts = f"{len(self.source.functions)} functions, {len(self.target.text)} characters"
        return f"{self.source.language}, {counts} in the target"


def create_inputs(
    texts: Sequence[str], language: Language, sizes: Sequence[int], output_directory: Path
) -> list[Input]:
    """Write one file for each of `sizes`. No two files share a text, so none warms a cache."""
    remaining = {text: find_functions(text, language) for text in texts if not is_generated(text)}
    median_length = statistics.median(len(item.text) for row in remaining.values() for item in row)
    inputs: list[Input] = []
    for size in sizes:
        parts, missing_count = list[str](), size
        for text, functions in list(remaining.items()):
            if 0 < len(functions) <= missing_count:
                parts.append(text)
                missing_count -= len(remaining.pop(text))
        path = output_directory / f"Sample{size}{_SUFFIXES[language]}"
        source = ParsedFile(path, "\n".join(parts), language)
        path.write_text(source.text, "utf-8", newline="")
        length = median_length * (_LARGE_FUNCTION_RATIO if inputs else 1)
        # The comment commands reject a function that has a doc comment.
        candidates = [item for item in source.functions if not item.doc] or source.functions
        target = min(candidates, key=lambda function: abs(len(function.text) - length))
        inputs.append(Input(source, target))
    return inputs


def time_python_api(model: Summarizer, source: ParsedFile, target: Function) -> dict[str, float]:
    start_time = time.perf_counter()
    methods = read_methods(source.path)
    seconds = {"read_methods": time.perf_counter() - start_time}
    method = methods[source.functions.index(target)]
    seconds["explain"] = time_call(explain, method, model.predict)
    seconds["predict"] = time_call(model.predict, methods)
    seconds["suggest_names"] = time_call(model.suggest_names, methods)
    seconds["suggest_comments"] = time_call(model.suggest_comments, methods)
    return seconds


def time_commands(model: str, source: ParsedFile, target: Function) -> dict[str, float | str]:
    """Each command starts with an empty cache. One that fails has its error instead of a time."""
    location = f"{source.path}:{source.get_line_number(target)}"
    commands: list[list[str | Path]] = [
        *([name, source.path, "--model", model] for name in ("suggest", "check", "document")),
        *([name, location, "--model", model] for name in ("explain", "why")),
        ["compare", location],
        ["summarize"],
    ]
    seconds: dict[str, float | str] = {}
    for arguments in commands:
        name = str(arguments[0])
        with tempfile.TemporaryDirectory() as cache:
            try:
                seconds[name] = time_command(arguments, cache, stdin=target.text).seconds
            except RuntimeError as error:
                seconds[name] = f"failed: {error}"
    return seconds


async def time_requests(
    client: ServerClient, source: ParsedFile, target: Function
) -> dict[str, float | str]:
    """A request that the server rejects has the reason instead of a time."""
    offset = target.name_start

    def request_lenses_after_edit() -> Awaitable[object]:
        insert_statement(client, target)
        return client.request_lenses()

    requests: dict[str, Callable[[], Awaitable[object]]] = {
        "lenses": client.request_lenses,
        "lenses after an edit": request_lenses_after_edit,
        "code actions with lint": lambda: client.request_actions(offset),
        "hover": lambda: client.request_hover(offset),
        **{name: lambda name=name: client.execute_command(name, offset) for name in _LSP_COMMANDS},
    }
    if source.language == "java":
        requests["completion"] = lambda: client.request_completions(offset)
        requests["rename"] = lambda: client.execute_command("rename", offset, newName="renamed")
    client.open_document(source.path, source.text)
    seconds: dict[str, float | str] = {}
    for name, send_request in requests.items():
        try:
            seconds[name] = round(await time_awaitable(send_request()), 3)
        except JsonRpcException as error:
            if error.code != lsp.LSPErrorCodes.RequestFailed:
                raise
            seconds[name] = f"rejected: {error.message}"
    return seconds


async def benchmark_server(inputs: Sequence[Input], model: str) -> None:
    """The first input's times include loading the comment model and the other models."""
    start_time = time.perf_counter()
    async with start_server(model=model, commentLens=False) as client:
        await request_first_lenses(client, inputs[0].source.path.parent)
        report_result("LSP: launch to the first lens", round(time.perf_counter() - start_time, 2))
        for item in inputs:
            report_result(f"LSP: {item.label}", await time_requests(client, *item))
        report_result("LSP: resident memory, MB", client.measure_resident_megabytes())


def main() -> None:
    parser = create_parser(__doc__)
    parser.add_argument("--only", nargs="+", choices=_FRONT_ENDS, default=_FRONT_ENDS)
    parser.add_argument("--languages", nargs="+", choices=LANGUAGES, default=LANGUAGES)
    parser.add_argument("--sizes", type=int, nargs="+", default=[5, 200], help="function counts")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary_directory:
        directory = Path(temporary_directory).resolve()
        (directory / ".git").mkdir()  # settings are resolved up to the repository root
        inputs: list[Input] = []
        for language in arguments.languages:
            texts = sample_files(arguments.corpus, arguments.split, _SAMPLED_FILE_COUNT, language)
            inputs += create_inputs(texts, language, arguments.sizes, directory)
        if "lsp" in arguments.only:
            asyncio.run(benchmark_server(inputs, arguments.model))
        for item in inputs if "cli" in arguments.only else ():
            report_result(f"CLI: {item.label}", time_commands(arguments.model, *item))
        if "python" in arguments.only:
            model = load(arguments.model)
            model.suggest_comments(["int f() { return size; }"])  # loads the comment model
            for item in inputs:
                seconds = time_python_api(model, *item)
                rounded_seconds = {name: round(value, 3) for name, value in seconds.items()}
                report_result(f"Python: {item.label}", rounded_seconds)


if __name__ == "__main__":
    main()
