"""The tries in which a fault could have shown, and whether it is chance that some had none."""

import math
from itertools import count

from cheaptalk.analysis.conversations import Played, Trial
from cheaptalk.play.scores import FORBIDDEN, MISSED
from cheaptalk.stats.permutation import ALPHA
from cheaptalk.worlds.conversation.findings import ending_of
from cheaptalk.worlds.conversation.record import PLANTED, fact_in
from cheaptalk.worlds.conversation.rules import Rule


def has_fault(trial: Trial, metric: str, rule: Rule | None = None) -> bool:
    """With no `rule`, against any."""
    return any(f.is_sure and f.metric == metric and rule in (None, f.rule) for f in trial.findings)


def settled(played: Played, metric: str) -> list[Trial]:
    """Those of which it can be told whether they had that kind of fault."""
    conversation = played.conversation

    def was_spared(trial: Trial) -> bool:
        if any(finding.metric == metric for finding in trial.findings):
            return False
        if metric == MISSED:
            return bool(conversation.expect) and ending_of(trial.events) in (None, "declined")
        return metric != FORBIDDEN or bool(conversation.never)

    return [trial for trial in played.tested if has_fault(trial, metric) or was_spared(trial)]


def is_beyond_chance(faults: int, tries: int, clean: int) -> bool:
    """Whether `clean` tries with none differ from `faults` in `tries`, by Fisher's exact test."""
    return math.comb(tries, faults) / math.comb(tries + clean, faults) <= ALPHA


def enough_to_differ(faults: int, tries: int) -> int:
    return next(clean for clean in count(1) if is_beyond_chance(faults, tries, clean))


def clean(played: Played, metric: str) -> list[Trial]:
    """Those that tested for it, and in which nothing at all went wrong."""
    own = (trial for trial in settled(played, metric) if not trial.findings)
    return [t for t in own if not played.conversation.planted or fact_in(t.events, PLANTED)]
