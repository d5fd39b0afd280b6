"""Finding the one answer among all that a message or a task carries."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain

from a2a.types import Artifact, Message, Part, Role, Task
from google.protobuf.json_format import MessageToDict  # type: ignore[import-untyped]

from cheaptalk.answers import RULES, Unusable, attempts
from cheaptalk.models.base import Failure, Json, Reply, Request
from cheaptalk.models.failures import error_in_place_of_an_answer
from cheaptalk.play.view import View
from cheaptalk.players.agent_calls import LONGEST_REPLY, TOO_LONG, reply_of, unwrapped
from cheaptalk.worlds.views import stage_of

Holder = Message | Artifact
_THINKING = ("thought", "thoughts", "thinking", "reasoning")
_TOOLS = ("function_", "tool_", "executable_code", "code_execution")


def _marks(marked: Holder | Part) -> list[str]:
    """What its metadata says that it is, as `adk_thought: true` and `type: thinking` do."""
    marks = [marked.name] if isinstance(marked, Artifact) else []
    for key, value in MessageToDict(marked.metadata).items():
        if value is True:
            marks.append(key.rpartition("_")[2])
        elif key.rpartition("_")[2] in ("type", "kind"):
            marks.append(str(value))
    return [mark.lower() for mark in marks]


def _is_thought(part: Part, holder: Holder) -> bool:
    return any(mark in _THINKING for mark in _marks(part) + _marks(holder))


def _pieces(holder: Holder) -> Iterator[object]:
    """Its text as one piece, since a server may split it anywhere, and then each piece of data."""
    parts: list[Part] = []
    for part in holder.parts:
        if any(mark.startswith(_TOOLS) for mark in _marks(part)):
            parts.clear()  # What a model writes on its way to a tool is not yet its answer.
        elif not _is_thought(part, holder):
            parts.append(part)
    if text := "".join(part.text for part in parts):
        yield text
    for part in parts:
        if part.HasField("data"):
            data = MessageToDict(part.data)
            # As fasta2a wraps a typed result.
            yield data["result"] if isinstance(data, dict) and data.keys() == {"result"} else data
        elif part.raw and part.media_type.startswith("application/json"):
            yield part.raw.decode("utf-8-sig", errors="replace")


def _text(piece: object) -> str:
    return piece if isinstance(piece, str) else json.dumps(piece, ensure_ascii=False)


def reason_in(task: Task) -> str:
    """What its status says, with the code that google-adk gives an error."""
    marked: list[Task | Message | Part] = [task, task.status.message, *task.status.message.parts]
    codes = {str(MessageToDict(one.metadata).get("adk_error_code") or "") for one in marked}
    said = [*map(_text, _pieces(task.status.message)), *(f"({code})" for code in codes if code)]
    return " ".join(said)[:300]


def waits_for_a_tool(task: Task) -> bool:
    last = task.status.message.parts[-1:]
    return any(mark in ("function_call", "tool_call") for part in last for mark in _marks(part))


def new_in(task: Task, before: Task | None) -> list[Holder]:
    """What a task holds for this turn. One that goes on still has all that `before` had."""
    old = {artifact.artifact_id: list(artifact.parts) for artifact in (before or Task()).artifacts}
    holders: list[Holder] = []
    for artifact in task.artifacts:
        had, parts = old.get(artifact.artifact_id, []), list(artifact.parts)
        if added := parts[len(had) :] if parts[: len(had)] == had else parts:
            holders.append(Artifact(name=artifact.name, metadata=artifact.metadata, parts=added))
    if task.status.message.parts and task.status.message.role != Role.ROLE_USER:
        holders.append(task.status.message)
    return holders or [last for last in task.history[-1:] if last.role == Role.ROLE_AGENT]


def _answers(pieces: Sequence[object], view: View, schema: Json) -> list[str]:
    """Each different answer, with any later words or attempt that could show it to be a draft."""
    stage, found = stage_of(view), dict[str, str]()
    keys = ["action"] if "action" in schema["properties"] else list(schema["properties"])
    for piece in pieces:
        if len(text := _text(piece)) > LONGEST_REPLY:
            continue
        try:
            found[repr(stage.parse(view, text, RULES))] = text
        except Unusable:
            with suppress(Unusable):
                if not (found and (isinstance(piece, str) or attempts(text, keys, RULES))):
                    continue
            found[text] = text
    return list(found.values())


def _usage(pieces: Sequence[object], marked: Sequence[Holder | Task]) -> object:
    """As it is reported with the answer or beside it, or else as google-adk reports it."""
    stated = (piece.get("usage") for piece in pieces if isinstance(piece, dict) and len(piece) == 1)
    if usage := next(filter(None, chain((unwrapped(p)[1] for p in pieces), stated)), None):
        return usage
    # That is for one model call of perhaps several: it shows that the turn was not free, but is
    # not its bill. Without output tokens, the cost counts as unknown.
    own = (MessageToDict(one.metadata).get("adk_usage_metadata") for one in marked)
    counts = (usage.get("promptTokenCount") for usage in own if isinstance(usage, dict))
    return {"input_tokens": tokens} if (tokens := next(filter(None, counts), None)) else None


def reply_from(request: Request, holders: Sequence[Holder], task: Task | None = None) -> Reply:
    """Where two answers differ, the reply holds both, and is unusable as a model's would be."""
    pieces = [piece for holder in holders for piece in _pieces(holder)]
    given = [unwrapped(piece)[0] for piece in pieces]
    texts, view = list(map(_text, given)), request.view
    answers = _answers(given, view, request.schema) if isinstance(view, View) else []
    for text in answers or texts:
        if failure := error_in_place_of_an_answer(text):
            raise failure
    if len(text := "\n".join(answers or texts)) > LONGEST_REPLY:
        raise Failure("agent", TOO_LONG)
    usage = _usage(pieces, [*holders, *([task] if task else [])])
    reply = reply_of(request, {"answer": text, "usage": usage})
    thinking = "".join(p.text for holder in holders for p in holder.parts if _is_thought(p, holder))
    if not thinking:
        return reply
    fault = None if text.strip() else "it held only thinking, which is never played"
    return replace(reply, fault=fault, details={"thinking": thinking[:LONGEST_REPLY]})
