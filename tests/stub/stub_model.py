"""A rule-based replacement for the bundled weights and index, so that new weights break no test.

The first matching rule gives the name:

| Code                | Name                                                              |
|---------------------|-------------------------------------------------------------------|
| N calls of `sleep`  | `sleepN`, after a delay, which makes an explanation slow          |
| `return width;`     | `getWidth`                                                        |
| `array[j] = temp`   | `swap`                                                            |
| `items.clear(`      | the name of a workspace neighbor with that call, or else `clear`  |
| anything else       | `run`, with a probability below every threshold                   |

The comment is a documented workspace neighbor's summary, "Returns the width." for a getter, or
"Uses key." for a function whose last parameter is `key`.
"""

import math
import re
import sys
import time

from namelens.engine.workers import example_service
from namelens.summarizers import Suggestion
from namelens.summarizers.base import TagDescriptions
from namelens.syntax.context import Scope
from namelens.syntax.java.masking import MASK_TOKEN, mask_method_name
from namelens.syntax.validation import validate_methods

ALTERNATIVE_NAMES = ["apply", "compute", "process", "update"]
_INDEXED_KEY_TOKENS = {
    "getWidth": "width",
    "getHeight": "height",
    "swap": "temp",
    "notchUp": "merge",
}
_EXAMPLES_PER_NAME = 5
_DELAY_SECONDS = 0.01
_IDENTIFIER = rf"(?!{MASK_TOKEN}\b)([^\W\d]\w*)"
_GETTER_PATTERN = re.compile(rf"return\s+(?!(?:true|false|null)\b){_IDENTIFIER}\s*;")
_CALL_PATTERN = re.compile(rf"\.\s*{_IDENTIFIER}\s*\(")


def get_workspace_neighbors(method, kind):
    return [item for item in method.context if item.kind == kind and item.scope == Scope.WORKSPACE]


def predict_name(method):
    code = mask_method_name(method.text)
    if sleep_count := len(re.findall(r"\bsleep\s*\(", code)):
        time.sleep(_DELAY_SECONDS)
        return Suggestion(f"sleep{sleep_count}", 0.1)
    if match := _GETTER_PATTERN.search(code):
        return Suggestion(f"get{match[1][0].upper()}{match[1][1:]}", 0.9)
    if re.search(r"\]\s*=\s*temp\b", code):
        return Suggestion("swap", 0.9)
    if match := _CALL_PATTERN.search(code):
        neighbors = get_workspace_neighbors(method, "neighbor")
        names = (neighbor.text for neighbor in neighbors if match[1] in neighbor.subtokens)
        return Suggestion(next(names, match[1]), 0.6)
    return Suggestion("run", 0.1)


def predict_comment(method):
    if neighbors := get_workspace_neighbors(method, "documented-neighbor"):
        return Suggestion(f"{neighbors[0].summary}.", 0.5)
    if match := _GETTER_PATTERN.search(method.text):
        return Suggestion(f"Returns the {match[1]}.", 0.5)
    match = re.search(r"([^\s(]+)\)", method.text)
    return Suggestion(f"Uses {match[1].lower() if match else 'nothing'}.", 0.5)


class StubPredictor:
    reads_context = True

    def __init__(self, predict):
        self._predict = predict

    def __call__(self, methods, /, language="java"):
        methods = validate_methods(methods, "methods", language)
        return [self._predict(method).text for method in methods]


class StubModel:
    """Implements `NameModel` and `CommentModel`."""

    predict = StubPredictor(predict_name)
    comment = StubPredictor(predict_comment)

    def suggest_names(self, methods, max_count=5):
        alternatives = [Suggestion(name, 0.02) for name in ALTERNATIVE_NAMES]
        return [[predict_name(method), *alternatives][:max_count] for method in methods]

    def score_names(self, methods, names):
        return [
            [math.log(prediction.probability if name == prediction.text else 1e-6) for name in row]
            for prediction, row in zip(map(predict_name, methods), names, strict=True)
        ]

    def suggest_tags(self, functions):
        return [TagDescriptions() for _ in functions]

    def score_comments(self, functions, summaries):
        """Each word of a summary that the function's text lacks costs 5."""
        return [
            -5.0 * sum(word not in function.text.lower() for word in summary.lower().split())
            for function, summary in zip(functions, summaries, strict=True)
        ]

    def suggest_comments(self, functions):
        return list(map(predict_comment, functions))


def load_neural_models(model_info):
    """Replace the function of that name in `summarizers.neural`."""
    return StubModel(), StubModel


def create_index():
    """Return an index in which every key feature lies inside `int getWidth() { return size; }`."""
    import numpy as np
    from namelens.explain import Feature
    from namelens.explain.index.embedding import embed_features
    from namelens.explain.index.storage import IndexFile
    from namelens.explain.index.types import IndexEntry, RepositoryInfo

    ranges = [(0, 17, 0, 23), (0, 24, 0, 28)]
    entries = [
        IndexEntry(name, 0, f"{name}/Shape{index}.java", 10 + index, ["return", "size"], ranges)
        for name in _INDEXED_KEY_TOKENS
        for index in range(_EXAMPLES_PER_NAME)
    ]
    entries += (IndexEntry("swap", 0, path, 10, ["temp"], []) for path in ("swap.py", "swap.cpp"))
    # Only a method with the same key token is similar enough to get an entry as an example.
    key_tokens = (_INDEXED_KEY_TOKENS[entry.name] for entry in entries)
    vectors = np.stack(
        [embed_features([Feature(token, 0, 0, "identifier", "block")]) for token in key_tokens]
    )
    repository = RepositoryInfo("example/shapes", "0" * 40, "MIT")
    return IndexFile.from_entries("stub", [repository], entries, vectors)


def install_stub_model(set_attribute, set_item):
    """Replace every neural model and the default index, using setters such as monkeypatch's."""
    open_stored_index = example_service.open_index

    def open_index(model):
        return create_index() if model == "default" else open_stored_index(model)

    set_item(sys.modules, "namelens.summarizers.neural", sys.modules[__name__])
    set_attribute(example_service, "open_index", open_index)
