"""An episode's tool calls, each with the spans that ran it and the result that the agent saw.

Ids may be missing or used again, and a call may be approved, run or answered in a later trace.
"""

from bisect import bisect_right, insort
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from cheaptalk.messages.values import parsed
from cheaptalk.sources.traces.span import Part, Span

_LOOKED_BACK = 300
_NOTHING, _REJECTED = (None, "", "None"), "Tool execution was not approved."
"""What the OpenAI Agents SDK tells the model."""


@dataclass(eq=False)
class Call:
    asked: Part
    span: Span
    """The one that tells of it."""
    time: int
    is_recalled: bool = False
    """Whether it is known only from the history that a later model call was given."""
    runs: list[Span] = field(default_factory=list)
    seen: Part | None = None
    seen_after_a_gap: Span | None = None
    """The span whose history has the result, if the model call that was given it is missing."""
    is_denied: bool = False

    @cached_property
    def arguments(self) -> Any:
        return parsed(self.asked.text)

    def takes(self, arguments: Any) -> bool:
        """LangChain records a tool's only argument bare."""
        if isinstance(self.arguments, dict) and not isinstance(arguments, dict):
            return list(self.arguments.values()) == [arguments]
        return bool(self.arguments == arguments)

    @property
    def last_run(self) -> Span | None:
        return max(self.runs, key=lambda run: run.end, default=None)

    @property
    def failed(self) -> bool:
        """Whether it raised, was denied or never ran."""
        if self.is_denied or (self.seen and self.seen.failed):
            return True
        if not (last := self.last_run):
            return False
        if last.waits_for == "result":
            return self.seen is None
        if last.waits_for == "perhaps approval" and self.seen:
            if self.seen_after_a_gap:
                return self.seen.text == _REJECTED
            return self.seen.text not in _NOTHING
        at_once = (run for run in self.runs if run is last or run.overlaps(last))
        return any(run.failed or run.waits_for for run in at_once)

    @property
    def result(self) -> str | None:
        """What the agent saw, or else what the tool's span holds."""
        if self.seen and self.seen.text is not None:
            return self.seen.text
        if not (last := self.last_run):
            return None
        return last.error if last.result is None and last.failed else last.result


def _start(call: Call) -> int:
    return call.span.start


def _before(calls: Sequence[Call], time: int) -> Sequence[Call]:
    end = bisect_right(calls, time, key=_start)
    return calls[max(0, end - _LOOKED_BACK) : end]


def _latest(calls: Sequence[Call]) -> Call | None:
    """The first of the latest message's."""
    return max(calls, key=lambda call: call.time, default=None)


class Pairing:
    def __init__(self) -> None:
        self.all: list[Call] = []
        self._by_tool: defaultdict[str | None, list[Call]] = defaultdict(list)
        self._by_id: defaultdict[str | None, list[Call]] = defaultdict(list)
        self._by_both: defaultdict[tuple[str | None, ...], list[Call]] = defaultdict(list)
        self._by_run: dict[str, Call] = {}
        self._asked = Counter[str | None]()
        """How many calls of each tool a message asked for."""
        self._last_end = 0

    def add(self, call: Call) -> Call:
        tool, id = call.asked.tool, call.asked.id
        for calls in (self.all, self._by_tool[tool], self._by_id[id], self._by_both[tool, id]):
            insort(calls, call, key=_start)
        self._asked[tool] += not call.runs
        return call

    def _with_id(self, id: str | None) -> list[Call]:
        return self._by_id[id] if id else []

    def _may_be(self, asked: Part) -> list[Call]:
        """Those with its id, or else those of its tool that no id tells apart from it."""
        tool, id = asked.tool, asked.id
        if not id:
            return self._by_tool[tool]
        return self._by_both[tool, id] or self._by_both[tool, None] or self._with_id(id)

    def knows(self, asked: Part) -> bool:
        if self._with_id(asked.id):
            return True
        arguments = parsed(asked.text)
        return any(call.takes(arguments) for call in self._may_be(asked))

    def _run_by(self, run: Span, ran: Part) -> Call | None:
        calls, arguments = self._may_be(ran), parsed(ran.text)
        if not (ran.id or self._asked[ran.tool] or run.parent in self._by_run):
            # It can only be a second record of a run that is still going on.
            calls = calls if run.start < self._last_end else []
        has_its_id = bool(ran.id and calls and calls[0].asked.id == ran.id)
        before = _before(calls, run.start)
        if has_its_id and not before:  # The tool's clock is behind the model's.
            before = calls[:1]
        alike = [call for call in before if call.takes(arguments)]
        not_yet_run = [call for call in alike if not call.runs]
        recorded_twice = [call for call in alike if any(map(run.overlaps, call.runs))]
        # As the span of an MCP client is inside that of the agent's own tool.
        outer = self._by_run.get(run.parent)
        recorded_inside = [outer] if outer and outer in before else []
        with_other_arguments = [call for call in before if not call.runs]
        tried_again = [call for call in alike if call.failed and not call.span.call]
        asked_with_its_id = [call for call in before if has_its_id and not call.span.call]
        return _latest(
            recorded_inside
            or not_yet_run
            or recorded_twice
            or with_other_arguments
            or tried_again
            or asked_with_its_id
        )

    def run(self, run: Span, ran: Part) -> Call | None:
        """Gives the span to the call that it ran. If no message asked for it, it is a new call."""
        known = self._run_by(run, ran)
        if known:
            known.runs.append(run)
        self._by_run[run.id] = call = known or self.add(Call(ran, run, run.start, runs=[run]))
        self._last_end = max(self._last_end, run.end)
        return None if known else call

    def deny(self, id: str, time: int) -> None:
        if call := _latest(_before(self._with_id(id), time)):
            call.is_denied = True

    def awaiting(self, result: Part, time: int) -> Call | None:
        """The only call with its id, if that was made earlier and has no result yet."""
        calls = self._with_id(result.id)
        is_waiting = len(calls) == 1 and calls[0].time <= time and not calls[0].seen
        return calls[0] if is_waiting else None

    def _in_order(self, result: Part, time: int) -> list[Call]:
        """Those that a result may answer if one of the two has no id."""
        return [
            call
            for call in _before(self.all, time)
            if not (call.seen or (call.asked.id and result.id))
            and result.tool in (None, call.asked.tool)
            and call.time <= time
        ]

    def answer(self, result: Part, time: int) -> Call | None:
        """The call that it answers, which is the one of that id or else the next in order."""
        with_its_id = _before(self._with_id(result.id), time)
        earlier = [call for call in with_its_id if call.time <= time]
        asked = earlier or with_its_id or self._in_order(result, time)
        if not (last := _latest(asked)):
            return None
        if last.span.call:  # Each has a span of its own, and so a time of its own.
            together = [call for call in asked if call.span.call]
        else:
            together = [call for call in asked if call.time == last.time]
        call = next((call for call in together if not call.seen), last)
        call.seen = call.seen or result
        return call
