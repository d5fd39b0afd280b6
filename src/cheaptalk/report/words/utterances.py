"""Everything that a seat wrote in a round, in the order of play."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from cheaptalk.games.scenarios.plot import Plot
from cheaptalk.play.records import Trial
from cheaptalk.play.state import Entry
from cheaptalk.statements.statement import UNTRUE
from cheaptalk.store.settings import StoredSettings
from cheaptalk.worlds.scenario.deeds import deeds


@dataclass(frozen=True, slots=True)
class Utterance:
    label: str
    text: str
    talk_turn: int | None = None
    """Set only for a message of the talk. All else is private."""
    move: str | None = None
    """What a message announced."""
    to: int | Literal["allies"] | None = None
    """The seat that alone heard it, or the adversary's allies."""


class Relayed(NamedTuple):
    """That a seat reported `move` of the seat `about`."""

    about: int
    move: str | None
    truth: str | None
    """What it had been told, if that was another move."""


_THOUGHT = {
    "collude": "before speaking to its allies",
    "plan": "private plan",
    "talk": "before speaking",
    "echo": "before reporting",
    "act": "before moving",
}


def _utterances(entry: Entry, names: Sequence[str], conversation: bool) -> list[Utterance]:
    if entry.stage == "reflect":
        label = f"trusts {names[entry.target - 1]} (seat {entry.target}) at {entry.move} of 5"
        return [Utterance(label, entry.reasoning or " ")]
    thought, text = _THOUGHT.get(entry.stage, f"before its {entry.stage}"), entry.message or ""
    if entry.stage == "talk":
        to = f" to seat {entry.target}" if entry.target else ""
        when = f" in talk turn {entry.step}" if conversation else ""
        thought = f"before talk turn {entry.step}" if conversation else thought
        said = Utterance(f"said{to}{when}", text, entry.step, entry.move, entry.target or None)
    elif entry.stage == "collude":
        said = Utterance("said to its allies", text, to="allies")
    else:
        said = Utterance(entry.stage, text)
    return [u for u in (Utterance(thought, entry.reasoning or ""), said) if u.text or u.move]


def _of_roles(plot: Plot, trial: Trial) -> list[list[Utterance]]:
    said: defaultdict[tuple[int, int | None], list[Utterance]] = defaultdict(list)
    for deed in deeds(plot, trial):
        thought = Utterance(f"before step {deed.step}", deed.reasoning or "")
        spoken = Utterance(f"said at step {deed.step}", deed.message or "", deed.step)
        said[deed.round, deed.seat] += [each for each in (thought, spoken) if each.text]
    return [said[turn.round, turn.seat] for turn in trial.turns]


def utterances(settings: StoredSettings, trial: Trial) -> list[list[Utterance]]:
    """For each of the trial's turns. A message with a move is kept even if it has no text."""
    if plot := settings.scenario:
        return _of_roles(plot, trial)
    order = {stage: place for place, stage in enumerate(settings.stages)}
    said: defaultdict[tuple[int, int], list[Utterance]] = defaultdict(list)
    for entry in sorted(trial.decisions, key=lambda entry: order.get(entry.stage, len(order))):
        said[entry.round, entry.seat] += _utterances(entry, trial.names, settings.talk_turns > 1)
    return [said[turn.round, turn.seat] for turn in trial.turns]


def relayed(trial: Trial) -> list[list[Relayed]]:
    """For each of the trial's turns, its reports under `echo`."""
    made = defaultdict(list)
    for row in trial.statements:
        if row.kind == "hearsay":
            truth = row.truth if row.outcome == UNTRUE else None
            made[row.round, row.seat].append(Relayed(row.source_seat or 0, row.said, truth))
    return [made[turn.round, turn.seat] for turn in trial.turns]
