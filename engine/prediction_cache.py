"""Model outputs by `MethodInput`, so that only a changed input is predicted again."""

from collections import OrderedDict
from collections.abc import Callable, Sequence

from ..syntax.context import MethodInput

_MAX_ENTRIES = 10_000


class LruCache[Key, Value]:
    """A mapping that evicts the least recently used entries beyond `max_entries`."""

    def __init__(self, max_entries: int = _MAX_ENTRIES) -> None:
        self._max_entries = max_entries
        self._entries: OrderedDict[Key, Value] = OrderedDict()

    def get(self, key: Key) -> Value | None:
        if (value := self._entries.get(key)) is not None:
            self._entries.move_to_end(key)
        return value

    def put(self, key: Key, value: Value) -> None:
        self._entries[key] = value
        self._entries.move_to_end(key)
        if len(self._entries) > self._max_entries:
            self._entries.popitem(last=False)


class PredictionCache[Output](LruCache[MethodInput, Output]):
    def get_or_predict(
        self,
        inputs: Sequence[MethodInput],
        predict: Callable[[list[MethodInput]], Sequence[Output]],
    ) -> list[Output]:
        """Return one output for each input. `predict` gets the uncached inputs, in one batch."""
        outputs = {method: output for method in inputs if (output := self.get(method)) is not None}
        if missing := [method for method in dict.fromkeys(inputs) if method not in outputs]:
            for method, output in zip(missing, predict(missing), strict=True):
                outputs[method] = output
                self.put(method, output)
        return [outputs[method] for method in inputs]
