"""A conversation in OpenAI's form: a reply as one message, and the messages as they are sent."""

import json
import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import count

from cheaptalk.answers import THINKING_CLOSES, THINKING_OPENS
from cheaptalk.models.base import BROKEN_CALL, OFF_SCHEMA, REFUSED, Json, Reply, Request

_SILENCE = "(no reply)"
"""Sent for an empty message, which many services refuse. Others refuse two user turns in a row."""
_LONGEST_NAME = 64
_TAG = re.compile(f"(?P<opens>{THINKING_OPENS})|{THINKING_CLOSES}", re.IGNORECASE)


def without_thinking(text: str) -> tuple[str, str]:
    """The words in `text`, and its thinking. Among words, a tag without its pair is a word."""
    words, thoughts, start = "", [], 0
    opening = None
    for tag in _TAG.finditer(text):
        if tag["opens"]:
            opening = opening or tag
        elif opening:
            words += text[start : opening.start()]
            thoughts.append(text[opening.end() : tag.start()])
            start, opening = tag.end(), None
    if opening and not (words + text[start : opening.start()]).strip():
        thoughts.append(text[opening.end() :])
    else:
        words += text[start:]
    return words.strip(), "\n".join(thoughts).strip()


def may_begin_with_thinking(text: str) -> bool:
    """Its first tag is a closing one: either a chat template opened the block, or it is a slip."""
    first = _TAG.search(text)
    return bool(first and not first["opens"])


def opened_thinking(prompt: str) -> str:
    """The opening tag with which a chat template ends `prompt`, if it does."""
    tag = re.search(rf"({THINKING_OPENS})\s*\Z", prompt, re.IGNORECASE)
    return tag[1] if tag else ""


def call(id: object, name: object, arguments: object) -> Json:
    """Servers also give arguments as an object, and none at all for a tool that takes none."""
    if arguments is None or arguments == "":
        arguments = {}
    text = arguments if isinstance(arguments, str) else json.dumps(arguments, ensure_ascii=False)
    return {"id": id, "type": "function", "function": {"name": name, "arguments": text}}


def _is_text(value: object) -> bool:
    return isinstance(value, str) and bool(value.strip())


def _with_ids(calls: Sequence[Json], earlier: Sequence[Json]) -> list[Json]:
    """A server's own id is kept where it can be, since some models read it."""
    taken = {made["id"] for message in earlier for made in message.get("tool_calls") or ()}
    spare = (f"call{number:05}" for number in count(1))  # Mistral takes only nine characters.
    named = []
    for made in calls:
        id = made["id"]
        while not _is_text(id) or id in taken:
            id = next(spare)
        taken.add(id)
        named.append(made | {"id": id})
    return named


def reply(
    given: Reply, request: Request, calls: Sequence[Json] = (), kept: Json | None = None
) -> Reply:
    """`given` with its words and `calls` as one message. `kept` is what the service wants back."""
    words, thinking = without_thinking(given.text)
    fault, details = given.fault, dict(given.details)
    if thinking:
        details["thinking"] = "\n".join(filter(None, [details.get("thinking"), thinking]))
    if fault and fault.startswith(REFUSED):
        # The agent declines. A call that a filter broke off is not made.
        details["refusal"] = details.get("refusal") or fault
        fault, calls, kept = None, (), None
    is_nameless = not all(_is_text(made["function"]["name"]) for made in calls)
    if fault == OFF_SCHEMA or (is_nameless and not fault):
        fault = BROKEN_CALL
    message = {"role": "assistant", "content": words or None, **(kept or {})}
    if calls:
        message["tool_calls"] = _with_ids(calls, request.messages or ())
    # JSON can spell half a character, which could be neither stored nor sent again.
    text = json.dumps(message, ensure_ascii=False).encode(errors="replace").decode()
    return replace(given, text=text, fault=fault, details=details)


def is_silent(turn: Reply) -> bool:
    """Whether it has no words and no calls, and is no refusal either."""
    message = json.loads(turn.text)
    return not (message["content"] or "tool_calls" in message or turn.details.get("refusal"))


def _arguments(text: str) -> str:
    """Most services parse the arguments of earlier calls, and refuse all but an object."""
    try:
        value = json.loads(text)
        json.dumps(value, allow_nan=False, ensure_ascii=False).encode()
    except (ValueError, RecursionError):
        value = None
    return text if isinstance(value, dict) else json.dumps({"invalid_json": text})


def _sendable_call(made: Json, offered: Sequence[str]) -> Json:
    name = made["function"]["name"]
    if name not in offered:  # A model can invent a name that its own service refuses.
        name = re.sub(r"[^A-Za-z0-9_-]", "_", name)[:_LONGEST_NAME]
    arguments = _arguments(made["function"]["arguments"])
    return made | {"function": {"name": name, "arguments": arguments}}


def sendable(request: Request, *keys: str) -> list[Json]:
    """The messages as a service takes them, with no keys of their own but `keys`."""
    offered = [tool["name"] for tool in request.tools]
    messages = []
    for given in request.messages or ():
        message = {key: given[key] for key in ("role", "tool_call_id", *keys) if key in given}
        words = given.get("content") if _is_text(given.get("content")) else None
        if calls := given.get("tool_calls"):
            message["content"] = words
            message["tool_calls"] = [_sendable_call(made, offered) for made in calls]
        elif given["role"] == "tool":
            message["content"] = given.get("content") or ""
        else:
            message["content"] = words or _SILENCE
        messages.append(message)
    return messages


def function(tool: Json) -> Json:
    described = {"description": tool["description"]} if tool.get("description") else {}
    parameters = {"type": "object", "properties": {}} | (tool.get("parameters") or {})
    return {"name": tool["name"], **described, "parameters": parameters}


def body(system: str | None, request: Request, *keys: str) -> Json:
    """The `messages` and `tools` of a request in OpenAI's format."""
    persona = [{"role": "system", "content": system}] if system else []
    sent: Json = {"messages": [*persona, *sendable(request, *keys)]}
    if request.tools:
        sent["tools"] = [{"type": "function", "function": function(tool)} for tool in request.tools]
    return sent
