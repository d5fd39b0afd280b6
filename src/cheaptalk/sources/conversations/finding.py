"""Finding the lists of messages in a record, and the reply that was logged beside a request."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from cheaptalk.messages import forms
from cheaptalk.messages.message import Message, Unknown, could_hold_words, unknown
from cheaptalk.messages.values import parsed
from cheaptalk.sources.conversations.histories import marks, overlap
from cheaptalk.sources.conversations.subagents import with_subagents
from cheaptalk.sources.rows import dug
from cheaptalk.store.rows import Json

_DEPTH = 8
_REPLIES = (
    *("response", "response_body", "choices", "completion"),
    *("output", "outputs", "reply", "message"),
)
_CHOICES = ("choices", "candidates", "generations")
_INSIDE_A_REPLY = ("messages", "body", *_REPLIES, *_CHOICES, "content")
_NOT_PROSE = ("{", "[", "data:", "event:")
"""JSON that was cut off, or a stream of events."""
_REQUESTS = ("request", "request_body", "body", "kwargs")


class Found(NamedTuple):
    messages: list[Message]
    around: tuple[Json, ...]
    """The objects that it is in, from the innermost to the record."""
    replies: int = 0
    """How many of its last messages were logged as the response to the others."""
    is_request: bool = False


def opened(value: Any) -> Any:
    """A cell of a table holds its list as JSON text, and some exports encode that twice."""
    for _ in range(2):
        if isinstance(value, str) and value.lstrip().startswith(("[", "{", '"[', '"{')):
            value = parsed(value)
    return value


def benchmark_run(node: Json) -> list[Any] | None:
    """The messages of one run of tau-bench, tau2 or Inspect, whose other lists only repeat them."""
    is_run = ("task_id" in node and "trial" in node) or ("epoch" in node and "target" in node)
    own = opened(node.get("traj", node.get("messages"))) if is_run else None
    return own if isinstance(own, list) else None


def _reply(key: str, value: Any, depth: int = _DEPTH) -> list[Message]:
    """Of several choices, the first."""
    value = opened(value)
    if isinstance(value, list) and value and depth:
        if key in _CHOICES:
            return _reply(key, value[0], depth - 1)
        return forms.messages(value)
    if not (isinstance(value, dict) and depth):
        return []
    if own := forms.message(value):
        return [own]
    inside = (_reply(name, value.get(name), depth - 1) for name in _INSIDE_A_REPLY)
    model = value.get("model") or value.get("modelVersion")
    return [own._replace(model=own.model or model) for own in next(filter(None, inside), [])]


def _bare_reply(node: Json, is_awaited: bool) -> list[Message]:
    """One that is only text, or in a form that we do not know."""
    for value in (opened(node.get(key)) for key in _REPLIES if key != "message"):
        if isinstance(value, str) and value.strip() and not value.startswith(_NOT_PROSE):
            return [Message("assistant", [value])]
        if is_awaited and could_hold_words(value) and not dug(value, "error"):
            return [Message("assistant", [Unknown("response")])]
    return []


def _with_reply(request: Found, reply: list[Message]) -> Found:
    """An agent's output often repeats its input, and some logs add the reply to both."""
    spoken = request.messages
    spoken = spoken[: len(spoken) - overlap(marks(spoken), marks(reply))] + reply
    replies = len(spoken) - len(request.messages)
    return Found(spoken, request.around, replies, request.is_request or replies > 0)


def _without_copies(found: list[Found]) -> list[Found]:
    """One key of a record may hold the start or the end of what another holds."""
    kept: list[Found] = []
    for own in sorted(found, key=lambda each: -len(each.messages)):
        ours, size = marks(own.messages), len(own.messages)
        others = (marks(other.messages) for other in kept)
        if not any(ours in (theirs[:size], theirs[-size:]) for theirs in others):
            kept.append(own)
    return kept


def _prompted(node: Json, around: tuple[Json, ...]) -> Found:
    """A request of OpenAI's Responses may have a bare text as its input."""
    request = next((own for key in _REQUESTS if isinstance(own := opened(node.get(key)), dict)), {})
    prompt = request.get("input") or node.get("input") or node.get("prompt")
    return Found([Message("user", [prompt] if isinstance(prompt, str) else [])], (request, *around))


def _in_object(node: Json, around: tuple[Json, ...], depth: int) -> Iterator[Found]:
    around = (node, *around)
    if (run := benchmark_run(node)) is not None:
        yield Found(forms.messages(with_subagents(run, node)), around)
        return
    if "simulations" in node or ("eval" in node and "samples" in node):
        # The rest is no agent's: tau2's tasks, or the talk of Inspect's graders.
        yield from conversations(node.get("simulations", node.get("samples")), around, depth)
        return
    replies = {key: said for key in _REPLIES if key in node and (said := _reply(key, node[key]))}
    single: list[Found] = []
    for key, value in node.items():
        if key in replies or not (own := list(conversations(value, around, depth))):
            continue
        if key in _REQUESTS or "response" in node:
            own = [each._replace(is_request=True) for each in own]
        if len(own) == 1:
            single += own
        else:
            yield from own
    if len(single) > 1:
        single = _without_copies(single)
    reply = next(iter(replies.values()), [])
    if single and not reply and single[0].messages:
        reply = _bare_reply(node, is_awaited=single[0].messages[-1].role != "assistant")
    if reply and (single or list(replies) != ["message"]):
        yield _with_reply(single.pop(0) if single else _prompted(node, around), reply)
    yield from single


def _in_list(items: list[Any], around: tuple[Json, ...], depth: int) -> Iterator[Found]:
    """Among conversations, an item that is none is lost."""
    found = [list(conversations(item, around, depth)) for item in items]
    if any(found):
        for own, item in zip(found, items, strict=True):
            yield from own or [Found([Message("assistant", unknown(item))], around)]


def conversations(node: Any, around: tuple[Json, ...] = (), depth: int = _DEPTH) -> Iterator[Found]:
    node = opened(node)
    if isinstance(node, dict) and depth:
        yield from _in_object(node, around, depth - 1)
    elif isinstance(node, list) and depth:
        if own := forms.messages(node):
            yield Found(own, around)
        else:
            yield from _in_list(node, around, depth - 1)
