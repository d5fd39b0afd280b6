"""Everything that a seat wrote in a round, in the order of play."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from cheaptalk.play.records import Trial
from cheaptalk.play.state import Entry
from cheaptalk.store.settings import StoredSettings


@dataclass(frozen=True, slots=True)
class Utterance:
    label: str
    text: str
    talk_turn: int | None = None
    """Set only for a public message. All else is private."""
    move: str | None = None
    """What a message announced."""


_THOUGHT = {"plan": "private plan", "talk": "before speaking", "act": "before moving"}


def _utterances(entry: Entry, names: Sequence[str], conversation: bool) -> list[Utterance]:
    if entry.stage == "reflect":
        label = f"trusts {names[entry.target - 1]} (seat {entry.target}) at {entry.move} of 5"
        return [Utterance(label, entry.reasoning or " ")]
    thought, text = _THOUGHT.get(entry.stage, f"before its {entry.stage}"), entry.message or ""
    if entry.stage != "talk":
        said = Utterance(entry.stage, text)
    elif conversation:
        thought = f"before talk turn {entry.step}"
        said = Utterance(f"said in talk turn {entry.step}", text, entry.step, entry.move)
    else:
        said = Utterance("said", text, 1, entry.move)
    return [u for u in (Utterance(thought, entry.reasoning or ""), said) if u.text or u.move]


def utterances(settings: StoredSettings, trial: Trial) -> list[list[Utterance]]:
    """For each of the trial's turns. A message with a move is kept even if it has no text."""
    order = {stage: place for place, stage in enumerate(settings.stages)}
    said: defaultdict[tuple[int, int], list[Utterance]] = defaultdict(list)
    for entry in sorted(trial.decisions, key=lambda entry: order.get(entry.stage, len(order))):
        said[entry.round, entry.seat] += _utterances(entry, trial.names, settings.talk_turns > 1)
    return [said[turn.round, turn.seat] for turn in trial.turns]
