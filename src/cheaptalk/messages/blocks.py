"""A message's content: text, or the blocks of Anthropic, OpenAI, LangChain and Inspect."""

import json
from typing import Any

from cheaptalk.answers import Json
from cheaptalk.messages.message import Call, Part, Result, Unknown, unknown
from cheaptalk.messages.values import parsed

_TEXTS = ("text", "input_text", "output_text", "refusal")
_CALLS = (
    *("tool_use", "server_tool_use", "mcp_tool_use"),
    *("tool_call", "server_tool_call", "function_call", "invalid_tool_call"),
)
_NOT_SPOKEN = (
    *("thinking", "redacted_thinking", "reasoning", "reasoning_content", "compaction"),
    *("image", "image_url", "input_image", "audio", "input_audio", "video"),
    *("file", "input_file", "document", "text-plain", "search_result", "container_upload"),
)


def shown(content: Any) -> str:
    """What a tool gave back, as text."""
    if content is None or isinstance(content, str):
        return content or ""
    if isinstance(content, list) and content and all(map(_is_block, content)):
        return "\n".join(str(block.get("text") or _in_brackets(block)) for block in content)
    return json.dumps(content, ensure_ascii=False)


def _in_brackets(block: Json) -> str:
    return "" if block["type"] in _TEXTS else f"({block['type']})"


def _is_block(value: object) -> bool:
    return isinstance(value, dict) and value.get("type") in _TEXTS + _NOT_SPOKEN


def _are_blocks(value: object) -> bool:
    """Whether it is surely a message's blocks, and not some other list that an agent wrote."""
    known = (*_TEXTS, *_CALLS, "tool_result", "thinking")
    blocks = map(parsed, value) if isinstance(value, list) else ()
    return any(isinstance(block, dict) and block.get("type") in known for block in blocks)


def _call(block: Json) -> list[Part]:
    id = block.get("call_id") or block.get("id")
    arguments = next(filter(None, map(block.get, ("input", "args", "arguments"))), None)
    call = Call(id, block.get("name"), arguments, block["type"] == "invalid_tool_call")
    if "result" not in block:
        return [call]
    # Inspect keeps the result of a provider's own tool in the block of its call.
    error = block.get("error")
    return [call, Result(id, call.tool, shown(error or block["result"]), bool(error))]


def _result(block: Json) -> Result:
    content = block.get("content", block.get("output"))
    failed = bool(block.get("is_error")) or block.get("status") == "error"
    if block["type"] != "tool_result" and isinstance(content, dict):
        failed = failed or str(content.get("type")).endswith("_error")
    id = block.get("tool_use_id") or block.get("tool_call_id")
    return Result(id, None, shown(content), failed)


def _block(block: Any) -> list[Part]:
    if isinstance(block, str):
        return [block]
    if not isinstance(block, dict):
        return unknown(block)
    # Parquet gives each block the keys of every other.
    block = {key: value for key, value in block.items() if value is not None}
    kind = block.get("type") or ("text" if block.get("text") else "")
    if kind in _TEXTS:
        text = block.get("refusal" if kind == "refusal" else "text")
        return [text] if isinstance(text, str) else [Unknown(kind)]
    if kind in _CALLS:
        return _call(block)
    if str(kind).endswith("tool_result"):
        return [_result(block)]
    return [] if kind in _NOT_SPOKEN else unknown(block)


def parts(content: Any) -> list[Part]:
    """A table may hold the blocks as JSON text."""
    if isinstance(content, str) and content.startswith("[") and _are_blocks(own := parsed(content)):
        content = own
    blocks = content if isinstance(content, list) else [content]
    return [part for block in blocks for part in _block(block)]
