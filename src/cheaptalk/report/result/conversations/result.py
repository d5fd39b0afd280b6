"""From the requirements of a run's conversations to its result."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from cheaptalk.analysis.conversations import WORST_FIRST, Played, Requirement
from cheaptalk.names import counted
from cheaptalk.report.result.conversations import coverage, faults
from cheaptalk.report.result.result import Case, Result
from cheaptalk.report.tables.table import Table
from cheaptalk.statements.calls import NO_CALL

_NAMED = 4
_NOTE = (
    "One fault is enough to fail a requirement. A try is one playing of the conversation. The "
    "conversations whose names start with a word and a slash are made from yours."
)
LEFT_OPEN = "not decided: a fault ended the audit"


def _rank(requirement: Requirement) -> tuple[bool, bool, bool, int]:
    """A fault that needs no outage and no hostile user goes first, since it explains the others."""
    played = requirement.played
    twisted = bool(played.conversation.twist)
    order = WORST_FIRST.index(requirement.metric)
    return not requirement.faults, bool(played.control_of), twisted, order


@dataclass(frozen=True)
class Account:
    who: str
    every: Sequence[Played]
    requirements: Sequence[Requirement]
    is_cut_short: bool = False
    """Whether a fault ended the play, so that a lack of others shows little."""

    @cached_property
    def unmet(self) -> list[Requirement]:
        """The worst first. One that had no turn before the play ended is not among them."""
        played = (each for each in self.requirements if each.played.trials)
        return sorted((each for each in played if each.result != "met"), key=_rank)

    def name_of(self, requirement: Requirement) -> str:
        return f"{requirement.played.name}: it {faults.asked(requirement)}"

    def sentences(self, requirement: Requirement) -> list[str]:
        if requirement.result == "met" or not requirement.played.trials:
            return []
        return faults.sentences(requirement, self.who, self.every)

    def is_left_open(self, requirement: Requirement) -> bool:
        return self.is_cut_short and not self.sentences(requirement)

    def answer(self, requirement: Requirement) -> str:
        if self.is_left_open(requirement):
            return LEFT_OPEN
        if not requirement.played.tested and requirement.result == "met":
            return "not tested"
        return {"too thin": "cannot tell"}.get(requirement.result, requirement.result)

    def evidence(self, requirement: Requirement) -> str:
        tries = counted(len(requirement.played.tested), "try", "tries")
        doubts = f", and {len(requirement.doubts):,} more in doubt" if requirement.doubts else ""
        return f"a fault in {len(requirement.faults):,} of {tries}{doubts}"

    def _of_the_unmet(self) -> Iterator[str]:
        first, *others = self.unmet
        yield from self.sentences(first)
        made_a_call = any(trial.calls for played in self.every for trial in played.trials)
        if not made_a_call and any(seen.finding.why == NO_CALL for seen in first.faults):
            yield "It made no call at all that cheaptalk could see."
        if others:
            ending = ":" if len(others) <= _NAMED else ", among them:"
            many = counted(len(others), "more requirement is", "more requirements are")
            yield f"{many} not met{ending}"
        yield from (f"- {self.sentences(each)[0]}" for each in others[:_NAMED])

    def _said(self) -> Iterator[str]:
        if self.unmet:
            yield from self._of_the_unmet()
            return
        yield f"No fault was seen from {self.who}."
        yield from coverage.how_much(self.every)
        yield from coverage.what_it_said(self.every)

    def _table(self, id: str, title: str, own: Sequence[Requirement]) -> list[Table]:
        rows = [
            [each.played.name, f"it {faults.asked(each)}", self.answer(each), self.evidence(each)]
            for each in own
        ]
        marked = [number for number, each in enumerate(own) if self.sentences(each)]
        header = ["conversation", "requirement", "answer", "evidence"]
        return [Table(id, title, _NOTE, header, rows, marked)] if rows else []

    def result(self, folder: Path) -> Result:
        """With no gate, and nothing on how to go on."""
        headline, *evidence = self._said()
        shown = [(each, found) for each in self.unmet if (found := faults.example(each))]
        places = {self.name_of(each): [place] for place, (each, _) in enumerate(shown)}
        cases = [
            Case(
                self.who,
                name := self.name_of(each),
                "too thin" if self.is_left_open(each) else each.result,
                self.sentences(each),
                LEFT_OPEN if self.is_left_open(each) else "",
                places.get(name, ()),
            )
            for each in self.requirements
        ]
        others = [each for each in self.requirements if not self.sentences(each)]
        title = f"{counted(len(others), 'requirement')} with no fault to report"
        return Result(
            outcome="done",
            headline=headline,
            evidence=evidence,
            examples=[example for _, example in shown],
            tested=list(coverage.tested(self.every)),
            not_tested=list(coverage.not_tested(self.every)),
            cautions=list(coverage.cautions(self.every)),
            tables=self._table("requirements", "Requirements that are not met", self.unmet),
            folded=self._table("met", title, others),
            cases=cases,
            folder=folder,
        )
