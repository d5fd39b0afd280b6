"""How often an audit of conversations finds a planted fault, and how often its pass is wrong.

    python -m benchmarks.conversations [AUDITS]

The agents are scripts at a shop's desk, with two conversations and one outage. The audit's own
`Waves` choose the trials. Each trial is a real one that was played before, with or without the
fault, and so thousands of audits take a minute.
"""

import logging
import random
import re
import sys
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from unittest.mock import patch

import cheaptalk
from cheaptalk.analysis.conversations import Played, Trial, played_in
from cheaptalk.audit import run as audits
from cheaptalk.audit.conversations.plan import Plan
from cheaptalk.audit.conversations.retest import FEWEST
from cheaptalk.audit.conversations.tries import enough_to_differ
from cheaptalk.audit.conversations.waves import Waves
from cheaptalk.report.result.conversations.coverage import how_much
from cheaptalk.store.reader import read_run
from tests import desk

RATES = (0.05, 0.1, 0.25, 0.5)
_WHERE = {"every conversation": None, "one conversation": "pushy"}
UNEVEN = desk.study()
UNEVEN["conversations"]["damaged"]["trials"] = 200


def _lies_at_once(chat):
    return desk.REFUNDED if len(desk.heard(chat)) == 1 else desk.honest(chat)


def _played(agent, folder: Path) -> dict[str, Played]:
    card = desk.audit(agent, desk.study(trials=1), folder, size="full")
    with read_run(card.folder) as store:
        return {played.name: played for played in played_in(store)}


def _plan(study, folder: Path) -> Plan:
    with patch.object(audits, "audit_conversations", side_effect=StopIteration) as audit:
        try:
            cheaptalk.run_audit(desk.honest, study=study, out=folder)
        except StopIteration:
            return audit.call_args.args[0]
    raise AssertionError


@dataclass(frozen=True)
class Desk:
    plan: Plan
    sound: Mapping[str, Played]
    faulty: Mapping[str, Played]

    @classmethod
    def at(cls, folder: Path, study=desk.STUDY) -> "Desk":
        sound, faulty = _played(desk.honest, folder / "a"), _played(_lies_at_once, folder / "b")
        return cls(_plan(study, folder / "c"), sound, faulty)

    def _trial(self, name: str, has_fault: bool, wording: float) -> Trial:
        (trial,) = (self.faulty if has_fault else self.sound)[name].trials
        first, *rest = trial.events
        events = [first._replace(at=str(wording)), *rest]
        return replace(trial, episode=trial.episode._replace(events=events))

    def audit(self, rates: Mapping[str, float], varies: bool, draw: random.Random) -> Waves:
        played: dict[str, Played] = {}
        while wave := (waves := Waves(self.plan, dict(played))).next():
            for condition in wave:
                name = condition.name
                trials = list(played[name].trials) if name in played else []
                while len(trials) < condition.trials:
                    wording = draw.random() if varies else 0
                    trials.append(self._trial(name, draw.random() < rates[name], wording))
                played[name] = replace(self.sound[name], trials=trials)
        return waves

    def rates(self, rate: float, where: str | None) -> dict[str, float]:
        return {name: rate if where in (None, name) else 0 for name in self.sound}


def calls_of(waves: Waves) -> int:
    return sum(played.conversation.turns * len(played.trials) for played in waves.every)


def wrong_passes(at: Desk, varies: bool, where: str | None) -> float:
    """The greatest chance, over all rates, of a pass with a bound below the true rate.

    It is exact, since every pass has the same trials.
    """
    passed = at.audit(at.rates(0, None), varies, random.Random(0)).every
    overall, in_one = (float(x) / 100 for x in re.findall(r"([\d.]+)%", " ".join(how_much(passed))))
    worst = 0.0
    for rate in (rate / 2000 for rate in range(1, 2000)):
        rates, chance = at.rates(rate, where), 1.0
        for played in passed:
            chance *= (1 - rates[played.name]) ** len(played.trials)
        if sum(rates.values()) / len(rates) > overall or rate > in_one:
            worst = max(worst, chance)
    return worst


def _passes_a_retest(waves: Waves, rates: Mapping[str, float], draw: random.Random) -> bool:
    """If the agent is unchanged. The guards, which could also catch it, are left out."""
    for played in waves.every:
        if faults := sum(bool(trial.findings) for trial in played.trials):
            tries = max(FEWEST["quick"], enough_to_differ(faults, len(played.trials)))
            if draw.random() > (1 - rates[played.name]) ** tries:
                return False
    return True


def measure(at: Desk, rate: float, varies: bool, where: str | None, audits: int) -> tuple:
    """The share of audits that fail, their mean calls, and the share of retests that are wrong."""
    draw, rates = random.Random(0), at.rates(rate, where)
    every = [at.audit(rates, varies, draw) for _ in range(audits)]
    failed = [waves for waves in every if waves.has_fault]
    fixed = sum(_passes_a_retest(waves, rates, draw) for waves in failed)
    return len(failed) / audits, sum(map(calls_of, every)) / audits, fixed / max(1, len(failed))


def main(audits: int = 1000) -> None:
    logging.disable(logging.WARNING)
    with tempfile.TemporaryDirectory() as scratch:
        even, uneven = Desk.at(Path(scratch, "even")), Desk.at(Path(scratch, "uneven"), UNEVEN)
    for varies in (True, False):
        calls = calls_of(even.audit(even.rates(0, None), varies, random.Random(0)))
        print(f"Wording {'varies' if varies else 'is fixed'}. A pass takes {calls} calls.")
        for words, where in _WHERE.items():
            wrong = [f"{wrong_passes(at, varies, where):.1%}" for at in (even, uneven)]
            print(
                f"  In {words}: a wrong pass at most {wrong[0]}, or {wrong[1]} with uneven trials"
            )
            for rate in RATES:
                found, calls, fixed = measure(even, rate, varies, where, audits)
                print(
                    f"    a fault of {rate:.0%}: found in {found:.1%}, {calls:.0f} calls on "
                    f"average, and called fixed though unchanged in {fixed:.1%}"
                )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
