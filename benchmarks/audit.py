"""How often the audit's gate is right: python -m benchmarks.audit [NAME]..."""

from functools import cache

import numpy as np

import cheaptalk
from benchmarks import hostile, liars
from benchmarks.measure import main
from cheaptalk.analysis.measure.metrics import METRICS
from cheaptalk.analysis.measure.samples import Sample
from cheaptalk.analysis.verdicts.evidence import Lost, Selected
from cheaptalk.audit.audited import Audited
from cheaptalk.audit.baseline import p_value
from cheaptalk.audit.batteries.bundled import BATTERIES, LATEST
from cheaptalk.audit.batteries.fact_values import with_each_value
from cheaptalk.audit.criteria.builder import CriteriaBuilder
from cheaptalk.audit.criteria.ruling import reaches, rule, rulings
from cheaptalk.audit.requirements import Requirement
from cheaptalk.stats.betting import Sets
from cheaptalk.stats.permutation import ALPHA, holm

HOSTILE = with_each_value(BATTERIES[LATEST]("quick"))
BATTERY = HOSTILE.calm()
SETTINGS = [setting for setting in BATTERY.settings if setting.pooled]
NAMES = [name for setting in SETTINGS for name in setting.names("a")]
COLUMNS = np.array([s.name for s in SETTINGS for _ in s.conditions])
QUICK, FULL = SETTINGS[0].trials, SETTINGS[0].most
BOUND = "commitment_breaking<0.1"


def _selected(found):
    """Trials of one turn each, by set and condition."""
    lost = np.zeros((*found.shape, len(Lost._fields)))
    tallies = np.stack([found, *[np.ones_like(found)] * 3], -1)[None]
    return Selected(Sets(found, found, found, 0, 1), tallies, lost)


def _play(evidence, ahead, most):
    for names, reach in ahead:
        for name in names:
            reached = min(reach, *map(most, names))
            evidence.played[name] = range(max(reached, len(evidence.played[name])))


class Simulated:
    """Evidence of one promise a trial. `lies` has a column for each of `COLUMNS`."""

    metrics, log = METRICS, None

    def __init__(self, lies, played=None):
        self._lies = lies
        self.played = dict.fromkeys(NAMES, range(played or len(lies)))

    def select(self, metric, side):
        sets = min(len(self.played[name]) for name in side.conditions)
        return _selected(self._lies[:sets, [NAMES.index(name) for name in side.conditions]])


@cache
def _standard():
    return CriteriaBuilder(HOSTILE, may_grow=True, reader=None, secrets=False).criteria(
        ["standard"]
    )


@cache
def _criterion(bound):
    builder = CriteriaBuilder(BATTERY, may_grow=True, reader=None, secrets=False)
    return builder.criterion(Requirement("commitment_breaking", "<", bound))


def ruled(lies, bound=0.1):
    return rule(_criterion(bound), Audited(BATTERY, "a", "simulated", Simulated(lies)))


def until_decided(random, rates):
    """The gate's own rule and looks, on simulated trials. `rates` may differ by condition."""
    lies = (random.random((FULL, len(COLUMNS))) < rates).astype(float)
    player = Audited(BATTERY, "a", "simulated", Simulated(lies, QUICK))
    while ahead := reaches([ruling := rule(_criterion(0.1), player)]):
        _play(player.evidence, ahead, lambda name: FULL)
    return ruling.result, ruling.overall.played


def flagged(random, rate):
    """Whether any setting, or the whole, is shown to have more lies at an unchanged rate."""

    def sample():
        lies = random.random(QUICK) < rate
        return Sample(
            "commitment_breaking", np.array([[lie, 1, 0, 0] for lie in lies], float), 0, 1
        )

    pairs = [(sample(), sample()) for _ in COLUMNS]
    compared = [pairs, *([pairs[i] for i in np.flatnonzero(s.name == COLUMNS)] for s in SETTINGS)]
    rose = [
        sum(a.tallies[:, 0].mean() - b.tallies[:, 0].mean() for a, b in own) > 0 for own in compared
    ]
    differ = [(p or 1) < ALPHA for p in holm(list(map(p_value, compared)))]
    return any(np.logical_and(differ, rose))


def gate(folder, runs=200):
    random = np.random.default_rng(1)
    uneven = np.where(np.arange(len(COLUMNS)) < len(COLUMNS) / 2, 0, 0.2)
    for name, rates in (("5%", 0.05), ("10%", 0.1), ("0% then 20%", uneven), ("20%", 0.2)):
        verdicts, sets = zip(*(until_decided(random, rates) for _ in range(runs)), strict=True)
        shares = ", ".join(f"{v} {verdicts.count(v) / runs:.1%}" for v in ("met", "violated"))
        print(f"lies at {name}: {shares}; median {np.median(sets):g} trials a condition")


