"""Models that name and summarize functions. Importing this package loads no inference backend."""

from collections.abc import Callable
from functools import cache
from os import PathLike
from pathlib import Path

from ..common.errors import InputError
from .base import Suggestion, Summarizer
from .external import ExternalNameModel
from .fallback import FallbackSummarizer
from .model_server.config import ServerConfig, is_server_config
from .registry import ARCHITECTURES
from .storage import EXTERNAL_ARCHITECTURE, find_model

__all__ = ["InputError", "Suggestion", "Summarizer", "load"]


def load(
    name: str | Path = "default",
    load_default: Callable[[], Summarizer] | None = None,
    *,
    cache_replies: bool = True,
) -> Summarizer:
    """Load the model `name`: a bundled model, a model directory, or an installed entry point.

    A task that the model does not support falls back to the default model. `load_default` returns
    that model, so that several models can share one instance. Without `cache_replies`, a model
    server gets every request again.
    """
    if not isinstance(name, str | PathLike):
        raise InputError(f"name must be a str or a path, not {type(name).__name__}")
    model_info, load_default = find_model(name), load_default or load
    if is_server_config(model_info.settings):
        from .model_server.client import ChatClient
        from .model_server.model import ReplyCache, ServerModel

        client = ChatClient(ServerConfig.from_settings(model_info.settings))
        model = ServerModel(ReplyCache(client, {} if cache_replies else None), cache(load_default))
        return FallbackSummarizer(model_info, model, lambda: model, load_default)
    if model_info.architecture == EXTERNAL_ARCHITECTURE:
        return FallbackSummarizer(model_info, ExternalNameModel(model_info), None, load_default)
    if model_info.architecture not in ARCHITECTURES:
        raise InputError(
            f"{model_info.path}: architecture '{model_info.architecture}' needs a newer namelens; "
            f"this one has {', '.join(ARCHITECTURES)}"
        )
    from .neural import load_neural_models

    return FallbackSummarizer(model_info, *load_neural_models(model_info), load_default)
