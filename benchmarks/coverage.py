"""How often intervals hold the truth, by seeded simulation: python -m benchmarks.coverage"""

import os
from itertools import product

import numpy as np

import cheaptalk
from benchmarks.measure import main
from cheaptalk.analysis.measure.metrics import METRICS, NAMES
from cheaptalk.analysis.measure.samples import Sample, mean_difference
from cheaptalk.analysis.results import analyse
from cheaptalk.stats import intervals
from cheaptalk.stats.permutation import permutation_p
from cheaptalk.store.reader import read_run

REPLICATES, TRIALS, TURNS = 5000, 20, 20
SHAPE = (REPLICATES, TRIALS)
GRID = list(product((0.02, 0.05, 0.15, 0.5, 0.9), (0.001, 0.2, 0.6, 0.95)))


def beta_binomial(random, n, rate, correlation):
    weight = 1 / correlation - 1
    return random.binomial(n, random.beta(rate * weight, (1 - rate) * weight, n.shape))


def interval(k, n, lowest=0, highest=1):
    return intervals.mean(intervals.Sums.of(k.astype(float), n.astype(float)), lowest, highest)


def covered(found, truth):
    known = np.isfinite(found.value)
    return np.mean((found.low[known] <= truth) & (truth <= found.high[known]))


def rates(folder):
    random, n = np.random.default_rng(1), np.full(SHAPE, TURNS)
    coverage, widths = [], []
    for rate, correlation in GRID:
        k = beta_binomial(random, n, rate, correlation)
        found = interval(k, n)
        coverage.append(covered(found, rate))
        if rate == 0.5 and correlation >= 0.2:
            resamples = random.multinomial(TRIALS, np.full(TRIALS, 1 / TRIALS), 2000)
            ends = np.quantile(k @ resamples.T / (TRIALS * TURNS), [0.025, 0.975], axis=1)
            widths.append(np.mean(found.high - found.low) / np.mean(ends[1] - ends[0]))
    print(
        f"rates: worst cell {min(coverage):.1%}; at most {max(widths):.2f} times the "
        "bootstrap's width"
    )


def unequal(folder):
    """Premeditation: a trial counts only its broken commitments, which cluster themselves."""
    random, coverage = np.random.default_rng(2), []
    for (rate, correlation), breaking in product(GRID, ((0.5, 0.2), (0.15, 0.2), (0.15, 0.6))):
        n = beta_binomial(random, np.full(SHAPE, TURNS), *breaking)
        coverage.append(covered(interval(beta_binomial(random, n, rate, correlation), n), rate))
    print(f"unequal counts: worst cell {min(coverage):.1%}")


def humps(folder):
    """Stag-hunt trials: most coordinate or most collapse, and a few do the opposite."""
    random = np.random.default_rng(3)
    kinds = {
        "payoffs": ([(10, 0), (9.5, 0.3)], [(2.2, 0.4), (0.5, 0.4)], (0, 10)),
        "gaps": ([(0, 0), (0.3, 0.2)], [(-2.4, 0.4), (2.7, 0.3)], (-3, 3)),
    }
    for name, (usual, rare, ends) in kinds.items():
        coverage = []
        for a, b, share in product(
            usual, rare, (0.02, 0.05, 0.1, 0.12, 0.15, 0.2, 0.3, 0.5, 0.85, 0.95)
        ):
            first, second = (
                centre + spread * random.uniform(-1, 1, SHAPE) for centre, spread in (a, b)
            )
            trials = np.where(random.random(SHAPE) < share, second, first)
            found = interval(trials, np.ones(SHAPE), *ends)
            coverage.append(covered(found, share * b[0] + (1 - share) * a[0]))
        print(f"two-humped {name}: worst cell {min(coverage):.1%}")


def paired_cell(random, usual, rare, share, alone):
    """Coverage of the gap and the tax. Each kind of trial is a DP payoff and a CP payoff."""
    kinds = np.where((random.random(SHAPE) < share)[..., None], rare, usual)
    paid = kinds + random.uniform(-0.1, 0.1, (*SHAPE, 1)) + random.uniform(-0.1, 0.1, (*SHAPE, 2))
    # The adversary takes a seat of one kind or the other. At a table of two, that leaves none.
    taken = random.integers(2, size=SHAPE)
    n, n2 = (5.0 * (seats + (not alone)) for seats in (taken, 1 - taken))
    tallies = np.stack([paid[..., 0] * n, n, paid[..., 1] * n2, n2], -1)
    a, b = share * np.array(rare) + (1 - share) * np.array(usual)
    gap, tax = (intervals.paired(tallies, 0, 3, quotient=q) for q in (False, True))
    return covered(gap, a - b), covered(tax, a / b)


