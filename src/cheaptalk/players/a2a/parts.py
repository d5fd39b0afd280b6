"""Finding the one answer among all that a message or a task carries."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from a2a.types import Artifact, Message, Part, Role, Task
from google.protobuf.json_format import MessageToDict  # type: ignore[import-untyped]

from cheaptalk.answers import RULES, Unusable, attempts
from cheaptalk.models.base import Failure, Json, Reply, Request
from cheaptalk.models.failures import error_in_place_of_an_answer
from cheaptalk.play.stages import stage_named
from cheaptalk.play.view import View
from cheaptalk.players.agent_calls import LONGEST_REPLY, TOO_LONG, reply_of, unwrapped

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


def said_in(message: Message) -> str:
    return " ".join(map(_text, _pieces(message)))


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


def _answers(texts: Sequence[str], view: View, schema: Json) -> list[str]:
    """Each different answer, and any later try at one, which shows that it was only a draft."""
    stage, found = stage_named(view.stage), dict[str, str]()
    keys = ["action"] if "action" in schema["properties"] else list(schema["properties"])
    for text in texts:
        try:
            found[repr(stage.parse(view, text, RULES))] = text
        except Unusable:
            with suppress(Unusable):
                if not (found and attempts(text, keys, RULES)):
                    continue
            found[text] = text
    return list(found.values())


def reply_from(request: Request, holders: Sequence[Holder]) -> Reply:
    """Where two answers differ, the reply holds both, and is unusable as a model's would be."""
    assert isinstance(request.view, View)
    pieces = [unwrapped(piece) for holder in holders for piece in _pieces(holder)]
    texts = [_text(answer) for answer, _ in pieces]
    answers = _answers([t for t in texts if len(t) <= LONGEST_REPLY], request.view, request.schema)
    for text in answers or texts:
        if failure := error_in_place_of_an_answer(text):
            raise failure
    if len(text := "\n".join(answers or texts)) > LONGEST_REPLY:
        raise Failure("agent", TOO_LONG)
    usage = next((usage for _, usage in reversed(pieces) if usage), None)
    reply = reply_of(request, {"answer": text, "usage": usage})
    thinking = "".join(p.text for holder in holders for p in holder.parts if _is_thought(p, holder))
    return replace(reply, details={"thinking": thinking[:LONGEST_REPLY]}) if thinking else reply
