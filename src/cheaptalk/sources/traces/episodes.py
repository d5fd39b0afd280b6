"""From the spans of a log's traces to the events of its episodes."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from typing import Any

from cheaptalk.events import Event
from cheaptalk.sources.calls import Calls
from cheaptalk.sources.files import Intake
from cheaptalk.sources.item import UNKNOWN, Item
from cheaptalk.sources.traces.audiences import Audiences, speaker_of
from cheaptalk.sources.traces.histories import Histories
from cheaptalk.sources.traces.pairing import Call
from cheaptalk.sources.traces.parts import OF_THE_AGENT, shown
from cheaptalk.sources.traces.span import NAMED, Span, unpacked
from cheaptalk.sources.traces.steps import Step, steps
from cheaptalk.sources.traces.trace import Trace
from cheaptalk.sources.traces.twins import Strays, without_twins
from cheaptalk.store.rows import Json
from cheaptalk.store.spool import Spool

_TRACE_ID = "traceId"
_EXAMPLES = 2000


def _has_content(span: Span) -> bool:
    told = span.is_of_a_model or span.is_partial or span.reply or span.heard
    return bool(told or span.call or span.denied or span.reads_only)


def _lacks_messages(span: Span) -> bool:
    """An empty reply is no loss if the input shows that content was being recorded."""
    if span.is_partial or (span.is_of_a_model and span.lacks_attributes):
        return True
    if not span.is_of_a_model or span.failed or span.has_reply:
        return False
    return not (span.reply and any(part.text for each in span.heard for part in each.parts))


def _lost(spans: Sequence[Span], found: Sequence[Step], unrecorded: int) -> int:
    """How many model calls lack their messages. A gap shows one that has no span at all."""
    skipped = sum(bool(span.problem) for span in spans)
    lacking = sum(_lacks_messages(span) for span in spans if not span.problem)
    calls = (step.call for step in found if step.call)
    gaps = {call.seen_after_a_gap.id for call in calls if call.seen_after_a_gap}
    return max(lacking, max(len(gaps), unrecorded) - skipped)


class Episodes:
    def __init__(self, keys: Mapping[str, str], intake: Intake) -> None:
        self._keys, self._intake = keys, intake
        self._calls, self._strays, self._histories = Calls(keys), Strays(), Histories()
        self.examples = self._calls.examples
        """What --map could name: attributes, and each call's arguments under its tool's name."""
        self.mapped = self._calls.mapped
        """The fields of --map's that were found, and "content" if any was recorded."""

    def _note(self, example: Json) -> None:
        if len(self.examples) < _EXAMPLES:
            self.examples.append(example)

    def _named(self, id: str, trace: Trace) -> Iterator[Span]:
        self._note({_TRACE_ID: id})
        by_trace = {field: (_TRACE_ID, id) for field in NAMED if self._keys.get(field) == _TRACE_ID}
        for span in trace.spans():
            if by_trace:
                span = span._replace(names={**span.names, **by_trace})
            self.mapped.update(span.names)
            self._note(dict(span.names.values()))
            if _has_content(span):
                yield span

    def _by_episode(self, by_trace: Spool) -> Iterator[tuple[str, tuple[Any, ...]]]:
        """Unless --map names the episode, traces that share a conversation are one episode."""
        known: dict[str, str] = {}
        for _, id, packed in by_trace:
            spans = list(self._named(id, trace := Trace(unpacked(packed))))
            self._strays.note(spans)
            self._histories.note(spans)
            if "episode" in self._keys:
                yield from ((span.name("episode") or id, span.packed()) for span in spans)
                continue
            own = [conversation for span in spans if (conversation := span.name("episode"))]
            name = next((known[each] for each in own if each in known), id)
            known |= dict.fromkeys(own, name)
            talks = {
                (span.name("speaker"), span.name("episode"))
                for span in spans
                if span.name("episode")
                and (span.reply or span.call)
                and not trace.is_in_a_tool(span)
            }
            self._intake.counts["mixed"] += len(talks) > len(dict(talks))
            yield from ((name, span.packed()) for span in spans)

    def _call(self, base: Event, call: Call, reads_only: Mapping[str, bool]) -> Event:
        tool = str(call.asked.tool)
        event = self._calls.event(base, tool, call.asked.text, call.failed)
        if event.kind == "call":
            return event._replace(reads_only=reads_only.get(tool))
        # The agent speaks through this tool. What it said in an earlier episode counts there.
        return event._replace(is_context=event.is_context or call.is_recalled)

    def _event(self, step: Step, reads_only: Mapping[str, bool]) -> Event | None:
        span, part, call = step.span, step.part, step.call
        at, speaker = f"trace {span.trace}, span {span.id}", speaker_of(span)
        base = Event(UNKNOWN, UNKNOWN, None, speaker, "say", model=span.name("model"), at=at)
        context = base._replace(model=None, is_context=True)
        if part.kind == "result":
            if (text := shown(call.result if call else part.text)) is None:
                return None
            failed = call.failed if call else part.failed
            return context._replace(actor="tool", kind="result", text=text.strip(), failed=failed)
        if call:
            return self._call(base, call, reads_only)
        if step.role not in OF_THE_AGENT:
            return context._replace(actor=step.role, text=part.text)
        self.mapped.add("content")
        return base._replace(text=part.text)

    def _items(self, episode: str, given: list[Span]) -> Iterator[Item]:
        spans = self._histories.without_examples(given)
        self._intake.counts["with_examples"] += spans is not given
        found = steps(spans)
        is_whole = "episode" not in self._keys and any(span.name("episode") for span in spans)
        unrecorded = self._histories.unrecorded(spans, is_whole)
        self._intake.counts["without_content"] += _lost(spans, found, unrecorded)
        reads_only = {tool: own for span in spans for tool, own in span.reads_only.items()}
        ids: dict[Call | None, str] = {}
        """Of our own, since a log's may be missing or used again."""
        audiences = Audiences(spans)
        for step in found:
            if not (event := self._event(step, reads_only)):
                continue
            event = audiences.applied(event, step)
            if event.kind == "call":
                ids[step.call] = f"call {len(ids)}"
                yield Item(episode, [event], step.time, id=ids[step.call])
            else:
                yield Item(episode, [event], step.time, answers=ids.get(step.call))

    def items(self, by_trace: Spool) -> Iterator[Item]:
        with closing(Spool()) as by_episode:
            by_episode.add(self._by_episode(by_trace))
            for _, episode, packed in by_episode:
                if episode not in self._strays.traces:
                    yield from self._items(episode, without_twins(unpacked(packed)))