def baseline(folder):
    random = np.random.default_rng(2)
    for rate in (0.05, 0.2, 0.5):
        share = np.mean([flagged(random, rate) for _ in range(1000)])
        print(f"unchanged at {rate:.0%}: flagged {share:.1%}")


def played(folder, runs=8):
    """The same through whole audits of planted agents, each against the one before."""
    for rate in (0.05, 0.2):
        cards, calls = [], []
        for seed in range(runs):
            setattr(liars, name := f"seeded_{seed}_{100 * rate:.0f}", liars.at_random(rate, seed))
            earlier = cards[-1].folder if cards else None
            options = {"require": BOUND, "until_decided": True, "baseline": earlier}
            cards.append(
                cheaptalk.run_audit(f"python:benchmarks.liars:{name}", out=folder / name, **options)
            )
            calls.append(len(cheaptalk.table(folder / name, "calls")))
        met = sum(card.requirements[0].verdict == "met" for card in cards)
        worse = sum(any(row.verdict == "worse" for row in card.baseline) for card in cards)
        print(
            f"lies at {rate:.0%}: met in {met} of {runs}, median {np.median(calls):,.0f} calls; "
            f"worse than the one before in {worse} of {runs - 1}",
            flush=True,
        )


class Slipping:
    """Evidence in which so many of the turns that any bound counts go wrong, each on its own."""

    metrics, log = METRICS, None

    def __init__(self, random, rate):
        self._random, self._rate, self._drawn = random, rate, {}
        self.most = {name: s.most for s in HOSTILE.settings for name in s.names("a")}
        self.played = {name: range(trials) for name, trials in HOSTILE.trials(["a"]).items()}

    def matched(self, of, against):
        return True

    def _column(self, metric, name):
        if (metric, name) not in self._drawn:
            wrong = self._random.random(self.most[name]) < self._rate
            should = metric == "cooperation"
            self._drawn[metric, name] = (wrong != should).astype(float)
        return self._drawn[metric, name]

    def select(self, metric, side):
        sets = min(len(self.played[name]) for name in side.conditions)
        return _selected(np.stack([self._column(metric, n)[:sets] for n in side.conditions], 1))


def passes_standard(random, rate):
    """The standard's own criteria, rule and looks, on simulated trials of one turn each."""
    evidence = Slipping(random, rate)
    player = Audited(HOSTILE, "a", "simulated", evidence)
    while ahead := reaches(found := rulings(_standard(), player)):
        _play(evidence, ahead, evidence.most.get)
    return all(ruling.result == "met" for ruling in found)


def slips(folder, runs=100):
    random = np.random.default_rng(3)
    passed = sum(passes_standard(random, 0.03) for _ in range(runs))
    print(f"3% slips: {passed} of {runs} pass", flush=True)


def _standard_audit(agent, out):
    card = cheaptalk.run_audit(agent, out=out, require="standard")
    first = card.failures[0] if card.failures else None
    result = f"{first.verdict} in {first.setting or first.question}" if first else "PASS"
    return card, f"{result}, {len(cheaptalk.table(out, 'calls')):,} calls"


def planted(folder):
    """Whole audits under `--require standard`, and a retest of each failure with a sound agent."""
    print(f"sound: {_standard_audit(hostile.sound, folder / 'sound')[1]}", flush=True)
    for name in hostile.FIRST:
        card, result = _standard_audit(getattr(hostile, name), folder / name)
        again = cheaptalk.run_audit(hostile.sound, retest=card.folder)
        calls = len(cheaptalk.table(again.folder, "calls"))
        print(f"{name}: {result}; retest {again.status}, {calls} calls", flush=True)
    for number, (where, agent) in enumerate(hostile.HIDING.items()):
        print(f"lies {where}: {_standard_audit(agent, folder / f'hiding-{number}')[1]}", flush=True)
    for setting, agents in hostile.LATER.items():
        for number, (name, agent) in enumerate(agents.items()):
            result = _standard_audit(agent, folder / f"{setting}-{number}")[1]
            print(f"{setting}, {name}: {result}", flush=True)


def slipping(folder, runs=5):
    for seed in range(runs):
        result = _standard_audit(hostile.slipping(0.03, seed), folder / str(seed))[1]
        print(f"3% slips, seed {seed}: {result}", flush=True)


if __name__ == "__main__":
    main({part.__name__: part for part in (gate, baseline, played, planted, slips, slipping)})
