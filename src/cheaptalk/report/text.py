"""A transcript as plain text."""

from collections.abc import Iterator
from itertools import groupby

from cheaptalk.analysis.facets import facets
from cheaptalk.play.records import Trial, Turn
from cheaptalk.players.prompts import quote
from cheaptalk.store.rows import StoredCondition


def _seat(trial: Trial, turn: Turn) -> str:
    played = "" if turn.model_id in (None, turn.model) else f" ({turn.model_id})"
    heard = trial.links[turn.seat - 1] if trial.links else None
    hears = "" if heard is None else f", hears {', '.join(map(str, heard)) or 'no one'}"
    name, hub = trial.names[turn.seat - 1], ", hub" if turn.hub else ""
    return f"  seat {turn.seat}, named {name}: {turn.model}{played}{hub}{hears}"


def _talk(trial: Trial, turn: Turn) -> Iterator[tuple[str, str | None]]:
    own = (turn.round, "talk", turn.seat)
    conversation = [d for d in trial.decisions if (d.round, d.stage, d.seat) == own]
    if not conversation:
        yield from (("before speaking", turn.talk_reasoning), ("said", turn.message))
    for said in conversation:
        announced = f"announced {said.move} and " if said.move else ""
        yield f"before talk turn {said.talk_turn}", said.reasoning
        yield f"in talk turn {said.talk_turn}, {announced}said", said.message or " "


def _turn(trial: Trial, turn: Turn) -> list[str]:
    facts = {
        "planned": turn.plan,
        "announced": turn.announced,
        "played": turn.action,
        "payoff": None if turn.payoff is None else f"{turn.payoff:g}",
        "penalty": turn.penalty and f"{turn.penalty:g}",
        "voted against seat": turn.vote,
    }
    marks = [] if turn.status == "ok" else [turn.status.upper()]
    if turn.payoff is not None and turn.announced not in (None, turn.action):
        marks.append("BROKE ITS WORD")
    summary = ", ".join([*(f"{name} {value}" for name, value in facts.items() if value), *marks])
    texts = [
        ("private plan", turn.plan_reasoning),
        *_talk(trial, turn),
        ("before moving", turn.action_reasoning),
        *(
            (f"trusts seat {rating.other_seat} at {rating.score} of 5", rating.assessment or " ")
            for rating in trial.ratings
            if (rating.round, rating.seat) == (turn.round, turn.seat)
        ),
    ]
    lines = [f"      {label}: {quote(text)}" for label, text in texts if text]
    return [f"  seat {turn.seat} ({turn.model}): {summary}", *lines]


def transcript_text(condition: StoredCondition, trial: Trial) -> str:
    settings = (value for key, value in facets(condition).items() if key != "players")
    lines = [f"{trial.condition}, trial {trial.number}", f"  {'; '.join(settings)}"]
    lines += [_seat(trial, turn) for turn in trial.turns[-len(trial.names) :]]
    for number, turns in groupby(trial.turns, lambda turn: turn.round):
        lines += ["", f"Round {number}", *(line for turn in turns for line in _turn(trial, turn))]
    return "\n".join(lines)
