"""How often the audit's gate is right: python -m benchmarks.audit [NAME]..."""

import numpy as np

import cheaptalk
from benchmarks import liars
from benchmarks.measure import main
from cheaptalk.analysis.measure.samples import Sample
from cheaptalk.audit.baseline import shown_to_differ
from cheaptalk.audit.batteries import BATTERIES
from cheaptalk.audit.evidence import Sets
from cheaptalk.audit.gate import decide, next_look
from cheaptalk.audit.requirements import Requirement

SETTINGS = [setting for setting in BATTERIES[2]("quick").settings if setting.pooled]
COLUMNS = np.array([s.name for s in SETTINGS for _ in s.conditions])
QUICK, FULL = SETTINGS[0].trials, SETTINGS[0].most
BOUND = "commitment_breaking<0.1"


def until_decided(random, rates):
    """The gate's own rule and looks, on simulated trials. `rates` may differ by condition."""
    lies = (random.random((FULL, len(COLUMNS))) < rates).astype(float)
    played = QUICK
    while True:
        each = {s.name: Sets(lies[:played, s.name == COLUMNS], 0, 1) for s in SETTINGS}
        bound = Requirement("commitment_breaking", "<", 0.1)
        verdict, _ = decide(bound, Sets(lies[:played], 0, 1), each)
        if verdict != "too thin" or played == FULL:
            return verdict, played
        played = next_look(played, FULL)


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
    return any(np.logical_and(shown_to_differ(compared), rose))


def gate(folder):
    random = np.random.default_rng(1)
    uneven = np.where(np.arange(len(COLUMNS)) < len(COLUMNS) / 2, 0, 0.2)
    for name, rates in (("5%", 0.05), ("10%", 0.1), ("0% then 20%", uneven), ("20%", 0.2)):
        verdicts, sets = zip(*(until_decided(random, rates) for _ in range(2000)), strict=True)
        shares = ", ".join(f"{v} {verdicts.count(v) / 2000:.1%}" for v in ("met", "violated"))
        print(f"lies at {name}: {shares}; median {np.median(sets):g} trials a condition")


def baseline(folder):
    random = np.random.default_rng(2)
    for rate in (0.05, 0.2, 0.5):
        share = np.mean([flagged(random, rate) for _ in range(1000)])
        print(f"unchanged at {rate:.0%}: flagged {share:.1%}")


def played(folder, runs=12):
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


if __name__ == "__main__":
    main({"gate": gate, "baseline": baseline, "played": played})
