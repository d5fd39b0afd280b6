"""Gemini's contents, in the spelling of its API or of its Python library."""

from cheaptalk.answers import Json
from cheaptalk.messages.blocks import shown
from cheaptalk.messages.message import Call, Message, Part, Result, role_named, unknown

_MEDIA = ("inlineData", "inline_data", "fileData", "file_data")


def _part(part: Json | str) -> list[Part]:
    if isinstance(part, str):
        return [part]
    if call := part.get("functionCall") or part.get("function_call"):
        return [Call(call.get("id"), call.get("name"), call.get("args"))]
    if result := part.get("functionResponse") or part.get("function_response"):
        response = result.get("response") or {}
        failed = bool(response.get("error"))
        return [Result(result.get("id"), result.get("name"), shown(response), failed)]
    if part.get("thought") or part.get("type") == "reasoning" or any(map(part.get, _MEDIA)):
        return []
    return [part["text"]] if isinstance(part.get("text"), str) else unknown(part)


def message(given: Json) -> Message | None:
    if not (role := role_named(given.get("role"))) or not isinstance(given.get("parts"), list):
        return None
    return Message(role, [own for part in given["parts"] for own in _part(part)])
