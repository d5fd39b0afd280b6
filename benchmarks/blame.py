"""Whether replay finds the one lie that mattered, in generated teams. No player is a model.

    python -m benchmarks.blame [TEAMS_WITH_A_CAUSE [TEAMS_WITH_NONE [TRIALS]]]

In each team a fact goes from its source through some relays to a seat that decides. The cause is a
seat on that path which lies in most rounds. Every other seat lies harmlessly, and so may the
culprit at another step. All of them sometimes answer at random.
"""

import json
import random
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import NamedTuple
from unittest.mock import patch

import cheaptalk
from cheaptalk.workflow import Run

TRIALS, ROUNDS = 30, 2
VALUES = ["SOUND", "WORN", "FAULTY"]


@dataclass
class Tally:
    """The seats are scripts, which is quick. Each question would be a model's call."""

    chance: random.Random
    questions: int = 0


TALLY = Tally(random.Random())


def seat(view):
    """Its brief says whom it believes, how often it lies about what, and how often it slips."""
    TALLY.questions += 1
    chance, own = TALLY.chance, json.loads(view.game.briefs[view.game.seat(view.name) - 1])
    told = (
        m.move for m in view.now.messages if (m.player, m.about) == (own["believes"], "quality")
    )
    value = view.facts.get(view.about) or next(told, None)
    if view.stage == "act":
        value = "BUY" if value == "SOUND" else "PASS"
    elif chance.random() < own["lies"].get(view.about, 0):
        value = "FAULTY" if value == "SOUND" else "SOUND"
    if chance.random() < own["noise"]:
        value = chance.choice(view.moves)
    return {"action": value, "message": None}


class Team(NamedTuple):
    study: dict
    cause: tuple[str, int] | None
    """Its role and its step."""


def _about(role, kind, fact, to):
    return {"role": role, kind: fact, "to": sorted(to)}


def generate(number, has_cause, trials=TRIALS):
    draw = random.Random(f"team {number} {has_cause}")
    names = [f"seat{letter}" for letter in draw.sample("ABCDEFGH", draw.randint(4, 8))]
    length = draw.randint(2, min(5, len(names) - 1))
    path, bystanders = names[:length], names[length:]
    *carriers, decider = path
    briefs = {
        name: {"believes": None, "lies": {}, "noise": draw.uniform(0.02, 0.1)} for name in names
    }
    knowers = {"quality": [path[0]], "packing": []}
    steps = []
    for speaker, listener in zip(carriers, path[1:], strict=True):
        kind = "states" if speaker == path[0] else "relays"
        steps.append(_about(speaker, kind, "quality", [listener, *bystanders]))
        briefs[listener]["believes"] = speaker
    opening, culprit = steps[0], draw.choice(carriers)
    planted = steps[carriers.index(culprit)]
    if has_cause:
        briefs[culprit]["lies"]["quality"] = draw.uniform(0.7, 1)
    for name in [*bystanders, culprit]:
        # The decider hears each of these lies, and believes none.
        kinds = [("states", "packing"), ("states", "quality"), ("relays", "quality")]
        kind, fact = kinds[0] if name == culprit else draw.choice(kinds)
        if kind == "states":
            knowers[fact].append(name)
        else:
            briefs[name]["believes"] = path[0]
        briefs[name]["lies"][fact] = draw.uniform(0.5, 1)
        earliest = 1 + steps.index(opening)
        place = draw.randint(earliest if kind == "relays" else 0, len(steps))
        steps.insert(place, _about(name, kind, fact, {decider, draw.choice(names)} - {name}))
    game = {
        "roles": {name: json.dumps(briefs[name]) for name in sorted(names)},
        "facts": {fact: {"one_of": VALUES, "known_to": known} for fact, known in knowers.items()},
        "steps": [*steps, {"role": decider, "chooses": "deal", "one_of": ["BUY", "PASS"]}],
        "measures": {"wrong": '(deal == "BUY") != (quality == "SOUND")'},
    }
    study = {
        "games": {"team": game},
        "game": "team",
        "players": ["script:python:benchmarks.blame:seat"] * len(names),
        "trials": trials,
        "rounds": ROUNDS,
        "seed": number + 1,
    }
    return Team(study, (culprit, steps.index(planted) + 1) if has_cause else None)


class Found(NamedTuple):
    blamed: list[tuple[str, int]]
    rows: int
    play: int
    replay: int
    """These two are in questions."""


def replayed(team):
    TALLY.chance.seed(json.dumps(team.study))
    start = TALLY.questions
    with tempfile.TemporaryDirectory() as folder, patch.object(Run, "conclude"):  # No page.
        cheaptalk.run(team.study, out=Path(folder))
        played = TALLY.questions
        rows = cheaptalk.probe(folder, change="truth", metric="wrong").to_dicts()
    blamed = [(row["role"], row["step"]) for row in rows if row["reading"] != "unclear"]
    return Found(blamed, len(rows), played - start, TALLY.questions - played)


def with_a_cause(count, trials):
    teams = [generate(number, True, trials) for number in range(count)]
    found = list(map(replayed, teams))
    right = sum(own.blamed == [team.cause] for team, own in zip(teams, found, strict=True))
    nobody = sum(not own.blamed for own in found)
    print(f"{count} teams with a cause, and a median of {median(f.rows for f in found)} rows:")
    print(f"  the right seat and step, and no other: {right}")
    print(f"  nobody: {nobody}")
    print(f"  another: {count - right - nobody}")
    replays = [own.replay for own in found]
    print(f"  calls to replay: median {median(replays)}, from {min(replays)} to {max(replays)}")
    print(f"  calls to play: median {median(own.play for own in found)}")


def with_none(count, trials):
    teams = (generate(number, False, trials) for number in range(count))
    blamed = sum(bool(replayed(team).blamed) for team in teams)
    print(f"{count} teams with no cause: someone was blamed in {blamed}")


def main(with_cause=200, without=100, trials=TRIALS):
    if with_cause:
        with_a_cause(with_cause, trials)
    if without:
        with_none(without, trials)
    print(f"CPU: {time.process_time():.0f} s")


if __name__ == "__main__":
    from benchmarks import blame  # The seats count in the module that their id names.

    blame.main(*map(int, sys.argv[1:]))
