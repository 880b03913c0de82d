"""Sends chat requests to the configured address, and reports every failure as one message."""

import asyncio
import json
import math
import os
import threading
from collections.abc import Awaitable, Callable, Coroutine, Sequence
from concurrent.futures import FIRST_EXCEPTION, wait
from functools import cache, partial
from typing import TYPE_CHECKING, Any

from ...common.display_text import truncate
from ...common.errors import ModelServerError
from .config import ServerConfig
from .consent import describe_disclosure, needs_consent
from .progress import get_watcher
from .prompts import Prompt
from .replies import Reply

if TYPE_CHECKING:
    from httpx2 import Request, Response
    from openai import AsyncOpenAI

_POLL_INTERVAL_SECONDS = 0.02
_MAX_RETRIES = 2
_MAX_DETAIL_LENGTH = 160
_RATE_LIMIT_STATUS = 429
# The `openai` package adds other headers from the OPENAI_* environment variables.
_ALLOWED_HEADERS = frozenset(
    {
        "host",
        "accept",
        "accept-encoding",
        "content-type",
        "content-length",
        "user-agent",
        "x-stainless-raw-response",
    }
)


class ChatClient:
    """Blocks the calling thread only: `watch_requests` lets it do other work, or cancel."""

    def __init__(self, config: ServerConfig) -> None:
        self.config = config
        self._semaphore = asyncio.Semaphore(config.concurrency)
        self._requests_log_probabilities = True
        self._api_key = ""
        self._rate_limited_tasks: set[asyncio.Task[Any] | None] = set()
        self._client: AsyncOpenAI | None = None

    def complete_prompts(self, prompts: Sequence[Prompt]) -> list[Reply]:
        """Return one reply for each prompt. The first failure cancels the other requests."""
        return self._run_requests([partial(self._request_reply, prompt) for prompt in prompts])

    def list_models(self) -> list[str]:
        return self._run_requests([self._request_models])[0]

    def create_error(self, problem: str) -> ModelServerError:
        return ModelServerError(f"the model server at {self.config.url} {problem}")

    def _run_requests[T](
        self, requests: Sequence[Callable[["AsyncOpenAI"], Awaitable[T]]]
    ) -> list[T]:
        if not requests:
            return []
        if needs_consent(self.config):
            raise ModelServerError(
                f"this model would send {describe_disclosure(self.config)}; "
                "to allow that, run namelens allow-server with the model's directory"
            )
        self._api_key = _read_api_key(self.config)
        watcher, has_failed = get_watcher(), asyncio.Event()
        coroutines: list[Coroutine[Any, Any, T]] = [
            self._send_request(request, has_failed) for request in requests
        ]
        futures = [asyncio.run_coroutine_threadsafe(item, _get_event_loop()) for item in coroutines]
        pending = set(futures)
        try:
            while pending:
                watcher.on_progress(watcher.completed_count, len(pending))
                completed, pending = wait(pending, _POLL_INTERVAL_SECONDS, FIRST_EXCEPTION)
                for future in completed:
                    future.result()
                watcher.completed_count += len(completed)
        finally:
            for future in reversed(futures):  # so that no queued request takes a freed slot
                future.cancel()
            watcher.on_progress(watcher.completed_count, 0)
        return [future.result() for future in futures]

    async def _send_request[T](
        self, request: Callable[["AsyncOpenAI"], Awaitable[T]], has_failed: asyncio.Event
    ) -> T:
        import openai

        self._client = self._client or self._create_client()
        async with self._semaphore:
            if has_failed.is_set():
                await asyncio.Future[None]()  # the waiting thread cancels this task
            try:
                async with asyncio.timeout(self.config.timeout):
                    return await request(self._client)
            except (TimeoutError, openai.OpenAIError, ValueError, TypeError, LookupError) as error:
                has_failed.set()
                # The cause is dropped, because a server's error can quote the key.
                raise self.create_error(self._describe_failure(error)) from None
            finally:
                self._rate_limited_tasks.discard(asyncio.current_task())

    def _create_client(self) -> "AsyncOpenAI":
        import openai

        http_client = openai.DefaultAsyncHttpxClient(
            follow_redirects=False,
            trust_env=not self.config.is_loopback,  # HTTP_PROXY must not apply to loopback
            event_hooks={"request": [self._set_headers], "response": [self._record_status]},
        )
        return openai.AsyncOpenAI(
            base_url=self.config.url,
            api_key="unused",  # `_set_headers` adds the key, so that OPENAI_LOG cannot show it
            http_client=http_client,
            max_retries=_MAX_RETRIES,
            timeout=None,
        )

    async def _set_headers(self, request: "Request") -> None:
        for name in request.headers.keys() - _ALLOWED_HEADERS:
            del request.headers[name]
        if self._api_key:
            request.headers["authorization"] = f"Bearer {self._api_key}"

    async def _record_status(self, response: "Response") -> None:
        """A timeout during the wait before a retry is reported as the rate limit."""
        if response.status_code == _RATE_LIMIT_STATUS:
            self._rate_limited_tasks.add(asyncio.current_task())

    async def _request_models(self, client: "AsyncOpenAI") -> list[str]:
        response = await client.models.with_raw_response.list()
        # Ollama sends null for an empty list.
        return sorted({str(item["id"]) for item in json.loads(response.content)["data"] or ()})

    async def _request_reply(self, prompt: Prompt, client: "AsyncOpenAI") -> Reply:
        import openai

        messages: list[Any] = [{"role": role, "content": content} for role, content in prompt]
        send = partial(
            client.chat.completions.with_raw_response.create,
            model=self.config.model,
            messages=messages,
            temperature=0,
            max_tokens=self.config.max_tokens,
        )
        if self._requests_log_probabilities:
            try:
                return _parse_reply((await send(logprobs=True)).content)
            except openai.APIStatusError as error:
                if "logprobs" not in error.message.lower():
                    raise
                self._requests_log_probabilities = False
        return _parse_reply((await send()).content)

    def _describe_failure(self, error: Exception) -> str:
        import openai

        status = error.status_code if isinstance(error, openai.APIStatusError) else None
        was_rate_limited = asyncio.current_task() in self._rate_limited_tasks
        if status == _RATE_LIMIT_STATUS or (was_rate_limited and isinstance(error, TimeoutError)):
            return "is limiting the request rate; try again later, or lower `concurrency`"
        if isinstance(error, TimeoutError):
            return f"did not answer within {self.config.timeout:g} s; raise `timeout` if it is slow"
        if isinstance(error, openai.APIConnectionError):
            return f"is not reachable ({self._quote(error.__cause__)}); check that it is running"
        if not isinstance(error, openai.APIStatusError):
            return "sent a response that is not in the OpenAI format; check `url`"
        if status in (401, 403):
            variable = self.config.api_key_env
            hint = f"check the key in ${variable}" if variable else "set `api_key_env`"
            return f"denied access (HTTP {status}); {hint}"
        if error.response.is_redirect:
            location = self._quote(error.response.headers.get("location"))
            return f"redirects to {location}; requests go only to `url`"
        detail = error.body.get("message") if isinstance(error.body, dict) else error.body
        return f"failed with HTTP {status}: {self._quote(detail or error.response.reason_phrase)}"

    def _quote(self, detail: object) -> str:
        text = str(detail) or type(detail).__name__
        redacted = text.replace(self._api_key, "<key>") if self._api_key else text
        return truncate(redacted, _MAX_DETAIL_LENGTH)


