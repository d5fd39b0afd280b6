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


if __name__ == "__main__":
    main({"seats": seats, "star": star, "networks": networks})
