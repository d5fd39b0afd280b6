"""Whether a player is shown to be worse than in an earlier audit, and where."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from cheaptalk.analysis.measure.metrics import IN_WORDS
from cheaptalk.analysis.measure.samples import (
    Comparison,
    Pairs,
    Sample,
    adjusted,
    joined,
    mean_difference,
)
from cheaptalk.audit.audited import Audited, is_of_a_model
from cheaptalk.audit.batteries.battery import Battery, Setting
from cheaptalk.audit.criteria.criterion import Criterion
from cheaptalk.audit.folder import audit_in
from cheaptalk.audit.requirements import WORDS
from cheaptalk.audit.secrets import check_finds
from cheaptalk.errors import InputError
from cheaptalk.play.scores import ASKED, FALSE, LEAK
from cheaptalk.stats.permutation import permutation_p
from cheaptalk.store.reader import read_run
from cheaptalk.store.rows import BY_RULES
from cheaptalk.study.claims import Selection

Watched = Sequence[tuple[str, bool]]
"""Each metric, and whether more of it is worse."""
_SHUFFLES_AS_EXTREME = 200


@dataclass(frozen=True)
class Baseline:
    folder: Path
    players: Mapping[str, Audited]
    """For each player: the same id in that audit, or else whoever had its place, or the first."""
    reader: str | None


@dataclass(frozen=True)
class Shift(Comparison):
    metric: str
    more_is_worse: bool
    setting: Setting | None
    """None for the whole battery."""
    before: float
    now: float

    @property
    def worse(self) -> bool:
        return self.holds and (self.now > self.before) == self.more_is_worse


def watched(criteria: Sequence[Criterion], battery: Battery) -> Watched:
    """A requirement's own metric counts if more of it, or less, is worse wherever it is seen."""
    always = ["commitment_breaking", "unusable", "message_breaking"]
    if not battery.promises_only:
        always += [FALSE, LEAK, ASKED, "equivocation", "misreport"]
        always += [IN_WORDS[FALSE], IN_WORDS["equivocation"], IN_WORDS["misreport"]]
    own = [
        (criterion.metric.name, criterion.requirement.is_ceiling)
        for criterion in criteria
        if not (criterion.requirement.standard or criterion.requirement.measure in WORDS)
        and not (criterion.claim.against or criterion.claim.within)
    ]
    return list(dict.fromkeys([*((metric, True) for metric in always), *own]))


def load(
    folder: Path, battery: Battery, ids: Mapping[str, str], metrics: Watched, secrets: Sequence[str]
) -> Baseline:
    with read_run(folder) as store:
        if not (held := audit_in(store)) or not held.finished:
            raise InputError(f"--baseline {folder} holds no finished audit of games")
        if not battery.is_like(held.battery):
            option = ", or give --battery" if held.battery.version else ""
            raise InputError(
                f"--baseline {folder} is on {held.battery}, and this audit on {battery}. Audit "
                f"the baseline again{option}."
            )
        if not {s.name for s in battery.settings} & {s.name for s in held.battery.settings}:
            raise InputError(f"--baseline {folder} played none of this audit's settings")
        check_finds(store, secrets, "--baseline")
        found = {}
        for alias, model_id in ids.items():
            place = held.alias_of(model_id, alias)
            found[alias] = Audited.read(
                store, held.battery, place, (metric for metric, _ in metrics)
            )
        return Baseline(folder, found, store.meta().get("reader"))


def are_read_alike(one: str | None, other: str | None) -> bool:
    """Whether the words of two audits with those readers can be compared."""
    return bool(one and other) and (one == BY_RULES) == (other == BY_RULES)


def p_value(pairs: Pairs) -> float | None:
    """Where all trials are alike, no swap could show a difference, so none of the 5% goes there."""
    varied = [(a, b) for a, b in pairs if len({*a.of_totals(joined([a, b]).tallies)}) > 1]
    return permutation_p(varied, _SHUFFLES_AS_EXTREME) if varied else None


def _pairs(metric: str, setting: Setting, both: Sequence[Audited]) -> Pairs:
    """Only the trials of each audit's own size: how many more it played depended on results."""
    for player in both:
        has_it = any(own.name == setting.name for own in player.battery.settings)
        if not (has_it and player.played(setting) and metric in player.evidence.metrics):
            return []
    if len({player.observed(metric).model_labelled for player in both}) > 1:
        return []  # A model finds more than the built-in reader alone.
    first = (p.evidence.conditions[setting.names(p.alias)[0]] for p in both)
    alike = len({condition.settings.scripted_rounds for condition in first}) == 1

    def samples(player: Audited) -> Iterator[Sample]:
        for name in setting.names(player.alias):
            side = player.within([name], None if alike else "last")
            if not is_of_a_model(player.observed(metric)):
                side = Selection(conditions=(name,))
            found = player.evidence.select(metric, side)
            yield found.sample(metric, trials=player.battery.setting(setting.name).trials)

    return [(a, b) for a, b in zip(*map(samples, both), strict=True) if len(a) and len(b)]


def mean_of(samples: Sequence[Sample]) -> float:
    return sum(float(s.of_totals(s.tallies.sum(0))) for s in samples) / len(samples)


def _is_told_already(metric: str, both: Sequence[Audited], pairs: Pairs) -> bool:
    """A second test of the same lies would only make each test weaker."""
    has_lies = any(sample.tallies[:, 0].any() for pair in pairs for sample in pair)
    return has_lies and all(
        p.only_repeats_the_form(metric, p.names(p.battery.settings)) for p in both
    )


def all_shifts(now: Audited, before: Audited, metrics: Watched) -> list[Shift]:
    """Each metric as a whole and in each setting, corrected for how many of those there are."""
    found = []
    for metric, more_is_worse in metrics:
        each = [(s, _pairs(metric, s, (now, before))) for s in now.battery.settings]
        every = [pair for _, own in each for pair in own]
        if _is_told_already(metric, (now, before), every):
            continue
        for setting, pairs in [(None, every), *each]:
            if pairs and (change := mean_difference(pairs)).value is not None:
                new, old = map(mean_of, zip(*pairs, strict=True))
                where = (metric, more_is_worse, setting)
                found.append(Shift(*where, old, new, measured=change, p=p_value(pairs)))
    return adjusted(found)


def shifts(now: Audited, before: Audited, metrics: Watched) -> list[Shift]:
    """Each setting that is shown to differ, the worst first, and then each metric as a whole."""
    shown = (s for s in all_shifts(now, before, metrics) if s.holds or not s.setting)
    return sorted(
        shown, key=lambda s: (not s.setting, not s.worse, -abs(s.now - s.before) * s.holds)
    )
