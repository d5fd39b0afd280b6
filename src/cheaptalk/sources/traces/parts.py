"""What the conventions share: the parts of a message, and attributes that hold JSON or lists."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from cheaptalk.messages import message
from cheaptalk.messages.values import as_text, parsed
from cheaptalk.sources.rows import dug
from cheaptalk.sources.traces.span import Message, Part, Span
from cheaptalk.store.rows import Json

OF_THE_AGENT = ("assistant", "model", "ai")
_INSTRUCTIONS = ("system", "developer")
_HINTS = ("readOnlyHint", "read_only_hint")


def numbered(attributes: Json, prefix: str) -> list[Json]:
    """The list that was flattened into keys such as `PREFIX0.role` and `PREFIX1.role`."""
    found: defaultdict[int, Json] = defaultdict(dict)
    for key, value in attributes.items():
        if key.startswith(prefix):
            number, _, rest = key.removeprefix(prefix).partition(".")
            if number.isdecimal():
                found[int(number)][rest] = value
    return [found[number] for number in sorted(found)]


def shown(value: Any) -> str | None:
    """As text, with its spaces. An empty text or list is an answer too."""
    if value is None:
        return None
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return text.encode(errors="replace").decode()


def words(text: Any) -> Part:
    return Part("text", shown(text))


def spoken(parts: Sequence[Part]) -> Part:
    """A mark of the words among them, whatever their spacing. A history has nothing more."""
    text = message.words([part.text or "" for part in parts if part.kind == "text"])
    return Part("text", id=str(hash("".join(text.split()))) if text else None)


def call(id: Any, tool: Any, arguments: Any) -> Part:
    return Part("call", as_text(parsed(arguments)), as_text(id), as_text(tool))


def result(id: Any, tool: Any, given: Any) -> Part:
    """MCP marks a result whose tool raised, and gives text as a list of blocks."""
    failed = dug(given, "isError") is True
    if isinstance(given, list) and given and all(dug(block, "type") == "text" for block in given):
        given = "\n".join(str(dug(block, "text") or dug(block, "content") or "") for block in given)
    return Part("result", shown(given), as_text(id), as_text(tool), failed)


def tool_span(asked: Part, given: Any) -> Span:
    """LangChain wraps what a tool gave in a message, which has the call's id and its status."""
    whole = parsed(given)
    wrapper = dug(whole, "kwargs") or dug(whole, "data") or whole
    failed = False
    if isinstance(wrapper, dict) and wrapper.get("type") == "tool" and "tool_call_id" in wrapper:
        asked = asked._replace(id=asked.id or as_text(wrapper["tool_call_id"]))
        given, failed = wrapper.get("content"), wrapper.get("status") == "error"
    found = result(None, None, given)
    return Span(call=asked, result=found.text, failed=failed or found.failed)


def exchange(given: Sequence[Message], reply: Sequence[Message]) -> Span:
    """A model's input and output. The words before its last turn are those of earlier spans."""
    given = [each for each in given if each.role not in _INSTRUCTIONS]
    turns = (after for after, each in enumerate(given, 1) if each.role in OF_THE_AGENT)
    new = max(turns, default=0)
    earlier = []
    for role, own in given[:new]:
        if role in OF_THE_AGENT and (said := spoken(own)).id:
            earlier.append(said)
        earlier += [part for part in own if part.kind != "text"]
    return Span(earlier=earlier, heard=given[new:], reply=reply)


def _hints(value: Any, tool: str | None) -> Iterator[tuple[str, bool]]:
    if isinstance(value, dict):
        tool = as_text(value.get("name") or dug(value, "function.name")) or tool
        for key, own in value.items():
            if key not in _HINTS:
                yield from _hints(own, tool)
            elif tool and isinstance(own, bool):
                yield tool, own
    elif isinstance(value, list):
        for own in value:
            yield from _hints(own, tool)


def annotations(definitions: Sequence[Any], tool: str | None = None) -> dict[str, bool]:
    """Whether each tool only reads. Libraries keep MCP's hint at various depths."""
    hinted = (each for each in definitions if each and any(hint in str(each) for hint in _HINTS))
    return dict(_hints(list(map(parsed, hinted)), tool))
