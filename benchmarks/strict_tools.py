"""What each service refuses about tools and the messages of a conversation.

The stand-in plays a model that thinks before it calls a tool, and so wants that thinking back.
"""

import json
import re
from itertools import takewhile

from benchmarks.turns import GEMINI_THOUGHT, blocks_of, signature, thought

_NAME = r"[a-zA-Z0-9_-]{1,64}"
_GOOGLE_NAME = r"[a-zA-Z_][a-zA-Z0-9_.:-]{0,63}"
_ANTHROPIC_NAME = r"[a-zA-Z0-9_-]{1,128}"
_ANTHROPIC_PROPERTY = r"[a-zA-Z0-9_.-]{1,64}"
_LONGEST_OPENAI_ID = 40
_TYPES = ("string", "number", "integer", "boolean", "object", "array", "null")
_OWN_KEYS = {
    "openai": (),
    "google": ("extra_content",),
    "openrouter": ("reasoning", "reasoning_details"),
    "deepinfra": ("reasoning_content",),
    None: ("reasoning", "reasoning_content"),
}


def subschemas(schema):
    yield schema
    for part in schema.get("properties", {}).values():
        yield from subschemas(part)
    if "items" in schema:
        yield from subschemas(schema["items"])


def _without(given, keys):
    return {key: value for key, value in given.items() if key not in keys}


def without_own_keys(service, body):
    """`body` without the keys that the service adds to an assistant's message, and takes back."""

    def plain(message):
        if not isinstance(message, dict) or message.get("role") != "assistant":
            return message
        if service == "google" and message.get("tool_calls"):
            calls = [_without(call, _OWN_KEYS[service]) for call in message["tool_calls"]]
            message = message | {"tool_calls": calls}
        return _without(message, _OWN_KEYS[service])

    messages = body.get("messages")
    return body | {"messages": list(map(plain, messages))} if isinstance(messages, list) else body


def _schema(name, schema, arrays_need_items):
    if schema.get("type") != "object" or {"oneOf", "anyOf", "allOf"} & schema.keys():
        yield f"Invalid schema for function '{name}': it must be of type object at the top level"
    for part in subschemas(schema):
        kinds = part.get("type", [])
        if any(kind not in _TYPES for kind in ([kinds] if isinstance(kinds, str) else kinds)):
            yield f"Invalid schema for function '{name}': {kinds!r} is not a valid type"
        if arrays_need_items and kinds == "array" and "items" not in part:
            yield f"Invalid schema for function '{name}': array schema missing items"


def _names(names, pattern):
    for number, name in enumerate(names):
        if not re.fullmatch(pattern, name):
            yield f"tools.{number}.name does not match the pattern {pattern}"
    if len(set(names)) < len(names):
        yield "tools: tool names must be unique"


def _offered(service, body):
    if body.get("tools") == []:
        yield "tools: [] is too short"
    for key in ("tool_choice", "parallel_tool_calls"):
        if key in body and "tools" not in body:
            yield f"{key} is only allowed when tools are specified"
    functions = [tool["function"] for tool in body.get("tools", []) if "function" in tool]
    if service:
        pattern = _GOOGLE_NAME if service == "google" else _NAME
        yield from _names([function["name"] for function in functions], pattern)
    for function in functions:
        if service and "parameters" in function:
            yield from _schema(function["name"], function["parameters"], service != "deepinfra")


def _tools_with_reasoning(body):
    """GPT-5.4 reasons only when asked to, and from GPT-5.6 a model reasons unless told not to."""
    release = re.match(r"gpt-(\d+)(?:\.(\d+))?", body["model"])
    version = (int(release[1]), int(release[2] or 0)) if release else (0, 0)
    effort = body.get("reasoning_effort", "medium" if version >= (5, 6) else "none")
    if "tools" in body and version >= (5, 4) and effort != "none":
        yield (
            f"Function tools with reasoning_effort are not supported for {body['model']} in "
            "/v1/chat/completions. To use function tools, use /v1/responses or set "
            "reasoning_effort to 'none'."
        )


def _is_an_object(text):
    try:
        return isinstance(json.loads(text), dict)
    except ValueError:
        return False


def _call(service, call):
    if not call["id"] or (service == "openai" and len(call["id"]) > _LONGEST_OPENAI_ID):
        yield f"a tool call's id must have 1 to {_LONGEST_OPENAI_ID} characters"
    if service == "openai" and not re.fullmatch(_NAME, call["function"]["name"]):
        yield f"a tool call's name does not match the pattern {_NAME}"
    # The others parse the arguments, to put them in their model's own form.
    if service != "openai" and not _is_an_object(call["function"]["arguments"]):
        yield "a tool call's arguments must be a JSON object"


