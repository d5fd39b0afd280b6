"""OpenAI, and every service and server that speaks its chat format."""

import openai

from cheaptalk.models import hosted
from cheaptalk.models.base import CUT_OFF, REFUSED, Json, Reply, Request, chat
from cheaptalk.models.providers import PROVIDERS
from cheaptalk.models.spec import ModelSpec

_FAULTS = {"length": CUT_OFF, "content_filter": REFUSED}


class OpenAIFormat:
    def __init__(self, spec: ModelSpec, key: str | None) -> None:
        self._spec = spec
        self._body = hosted.settings_body(spec)
        # The SDK fills these from the environment. They are meant for OpenAI alone.
        withheld = [] if key else ["Authorization"]
        if spec.provider is not PROVIDERS["openai"]:
            withheld += ["OpenAI-Organization", "OpenAI-Project"]
        self._options: openai.RequestOptions = {"headers": dict.fromkeys(withheld, openai.omit)}
        self._client = openai.AsyncOpenAI(
            api_key=key or "none",
            admin_api_key="",
            base_url=spec.base_url or spec.provider.base_url,
            max_retries=0,
            timeout=None,
            http_client=openai.DefaultAioHttpClient(),
        )

    async def ask(self, request: Request) -> Reply:
        body = {**self._body, "messages": chat(self._spec.system, request.prompt)}
        if self._spec.schema_mode == "strict":
            schema = hosted.schema_for(self._spec, request.schema)
            answer = {"name": "answer", "strict": True, "schema": schema}
            body["response_format"] = {"type": "json_schema", "json_schema": answer}
        elif self._spec.schema_mode == "json":
            body["response_format"] = {"type": "json_object"}
        call = self._client.post(
            "/chat/completions", cast_to=bytes, body=body, options=self._options
        )
        response = await hosted.exchange(call, openai)
        try:
            return self._reply(body, response)
        except (LookupError, TypeError, AttributeError) as error:
            raise hosted.not_a_reply(response) from error

    def _reply(self, body: Json, response: Json) -> Reply:
        choice = response["choices"][0]
        finish = choice.get("finish_reason")
        if finish == "error" or choice.get("error"):
            raise hosted.inner_error(choice.get("error") or "the reply ended in an error")
        message, usage = choice["message"], response.get("usage") or {}
        text = message.get("content") or ""
        if not isinstance(text, str):
            text = "".join(part["text"] for part in text if part["type"] == "text")
        read, written = usage.get("prompt_tokens"), usage.get("completion_tokens")
        if read is not None and written is not None:
            # Some services count thinking only in the total, and bill it as output.
            written = max(written, (usage.get("total_tokens") or 0) - read)
        details = {
            "thinking": message.get("reasoning") or message.get("reasoning_content"),
            "refusal": message.get("refusal"),
            "served_model": response.get("model"),
            "host": response.get("provider"),
        }
        return Reply(
            request=body,
            text=text,
            finish_reason=finish,
            fault=REFUSED if message.get("refusal") else _FAULTS.get(finish),
            input_tokens=read,
            output_tokens=written,
            cached_tokens=(usage.get("prompt_tokens_details") or {}).get("cached_tokens") or 0,
            reasoning_tokens=(usage.get("completion_tokens_details") or {}).get("reasoning_tokens"),
            cost=usage.get(self._spec.provider.cost_field),
            details={key: value for key, value in details.items() if value},
        )

    async def close(self) -> None:
        await self._client.close()
