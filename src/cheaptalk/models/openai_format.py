"""OpenAI, and every service and server that speaks its chat format."""

import re
from dataclasses import replace

import openai

from cheaptalk.models import conversation, hosted
from cheaptalk.models.access import Access
from cheaptalk.models.base import (
    BROKEN_CALL,
    CUT_OFF,
    UNMARKED_THINKING,
    Json,
    Reply,
    Request,
    chat,
    refused,
)
from cheaptalk.models.bills import openai_bill
from cheaptalk.models.failures import inner_error
from cheaptalk.models.providers import PROVIDERS
from cheaptalk.models.spec import ModelSpec
from cheaptalk.models.tool_advice import refuse_tools_in_extra

_PATH = "/chat/completions"
_CUT_OFF = ("length", "max_tokens", "model_length")
_BROKEN_OFF = ("error", "abort", "network_error", "insufficient_system_resource")
_FILTERED = re.compile(
    r"content_filter|refusal|guardrail|safety|sensitive|recitation|prohibited|blocklist|spii"
)
_THOUGHTS = ("reasoning_details", "reasoning_content", "reasoning")
"""Where a service puts thinking that it wants back. One of them is enough: the first is fullest."""
_SIGNATURE = "extra_content"
"""Where Gemini signs a message or a call."""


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
        body = self._question(request) if request.messages is None else self._turn(request)
        call = self._client.post(_PATH, cast_to=bytes, body=body, options=self._options)
        return await hosted.exchange(call, openai, request, body, self._reply)

    def _turn(self, request: Request) -> Json:
        refuse_tools_in_extra(self._spec)
        return self._body | conversation.body(self._spec.system, request, *_THOUGHTS, _SIGNATURE)

    def _question(self, request: Request) -> Json:
        body = {**self._body, "messages": chat(self._spec.system, request.prompt)}
        if self._spec.schema_mode == "strict":
            schema = hosted.schema_for(self._spec, request.schema)
            answer = {"name": "answer", "strict": True, "schema": schema}
            body["response_format"] = {"type": "json_schema", "json_schema": answer}
        elif self._spec.schema_mode == "json":
            body["response_format"] = {"type": "json_object"}
        return body

    def _reply(self, request: Request, body: Json, response: Json) -> Reply:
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
        elif request.tools and "malformed_function_call" in f"{ending} {native}".lower():
            fault = BROKEN_CALL
        elif ending in _BROKEN_OFF or choice.get("error"):
            partial = used or (bill if text else None)
            raise inner_error(choice.get("error") or f"the reply ended in: {finish}", partial)
        details = {
            "thinking": message.get("reasoning") or message.get("reasoning_content"),
            "refusal": message.get("refusal"),
            "served_model": response.get("model"),
            "host": response.get("provider"),
        }
        reply = Reply(body, text, finish, fault, bill, details)
        return reply if request.messages is None else _in_conversation(reply, request, message)

    async def close(self) -> None:
        await self._client.close()


def _call(given: Json) -> Json:
    function = given.get("function") or {}
    call = conversation.call(given.get("id"), function.get("name"), function.get("arguments"))
    if given.get(_SIGNATURE):
        call[_SIGNATURE] = given[_SIGNATURE]
    return call


def _in_conversation(reply: Reply, request: Request, message: Json) -> Reply:
    """A service gets back only the keys that it gave, so none gets a key that it does not know."""
    thought = next((key for key in _THOUGHTS if message.get(key) not in (None, [])), None)
    kept = {key: message[key] for key in (thought, _SIGNATURE) if key and key in message}
    if not (reply.fault or reply.details["thinking"]) and conversation.may_begin_with_thinking(
        reply.text
    ):
        reply = replace(reply, fault=UNMARKED_THINKING)
    calls = list(map(_call, message.get("tool_calls") or []))
    words = "\n".join(filter(None, [reply.text, message.get("refusal")]))
    return conversation.reply(replace(reply, text=words), request, calls, kept)
