"""Anthropic's Messages API. Its OpenAI-compatible endpoint ignores schemas, so we avoid it."""

import anthropic

from cheaptalk.models import anthropic_messages, hosted
from cheaptalk.models.access import Access
from cheaptalk.models.base import CUT_OFF, OFF_SCHEMA, Json, Reply, Request, chat, refused
from cheaptalk.models.bills import anthropic_bill
from cheaptalk.models.failures import inner_error
from cheaptalk.models.spec import ModelSpec
from cheaptalk.models.tool_advice import refuse_tools_in_extra

_PATH = "/v1/messages"
_FAULTS: dict[str | None, str | None] = {
    **dict.fromkeys(("end_turn", "stop_sequence", None)),
    **dict.fromkeys(("max_tokens", "model_context_window_exceeded"), CUT_OFF),
    "schema_enforcement_failed": OFF_SCHEMA,
}
_SAMPLING = {"temperature", "top_p", "top_k"}
_VERSION_WITH_SAMPLING = "2023-06-01"
"""The SDK's own API version refuses every sampling parameter, even at its default."""


class AnthropicNative:
    def __init__(self, spec: ModelSpec, access: Access) -> None:
        self._spec = spec
        self._body = hosted.settings_body(spec) | ({"system": spec.system} if spec.system else {})
        withheld = hosted.ambient_headers("ANTHROPIC_CUSTOM_HEADERS") if spec.base_url else []
        headers = hosted.headers(access, withheld, anthropic.omit)
        if _SAMPLING & self._body.keys():
            headers = {"anthropic-version": _VERSION_WITH_SAMPLING} | headers
        self._options: anthropic.RequestOptions = {"headers": headers}
        self._client = anthropic.AsyncAnthropic(
            api_key=access.key or "none",
            open_telemetry=False,
            **hosted.connection(anthropic, access.url, _PATH, "/v1"),
        )

    async def ask(self, request: Request) -> Reply:
        body = self._question(request) if request.messages is None else self._turn(request)
        call = self._client.post(_PATH, cast_to=bytes, body=body, options=self._options)
        return await hosted.exchange(call, anthropic, request, body, _reply)

    def _turn(self, request: Request) -> Json:
        refuse_tools_in_extra(self._spec)
        return self._body | anthropic_messages.body(request)

    def _question(self, request: Request) -> Json:
        body = {**self._body, "messages": chat(None, request.prompt)}
        if self._spec.schema_mode == "strict":
            answer = {
                "type": "json_schema",
                "schema": hosted.schema_for(self._spec, request.schema),
            }
            body = hosted.merged(body, {"output_config": {"format": answer}})
        return body

    async def close(self) -> None:
        await self._client.close()


def _reply(request: Request, body: Json, response: Json) -> Reply:
    def joined(kind: str) -> str:
        return "".join(block[kind] for block in response["content"] if block["type"] == kind)

    if response.get("error"):
        raise inner_error(response["error"])
    finish, stop = response["stop_reason"], response.get("stop_details") or {}
    fault = _FAULTS.get(finish, "it ended before it was complete")
    if finish == "tool_use" and request.messages is not None:
        fault = None
    elif finish == "refusal":
        fault = refused(stop.get("category"), stop.get("explanation"))
    details = {
        "thinking": joined("thinking"),
        "stop_details": stop,
        "served_model": response.get("model"),
    }
    reply = Reply(body, joined("text"), finish, fault, anthropic_bill(response), details)
    if request.messages is None:
        return reply
    return anthropic_messages.reply(reply, request, response["content"])
