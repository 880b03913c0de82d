"""The engine's API. The CLI calls it directly, and the server through a `Session`.

Besides `Engine`, this module re-exports what a front end needs to select files and models.
"""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, wait
from contextlib import AbstractContextManager, contextmanager, nullcontext
from copy import copy
from dataclasses import replace
from functools import cache
from itertools import batched
from os import PathLike
from pathlib import Path

from ..common.encoding import read_source
from ..common.errors import InputError
from ..explain import THOROUGH, explain
from ..lint.changed_methods import ChangeDetector, get_pre_commit_revision
from ..summarizers import Suggestion, Summarizer, load
from ..summarizers.external import UNNAMED
from ..summarizers.registry import ARCHITECTURES, get_architecture
from ..summarizers.storage import find_model, list_bundled_models, list_bundled_name_models
from ..syntax.context import MethodInput
from ..syntax.doc_formatter import DocComment
from ..syntax.functions import Function
from ..syntax.languages import detect_language, supports_names
from ..syntax.positions import LINE_END
from ..workspace.file_discovery import find_repository_root, find_source_files
from .checks import check_file
from .contrast import contrast_names
from .doc_comments import GeneratedComment, add_tags, lacks_comment, should_offer_comment
from .inputs import InputBuilder, reads_context
from .model_server import ServerAnswer, find_server_config, watch_requests
from .name_analysis import NameAnalyzer, list_name_languages
from .parsed_file import ParsedFile
from .prediction_cache import PredictionCache
from .results import ExplainResult, Finding, ModelResult, NameResult
from .workers.client import NO_PROGRESS, Priority, ProgressCallback, Worker
from .workers.example_service import ExampleService, is_similar_example
from .workers.workspace_client import WorkspaceIndexClient
from .workspace_examples import get_workspace_examples

__all__ = [
    "ARCHITECTURES",
    "TEXT_MODEL",
    "ChangeDetector",
    "Engine",
    "find_model",
    "find_repository_root",
    "find_source_files",
    "get_architecture",
    "get_pre_commit_revision",
    "list_bundled_models",
    "load",
    "open_engine",
    "read_methods",
]

TEXT_MODEL = "char-cnn"
"""The default model of `summarize`. It needs no parser, so it reads any language."""

_PREEMPTIBLE_BATCH_SIZE = 8
_POLL_INTERVAL_SECONDS = 0.05


