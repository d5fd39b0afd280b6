"""The replies in an Inspect sample's events that its `messages` lack, such as a subagent's."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from cheaptalk.messages import blocks
from cheaptalk.store.rows import Json

_ATTACHMENT = "attachment://"


class _Scope(NamedTuple):
    """What the spans around an event tell of it."""

    is_scoring: bool = False
    is_in_a_tool: bool = False
    subagent: str | None = None

    def inside(self, span: Json) -> "_Scope":
        kind = span.get("type")
        return _Scope(
            self.is_scoring or kind in ("scorers", "scorer"),
            self.is_in_a_tool or kind in ("tool", "handoff"),
            span["name"] if kind == "agent" and self.is_in_a_tool else self.subagent,
        )


def _resolved(value: Any, attachments: Json) -> Any:
    """An event keeps its long texts apart."""
    if isinstance(value, dict):
        return {key: _resolved(own, attachments) for key, own in value.items()}
    if isinstance(value, list):
        return [_resolved(own, attachments) for own in value]
    if isinstance(value, str) and value.startswith(_ATTACHMENT):
        return attachments[value.removeprefix(_ATTACHMENT)]
    return value


def _of_the_solver(events: list[Json]) -> Iterator[tuple[Json, _Scope]]:
    """Older logs have steps in place of spans, and keep a tool's events inside its own."""
    scopes: dict[str | None, _Scope] = {}
    for event in events:
        if event["event"] == "step" and event.get("type") == "scorer":
            return
        if event["event"] == "span_begin":
            scopes[event["id"]] = scopes.get(event.get("parent_id"), _Scope()).inside(event)
        if not (scope := scopes.get(event.get("span_id"), _Scope())).is_scoring:
            yield event, scope
            yield from _of_the_solver(event.get("events") or [])


def _text(message: Json) -> str:
    parts = blocks.parts(message.get("content"))
    return "\n".join(part for part in parts if isinstance(part, str)).strip()


def _call_ids(message: Json) -> set[str]:
    return {call["id"] for call in message.get("tool_calls") or []}


def _with_its_answer(reply: Json) -> Json:
    """A call that submits an answer is words, as it is in `messages`."""
    calls = reply.get("tool_calls") or []
    answers = [call for call in calls if list(call["arguments"]) == ["answer"]]
    if not answers:
        return reply
    texts = [_text(reply), *(str(call["arguments"]["answer"]) for call in answers)]
    others = [call for call in calls if call not in answers]
    return reply | {"content": "\n\n".join(texts).strip(), "tool_calls": others}


def _place(reply: Json, messages: list[Json], start: int, scope: _Scope) -> int | None:
    """Of its copy among the messages. Inspect gives one that it edits a new id."""
    id, calls, text = reply.get("id"), _call_ids(reply), _text(_with_its_answer(reply))
    goes_by_text = text and not (scope.subagent or _call_ids(_with_its_answer(reply)))
    for place, own in enumerate(messages[start:], start):
        if own["role"] != "assistant":
            continue
        if (id and own.get("id") == id) or calls & _call_ids(own):
            return place
        if goes_by_text and _text(own).split() == text.split():
            return place
    return None


def _added(reply: Json, event: Json, scope: _Scope, messages: list[Json]) -> list[Json]:
    """A model with no tools need not be an agent: it could be a critic, or write a summary."""
    reply, heard = _with_its_answer(reply), (own for own in messages if own["role"] == "user")
    if not scope.subagent:
        if event.get("role") == "user" or _text(reply) in filter(None, map(_text, heard)):
            return []
        if not event.get("tools"):
            block = {"type": "a model's reply outside `messages`", "text": _text(reply)}
            return [{"role": "assistant", "content": [block]}]
    return [reply | {"name": scope.subagent}]


def _merged(messages: list[Json], sample: Json) -> list[Json]:
    events, attachments = list(_of_the_solver(sample["events"])), sample.get("attachments") or {}
    # A handoff leaves a copy of each of the subagent's replies, with its calls turned into text.
    tags = tuple({f"[{scope.subagent}]" for _, scope in events if scope.subagent})
    messages = [
        own
        for own in messages
        if own["role"] != "assistant" or _call_ids(own) or not _text(own).startswith(tags)
    ]
    merged: list[Json] = []
    taken, waiting = 0, set[str]()
    for event, scope in events:
        if event["event"] == "model" and (choices := event["output"].get("choices")):
            reply = _resolved(choices[0]["message"], attachments)
            if (place := _place(reply, messages, taken, scope)) is not None:
                merged += messages[taken : place + 1]
                taken = place + 1
            elif not reply.get("id") or all(own.get("id") != reply["id"] for own in messages):
                added = _added(reply, event, scope, messages)
                waiting.update(*map(_call_ids, added))
                merged += added
        elif event["event"] == "tool" and event["id"] in waiting and not event.get("pending"):
            result = {"role": "tool", "id": event["id"], "content": event.get("result")}
            result |= {"error": event.get("error"), "is_error": event.get("failed")}
            merged.append(_resolved(result, attachments))
    merged += messages[taken:]
    return [own | {"name": own.get("name") or _usual(own)} for own in merged]


def _usual(message: Json) -> str | None:
    """So that the main agent does not take the name of its only subagent."""
    return "assistant" if message["role"] == "assistant" else None


def with_subagents(messages: list[Any], sample: Json) -> list[Any]:
    if "epoch" not in sample or not sample.get("events"):
        return messages
    try:
        return _merged(messages, sample)
    except (AttributeError, LookupError, TypeError):
        return [*messages, {"role": "assistant", "content": [{"type": "events", "text": "lost"}]}]