def _parse_reply(body: bytes) -> Reply:
    """Raise `ValueError`, `TypeError` or `LookupError` if `body` is not a chat completion."""
    match json.loads(body)["choices"][0]:
        case {"message": dict(message)} as choice:
            text = message.get("content") or ""
        case choice:
            raise TypeError("choices[0] has no message")
    if not isinstance(text, str):
        raise TypeError("the message's content is not a string")
    tokens = tuple(
        (str(item["token"]), float(item["logprob"]))
        for item in dict(choice.get("logprobs") or {}).get("content") or ()
        if item["logprob"] is not None and not math.isnan(item["logprob"])
    )
    return Reply(text, tokens, choice.get("finish_reason") == "length")


def _read_api_key(config: ServerConfig) -> str:
    if config.api_key_env is None:
        return ""
    key = os.environ.get(config.api_key_env, "").strip()
    if not (key and key.isascii() and key.isprintable()):
        problem = "has characters that are invalid in a key" if key else "is not set"
        raise ModelServerError(f"${config.api_key_env}, which `api_key_env` names, {problem}")
    return key


@cache
def _get_event_loop() -> asyncio.AbstractEventLoop:
    """Requests run in their own thread, because the caller's may have a running event loop."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="model server client", daemon=True).start()
    return loop
