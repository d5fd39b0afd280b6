"""The OpenInference conventions, which flatten each message into numbered attributes."""

from collections.abc import Iterator
from typing import Any

from cheaptalk.messages.values import parsed
from cheaptalk.sources.rows import dug
from cheaptalk.sources.traces import parts
from cheaptalk.sources.traces.span import Message, Part, Span
from cheaptalk.store.rows import Json

NAMES = {
    "speaker": ("agent.name", "metadata.lc_agent_name"),
    "model": ("llm.model_name",),
    "episode": ("session.id",),
}
_KIND, _INPUT, _OUTPUT = "openinference.span.kind", "llm.input_messages.", "llm.output_messages."
_HIDDEN = "__REDACTED__"


def applies(attributes: Json) -> bool:
    return _KIND in attributes or any(key.startswith((_INPUT, _OUTPUT)) for key in attributes)


def _call(flat: Json) -> Part:
    keys = ("id", "function.name", "function.arguments")
    return parts.call(*(flat.get(f"tool_call.{key}") for key in keys))


def _message(flat: Json, failed: set[Any], usual_role: str) -> Message:
    role = str(flat.get("message.role") or usual_role)
    blocks = parts.numbered(flat, "message.contents.")
    texts = [
        block.get("message_content.text")
        for block in blocks
        if block.get("message_content.type", "text") in ("text", "input_text", "output_text")
    ]
    texts = [text for text in texts if text] or [flat.get("message.content")]
    if (id := flat.get("message.tool_call_id")) or role in ("tool", "function"):
        given = "\n".join(parts.shown(text) or "" for text in texts)
        result = parts.result(id, flat.get("message.name"), given)
        return Message("tool", [result._replace(failed=result.failed or id in failed)])
    calls = [_call(each) for each in parts.numbered(flat, "message.tool_calls.")]
    calls = calls or [_call(block) for block in blocks if "tool_call.function.name" in block]
    if tool := flat.get("message.function_call_name"):
        calls.append(parts.call(None, tool, flat.get("message.function_call_arguments_json")))
    return Message(role, [*map(parts.words, texts), *calls])


def _failed_in_langchain(attributes: Json) -> set[Any]:
    """A call that a person rejected has no span, and only the raw input has its status."""
    if '"error"' not in str(given := attributes.get("input.value")):
        return set()
    messages = dug(given, "messages.0")
    if not isinstance(messages, list):
        return set()
    failed = (each for each in messages if dug(each, "kwargs.status") == "error")
    return {dug(each, "kwargs.tool_call_id") for each in failed} - {None}


def _of_a_response(items: list[Json]) -> Iterator[Part]:
    for item in items:
        kind, id = item["type"], item.get("call_id") or item.get("id")
        if kind == "message":
            yield from (parts.words(block.get("text")) for block in item["content"])
        elif kind.endswith("_call"):
            call = parts.call(id, item.get("name") or kind, item.get("arguments"))
            yield call._replace(is_remote="call_id" not in item)
        if kind == "mcp_call":
            result = parts.result(id, None, item.get("error") or item.get("output"))
            yield result._replace(failed=bool(item.get("error")) or item.get("status") == "failed")


def _reply(attributes: Json) -> list[Message]:
    """A call of a hosted MCP tool is only in the raw output of OpenAI's Responses API."""
    raw = attributes.get("output.value")
    if '"mcp_call"' in str(raw) and isinstance(items := dug(raw, "output"), list):
        return [Message("assistant", list(_of_a_response(items)))]
    reply = [_message(each, set(), "assistant") for each in parts.numbered(attributes, _OUTPUT)]
    for choice in parts.numbered(attributes, "llm.choices."):
        reply.append(Message("assistant", [parts.words(choice.get("completion.text"))]))
    choices = dug(attributes, "llm.invocation_parameters.n")
    return reply[:1] if isinstance(choices, int) and choices > 1 else reply


def _is_partial(attributes: Json) -> bool:
    """A limit on length cuts every attribute alike, and the raw output is then no longer JSON."""
    own = [value for key, value in attributes.items() if key.startswith(_OUTPUT)]
    raw = attributes.get("output.value")
    if _HIDDEN in own:
        return True
    if not isinstance(raw, str) or attributes.get("output.mime_type") != "application/json":
        return False
    return any(len(str(value)) == len(raw) for value in own) and parsed(raw) is raw


def read(attributes: Json) -> Span:
    kind = str(attributes.get(_KIND, "LLM")).upper()
    is_partial = _is_partial(attributes)
    attributes = {key: value for key, value in attributes.items() if value != _HIDDEN}
    if kind == "TOOL" and (tool := attributes.get("tool.name")):
        id = attributes.get("tool.id") or dug(attributes, "metadata.lc_tool_call_id")
        id = id or attributes.get("gen_ai.tool.call.id")
        call = parts.call(id, tool, attributes.get("input.value"))
        span = parts.tool_span(call, attributes.get("output.value"))
        return span._replace(reads_only=parts.annotations([attributes.get("metadata")], call.tool))
    reply = _reply(attributes)
    if kind != "LLM" and not reply:
        return Span()
    failed = _failed_in_langchain(attributes)
    given = [_message(each, failed, "user") for each in parts.numbered(attributes, _INPUT)]
    tools = [each.get("tool.json_schema") for each in parts.numbered(attributes, "llm.tools.")]
    return parts.exchange(given, reply)._replace(
        is_of_a_model=kind == "LLM", is_partial=is_partial, reads_only=parts.annotations(tools)
    )
