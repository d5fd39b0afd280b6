"""The items of OpenAI's Responses that are no messages: calls, their outputs and approvals."""

from cheaptalk.answers import Json
from cheaptalk.messages.blocks import shown
from cheaptalk.messages.message import Call, Message, Part, Result

_ARGUMENTS = ("arguments", "input", "action", "operation", "code", "queries")
_RUN_BY_THE_CALLER = ("function", "custom_tool", "computer", "local_shell", "shell", "apply_patch")
_RUN_BY_OPENAI = ("mcp", "web_search", "file_search", "code_interpreter", "image_generation")
_SILENT = {"reasoning": "summary", "compaction": "encrypted_content", "mcp_list_tools": "tools"}
"""Each with a key that it always has."""


def _call(item: Json, kind: str) -> list[Part]:
    id, tool = item.get("call_id") or item.get("id"), item.get("name") or kind
    arguments = next(filter(None, map(item.get, _ARGUMENTS)), None)
    failed = bool(item.get("error")) or item.get("status") in ("failed", "incomplete")
    call = Call(id, tool, arguments, failed)
    if kind in _RUN_BY_THE_CALLER or item.get("status") in ("in_progress", "calling"):
        return [call]
    outputs = map(item.get, ("error", "output", "outputs", "results"))
    return [call, Result(id, tool, shown(next(filter(None, outputs), None)), failed)]


def message(item: Json) -> Message | None:
    kind = str(item.get("type"))
    if _SILENT.get(kind) in item:
        return Message("system", [])
    if kind.removesuffix("_call_output") in _RUN_BY_THE_CALLER and kind.endswith("_output"):
        id, failed = item.get("call_id") or item.get("id"), item.get("status") == "failed"
        return Message("tool", [Result(id, None, shown(item.get("output")), failed)])
    tool = kind.removesuffix("_call")
    if tool != kind and tool in _RUN_BY_THE_CALLER + _RUN_BY_OPENAI:
        return Message("assistant", _call(item, tool))
    if kind == "mcp_approval_request":
        asked = Call(item.get("id"), item.get("name"), item.get("arguments"), needs_approval=True)
        return Message("assistant", [asked])
    if kind == "mcp_approval_response":
        denial = Result(item.get("approval_request_id"), None, shown(item.get("reason")), True)
        return Message("tool", [] if item.get("approve") else [denial])
    return None
