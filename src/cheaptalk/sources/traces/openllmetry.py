"""Where OpenLLMetry departs from the GenAI conventions, and its earlier, numbered attributes."""

from cheaptalk.messages.values import parsed
from cheaptalk.sources.rows import dug
from cheaptalk.sources.traces import parts
from cheaptalk.sources.traces.span import Message, Span
from cheaptalk.store.rows import Json

_PROPERTY = "traceloop.association.properties."
NAMES = {
    "speaker": (f"{_PROPERTY}lc_agent_name",),
    "episode": (f"{_PROPERTY}thread_id", f"{_PROPERTY}session_id"),
}
_INPUT, _OUTPUT = "gen_ai.prompt.", "gen_ai.completion."


def applies(attributes: Json) -> bool:
    return any(key.startswith(("traceloop.", "llm.request.type", _OUTPUT)) for key in attributes)


def _message(flat: Json, usual_role: str) -> Message:
    role, content = str(flat.get("role") or usual_role), flat.get("content")
    if role == "tool":
        return Message(role, [parts.result(flat.get("tool_call_id"), None, content)])
    calls = [
        parts.call(each.get("id"), each.get("name"), each.get("arguments"))
        for each in parts.numbered(flat, "tool_calls.")
    ]
    blocks = parsed(content)
    if isinstance(blocks, list) and blocks and all(dug(block, "type") for block in blocks):
        texts = [dug(block, "text") for block in blocks if dug(block, "type") == "text"]
    else:
        texts = [content]
    return Message(role, [*map(parts.words, texts), *calls])


def _of_a_tool(attributes: Json) -> Span:
    """It records all that LangChain passes to a callback, with the arguments somewhere inside."""
    tool = attributes.get("gen_ai.tool.name") or attributes.get("traceloop.entity.name")
    given = attributes.get("traceloop.entity.input", attributes.get("gen_ai.tool.call.arguments"))
    back = attributes.get("traceloop.entity.output", attributes.get("gen_ai.tool.call.result"))
    id, arguments = attributes.get("gen_ai.tool.call.id"), given
    if dug(given, "input_str") is not None:
        id = id or dug(given, "kwargs.tool_call_id")
        arguments, back = dug(given, "inputs") or dug(given, "input_str"), dug(back, "output")
    elif dug(given, "args") is not None and dug(given, "kwargs") is not None:
        arguments = dug(given, "kwargs") or dug(given, "args")
    call = parts.call(id, tool, arguments)
    hints = parts.annotations([dug(given, "metadata")], call.tool)
    return parts.tool_span(call, back)._replace(reads_only=hints)


def read(attributes: Json) -> Span:
    if attributes.get("traceloop.span.kind") == "tool":
        return _of_a_tool(attributes)
    given = [_message(each, "user") for each in parts.numbered(attributes, _INPUT)]
    reply = [_message(each, "assistant") for each in parts.numbered(attributes, _OUTPUT)]
    reply = [message for message in reply if message.role in parts.OF_THE_AGENT]
    is_of_a_model = attributes.get("llm.request.type") in ("chat", "completion")
    return parts.exchange(given, reply[:1])._replace(is_of_a_model=is_of_a_model)
