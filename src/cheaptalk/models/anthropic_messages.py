"""A conversation in OpenAI's form, to and from the content blocks of Anthropic's Messages API."""

import json
from itertools import groupby

from cheaptalk.models import conversation
from cheaptalk.models.base import Json, Reply, Request

_BLOCKS = "anthropic_blocks"
"""A message's own blocks, where it has more than words and calls.

Thinking must go back unchanged and in its place. Each call's place is marked by an empty block.
"""
_A_CALL = {"type": "tool_use"}


def _text(words: str) -> Json:
    return {"type": "text", "text": words}


def _tool_use(call: Json) -> Json:
    name, arguments = call["function"]["name"], json.loads(call["function"]["arguments"])
    return {"type": "tool_use", "id": call["id"], "name": name, "input": arguments}


def _tool_result(message: Json) -> Json:
    block = {"type": "tool_result", "tool_use_id": message["tool_call_id"]}
    if message.get("is_error"):
        return block | {"content": message["content"].strip() or "Error", "is_error": True}
    return block | {"content": message["content"]} if message["content"].strip() else block


def _blocks(message: Json) -> list[Json]:
    if message["role"] == "tool":
        return [_tool_result(message)]
    calls = map(_tool_use, message.get("tool_calls", ()))
    if _BLOCKS in message:
        return [next(calls) if block == _A_CALL else block for block in message[_BLOCKS]]
    return [_text(message["content"]), *calls] if message["content"] else list(calls)


def _role(message: Json) -> str:
    return "assistant" if message["role"] == "assistant" else "user"


def _tool(tool: Json) -> Json:
    function = conversation.function(tool)
    schema = function.pop("parameters")
    return function | {"input_schema": schema}


def body(request: Request) -> Json:
    """The `messages` and `tools` of a request. The results of parallel calls share a message."""
    messages = [
        {"role": role, "content": [block for message in run for block in _blocks(message)]}
        for role, run in groupby(conversation.sendable(request, _BLOCKS, "is_error"), _role)
    ]
    tools = {"tools": list(map(_tool, request.tools))} if request.tools else {}
    return {"messages": messages, **tools}


def _kept(blocks: list[Json]) -> Json:
    kept = []
    for block in blocks:
        if block["type"] == "tool_use":
            kept.append(_A_CALL)
        elif block["type"] != "text":
            kept.append(block)
        elif block["text"].strip():
            kept.append(_text(block["text"]))
    is_spoken = [block["type"] in ("text", "tool_use") for block in kept]
    return {_BLOCKS: kept} if any(is_spoken) and not all(is_spoken) else {}


def reply(given: Reply, request: Request, blocks: list[Json]) -> Reply:
    calls = [
        conversation.call(block.get("id"), block.get("name"), block.get("input"))
        for block in blocks
        if block["type"] == "tool_use"
    ]
    return conversation.reply(given, request, calls, _kept(blocks))
