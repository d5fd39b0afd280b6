"""An episode's tool calls, each with the spans that ran it and the result that the agent saw.

Ids may be missing or used again, and a call may be approved, run or answered in a later trace.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from cheaptalk.sources.calls import parsed
from cheaptalk.sources.traces.span import Part, Span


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
    is_denied: bool = False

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


def _same_arguments(one: Part, other: Part) -> bool:
    """LangChain records a tool's only argument bare."""
    first, second = parsed(one.text), parsed(other.text)
    if isinstance(first, dict) and not isinstance(second, dict):
        return list(first.values()) == [second]
    return bool(first == second)


def _latest(calls: Sequence[Call]) -> Call | None:
    """The first of the latest message's."""
    return max(calls, key=lambda call: call.time, default=None)


class Pairing:
    def __init__(self) -> None:
        self._by_tool: defaultdict[str | None, list[Call]] = defaultdict(list)
        self._by_id: defaultdict[str | None, list[Call]] = defaultdict(list)
        self._unanswered: list[Call] = []

    def add(self, call: Call) -> Call:
        self._by_tool[call.asked.tool].append(call)
        self._by_id[call.asked.id].append(call)
        self._unanswered.append(call)
        return call

    def _may_be(self, asked: Part) -> list[Call]:
        """Those with its id, or else those of its tool that no id tells apart from it."""
        if not asked.id:
            return self._by_tool[asked.tool]
        same_id = self._by_id.get(asked.id, [])
        same_tool = [call for call in same_id if call.asked.tool == asked.tool]
        return same_tool or [call for call in self._by_id[None] if call.asked.tool == asked.tool]

    def knows(self, asked: Part) -> bool:
        if asked.id and asked.id in self._by_id:
            return True
        return any(_same_arguments(asked, call.asked) for call in self._may_be(asked))

    def _run_by(self, run: Span, ran: Part) -> Call | None:
        calls = self._may_be(ran) or (self._by_id.get(ran.id, []) if ran.id else [])
        has_id = bool(ran.id) and any(call.asked.id == ran.id for call in calls)
        before = [call for call in calls if call.span.start <= run.start]
        if has_id and not before:  # The tool's clock is behind the model's.
            before = calls[:1]
        alike = [call for call in before if _same_arguments(call.asked, ran)]
        choices = (
            [call for call in alike if not call.runs],
            [call for call in alike if any(run.overlaps(other) for other in call.runs)],
            [call for call in before if not call.runs],
            [call for call in alike if call.failed and not call.span.call],
            [call for call in before if any(run.parent == other.id for other in call.runs)],
            before if has_id and not before[-1].span.call else [],
        )
        return next(filter(None, map(_latest, choices)), None)

    def run(self, run: Span, ran: Part) -> Call | None:
        """Gives the span to the call that it ran. If no message asked for it, it is a new call."""
        if call := self._run_by(run, ran):
            call.runs.append(run)
            return None
        return self.add(Call(ran, run, run.start, runs=[run]))

    def deny(self, id: str, time: int) -> None:
        if call := _latest([call for call in self._by_id.get(id, []) if call.time <= time]):
            call.is_denied = True

    def answer(self, result: Part, time: int) -> Call | None:
        """The call that it answers, which is the one of that id or else the next in order."""
        asked = [call for call in self._by_id.get(result.id, []) if call.span.start <= time]
        if not (result.id and asked):
            asked = [
                call
                for call in self._unanswered
                if call.span.start <= time
                and not (call.asked.id and result.id)
                and result.tool in (None, call.asked.tool)
            ]
        last = _latest(asked)
        together = (call for call in asked if last and call.time == last.time)
        call = next((call for call in together if not call.seen), last)
        if call and not call.seen:
            call.seen = result
            self._unanswered.remove(call)
        return call
