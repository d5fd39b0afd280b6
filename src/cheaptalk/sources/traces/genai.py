"""OpenTelemetry's GenAI conventions, from version 1.37, and what pydantic-ai adds to them."""

from collections.abc import Iterator
from typing import Any

from cheaptalk.messages.values import as_text, parsed
from cheaptalk.sources.traces import parts
from cheaptalk.sources.traces.span import Message, Part, Span
from cheaptalk.store.rows import Json

NAMES = {
    "speaker": ("gen_ai.agent.name", "gen_ai.agent.id"),
    "model": ("gen_ai.response.model", "gen_ai.request.model"),
    "episode": ("gen_ai.conversation.id",),
}
_OF_A_MODEL = ("chat", "text_completion", "generate_content")
_CUT = (
    "a span's messages are not JSON. A limit on the length of attributes may have cut them off "
    "(OTEL_ATTRIBUTE_VALUE_LENGTH_LIMIT)"
)


def applies(attributes: Json) -> bool:
    return any(key.startswith("gen_ai.") for key in attributes)


def _details(part: Json, *keys: str) -> Any:
    """Of a tool that the model's service runs. Each service has keys of its own."""
    details = parsed(part.get(part["type"]))
    if not isinstance(details, dict):
        return details
    rest = {key: value for key, value in details.items() if key != "type" and value is not None}
    return next((rest[key] for key in keys if key in rest), rest)


def _parts(given: list[Json]) -> Iterator[Part]:
    for part in given:
        id, tool = part.get("id"), part.get("name")
        match part.get("type"):
            case "text" | "refusal":
                yield parts.words(part.get("content"))
            case "tool_call":
                call = parts.call(id, tool, part.get("arguments"))
                yield call._replace(is_remote=part.get("builtin") is True)
            case "server_tool_call":
                call = parts.call(id, tool, _details(part, "arguments", "input"))
                yield call._replace(is_remote=True)
            case "tool_call_response":
                yield parts.result(id, tool, part.get("response", part.get("result")))
            case "server_tool_call_response":
                yield parts.result(id, tool, _details(part))


def _messages(given: Any) -> list[Message] | None:
    """None if they were cut off."""
    messages = parsed(given or []) or []
    if isinstance(messages, str):
        return None
    return [Message(str(each.get("role")), list(_parts(each["parts"] or []))) for each in messages]


def _are_choices(reply: list[Message], attributes: Json) -> bool:
    """They should be, but some libraries give a reply's reasoning, words and calls one each."""
    if count := attributes.get("gen_ai.request.choice.count"):
        return int(count) > 1
    has_words = (any(part.kind == "text" for part in message.parts) for message in reply)
    return all(has_words)


def _of_a_tool(attributes: Json) -> Span:
    id = as_text(attributes.get("gen_ai.tool.call.id"))
    if "pydantic_ai.approval.approved" in attributes:
        is_denied = not attributes["pydantic_ai.approval.approved"]
        return Span(denied=[id] if id and is_denied else [])
    arguments = attributes.get("gen_ai.tool.call.arguments", attributes.get("tool_arguments"))
    given = attributes.get("gen_ai.tool.call.result", attributes.get("tool_response"))
    span = parts.tool_span(parts.call(id, attributes["gen_ai.tool.name"], arguments), given)
    if deferral := attributes.get("pydantic_ai.tool.deferral.name"):
        return span._replace(waits_for="result" if deferral == "CallDeferred" else "approval")
    return span


def read(attributes: Json) -> Span:
    if attributes.get("gen_ai.tool.name"):
        return _of_a_tool(attributes)
    operation = attributes.get("gen_ai.operation.name")
    given = _messages(attributes.get("gen_ai.input.messages"))
    reply = _messages(attributes.get("gen_ai.output.messages"))
    if reply and operation in (*_OF_A_MODEL, None) and _are_choices(reply, attributes):
        reply = reply[:1]
    definitions = ("gen_ai.tool.definitions", "model_request_parameters")
    return parts.exchange(given or [], reply or [])._replace(
        is_of_a_model=operation in _OF_A_MODEL,
        response_id=as_text(attributes.get("gen_ai.response.id")),
        is_partial=given is None,
        problem=_CUT if reply is None else "",
        reads_only=parts.annotations([attributes.get(key) for key in definitions]),
    )