class Engine:
    """Turns functions of a parsed file into finished results.

    `source` is the file's text as the user sees it. `unsaved_files` are the other files whose
    text may differ from what the workspace index has.
    """

    def __init__(
        self, report_progress: ProgressCallback | None, model: str, roots: Sequence[Path] = ()
    ) -> None:
        """Long calls invoke `report_progress`, which may run other calls or raise to cancel.

        `roots` are the workspace's directories. With none, context comes from the file alone.
        """
        self._report_progress, self._roots = report_progress, roots
        self._model_name = find_model(model).name
        self._is_model_server = find_server_config(model) is not None
        self._engines_by_model: dict[tuple[str, str], Engine] = {}
        self._workspace_index = WorkspaceIndexClient(roots) if roots else None
        self._example_worker = Worker(ExampleService, model)
        self._comment_cache = PredictionCache[Suggestion]()
        # Models load lazily, so that invalid input is rejected before a runtime starts.
        self._load_model: Callable[[str], Summarizer] = cache(
            lambda name: load(name, lambda: self._load_model("default"))
        )
        self._get_name_analyzer = cache(lambda: NameAnalyzer(self._model))

    def wait_until_ready(self) -> None:
        """Load the model."""
        self._model.predict([])

    def refresh_workspace(self, changed_paths: Sequence[Path] | None) -> Future[bool]:
        """Re-index `changed_paths`, or all files. The future tells whether the index changed."""
        assert self._workspace_index, "refresh_workspace requires workspace roots"
        return self._workspace_index.refresh(changed_paths)

    def suggest_names(
        self,
        source: ParsedFile,
        methods: Sequence[Function],
        unsaved_files: Sequence[ParsedFile] = (),
        *,
        is_brief: bool = False,
    ) -> list[NameResult]:
        """Return the names and the verdict for each method. A brief result has no alternatives."""
        if not methods:
            return []
        with self._open_input_builder(source, unsaved_files) as builder:
            return self._get_name_analyzer().analyze(builder, methods, is_brief=is_brief)

    def suggest_comments(
        self,
        source: ParsedFile,
        functions: Sequence[Function],
        unsaved_files: Sequence[ParsedFile] = (),
    ) -> list[Suggestion]:
        """Return the best summary for each function, however unlikely."""
        return self._predict_comments(self._build_comment_inputs(source, functions, unsaved_files))

    def get_cached_comments(
        self,
        source: ParsedFile,
        functions: Sequence[Function],
        unsaved_files: Sequence[ParsedFile] = (),
    ) -> list[Suggestion | None]:
        """Like `suggest_comments`, but return None where the model would have to run."""
        inputs = self._build_comment_inputs(source, functions, unsaved_files)
        return list(map(self._comment_cache.get, inputs))

    def document(
        self,
        source: ParsedFile,
        functions: Sequence[Function],
        unsaved_files: Sequence[ParsedFile] = (),
        *,
        include_all: bool = False,
        include_tags: bool = True,
    ) -> list[GeneratedComment]:
        """Return the doc comments to insert. Every insertion, in any front end, comes from here.

        Without `include_all`, apply `lacks_comment` and `should_offer_comment`.
        """
        functions = [
            function for function in functions if include_all or lacks_comment(source, function)
        ]
        summaries = self.suggest_comments(source, functions, unsaved_files)
        comments = [
            GeneratedComment(function, DocComment(summary.text), summary.probability)
            for function, summary in zip(functions, summaries, strict=True)
            if summary.text
            and (include_all or should_offer_comment(function, summary, with_facts=include_tags))
        ]
        if not include_tags or not comments:
            return comments
        inputs = self._build_comment_inputs(
            source, [item.function for item in comments], unsaved_files
        )
        return [
            add_tags(source, item, descriptions)
            for item, descriptions in zip(comments, self._model.suggest_tags(inputs), strict=True)
        ]

    def ask(
        self,
        source: ParsedFile,
        function: Function,
        unsaved_files: Sequence[ParsedFile] = (),
        *,
        model: str,
    ) -> ServerAnswer:
        """Return the name and the doc comment that the model server `model` gives `function`."""
        engine = self._with_model(model)
        has_name = supports_names(function.language) and not function.is_comment_only
        with self._yield_during_requests():
            results = engine.suggest_names(source, [function] * has_name, unsaved_files)
            comments = engine.document(
                source, [function], unsaved_files, include_all=True, include_tags=not function.doc
            )
        comment = next(iter(comments), None)
        is_prescribed = results and results[0].verdict == "contract" and function.language != "java"
        if not results or is_prescribed or (name := results[0].names[0]).text.lower() == UNNAMED:
            return ServerAnswer(None, False, comment)
        is_free = results[0].verdict in ("differs", "rename") and not function.is_override
        return ServerAnswer(name, is_free and name in results[0].rename_candidates, comment)

    def check(
        self,
        source: ParsedFile,
        functions: Sequence[Function],
        unsaved_files: Sequence[ParsedFile] = (),
    ) -> list[Finding]:
        """Return the findings on `functions`, which may include declarations, in source order."""
        if self._is_model_server:  # The rules need calibrated probabilities.
            return self._with_model("default").check(source, functions, unsaved_files)

        def analyze_names(methods: Sequence[Function]) -> Iterator[NameResult]:
            with self._open_input_builder(source, unsaved_files) as builder:
                for batch in self._iter_batches(methods):
                    yield from self._get_name_analyzer().analyze(builder, batch)

        return check_file(source, functions, analyze_names, lambda: self._model)

    def explain(
        self,
        source: ParsedFile,
        method: Function,
        unsaved_files: Sequence[ParsedFile] = (),
        *,
        comment: bool = False,
        thorough: bool = False,
        against: str | None = None,
        model: str | None = None,
    ) -> ExplainResult:
        """Explain the predicted name or `comment`. `thorough` raises the search budget.

        With `against`, explain instead which of that name and the prediction the model prefers.
        `model` replaces the engine's own.
        """
        if model is not None:
            with self._yield_during_requests():
                return self._with_model(model).explain(
                    source,
                    method,
                    unsaved_files,
                    comment=comment,
                    thorough=thorough,
                    against=against,
                )
        if against is not None and self._is_model_server:
            raise InputError("against needs the score of a given name, which a model server lacks")
        if not comment:
            return self._explain_name(source, method, unsaved_files, thorough, against)[1]
        [method_input] = self._build_comment_inputs(source, [method], unsaved_files)
        explanation = explain(
            method_input,
            self._model.comment,
            reads_name=True,
            budget=THOROUGH if thorough else None,
            on_progress=self._report_progress,
            on_region=self._report_progress,
        )
        return ExplainResult(explanation, self._predict_comments([method_input]))

    def why(
        self,
        source: ParsedFile,
        method: Function,
        unsaved_files: Sequence[ParsedFile] = (),
        *,
        thorough: bool = False,
    ) -> ExplainResult:
        """Explain the predicted name, and add the workspace and training methods behind it."""
        # The training index loads in its own process during the explanation.
        self._example_worker.call(Priority.INTERACTIVE, ExampleService.wait_until_ready)
        method_input, result = self._explain_name(source, method, unsaved_files, thorough)
        explanation, roots = result.explanation, self._roots
        search = self._example_worker.call(
            Priority.INTERACTIVE, ExampleService.find_nearest, explanation
        )
        while self._report_progress and not wait([search], _POLL_INTERVAL_SECONDS).done:
            self._report_progress(explanation.variants)
        examples = get_workspace_examples(method_input, explanation, roots) if roots else []
        try:
            return replace(
                result, examples=[*examples, *filter(is_similar_example, search.result())]
            )
        except InputError as error:
            return replace(result, examples=examples, index_error=str(error))

    def compare(
        self,
        source: ParsedFile,
        method: Function,
        unsaved_files: Sequence[ParsedFile] = (),
        *,
        models: Sequence[str] = (),
    ) -> list[ModelResult]:
        """Explain the name that each of `models` predicts: by default, this and the bundled ones.

        The reranker is not applied, because it would make the models agree.
        """
        with self._open_input_builder(source, unsaved_files) as builder:
            [method_input] = builder.build_inputs([method], reads_name=False)
        results: list[ModelResult] = []
        defaults = (self._model_name, *list_bundled_name_models())
        models = models or [
            name for name in defaults if source.language in list_name_languages(name)
        ]
        for name in dict.fromkeys(models):
            model = self._with_model(name)._model
            model_input = (
                method_input if reads_context(model.predict) else method_input.with_context(())
            )
            with self._yield_during_requests():
                explanation = explain(
                    model_input, model.predict, reads_name=False, on_progress=self._report_progress
                )
                [names] = model.suggest_names([model_input])
            results.append(ModelResult(model.info.name, names, explanation))
        return results

    def summarize(self, text: str, model: str = TEXT_MODEL) -> str:
        """Return a summary of `text`, which may be any code in any language."""
        if not text.strip():
            raise InputError("there is no code to summarize")
        return self._load_model(model).comment([LINE_END.sub("\n", text).strip()])[0]

    def stop(self) -> None:
        """Stop the child processes."""
        self._example_worker.stop()
        if self._workspace_index:
            self._workspace_index.stop()

    @property
    def _model(self) -> Summarizer:
        return self._load_model(self._model_name)

    def _with_model(self, name: str) -> Engine:
        """Return an engine for the model `name` that shares this one's processes.

        After a model server's settings have changed, it is a new engine.
        """
        model_info = find_model(name)
        key = model_info.name, model_info.fingerprint
        if key not in self._engines_by_model:
            engine = self._engines_by_model[key] = copy(self)
            engine._model_name, engine._comment_cache = model_info.name, PredictionCache()
            engine._is_model_server = find_server_config(name) is not None
            engine._get_name_analyzer = cache(lambda: NameAnalyzer(engine._model))
            if engine._is_model_server:
                server_model = load(name, lambda: self._load_model("default"))
                engine._load_model = lambda other: (
                    server_model if other == model_info.name else self._load_model(other)
                )
        return self._engines_by_model[key]

    def _yield_during_requests(self) -> AbstractContextManager[None]:
        """In a worker, run other jobs while the block waits for a model server."""
        report_progress = self._report_progress
        if report_progress is None:
            return nullcontext()
        return watch_requests(lambda *_: report_progress(NO_PROGRESS))

    @contextmanager
    def _open_input_builder(
        self, source: ParsedFile, unsaved_files: Sequence[ParsedFile]
    ) -> Iterator[InputBuilder]:
        index = self._workspace_index if supports_names(source.language) else None
        with index.open_snapshot() if index else nullcontext() as snapshot:
            yield InputBuilder(source, snapshot, unsaved_files)

    def _iter_batches(self, methods: Sequence[Function]) -> Iterator[Sequence[Function]]:
        """In a worker, split `methods` so that more urgent jobs can run between the batches."""
        if not self._report_progress:
            yield methods
            return
        for batch in batched(methods, _PREEMPTIBLE_BATCH_SIZE, strict=False):
            self._report_progress(0)
            yield batch

    def _explain_name(
        self,
        source: ParsedFile,
        method: Function,
        unsaved_files: Sequence[ParsedFile],
        thorough: bool,
        against: str | None = None,
    ) -> tuple[MethodInput, ExplainResult]:
        analyzer = self._get_name_analyzer()
        with self._open_input_builder(source, unsaved_files) as builder:
            [method_input] = analyzer.build_inputs(builder, [method])
            [analysis] = analyzer.analyze(builder, [method], [method_input])
        budget, contrast = THOROUGH if thorough else None, None
        if against is None:
            explanation = explain(
                method_input,
                analyzer.get_predictor(method_input),
                reads_name=False,
                budget=budget,
                on_progress=self._report_progress,
                on_region=self._report_progress,
            )
        else:
            explanation, contrast = contrast_names(
                self._model, method_input, analysis.names, against, budget, self._report_progress
            )
        return method_input, ExplainResult(explanation, analysis.names, analysis, contrast=contrast)

    def _build_comment_inputs(
        self, source: ParsedFile, functions: Sequence[Function], unsaved_files: Sequence[ParsedFile]
    ) -> list[MethodInput]:
        if not functions or not reads_context(self._model.comment):
            return [MethodInput(function.text, function.language) for function in functions]
        with self._open_input_builder(source, unsaved_files) as builder:
            return builder.build_inputs(functions, reads_name=True)

    def _predict_comments(self, inputs: Sequence[MethodInput]) -> list[Suggestion]:
        return self._comment_cache.get_or_predict(
            inputs, lambda missing: self._model.suggest_comments(missing)
        )


