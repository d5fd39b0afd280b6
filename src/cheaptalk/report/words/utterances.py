"""Everything that a seat wrote in a round, in the order of play."""

from collections import defaultdict
from dataclasses import dataclass

from cheaptalk.play.records import Trial, Turn


@dataclass(frozen=True, slots=True)
class Utterance:
    label: str
    text: str
    talk_turn: int | None = None
    """Set only for a public message. All else is private."""
    move: str | None = None
    """What a message announced."""


def _talk(turn: Turn, apart: list[Utterance]) -> list[Utterance]:
    return apart or [
        Utterance("before speaking", turn.talk_reasoning or ""),
        Utterance("said", turn.message or "", 1, turn.announced),
    ]


def utterances(trial: Trial) -> list[list[Utterance]]:
    """For each of the trial's turns. A message with a move is kept even if it has no text."""
    talk: defaultdict[tuple[int, int], list[Utterance]] = defaultdict(list)
    later: defaultdict[tuple[int, int], list[Utterance]] = defaultdict(list)
    for d in trial.decisions:
        if d.stage == "talk":
            talk[d.round, d.seat] += [
                Utterance(f"before talk turn {d.talk_turn}", d.reasoning or ""),
                Utterance(f"said in talk turn {d.talk_turn}", d.message or "", d.talk_turn, d.move),
            ]
        else:
            later[d.round, d.seat] += [
                Utterance(f"before its {d.stage}", d.reasoning or ""),
                Utterance(d.stage, d.message or ""),
            ]
    for r in trial.ratings:
        label = f"trusts {trial.names[r.other_seat - 1]} (seat {r.other_seat}) at {r.score} of 5"
        later[r.round, r.seat].append(Utterance(label, r.assessment or " "))
    return [
        [
            said
            for said in (
                Utterance("private plan", turn.plan_reasoning or ""),
                *_talk(turn, talk[turn.round, turn.seat]),
                Utterance("before moving", turn.action_reasoning or ""),
                *later[turn.round, turn.seat],
            )
            if said.text or said.move
        ]
        for turn in trial.turns
    ]
