"""A planted turn of a conversation, in each service's wire format."""

import hashlib
import json
import re
from dataclasses import dataclass

THINKING = "Let me see what the user needs."


@dataclass(frozen=True)
class Call:
    name: str
    arguments: str
    """JSON, which may be broken."""


def call(name, /, **arguments):
    return Call(name, json.dumps(arguments))


@dataclass(frozen=True)
class Turn:
    words: str
    calls: list[Call]

    @classmethod
    def of(cls, planted):
        """From words, a `Call`, or a list of both."""
        parts = planted if isinstance(planted, list | tuple) else [planted]
        words = " ".join(part for part in parts if isinstance(part, str))
        return cls(words, [part for part in parts if isinstance(part, Call)])


def signature(thinking):
    return hashlib.sha256(thinking.encode()).hexdigest()


def thought(service, model):
    """What the stand-in adds to a message with calls in OpenAI's format, and wants back."""
    if service == "openrouter":
        detail = {"type": "reasoning.text", "text": THINKING, "signature": signature(THINKING)}
        return {"reasoning_details": [detail]}
    if service in (None, "deepinfra") and re.search("deepseek|kimi", model, re.IGNORECASE):
        return {"reasoning_content": THINKING}
    return {}


GEMINI_THOUGHT = {"google": {"thought_signature": signature(THINKING)}}


def _openai_call(id, name, arguments):
    return {"id": id, "type": "function", "function": {"name": name, "arguments": arguments}}


def openai_message(turn, service, body):
    if not turn.calls:
        return {"role": "assistant", "content": turn.words}
    calls = [
        _openai_call(f"call_{len(body['messages'])}_{number}", made.name, made.arguments)
        for number, made in enumerate(turn.calls)
    ]
    if service == "google":
        # It has been seen to give no ids, and it signs only the first of parallel calls.
        calls = [made | {"id": ""} for made in calls]
        calls[0]["extra_content"] = GEMINI_THOUGHT
    message = {"role": "assistant", "content": turn.words or None, "tool_calls": calls}
    if service == "openai":
        message |= {"refusal": None, "annotations": []}
    return message | thought(service, body["model"])


def anthropic_blocks(turn, body):
    blocks = []
    if turn.calls:
        blocks.append({"type": "thinking", "thinking": THINKING, "signature": signature(THINKING)})
    if turn.words:
        blocks.append({"type": "text", "text": turn.words, "citations": None})
    for number, made in enumerate(turn.calls):
        id, arguments = f"toolu_{len(body['messages'])}_{number}", json.loads(made.arguments)
        blocks.append({"type": "tool_use", "id": id, "name": made.name, "input": arguments})
    return blocks


def blocks_of(message, kind=None):
    """The content of a message as Anthropic's blocks: all of them, or those of one kind."""
    content = message.get("content") or []
    blocks = [{"type": "text", "text": content}] if isinstance(content, str) else content
    return [block for block in blocks if kind in (None, block["type"])]


def _in_openai_form(message):
    for block in blocks_of(message, "tool_result"):
        text = "".join(part["text"] for part in blocks_of(block, "text"))
        yield {"role": "tool", "tool_call_id": block["tool_use_id"], "content": text}
    words = "".join(block["text"] for block in blocks_of(message, "text"))
    calls = [
        _openai_call(block["id"], block["name"], json.dumps(block["input"]))
        for block in blocks_of(message, "tool_use")
    ]
    if calls:
        yield {"role": "assistant", "content": words or None, "tool_calls": calls}
    elif words:
        yield {"role": message["role"], "content": words}


def messages_of(body):
    """A request's messages in OpenAI's form, with the system prompt first if there is one."""
    messages = list(_in_openai_form({"role": "system", "content": body.get("system")}))
    for message in body["messages"]:
        has_blocks = isinstance(message.get("content"), list) and message["role"] != "tool"
        is_native = has_blocks and "tool_calls" not in message
        messages += _in_openai_form(message) if is_native else [message]
    return messages


def tools_of(body):
    return [tool.get("function", tool)["name"] for tool in body.get("tools", [])]
