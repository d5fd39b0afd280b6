"""How often intervals hold the truth, by seeded simulation: python -m benchmarks.coverage"""

from itertools import product

import numpy as np

import cheaptalk
from benchmarks.measure import main
from cheaptalk.analysis import intervals
from cheaptalk.analysis.metrics import NAMES
from cheaptalk.analysis.results import analyse
from cheaptalk.analysis.samples import Sample, mean_difference, permutation_p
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
    main({"rates": rates, "unequal": unequal, "humps": humps, "equal": equal_conditions})