def _assistant(service, message):
    if message.get("tool_calls") == []:
        yield "tool_calls: [] is too short"
    for call in message.get("tool_calls", []):
        yield from _call(service, call)
    content = message.get("content")
    is_empty = content is None or (service != "openai" and not content)
    if is_empty and "tool_calls" not in message:
        yield "an assistant message must have content or tool_calls"


def _paired(messages):
    waiting, seen = set(), set()
    for message in [*messages, {"role": "end"}]:
        if message["role"] == "tool":
            if message["tool_call_id"] not in waiting:
                yield "a message with role 'tool' must answer a preceding message with tool_calls"
            waiting.discard(message["tool_call_id"])
            continue
        if waiting:
            yield f"tool_calls must be followed by tool messages. None for: {sorted(waiting)}"
        for call in message.get("tool_calls", []):
            if call["id"] in seen:
                yield f"duplicate tool call id: {call['id']}"
            seen.add(call["id"])
            waiting.add(call["id"])


def _thoughts(service, body):
    """Only the turn in progress is checked."""
    turn = takewhile(lambda message: message["role"] != "user", reversed(body["messages"]))
    for message in (message for message in turn if "tool_calls" in message):
        if service == "google" and message["tool_calls"][0].get("extra_content") != GEMINI_THOUGHT:
            yield "Function call is missing a thought_signature in functionCall parts"
        for key, value in thought(service, body["model"]).items():
            if message.get(key) != value:
                yield f"the {key} of a message with tool_calls must be passed back"


def openai_format(service, body):
    yield from _offered(service, body)
    if service == "openai":
        yield from _tools_with_reasoning(body)
    for message in body["messages"]:
        if message["role"] == "assistant":
            yield from _assistant(service, message)
    yield from _paired(body["messages"])
    yield from _thoughts(service, body)


def _block(block, role):
    match block["type"]:
        case "text" if not block["text"].strip():
            yield "text content blocks must contain non-whitespace text"
        case "tool_use" | "thinking" if role != "assistant":
            yield f"{block['type']} blocks can only be in assistant messages"
        case "tool_use" if not re.fullmatch(r"[a-zA-Z0-9_-]+", block["id"]):
            yield "tool_use.id does not match the pattern ^[a-zA-Z0-9_-]+$"
        case "tool_result" if role != "user":
            yield "tool_result blocks can only be in user messages"
        case "tool_result" if block.get("is_error") and not block.get("content"):
            yield "tool_result: content cannot be empty if is_error is true"
        case "thinking" if block["signature"] != signature(block["thinking"]):
            yield "Invalid signature in thinking block"


def _blocks_paired(messages):
    waiting, seen = [], []
    for message in [*messages, {}]:
        answered = [block["tool_use_id"] for block in blocks_of(message, "tool_result")]
        if set(answered) - set(waiting):
            yield "each tool_result block must have a tool_use block in the previous message"
        if len(set(answered)) < len(answered):
            yield "each tool_use must have a single result"
        first = takewhile(lambda block: block["type"] == "tool_result", blocks_of(message))
        if set(waiting) - {block["tool_use_id"] for block in first}:
            yield "tool_use ids were found without tool_result blocks immediately after"
        waiting = [block["id"] for block in blocks_of(message, "tool_use")]
        seen += waiting
    if len(set(seen)) < len(seen):
        yield "tool_use ids must be unique"


def _goes_on_with_a_turn(message):
    return message["role"] == "assistant" or blocks_of(message, "tool_result")


def anthropic(body):
    tools = [tool for tool in body.get("tools", []) if "input_schema" in tool]
    yield from _names([tool["name"] for tool in tools], _ANTHROPIC_NAME)
    for tool in tools:
        yield from _schema(tool["name"], tool["input_schema"], arrays_need_items=False)
        for name in tool["input_schema"].get("properties", {}):
            if not re.fullmatch(_ANTHROPIC_PROPERTY, name):
                yield f"tools: input_schema's property keys must match {_ANTHROPIC_PROPERTY}"
    for message in body["messages"]:
        if not message["content"]:
            yield "all messages must have non-empty content"
        for block in blocks_of(message):
            yield from _block(block, message["role"])
    yield from _blocks_paired(body["messages"])
    for message in takewhile(_goes_on_with_a_turn, reversed(body["messages"])):
        if blocks_of(message, "tool_use") and "thinking" not in blocks_of(message)[0]["type"]:
            yield "an assistant message with tool_use must start with its thinking block"
