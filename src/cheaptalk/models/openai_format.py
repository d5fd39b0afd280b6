"""OpenAI, and every service and server that speaks its chat format."""

import re

import openai

from cheaptalk.models import hosted
from cheaptalk.models.access import Access
from cheaptalk.models.base import CUT_OFF, Json, Reply, Request, chat, refused
from cheaptalk.models.bills import openai_bill
from cheaptalk.models.failures import inner_error
from cheaptalk.models.providers import PROVIDERS
from cheaptalk.models.spec import ModelSpec

_PATH = "/chat/completions"
_CUT_OFF = ("length", "max_tokens", "model_length")
_BROKEN_OFF = ("error", "abort", "network_error", "insufficient_system_resource")
_FILTERED = re.compile(
    r"content_filter|refusal|guardrail|safety|sensitive|recitation|prohibited|blocklist|spii"
)


class OpenAIFormat:
    def __init__(self, spec: ModelSpec, access: Access) -> None:
        self._spec = spec
        self._body = hosted.settings_body(spec)
        withheld = []
        if spec.provider is not PROVIDERS["openai"]:
            # The SDK fills these from the environment. They are meant for OpenAI alone.
            ambient = hosted.ambient_headers("OPENAI_CUSTOM_HEADERS")
            withheld = ["OpenAI-Organization", "OpenAI-Project", *ambient]
        headers = hosted.headers(access, withheld, openai.omit)
        self._options: openai.RequestOptions = {"headers": headers}
        self._client = openai.AsyncOpenAI(
            api_key=access.key or "none",
            admin_api_key="",
            **hosted.connection(openai, access.url, _PATH),
        )

    async def ask(self, request: Request) -> Reply:
        body = {**self._body, "messages": chat(self._spec.system, request.prompt)}
        if self._spec.schema_mode == "strict":
            schema = hosted.schema_for(self._spec, request.schema)
            answer = {"name": "answer", "strict": True, "schema": schema}
            body["response_format"] = {"type": "json_schema", "json_schema": answer}
        elif self._spec.schema_mode == "json":
            body["response_format"] = {"type": "json_object"}
        call = self._client.post(_PATH, cast_to=bytes, body=body, options=self._options)
        return await hosted.exchange(call, openai, body, self._reply)

    def _reply(self, body: Json, response: Json) -> Reply:
        bill = openai_bill(response, self._spec.provider.cost_field)
        used = bill if bill.shows_use else None
        if response.get("error") or response["choices"] in (None, []):
            raise inner_error(response.get("error") or "the reply held no choice", used)
        choice = response["choices"][0]
        finish, message = choice.get("finish_reason"), choice.get("message") or {}
        text = message.get("content") or ""
        if not isinstance(text, str):
            text = "".join(part["text"] for part in text if part["type"] == "text")
        ending, native = (finish or "").lower(), choice.get("native_finish_reason")
        fault = CUT_OFF if ending in _CUT_OFF else None
        if message.get("refusal"):
            fault = refused(message["refusal"])
        elif _FILTERED.search(f"{ending} {native}".lower()):
            fault = refused(*dict.fromkeys([finish, native]))
        elif ending in _BROKEN_OFF or choice.get("error"):
            partial = used or (bill if text else None)
            raise inner_error(choice.get("error") or f"the reply ended in: {finish}", partial)
        details = {
            "thinking": message.get("reasoning") or message.get("reasoning_content"),
            "refusal": message.get("refusal"),
            "served_model": response.get("model"),
            "host": response.get("provider"),
        }
        return Reply(body, text, finish, fault, bill, details)

    async def close(self) -> None:
        await self._client.close()
