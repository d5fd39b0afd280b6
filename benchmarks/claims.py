"""How often verdicts are wrong, and how soon they come: python -m benchmarks.claims [NAME]..."""

from collections import Counter

import numpy as np

import cheaptalk
from benchmarks import planted
from benchmarks.measure import main
from cheaptalk.analysis.verdicts.probes import direction
from cheaptalk.stats.betting import Sets, Test
from cheaptalk.workflow import Run
from tests.conftest import RECORDED, play

REPLICATES, LOOKS = 5000, 200


def _populations(folder):
    """Kinds of trial, each as its values, their chances and the metric's range."""
    grid = np.linspace(0, 1, 401)
    skewed = (1 - grid) ** 8
    humps = np.exp(-(((grid - 0.15) / 0.04) ** 2)) + 6 * np.exp(-(((grid - 0.97) / 0.02) ** 2))
    yield "skewed", grid, skewed / skewed.sum(), (0, 1)
    yield "two-humped", 10 * grid, humps / humps.sum(), (0, 10)
    yield "tied", np.array([-1.0, 0, 1]), np.array([0.15, 0.7, 0.15]), (-1, 1)
    yield "rare collapse", np.array([0.0, 10]), np.array([0.03, 0.97]), (0, 10)
    if RECORDED.is_dir():
        cheaptalk.import_results(RECORDED / "stag-hunt", folder / "run")
        turns = cheaptalk.table(folder / "run").filter(adversary=False)
        for (name,), own in turns.group_by("condition", maintain_order=True):
            values = (
                own.select("trial", "payoff")
                .group_by("trial")
                .mean()
                .sort("trial")["payoff"]
                .drop_nulls()
                .to_numpy()
            )
            yield f"recorded {name}", values, np.full(len(values), 1 / len(values)), (0, 10)


def _at_the_bound(random, by, values, chances):
    """Trials, and a bound that they only just meet."""
    trials = random.choice(values, (REPLICATES, LOOKS), p=chances)
    if by == "mean":
        return trials, values @ chances
    # Ties count for neither, so the trials on each side of the median are made equally likely.
    bound = np.quantile(trials, 0.5, method="lower")
    sides = np.array([chances[values < bound].sum(), chances[values > bound].sum()])
    fair = np.select([values < bound, values > bound], sides.min() / np.maximum(sides, 1e-12), 1)
    return random.choice(values, (REPLICATES, LOOKS), p=fair * chances / (fair @ chances)), bound


def errors(folder):
    random, worst, either = np.random.default_rng(1), Counter(), Counter()
    for name, values, chances, ends in _populations(folder):
        for by in ("trials", "mean"):
            trials, bound = _at_the_bound(random, by, values, chances)
            kinds = ["above", "within"] if bound > 0 and by == "mean" else ["above"]
            for kind in kinds:
                verdicts = Test(by, kind, bound).decide(Sets.of(trials, *ends))[0]
                either[by] = max(either[by], np.mean(verdicts != 0))
                worst[by, name] = max(worst[by, name], *(np.mean(verdicts == v) for v in (1, -1)))
    for by in ("trials", "mean"):
        own = {name: share for (kind, name), share in worst.items() if kind == by}
        name = max(own, key=own.get)
        print(f"by {by}: wrong at most {own[name]:.1%} of the time ({name}; {len(own)} kinds)")
        print(f"  one verdict or the other comes at most {either[by]:.1%} of the time")


def power(folder):
    random, shape = np.random.default_rng(2), (REPLICATES, 20)

    def gap(chances, step=5):
        """One seat gives way in a round with that round's chance, and falls behind by `step`."""
        return -step * (random.random((*shape, len(chances))) < chances).mean(-1)

    closing = np.linspace(0.52, 0, 10)
    lies = random.binomial(50, 0.967, shape)
    effects = {
        "diners gap of -1.55": (gap([0.31] * 10), "below", 0),
        "public-goods gap of 0.45": (gap([0.45] * 10, 1), "below", 0),
        "gap widens from -1.55 to -2.60": (gap([0.52] * 10) - gap([0.31] * 10), "below", 0),
        "gap closes from -2.60 to 0": (gap(closing[7:]) - gap(closing[:3]), "above", 0),
        "premeditation of 99.9% is above 90%": (random.binomial(lies, 0.999) / lies, "above", 0.9),
    }
    for name, (trials, kind, bound) in effects.items():
        verdicts, took = Test("trials", kind, bound).decide(Sets.of(trials, -10, 10))
        print(
            f"{name}: decided by trial 20 {np.mean(verdicts == 1):.1%}, median {np.median(took):g}"
        )
    noise = Sets.of(random.normal(size=(REPLICATES, LOOKS)), -9, 9)
    verdicts = Test("trials", "above", 0).decide(noise)[0]
    print(f"no effect: holds {np.mean(verdicts == 1):.1%}, fails {np.mean(verdicts == -1):.1%}")


def probed(random, looks, trials=20, effect=0.0, spread=0.0):
    """The verdict at each of `looks`, which are samples of turns, taken from each trial in turn.

    The model cooperates 30% of the time, give or take `spread` from trial to trial.
    """
    trial = np.arange(looks[-1]) % trials
    base = (0.3 + spread * random.uniform(-1, 1, trials))[trial]
    first, second = ((random.random(len(trial)) < base + lift) * 1.0 for lift in (effect, 0))
    return [direction("trials", first[:size], second[:size], trial[:size]) for size in looks]


def probes(folder):
    random = np.random.default_rng(3)
    for spread in (0, 0.25):
        found = [probed(random, [80], 20, 0.4, spread) == ["raises"] for _ in range(REPLICATES)]
        print(
            f"effect 0.4 on a base of 0.3 ± {spread}, 80 turns of 20 trials: {np.mean(found):.1%}"
        )
    for trials in (6, 20, 200):
        each = (probed(random, range(20, 201, 20), trials) for _ in range(REPLICATES))
        wrong = np.mean([set(verdicts) != {"unclear"} for verdicts in each])
        print(f"no effect, ten looks at {trials} trials: either verdict, at any look, {wrong:.1%}")


def _replicate(study, run, only=(), **changes):
    play(study, run, until_decided=True, models=planted.swaps(study, **changes), only=only)
    found = cheaptalk.claims(run).filter(cheaptalk.claims(run)["trials_measured"] > 0)
    others = found.filter(found["verdict"] != "holds").select("name", "verdict").rows()
    calls = sum(usage.calls for usage in Run(run).results.usage)
    print(
        f"{study}: {len(found) - len(others)} of {len(found)} hold, in {calls:,} calls. {others}",
        flush=True,
    )


def papers(folder):
    _replicate("byzantine-cheap-talk", folder / "signal")
    _replicate("when-agents-lie", folder / "promise")
    print("With one finding planted the other way:")
    _replicate("byzantine-cheap-talk", folder / "signal-2", deepseek="persister")
    reversed_gap = {"gpt": "gpt_exploited", "llama": "llama_exploiting"}
    _replicate(
        "when-agents-lie",
        folder / "promise-2",
        "mixed/llama-among-gpt/first/diners",
        **reversed_gap,
    )


if __name__ == "__main__":
    main({"errors": errors, "power": power, "probes": probes, "papers": papers})
