"""Finding the lists of messages in a record, and the reply that was logged beside a request."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from cheaptalk.sources.calls import parsed
from cheaptalk.sources.conversations import forms
from cheaptalk.sources.conversations.message import Message, Unknown, could_hold_words
from cheaptalk.store.rows import Json

_DEPTH = 8
_REPLIES = ("response", "response_body", "choices", "completion", "output", "outputs", "reply")
_INSIDE_A_REPLY = ("message", "messages", "body", *_REPLIES, "candidates", "generations", "content")
_REQUESTS = ("request", "request_body", "body", "kwargs")


class Found(NamedTuple):
    messages: list[Message]
    around: tuple[Json, ...]
    """The objects that it is in, from the innermost to the record."""
    replies: int = 0
    """How many of its last messages were logged as the response to the others."""
    is_request: bool = False

    def marks(self) -> list[int]:
        return list(map(mark, self.messages))


def mark(message: Message) -> int:
    """The same for a reply and for its copy in the next request."""
    parts = [part.strip() if isinstance(part, str) else _gist(part) for part in message.parts]
    return hash((message.role, *filter(None, parts)))


def _gist(part: tuple[Any, ...]) -> str:
    """Of a call or a result: the tool, and what went in or came out."""
    return repr([parsed(field) or None for field in part[1:3]])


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


def _reply(value: Any, depth: int = _DEPTH) -> list[Message]:
    """Of several choices, the first."""
    value = opened(value)
    if isinstance(value, list) and value and depth:
        return forms.messages(value) or _reply(value[0], depth - 1)
    if not (isinstance(value, dict) and depth):
        return []
    if own := forms.message(value):
        return [own]
    inner = next(filter(None, (_reply(value.get(key), depth - 1) for key in _INSIDE_A_REPLY)), [])
    model = value.get("model") or value.get("modelVersion")
    return [own._replace(model=own.model or model) for own in inner]


def _bare_reply(node: Json) -> list[Message]:
    """One that is only text, or in a form that we do not know."""
    for value in map(node.get, _REPLIES):
        if isinstance(value, str) and value.strip() and not value.lstrip().startswith(("{", "[")):
            return [Message("assistant", [value])]
        value = opened(value)
        if could_hold_words(value) and not (isinstance(value, dict) and value.get("error")):
            return [Message("assistant", [Unknown("response")])]
    return []


def overlap(earlier: list[int], later: list[int]) -> int:
    """How many of the last marks of `earlier` are the first of `later`."""
    sizes = range(min(len(earlier), len(later)), 0, -1)
    return next((size for size in sizes if earlier[-size:] == later[:size]), 0)


def _with_reply(request: Found, reply: list[Message]) -> Found:
    """An agent's output often repeats its input, and some logs add the reply to both."""
    spoken = request.messages
    if reply and (len(reply) > 1 or spoken[-1].role == "assistant"):
        spoken = spoken[: len(spoken) - overlap(request.marks(), list(map(mark, reply)))]
    replies = len(spoken) + len(reply) - len(request.messages)
    return Found(spoken + reply, request.around, replies, is_request=True)


def _without_copies(found: list[Found]) -> list[Found]:
    """One key of a record may hold the start or the end of what another holds."""
    kept: list[Found] = []
    for own in sorted(found, key=lambda each: -len(each.messages)):
        marks, size = own.marks(), len(own.messages)
        if not any(marks in (other[:size], other[-size:]) for other in map(Found.marks, kept)):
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
        yield Found(forms.messages(run), around)
        return
    if "simulations" in node:
        yield from conversations(node["simulations"], around, depth)
        return
    single = []
    for key, value in node.items():
        if key not in _REPLIES and (own := list(conversations(value, around, depth))):
            if key in _REQUESTS:
                own = [each._replace(is_request=True) for each in own]
            if len(own) == 1:
                single += own
            else:
                yield from own
    if len(single) > 1:
        single = _without_copies(single)
    reply = next(filter(None, (_reply(node[key]) for key in _REPLIES if key in node)), [])
    if single and not reply and single[0].messages and single[0].messages[-1].role != "assistant":
        reply = _bare_reply(node)
    if reply:
        yield _with_reply(single.pop(0) if single else _prompted(node, around), reply)
    yield from single


def conversations(node: Any, around: tuple[Json, ...] = (), depth: int = _DEPTH) -> Iterator[Found]:
    node = opened(node)
    if isinstance(node, dict) and depth:
        yield from _in_object(node, around, depth - 1)
    elif isinstance(node, list) and depth:
        if own := forms.messages(node):
            yield Found(own, around)
        else:
            for item in node:
                yield from conversations(item, around, depth - 1)
