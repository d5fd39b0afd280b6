"""What happened in an episode, once each, though its spans tell most things several times."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cheaptalk.messages.message import words
from cheaptalk.sources.traces.pairing import Call, Pairing
from cheaptalk.sources.traces.parts import OF_THE_AGENT
from cheaptalk.sources.traces.span import Message, Part, Span


class Step(NamedTuple):
    time: int
    span: Span
    part: Part
    role: str = "assistant"
    call: Call | None = None
    """The one that it is, or that it answers."""


def _joined(texts: Sequence[str]) -> Iterator[Part]:
    """With citations, a sentence comes in several parts. Other parts each start a new one."""
    whole = ""
    for text in texts:
        starts_anew = text[0].isupper() and not whole[-1:].isspace()
        whole += f"\n{text}" if starts_anew else text
    if whole := words([whole]):
        yield Part("text", whole)


def _in_order(message: Message) -> Iterator[Part]:
    """The agent's own tools run after the whole message, and its service's in the middle."""
    texts: list[str] = []
    calls: list[Part] = []
    for part in message.parts:
        if part.kind == "result" or part.is_remote:
            yield from (*_joined(texts), *calls, part)
            texts, calls = [], []
        elif part.kind == "call":
            calls.append(part)
        elif part.text:
            texts.append(part.text)
    yield from (*_joined(texts), *calls)


def _told(span: Span, heard_before: bool) -> Iterator[Step]:
    for message in () if heard_before else span.heard:
        for part in _in_order(message):
            if part.kind != "call":
                yield Step(span.start, span, part, message.role)
    reply = [
        Message(role, [part for part in parts if role in OF_THE_AGENT or part.kind == "result"])
        for role, parts in span.reply
    ]
    if span.is_of_a_model:
        reply = [Message("assistant", [part for message in reply for part in message.parts])]
    for message in reply:
        yield from (Step(span.end, span, part) for part in _in_order(message))


def _of_messages(spans: Sequence[Span], calls: Pairing) -> Iterator[Step]:
    """A model call that is tried again, or made by a second agent, has the same input."""
    last = Span()
    for span in spans:
        same_input = (span.trace, span.earlier, span.heard) == (
            last.trace,
            last.earlier,
            last.heard,
        )
        is_again = not last.reply or last.name("speaker") != span.name("speaker")
        for step in _told(span, span.trace == last.trace and same_input and is_again):
            if step.part.kind == "call":
                step = step._replace(call=calls.add(Call(step.part, span, step.time)))
            yield step
        if span.heard:
            last = span


def _recalled(spans: Sequence[Span], calls: Pairing) -> Iterator[Step]:
    """The calls of turns that the episode lacks. An agent may rightly speak of them."""
    checked: set[Part] = set()
    for span in spans:
        waiting: list[Call] = []
        for part in span.earlier:
            if part.kind == "call" and part not in checked:
                checked.add(part)
                if not calls.knows(part):
                    call = calls.add(Call(part, span, span.start, is_recalled=True))
                    waiting.append(call)
                    yield Step(span.start, span, part, call=call)
            elif part.kind == "result" and (
                own := [call for call in waiting if part.id in (None, call.asked.id)]
            ):
                waiting.remove(own[0])
                yield Step(span.start, span, part)


def _with_their_calls(found: Sequence[Step], calls: Pairing) -> Iterator[Step]:
    """A result that several model calls were given counts the first time."""
    answered: set[Call] = set()
    for step in found:
        if step.part.kind != "result" or not (call := calls.answer(step.part, step.time)):
            yield step
        elif call not in answered:
            answered.add(call)
            yield step._replace(time=max(step.time, call.time), call=call)


def _in_a_history(spans: Sequence[Span], calls: Pairing) -> Iterator[Step]:
    """The results that only a later history holds. Words after one show a missing model call."""
    for span in spans:
        for place, part in enumerate(span.earlier):
            if part.kind == "result" and (call := calls.awaiting(part, span.start)):
                call.seen = part
                if any(later.kind == "text" for later in span.earlier[place:]):
                    call.seen_after_a_gap = span
                time = max([call.time, *(run.end for run in call.runs)])
                yield Step(time, span, part, call=call)


def steps(spans: Sequence[Span]) -> list[Step]:
    """In order. `spans` are in the order of their start."""
    calls = Pairing()
    found = list(_of_messages(spans, calls))
    for span in spans:
        if span.call and (call := calls.run(span, span.call)):
            found.append(Step(span.start, span, span.call, call=call))
    found = [*_recalled(spans, calls), *found]
    for span in spans:
        for id in span.denied:
            calls.deny(id, span.end)
    found = list(_with_their_calls(sorted(found, key=lambda step: step.time), calls))
    found += _in_a_history(spans, calls)
    for call in calls.all:
        if not call.seen and (run := call.last_run):
            found.append(Step(max(run.end, call.time), run, Part("result"), call=call))
    return sorted(found, key=lambda step: step.time)
