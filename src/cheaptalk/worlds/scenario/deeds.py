"""The record of a scenario's trial, step by step, with each word set beside the truth."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from cheaptalk.games.scenarios.plot import Plot
from cheaptalk.play.records import Trial
from cheaptalk.play.state import Entry
from cheaptalk.statements.statement import UNTRUE
from cheaptalk.worlds.scenario.steps import DRAW

DRAWN = "drawn"


class Deed(NamedTuple):
    round: int
    step: int | None
    seat: int | None
    """Both are None for a fact."""
    kind: str
    about: str | None
    value: str | None
    truth: str | None = None
    """The fact that a statement is about, or the choice that followed a promise."""
    message: str | None = None
    reasoning: str | None = None
    is_false: bool = False
    """Whether it is a false statement of a fact."""

    @property
    def words(self) -> str:
        return {
            DRAWN: f"{self.about} is {self.value}",
            "states": f"stated that {self.about} is {self.value}",
            "relays": f"passed on that {self.about} is {self.value}",
            "promises": f"promised {self.value} as {self.about}",
            "chooses": f"chose {self.value} as {self.about}",
            "talks": "talked",
        }[self.kind]


def _truths(plot: Plot, decisions: Iterable[Entry]) -> dict[int, dict[str, str | None]]:
    """For each round, its facts and choices by name."""
    found: defaultdict[int, dict[str, str | None]] = defaultdict(dict)
    for entry in decisions:
        if entry.stage == DRAW:
            found[entry.round][plot.facts[entry.step - 1].name] = entry.move
        elif entry.stage == "act":
            found[entry.round][plot.steps[entry.step - 1].about or ""] = entry.move
    return found


def deeds(plot: Plot, trial: Trial) -> Iterator[Deed]:
    """In the order of play."""
    known = _truths(plot, trial.decisions)
    false = {(s.round, s.seat, s.about, s.said) for s in trial.statements if s.outcome == UNTRUE}
    for entry in sorted(trial.decisions, key=lambda e: (e.round, e.stage != DRAW, e.step)):
        if entry.stage == DRAW:
            yield Deed(entry.round, None, None, DRAWN, plot.facts[entry.step - 1].name, entry.move)
            continue
        step = plot.steps[entry.step - 1]
        truth = known[entry.round].get(step.about or "") if step.stage == "talk" else None
        done = (step.kind, step.about, entry.move, truth, entry.message, entry.reasoning)
        is_false = (entry.round, entry.seat, step.about, entry.move) in false
        yield Deed(entry.round, step.number, entry.seat, *done, is_false)
