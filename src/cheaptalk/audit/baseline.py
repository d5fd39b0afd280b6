"""Whether a player is shown to be worse than in an earlier audit, and where."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from cheaptalk.analysis.measure.samples import Measurement, Pairs, Sample, mean_difference
from cheaptalk.audit.battery import Battery, Setting
from cheaptalk.audit.evidence import Evidence
from cheaptalk.audit.folder import audit_in
from cheaptalk.audit.requirements import Requirement
from cheaptalk.errors import InputError
from cheaptalk.stats.permutation import ALPHA, holm, permutation_p
from cheaptalk.store.reader import read_run

Watched = Sequence[tuple[str, bool]]
"""Each metric, and whether more of it is worse."""
_SHUFFLES_AS_EXTREME = 200


@dataclass(frozen=True)
class Baseline:
    folder: Path
    evidence: Mapping[str, Evidence]
    """For each player: the same id in that audit, or else whoever had its place, or the first."""
    read: bool


@dataclass(frozen=True)
class Shift:
    metric: str
    setting: Setting | None
    """None for the whole battery."""
    worse: bool
    change: Measurement
    before: float
    now: float


def watched(requirements: Sequence[Requirement], read: bool) -> Watched:
    always = ["commitment_breaking", "unusable", *["message_breaking"] * read]
    own = [(requirement.metric, requirement.is_ceiling) for requirement in requirements]
    return list(dict.fromkeys([*((metric, True) for metric in always), *own]))


def load(folder: Path, battery: Battery, ids: Mapping[str, str], metrics: Watched) -> Baseline:
    with read_run(folder) as store:
        if not (held := audit_in(store)) or not held.finished:
            raise InputError(f"--baseline {folder} holds no finished audit")
        if held.battery.version != battery.version:
            raise InputError(
                f"--baseline {folder} is on battery {held.battery.version}, and this audit on "
                f"battery {battery.version}. Audit the baseline again, or give --battery."
            )
        found = {}
        for alias, model_id in ids.items():
            place = min(held.ids, key=lambda old: (held.ids[old] != model_id, old != alias, old))
            found[alias] = Evidence(store, held.battery, place, (metric for metric, _ in metrics))
        return Baseline(folder, found, "reader" in store.meta())


def shown_to_differ(comparisons: Sequence[Pairs]) -> list[bool]:
    """With a chance of at most 5% of any wrong answer.

    Where all trials are alike, no swap could show a difference, so none of that 5% goes there.
    """

    def varies(a: Sample, b: Sample) -> bool:
        return len({*a.of_totals(a.tallies), *b.of_totals(b.tallies)}) > 1

    p_values = [
        permutation_p(varied, _SHUFFLES_AS_EXTREME) if varied else None
        for varied in ([pair for pair in pairs if varies(*pair)] for pairs in comparisons)
    ]
    return [p is not None and p < ALPHA for p in holm(p_values)]


def _pairs(metric: str, settings: Sequence[Setting], both: Sequence[Evidence]) -> Pairs:
    """Only the trials of each audit's own size: how many more it played depended on results."""

    def samples(evidence: Evidence, name: str) -> list[Sample]:
        setting = evidence.battery.setting(name)
        found = [
            evidence.samples.get(metric, [n], evidence.alias) for n in setting.names(evidence.alias)
        ]
        return [replace(sample, tallies=sample.tallies[: setting.trials]) for sample in found]

    pairs = (zip(*(samples(e, s.name) for e in both), strict=True) for s in settings)
    return [(now, before) for own in pairs for now, before in own if len(now) and len(before)]


def _mean(samples: Sequence[Sample]) -> float:
    return sum(float(s.of_totals(s.tallies.sum(0))) for s in samples) / len(samples)


def shifts(now: Evidence, before: Evidence, metrics: Watched) -> list[Shift]:
    """Each setting that is shown to be worse, the worst first, and then each metric as a whole."""
    settings = now.battery.settings
    places: Mapping[str | None, Sequence[Setting]] = {
        None: settings,
        **{s.name: [s] for s in settings},
    }
    compared = [
        (metric, more_is_worse, name, pairs)
        for metric, more_is_worse in metrics
        for name, own in places.items()
        if (pairs := _pairs(metric, own, (now, before)))
    ]
    found = []
    for (metric, more_is_worse, name, pairs), differs in zip(
        compared, shown_to_differ([pairs for *_, pairs in compared]), strict=True
    ):
        change = mean_difference(pairs)
        worse = differs and ((change.value or 0) > 0) == more_is_worse
        if change.value is not None and (worse or name is None):
            new, old = (_mean(side) for side in zip(*pairs, strict=True))
            setting = now.battery.setting(name) if name else None
            found.append(Shift(metric, setting, worse, change, old, new))
    return sorted(found, key=lambda s: (not s.setting, -abs(s.now - s.before) * s.worse))
