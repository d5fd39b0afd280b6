"""Anthropic's Messages API. Its OpenAI-compatible endpoint ignores schemas, so we avoid it."""

import anthropic

from cheaptalk.models import hosted
from cheaptalk.models.base import CUT_OFF, REFUSED, Json, Reply, Request, chat
from cheaptalk.models.spec import ModelSpec

_FAULTS = {"max_tokens": CUT_OFF, "model_context_window_exceeded": CUT_OFF, "refusal": REFUSED}


class AnthropicNative:
    def __init__(self, spec: ModelSpec, key: str | None) -> None:
        self._spec = spec
        self._body = hosted.settings_body(spec) | ({"system": spec.system} if spec.system else {})
        self._client = anthropic.AsyncAnthropic(
            api_key=key,
            base_url=spec.base_url,
            max_retries=0,
            timeout=None,
            open_telemetry=False,
            http_client=anthropic.DefaultAioHttpClient(),
        )

    async def ask(self, request: Request) -> Reply:
        body = {**self._body, "messages": chat(None, request.prompt)}
        if self._spec.schema_mode == "strict":
            answer = {
                "type": "json_schema",
                "schema": hosted.schema_for(self._spec, request.schema),
            }
            body = hosted.merged(body, {"output_config": {"format": answer}})
        call = self._client.post("/v1/messages", cast_to=bytes, body=body)
        response = await hosted.exchange(call, anthropic)
        try:
            return _reply(body, response)
        except (LookupError, TypeError, AttributeError) as error:
            raise hosted.not_a_reply(response) from error

    async def close(self) -> None:
        await self._client.close()


def _reply(body: Json, response: Json) -> Reply:
    def joined(kind: str) -> str:
        return "".join(block[kind] for block in response["content"] if block["type"] == kind)

    usage, finish = response["usage"], response["stop_reason"]
    cached = usage.get("cache_read_input_tokens") or 0
    details = {"thinking": joined("thinking"), "served_model": response.get("model")}
    return Reply(
        request=body,
        text=joined("text"),
        finish_reason=finish,
        fault=_FAULTS.get(finish),
        input_tokens=usage["input_tokens"]
        + cached
        + (usage.get("cache_creation_input_tokens") or 0),
        output_tokens=usage["output_tokens"],
        cached_tokens=cached,
        reasoning_tokens=(usage.get("output_tokens_details") or {}).get("thinking_tokens"),
        details={key: value for key, value in details.items() if value},
    )
