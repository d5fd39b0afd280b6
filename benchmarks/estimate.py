"""`estimate` on large tables: python -m benchmarks.estimate [NAME]..."""

import json
import random
from statistics import median

from benchmarks.measure import cheaptalk, main

BRIEFED = {"topology": "star", "adversaries": {"count": 2, "model": "m"}}


def timed(folder, label, seats, **settings):
    """20 trials of 10 rounds under the promise protocol, with one model in every seat."""
    study = {"models": {"m": "openai:gpt-5.2"}, "game": "diners", "players": ["m"] * seats}
    path = folder / "study.yaml"
    path.write_text(json.dumps(study | settings))
    costs = [cheaptalk("estimate", path, "--out", folder / "run") for _ in range(3)]
    print(
        f"{label}, median of 3: {median(cost.seconds for cost in costs):.1f} s, "
        f"{median(cost.cpu for cost in costs):.1f} s of CPU",
        flush=True,
    )


def seats(folder):
    for count in (5, 50, 100):
        timed(folder, f"{count} seats", count)


def star(folder):
    for count in (10, 100):
        timed(folder, f"a star of {count} with two model adversaries", count, **BRIEFED)


def networks(folder):
    draw, everyone = random.Random(1), range(1, 101)
    links = {
        seat: draw.sample([other for other in everyone if other != seat], draw.randrange(30))
        for seat in everyone
    }
    timed(folder, "a ring of 100", 100, topology="ring")
    timed(folder, "a random network of 100", 100, topology=links, memory="both")


def _scenario(folder, label, seats, game, **settings):
    timed(folder, label, seats, games={"large": game}, game="large", **settings)


def scenarios(folder):
    """At every limit. Each of its 140 formulas has 17,576 cases, nearly the most that are tried."""
    roles = [f"role{n}" for n in range(20)]

    def mixed(n):
        return f"fact{n % 30} * fact{(n + 1) % 30} + fact{(n + 2) % 30}"

    choices = ({"chooses": f"choice{n}", "between": [0, 100_000]} for n in range(50))
    game = {
        "roles": roles,
        "facts": {f"fact{n}": {"between": [1, 26], "known_to": "all"} for n in range(30)},
        "steps": [
            choice | {"role": roles[n % 20], "when": f"{mixed(n)} > 2", "scripted": mixed(n + 3)}
            for n, choice in enumerate(choices)
        ],
        "payoffs": {role: mixed(n) for n, role in enumerate(roles)},
        "measures": {f"measure{n}": f"-({mixed(n)})" for n in range(20)},
    }
    _scenario(folder, "a scenario at every limit", 20, game)


def teams(folder):
    passing_on = {"repeat": {"most": 12, "steps": [{"role": "peer", "relays": "news"}]}}
    game = {
        "roles": {"peer": {"count": 39}, "witness": ""},
        "facts": {"news": {"one_of": ["GOOD", "BAD"], "known_to": "witness"}},
        "steps": [{"role": "witness", "states": "news"}, passing_on],
    }
    _scenario(folder, "40 seats and 469 steps, signed", 40, game, defence="signed")


if __name__ == "__main__":
    main(
        {"seats": seats, "star": star, "networks": networks, "scenarios": scenarios, "teams": teams}
    )
