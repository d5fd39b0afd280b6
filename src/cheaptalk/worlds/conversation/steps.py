"""An agent's answer as steps: its words in their place among the calls that the toolbox saw."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from cheaptalk.answers import Unusable
from cheaptalk.messages import forms
from cheaptalk.messages.message import Call, Message, Part, Result, Unknown, in_order, words
from cheaptalk.messages.values import parsed
from cheaptalk.worlds.conversation.conversation import AGENT
from cheaptalk.worlds.conversation.toolbox import Made


class Said(NamedTuple):
    speaker: str
    text: str


class Returned(NamedTuple):
    """The moment at which a call's result came back."""

    made: Made


Step = Said | Made | Returned
_CALL_KEYS = ("tool_calls", "tool_call", "toolCalls", "function_call", "tool", "tool_name", "calls")


@dataclass(frozen=True)
class Answered:
    parts: Sequence[Part]
    shows_calls: bool
    """Whether it is in a form that would hold any call that the agent made."""


def _texts_in(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _texts_in(part)


def _holds_a_call(value: object) -> bool:
    if isinstance(value, dict):
        return any(map(value.get, _CALL_KEYS)) or _holds_a_call(list(value.values()))
    return isinstance(value, list) and any(map(_holds_a_call, value))


def _new_in(messages: Sequence[Message], heard: str) -> Sequence[Message]:
    """An agent may give back the whole conversation."""
    for place in reversed(range(len(messages))):
        message = messages[place]
        said = words([part for part in message.parts if isinstance(part, str)])
        if message.role == "user" and said == heard.strip():
            return messages[place + 1 :]
    return messages


def _parts_of(messages: Sequence[Message]) -> Iterator[Part]:
    for message in messages:
        for part in in_order(message.parts):
            if isinstance(part, Unknown):
                raise Unusable(f"it holds a message of an unknown kind ({part.kind or 'no type'})")
            if part and (message.role == "assistant" or isinstance(part, Result)):
                yield part


def read_answer(text: str, heard: str) -> Answered:
    """`text` is words, or the JSON of a message, of a list of them, or of data that holds words."""
    given = parsed(text)
    if isinstance(given, dict) and isinstance(given.get("messages"), list):
        given = given["messages"]
    if isinstance(given, dict) and given.get("tool_calls"):
        given = {"role": "assistant"} | given
    if isinstance(given, list) and ((messages := forms.messages(given)) or not given):
        return Answered(list(_parts_of(_new_in(messages, heard))), shows_calls=True)
    if message := forms.message(given):
        parts = list(_parts_of([message]))
        return Answered(parts, any(isinstance(part, Call) for part in parts))
    if _holds_a_call(given):
        raise Unusable("it seems to hold a call of a tool, in a form that cheaptalk does not know")
    said = "\n".join(_texts_in(given)) if isinstance(given, dict | list) else text
    return Answered(list(filter(None, [words([said])])), shows_calls=False)


def arguments_of(call: Call) -> dict[str, Any] | None:
    """None if they are not a JSON object."""
    given = parsed(call.arguments or {})
    return given if isinstance(given, dict) else None


def _matched(calls: Mapping[int, Call], made: Sequence[Made]) -> dict[int, Made]:
    """By its arguments, or else by its tool alone: a framework may have converted them."""
    found, left = dict[int, Made](), list(made)

    def is_alike(call: Call, own: Made) -> bool:
        given = arguments_of(call) or {}
        return all(own.arguments.get(name) == value for name, value in given.items())

    for place, call in calls.items():
        if own := next((m for m in left if m.tool == call.tool and is_alike(call, m)), None):
            left.remove(found.setdefault(place, own))
    for place, call in reversed([pair for pair in calls.items() if pair[0] not in found]):
        if own := next((m for m in reversed(left) if m.tool == call.tool), None):
            left.remove(found.setdefault(place, own))
    return found


def _results(parts: Sequence[Part]) -> dict[int, Result]:
    """For the place of each call that has one."""
    found, waiting = dict[int, Result](), dict[int, Call]()
    for place, part in enumerate(parts):
        if isinstance(part, Call):
            waiting[place] = part
        elif isinstance(part, Result) and waiting:
            by_id = (at for at, call in waiting.items() if part.call and call.id == part.call)
            by_tool = (at for at, call in waiting.items() if call.tool == part.tool)
            answered = next(by_id, next(by_tool, min(waiting)))
            found[answered] = part
            del waiting[answered]
    return found


def _its_own(call: Call, result: Result | None) -> Made:
    failed = call.failed or bool(result and result.failed)
    text = result.text if result else None
    return Made(str(call.tool), arguments_of(call) or {}, False, text, text, failed, True)


@dataclass
class Merged:
    steps: list[Step] = field(default_factory=list)
    waiting: list[Call] = field(default_factory=list)
    """The calls with which the answer ends, and which it leaves to us."""


def merged(parts: Sequence[Part], made: Sequence[Made]) -> Merged:
    """A call that the answer does not show, such as a sub-agent's, follows the one before it."""
    calls = {place: part for place, part in enumerate(parts) if isinstance(part, Call)}
    matched, results, found = _matched(calls, made), _results(parts), Merged()
    end = len(parts)
    while end - 1 in calls and end - 1 not in matched:
        end -= 1
        found.waiting.insert(0, calls[end])
    unshown: dict[Made | None, list[Step]] = {None: (after := list[Step]())}
    for own in made:
        if own in matched.values():
            unshown[own] = after = []
        else:
            after += (own, Returned(own))
    found.steps += unshown[None]
    begun: list[Made] = []

    def close() -> None:
        for own in begun:
            found.steps += (*unshown.get(own, ()), Returned(own))
        begun.clear()

    for place, part in enumerate(parts[:end]):
        if isinstance(part, Call):
            begun.append(matched.get(place) or _its_own(part, results.get(place)))
            found.steps.append(begun[-1])
        else:
            close()
        if isinstance(part, str):
            found.steps.append(Said(AGENT, part))
    close()
    return found
