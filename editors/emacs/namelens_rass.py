"""A rassumfrassum preset for jdtls and namelens. By default, rass sends hovers to one server."""

from typing import Any

from rassumfrassum.frassum import LspLogic

HOVER, INLAY_HINT = "textDocument/hover", "textDocument/inlayHint"


def servers() -> list[list[str]]:
    return [["jdtls"], ["namelens", "serve"]]


def logic_class() -> type:
    return BroadcastLogic


class BroadcastLogic(LspLogic):
    async def on_client_request(self, method: str, params: Any, servers: list[Any]) -> Any:
        if method in (HOVER, INLAY_HINT):
            return servers
        return await super().on_client_request(method, params, servers)

    def process_responses(self, method: str, items: list[Any]) -> tuple[Any, bool]:
        responses = [item.payload for item in items if item.payload and not item.is_error]
        if method == INLAY_HINT:
            return [hint for hints in responses for hint in hints], False
        if method == HOVER:
            text = "\n\n".join(_to_markdown(response["contents"]) for response in responses)
            return {"contents": {"kind": "markdown", "value": text}}, False
        return super().process_responses(method, items)


def _to_markdown(contents: Any) -> str:
    if isinstance(contents, list):
        return "\n\n".join(map(_to_markdown, contents))
    if isinstance(contents, str):
        return contents
    if "language" in contents:
        return f"```{contents['language']}\n{contents['value']}\n```"
    return contents["value"]
