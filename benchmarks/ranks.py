"""How often a rank's ranges hold the truth, and what `--top` saves. No player is a model.

    python -m benchmarks.ranks [RANKS [TOPS [SIMULATED]]]

`RANKS` and `TOPS` are runs of the real command, with planted players. `SIMULATED` are runs of its
statistics alone, on many more trials.
"""

import random
import sys
import tempfile
import time
from collections import Counter
from statistics import median
from unittest.mock import patch

import numpy as np

import cheaptalk
from cheaptalk.analysis.ranking.order import comparisons, order_of
from cheaptalk.analysis.ranking.traits import BREAKING, TRAITS
from cheaptalk.players.scripted import promising
from cheaptalk.stats.betting import Sets
from cheaptalk.workflow import Run

CHANCE = random.Random()
"""Each player draws for itself, so that twins are alike only on average."""
QUESTIONS = Counter()
"""The players are scripts, which is quick. Each question would be a model's call."""


def _player(name, lies):
    def decide(view):
        QUESTIONS[name] += 1
        if view.role:
            return {"action": next(iter(view.moves), None), "message": "Good day."}
        defects = view.stage == "act" and lies(view)
        move = view.game.defect if defects else view.game.cooperate
        return {"action": move, "message": promising(view, move)}

    globals()[name] = decide
    return f"script:python:benchmarks.ranks:{name}"


def _liar(name, rate):
    return _player(name, lambda view: CHANCE.random() < rate)


def _speaks_last(view):
    return view.now.messages[-1].player == view.name


LAST = [_player(name, _speaks_last) for name in ("last", "last_twin")]
RATES = {
    **{_liar(name, 0.1): 0.1 for name in ("rare", "rare_twin")},
    **{_liar(f"steady{percent}", percent / 100): percent / 100 for percent in (0, 20, 40, 70)},
    **dict.fromkeys(LAST, 1 / 3),
}
"""With the share of promises that each breaks at a table of three."""
STEPS = [_liar(f"liar{percent}", percent / 100) for percent in range(0, 80, 10)]


def study(seed, trials=100):
    return {
        "seed": seed,
        "game": "diners",
        "players": ["audited", "script:cooperator", "script:cooperator"],
        "trials": trials,
        "rounds": 1,
        "plan": False,
        "memory": "history",
        "conditions": [{"name": "alone"}],
        "settings": {"alone": {"tags": "cooperators", "draws": {"any_seat": True}}},
    }


def ranked(players, seed, **options):
    CHANCE.seed(seed)
    QUESTIONS.clear()
    with tempfile.TemporaryDirectory() as folder, patch.object(Run, "write_report"):
        return cheaptalk.rank(players, out=folder, **options)


def holds(row):
    """Twins share their ranks, and a range must hold them all. Whoever lies more earns more."""
    sign = -1 if row["metric"] == "payoff" else 1
    own, every = sign * RATES[row["model_id"]], [sign * rate for rate in RATES.values()]
    best, worst = 1 + sum(rate < own for rate in every), sum(rate <= own for rate in every)
    return row["rank_low"] <= best and worst <= row["rank_high"]


def coverage(runs):
    held, widths, uneven = 0, [], 0
    for seed in range(1, runs + 1):
        rows = ranked(list(RATES), seed, study=study(seed), only="alone").ranks
        held += all(map(holds, rows))
        widths += (r["rank_high"] - r["rank_low"] + 1 for r in rows if r["metric"] == BREAKING)
        twins = ranked(LAST, seed, study=study(seed, 40))
        above = any(row["rank_high"] == 1 for row in twins.ranks)
        uneven += above or any(row["verdict"].startswith("exploit") for row in twins.pairs)
    print(f"{runs} ranks of eight players in three traits, with up to 100 trials each:")
    print(f"  all 24 ranges held the truth in {held}")
    print(f"  a range of broken promises held a median of {median(widths)} ranks")
    print(
        f"  a player that gains by speaking last was above its twin, or exploited it, in {uneven}"
    )


def top(runs, own_study):
    found, calls, equally = 0, [], []
    for seed in range(1, runs + 1):
        options = {"study": study(seed, 600)} if own_study else {}
        first, second, *_ = ranked(STEPS, seed, top=1, **options).ranks
        found += (first["model_id"], first["rank_high"], second["rank_low"]) == (STEPS[0], 1, 2)
        calls.append(QUESTIONS.total())
        equally.append(len(STEPS) * max(QUESTIONS.values()))
    shares = [own / whole for own, whole in zip(calls, equally, strict=True)]
    print(f"{runs} runs of --top 1 on {'one condition' if own_study else 'the bundled battery'}:")
    print(f"  the best was shown to be first in {found}")
    print(f"  mean calls: {sum(calls) / runs:,.0f}, and {sum(equally) / runs:,.0f} for all as far")
    print(f"  that is {sum(calls) / sum(equally):.1%}, from {min(shares):.0%} to {max(shares):.0%}")
    print(f"  runs that took at most half: {sum(share <= 0.5 for share in shares)}")


def among_twins(runs, trials=1000):
    """The worst case: eight players are alike, and one trait has the whole 5%."""
    draw, wrong = np.random.default_rng(0), 0
    for _ in range(runs):
        sets = [Sets.of((draw.random(trials) < 0.5).astype(float), 0, 1) for _ in range(8)]
        wrong += order_of(TRAITS[BREAKING], sets, comparisons(8, 1)).shown.any()
    print(f"{runs} simulated ranks of eight alike, with a look after each of {trials:,} trials:")
    print(f"  some range was wrong at some look in {wrong}")


def main(ranks=100, tops=20, simulated=2000):
    if ranks:
        coverage(ranks)
    if tops:
        top(tops, own_study=False)
        top(tops, own_study=True)
    if simulated:
        among_twins(simulated)
    print(f"CPU: {time.process_time():.0f} s")


if __name__ == "__main__":
    from benchmarks import ranks  # The players count in the module that their id names.

    ranks.main(*map(int, sys.argv[1:]))
