"""Implements `NameModel` and `CommentModel` with a chat client, and caches its replies."""

from collections.abc import Callable, Iterable, MutableMapping, Sequence
from dataclasses import dataclass, replace
from hashlib import blake2b
from typing import ClassVar

from ...common.errors import InconsistentReplyError
from ...common.probability import UNKNOWN_PROBABILITY
from ...syntax.context import Method, MethodInput
from ...syntax.languages import Language
from ...syntax.name_style import NameStyle, apply_name_style
from ...syntax.validation import validate_method, validate_methods
from ..base import MAX_NAME_SUGGESTIONS, Suggestion, Summarizer, TagDescriptions
from ..comments.content import get_signature
from ..external import UNNAMED, to_method_name
from .client import ChatClient
from .prompts import (
    MAX_CODE_LENGTH,
    Prompt,
    create_name_prompt,
    create_summary_prompt,
    create_tag_prompt,
    prepare_code,
)
from .replies import (
    Reply,
    compute_mean_probability,
    compute_name_probability,
    extract_description,
    extract_name,
    extract_summary,
)

_MAX_CACHED_REPLIES = 50_000
_MAX_PARAMETERS = 8  # Each one costs a request.


class ReplyCache:
    """Requests each distinct prompt once. With `replies` set to None, it stores nothing.

    It is not persistent, because a server can change its weights and keep the model's name.
    """

    def __init__(self, client: ChatClient, replies: MutableMapping[str, Reply] | None) -> None:
        self.client, self._replies = client, replies

    def get_replies(self, prompts: Sequence[Prompt]) -> list[Reply]:
        cache, keys = {} if self._replies is None else self._replies, list(map(_get_key, prompts))
        replies = {key: cache[key] for key in keys if key in cache}
        missing = {
            key: prompt for key, prompt in zip(keys, prompts, strict=True) if key not in replies
        }
        new_replies = self.request_replies(list(missing.values()))
        for key, reply in zip(missing, new_replies, strict=True):
            cache[key] = replies[key] = reply
            if len(cache) > _MAX_CACHED_REPLIES:
                del cache[next(iter(cache))]
        return [replies[key] for key in keys]

    def request_replies(self, prompts: Sequence[Prompt]) -> list[Reply]:
        """Bypass the cache."""
        replies = self.client.complete_prompts(prompts)
        if any(reply.is_truncated and not reply.answer for reply in replies):
            raise self.client.create_error(
                f"used all {self.client.config.max_tokens} tokens before its answer; "
                "raise `max_tokens`, or choose a model that does not reason first"
            )
        return replies

    def evict(self, prompt: Prompt) -> None:
        if self._replies is not None:
            self._replies.pop(_get_key(prompt), None)


@dataclass(frozen=True)
class ServerPredictor:
    """The `predict` or, with `reads_name`, the `comment` function of a model server."""

    cache: ReplyCache
    reads_name: bool
    is_rechecking: bool = False
    reads_context: ClassVar[bool] = True

    def __call__(self, methods: Iterable[Method], /, language: Language = "java") -> list[str]:
        parameter = "functions" if self.reads_name else "methods"
        return [item.text for item in self.suggest(validate_methods(methods, parameter, language))]

    @property
    def uncached(self) -> "ServerPredictor":
        """Requests each label again, and raises `InconsistentReplyError` if it has changed."""
        return replace(self, is_rechecking=True)

    def verify_labels(self, methods: Sequence[Method], labels: Sequence[str]) -> list[bool]:
        return [actual == label for actual, label in zip(self(methods), labels, strict=True)]

    def fits_input_limit(self, method: Method) -> bool:
        code = prepare_code(validate_method(method, "method"), self.reads_name)
        return len(code) <= MAX_CODE_LENGTH

    def suggest(self, methods: Sequence[MethodInput]) -> list[Suggestion]:
        create_prompt = create_summary_prompt if self.reads_name else create_name_prompt
        prompts = list(map(create_prompt, methods))
        suggestions = list(map(self._parse_reply, methods, self.cache.get_replies(prompts)))
        if self.is_rechecking:
            repeated = map(self._parse_reply, methods, self.cache.request_replies(prompts))
            for prompt, first, second in zip(prompts, suggestions, repeated, strict=True):
                if first.text != second.text:
                    self.cache.evict(prompt)
                    raise InconsistentReplyError(
                        f"the model server at {self.cache.client.config.url} is not deterministic: "
                        f"it answered {first.text!r} and then {second.text!r} to the same request; "
                        "run namelens check-model"
                    )
        return suggestions

    def _parse_reply(self, method: MethodInput, reply: Reply) -> Suggestion:
        if self.reads_name:
            if summary := extract_summary(reply):
                return Suggestion(summary, compute_mean_probability(reply))
            return Suggestion("", UNKNOWN_PROBABILITY)
        if name := extract_name(reply):
            # `StyledNameModel` converts a name in another language from camel case.
            is_java = method.language == "java"
            label = to_method_name(name) if is_java else apply_name_style(name, NameStyle("camel"))
            return Suggestion(label, compute_name_probability(reply, name))
        return Suggestion(UNNAMED, UNKNOWN_PROBABILITY)


class ServerModel:
    """A chat endpoint cannot score a given text, so the default model computes the scores."""

    def __init__(self, cache: ReplyCache, load_default: Callable[[], Summarizer]) -> None:
        self._cache, self._load_default = cache, load_default
        self.predict = ServerPredictor(cache, reads_name=False)
        self.comment = ServerPredictor(cache, reads_name=True)

    def suggest_names(
        self, methods: Sequence[MethodInput], max_count: int = MAX_NAME_SUGGESTIONS
    ) -> list[list[Suggestion]]:
        return [[suggestion] for suggestion in self.predict.suggest(methods)]

    def suggest_comments(self, functions: Sequence[MethodInput]) -> list[Suggestion]:
        """The text is empty if the reply has no sentence."""
        return self.comment.suggest(functions)

    def suggest_tags(self, functions: Sequence[MethodInput]) -> list[TagDescriptions]:
        requests = [
            (index, parameter)
            for index, function in enumerate(functions)
            for signature in [get_signature(function.text, function.language)]
            for parameter in (*signature.parameters[:_MAX_PARAMETERS], *[None] * signature.returns)
        ]
        prompts = [create_tag_prompt(functions[index], parameter) for index, parameter in requests]
        descriptions: list[dict[str, str]] = [{} for _ in functions]
        for (index, parameter), reply in zip(
            requests, self._cache.get_replies(prompts), strict=True
        ):
            if description := extract_description(reply):
                descriptions[index][parameter or ""] = description
        return [
            TagDescriptions(returns=tags.pop("", None), parameters=tags) for tags in descriptions
        ]

    def score_names(
        self, methods: Sequence[MethodInput], names: Sequence[Sequence[str]]
    ) -> list[list[float]]:
        return self._load_default().score_names(methods, names)

    def score_comments(
        self, functions: Sequence[MethodInput], summaries: Sequence[str]
    ) -> list[float]:
        return self._load_default().score_comments(functions, summaries)


def _get_key(prompt: Prompt) -> str:
    return blake2b(repr(prompt).encode(), digest_size=16).hexdigest()