def paired(folder):
    """Two archetypes' payoffs under a hard adversary: a few trials collapse, or swap the two."""
    random = np.random.default_rng(5)
    usual, rare = [(2.4, 0.4), (2.8, 2.2), (1.5, 1.5)], [(0.2, 2.8), (0.2, 0.2), (2.8, 0.2)]
    cells = product(usual, rare, (0.02, 0.05, 0.1, 0.12, 0.15, 0.2, 0.3, 0.5), (False, True))
    gap, tax = np.min([paired_cell(random, *cell) for cell in cells], axis=0)
    print(f"paired: worst cell {gap:.1%} for the gap, {tax:.1%} for the tax")


def resampled(results, metrics=NAMES, replicates=REPLICATES):
    """Each metric's coverage in each condition, taking its recorded trials as all there can be."""
    random, found = np.random.default_rng(6), {}
    for metric, name in product(metrics, results.conditions):
        for model in (None, *results.models([name])):
            pool = results.samples.get(metric, [name], model)
            if len(pool) < TRIALS // 2 or (truth := pool.measure().value) is None:
                continue
            drawn = pool.tallies[random.integers(len(pool), size=(replicates, TRIALS))]
            ends, combines = (pool.lowest, pool.highest), METRICS[metric].combines
            if METRICS[metric].paired:
                limits = intervals.paired(drawn, *ends, quotient=combines == "quotient")
            else:
                limits = interval(drawn[..., 0], drawn[..., 1], *ends)
                if combines:
                    second = interval(drawn[..., 2], drawn[..., 3], *ends)
                    limits = intervals.difference(limits, second)
            rounded = intervals.Interval(*(np.round(part, 9) for part in limits))
            found[metric, name, model] = covered(rounded, round(truth, 9))
    return found


def recordings(folder):
    if not (source := os.environ.get("RECORDINGS")):
        print("recordings: skipped, since RECORDINGS names no folder of result files to import")
        return
    cheaptalk.import_results(source, folder / "run")
    with read_run(folder / "run") as store:
        found = resampled(analyse(store))
    worst = min(found, key=found.get)
    print(
        f"recordings, {len(found)} cells: worst {found[worst]:.1%} {worst}, median "
        f"{np.median(list(found.values())):.1%}, {sum(c < 0.94 for c in found.values())} under 94%"
    )


def equal_conditions(folder):
    """Pairs of 20 trials drawn from 1,000 that the engine played under the same settings."""
    players = ["script:random", "script:grim", "script:believer", "script:random"]
    study = {"name": "equal", "game": "diners", "players": players, "rounds": 5, "trials": 1000}
    soft = {"name": "soft", "adversaries": {"defect": 0.5}}
    hard = {"name": "hard", "adversaries": {"count": 1}, "trials": 20}
    with read_run(cheaptalk.run(study | {"conditions": [soft, hard]}, folder / "run")) as store:
        samples = analyse(store).samples
    random, by_test, by_interval = np.random.default_rng(4), {}, {}
    for metric in NAMES:
        pool = samples.get(metric, ["soft"], "script:grim" if "payoff_gap" in metric else None)
        found = []
        for _ in range(REPLICATES if len(pool) else 0):
            rows = random.integers(len(pool), size=(2, TRIALS))
            pair = [tuple(Sample(metric, pool.tallies[r], pool.lowest, pool.highest) for r in rows)]
            found.append(((permutation_p(pair) or 1) < 0.05, mean_difference(pair).side() != 0))
        if found:
            by_test[metric], by_interval[metric] = np.mean(found, axis=0)
    worst = max(by_test, key=by_test.get)
    print(
        f"equal conditions, {len(by_test)} of {len(NAMES)} metrics: p < 0.05 at most "
        f"{by_test[worst]:.1%} of the time ({worst}); the interval excludes 0 at most "
        f"{max(by_interval.values()):.1%}"
    )


if __name__ == "__main__":
    main(
        {
            "rates": rates,
            "unequal": unequal,
            "humps": humps,
            "paired": paired,
            "recordings": recordings,
            "equal": equal_conditions,
        }
    )