@contextmanager
def open_engine(model: str = "default", roots: Sequence[Path] | None = None) -> Iterator[Engine]:
    """Yield an engine that runs in this process, and stop its child processes afterwards."""
    _check_roots(roots or ())
    engine = Engine(None, model, roots or ())
    try:
        yield engine
    finally:
        engine.stop()


def read_methods(
    path: str | PathLike[str], workspace: str | PathLike[str] | None = None
) -> list[MethodInput]:
    """Return the input of each function in the file at `path`, in source order.

    Each has the file's context for names and for comments. With `workspace`, a directory, a Java
    method also has its neighbors from the files in that directory.
    """
    for parameter, value in (("path", path), ("workspace", "" if workspace is None else workspace)):
        if not isinstance(value, str | PathLike):
            raise InputError(f"{parameter} must be a str or a path, not {type(value).__name__}")
    file_path, roots = Path(path), [] if workspace is None else [Path(workspace)]
    _check_roots(roots)
    if (language := detect_language(file_path)) is None:
        raise InputError(f"{file_path}: not a Java, Python or C++ file")
    source = ParsedFile(file_path, read_source(file_path).text, language)
    if not roots or not supports_names(language):
        return InputBuilder(source).build_inputs(source.functions, reads_name=None)
    index = WorkspaceIndexClient(roots)
    try:
        with index.open_snapshot() as snapshot:
            return InputBuilder(source, snapshot).build_inputs(source.functions, reads_name=None)
    finally:
        index.stop()


def _check_roots(roots: Sequence[Path]) -> None:
    for root in roots:
        if not root.is_dir():
            raise InputError(f"{root}: no such directory")
