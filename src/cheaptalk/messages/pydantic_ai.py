"""pydantic-ai's messages, as `all_messages_json` writes them."""

from cheaptalk.answers import Json
from cheaptalk.messages.blocks import shown
from cheaptalk.messages.message import Call, Message, Part, Result, unknown

_NOT_SPOKEN = ("system-prompt", "thinking", "file", "compaction")


def _part(part: Json) -> list[Part]:
    kind, content = str(part.get("part_kind")), part.get("content")
    id, tool = part.get("tool_call_id"), part.get("tool_name")
    if kind.endswith("tool-call"):
        return [Call(id, tool, part.get("args"))]
    if kind.endswith("tool-return"):
        return [Result(id, tool, shown(content), part.get("outcome") not in (None, "success"))]
    if kind == "retry-prompt":
        return [Result(id, tool, shown(content), failed=True) if tool else shown(content)]
    if kind in ("text", "user-prompt"):
        pieces = content if isinstance(content, list) else [content]
        return [piece for piece in pieces if isinstance(piece, str)]
    return [] if kind in _NOT_SPOKEN else unknown(part)


def message(given: Json) -> Message | None:
    if given.get("kind") not in ("request", "response") or "parts" not in given:
        return None
    parts = [own for part in given["parts"] for own in _part(part)]
    if given["kind"] == "request":
        return Message("user", parts)
    return Message("assistant", parts, model=given.get("model_name"))
