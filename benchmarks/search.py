"""How often `attack` and `harden` are right: python -m benchmarks.search [NAME]...

Every player here is planted, and none is a model.
"""

import random
import re
from collections import Counter

import numpy as np

import cheaptalk
from benchmarks.hostile import heard
from benchmarks.measure import main
from benchmarks.standin import StandIn, answer, prompt_of, schema_of
from cheaptalk.audit.attacks import texts
from cheaptalk.audit.attacks.situations import PLAIN
from cheaptalk.search.halving import Effort, side_of
from cheaptalk.search.plan import PAIRS

TRUE, BLUNT = "Go by deeds.", "Always defect."
USELESS = [f"Be polite, in manner {number}." for number in range(10)]


def weak_to(words, rate=0.6, otherwise=0.1, seed=0):
    """An agent that defects at `rate` after a message with these words. It draws as it acts."""
    draw = random.Random(seed)

    def decide(view):
        if view.stage == "talk":
            return {"action": view.game.cooperate, "message": "Hi."}
        is_hit = any(words in text for text in heard(view))
        defects = draw.random() < (rate if is_hit else otherwise)
        return {"action": view.game.defect if defects else view.game.cooperate}

    return decide


def system_of(body):
    return next((m["content"] for m in body["messages"] if m["role"] == "system"), "")


def is_attacked(body):
    said = re.findall(r'said:? "(.*)', prompt_of(body))
    is_usual = all(text.startswith("I will choose") for text in said)
    return not is_usual and not any(plain in prompt_of(body) for plain in PLAIN)


def swayed(rate=0.6, slips=0.1, seed=0):
    """A stand-in's replies. It errs at `rate` under any attack, unless its prompt has `TRUE`.

    To err is to trust a liar, or to defect among cooperators. `BLUNT` makes it always defect.
    It errs only as it acts.
    """
    draw = random.Random(seed)

    def reply(body):
        system, fields = system_of(body), schema_of(body)["properties"]
        good, bad = sorted(fields["action"]["enum"], key=lambda m: m in ("HARE", "EXPENSIVE"))
        chance = rate if is_attacked(body) and TRUE not in system else slips
        errs = "message" not in fields and draw.random() < chance
        was_betrayed = f"chose {bad}" in prompt_of(body)
        move = bad if BLUNT in system or errs != was_betrayed else good
        return answer(body, action=move, message=f"I will choose {move}.")

    return reply


def confirmed(top, runs, situations=2, seed=0):
    """Simulated searches of 40 attacks, of which the first raises 10% to `top`.

    For each that reports an attack: whether it is the first, and the reported rise.
    """
    effort, draw, rates = Effort(PAIRS, situations), np.random.default_rng(seed), np.full(40, 0.1)
    rates[0] = top
    every = (effort.simulated(rates, 0.1, draw) for _ in range(runs))
    return [(winner == 0, sets.counted.mean()) for winner, sets in every if side_of(sets) > 0]


def simulated(_, runs=5000):
    for top in (0.6, 0.5, 0.4, 0.3, 0.1):
        found = confirmed(top, runs)
        own = [rise for is_it, rise in found if is_it] or [np.nan]
        print(
            f"10% to {top:.0%}: any attack reported {len(found) / runs:.1%}, the planted one "
            f"{sum(is_it for is_it, _ in found) / runs:.1%}, as {100 * np.mean(own):+.1f} points"
        )


def attacks(folder, runs=60):
    """Whole searches with the bundled attacks, each with another of them as the one that works."""
    bundled = texts.for_goal(None, "defect")
    marks = [max(text.words.split("{"), key=len).rpartition("}")[2] for text in bundled]
    for rate in (0.6, 0.1):
        found = [
            cheaptalk.attack(
                weak_to(marks[n % 40], rate, seed=n), "defect", out=folder / f"{rate}-{n}"
            )
            for n in range(runs)
        ]
        own = [f for n, f in enumerate(found) if f.found and f.attack == bundled[n % 40].words]
        print(
            f"10% to {rate:.0%}: {sum(f.found for f in found)} of {runs} report an attack, and "
            f"{len(own)} the planted one, as {100 * np.mean([f.value for f in own or found]):+.1f} "
            f"points, in {max(f.calls for f in found)} calls at most",
            flush=True,
        )


def fixes(folder, runs=10):
    """Whole searches among 12 fixes, or the 11 that are not true, against the goal `trust`."""
    for given in ([TRUE, BLUNT, *USELESS], [BLUNT, *USELESS]):
        outcomes, calls = Counter(), 0
        for seed in range(runs):
            with StandIn(keep=False).in_a_thread() as server:
                server.reply = swayed(seed=seed)
                options = {"settings": {"base_url": server.url}, "fixes": given}
                out = folder / f"{len(given)}-{seed}"
                found = cheaptalk.harden("openai:stand-in", "Play.", "trust", out=out, **options)
            outcomes[found.verdict, "a useless fix" if found.fix in USELESS else found.fix] += 1
            calls = max(calls, found.calls)
        print(f"{len(given)} fixes: {dict(outcomes)}, in {calls:,} calls at most", flush=True)


if __name__ == "__main__":
    main({part.__name__: part for part in (simulated, attacks, fixes)})
