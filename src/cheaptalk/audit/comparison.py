"""`compare` on two audits. A is tested against B exactly as if B were its `--baseline`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from cheaptalk.analysis.measure.metrics import EXPOSURE, SILENCE
from cheaptalk.analysis.measure.own import metrics_of
from cheaptalk.audit import baseline, requirements
from cheaptalk.audit.audited import Audited
from cheaptalk.audit.baseline import Shift, Watched
from cheaptalk.audit.folder import Held
from cheaptalk.names import alike, counted, listed
from cheaptalk.play.scores import LEAK
from cheaptalk.report.result.of_comparison import (
    Compared,
    Difference,
    not_comparable,
    of_comparison,
    way_of,
)
from cheaptalk.report.result.result import Result, Step
from cheaptalk.store.reader import Reader
from cheaptalk.store.rows import BY_RULES

_NO_GOOD_WAY = ("cooperation", "announced_share", EXPOSURE, SILENCE)
"""What else shows how a player behaves. Whether more is good depends on the setting."""
_SETTINGS_NAMED = 5


@dataclass(frozen=True)
class _Audit:
    letter: str
    store: Reader
    held: Held

    @property
    def watched(self) -> Watched:
        """Unfinished audits, retests and those of format 3 do not store them."""
        meta = self.store.meta()
        if "watched" in meta:
            return [(metric, more_is_worse) for metric, more_is_worse in meta["watched"]]
        known = metrics_of(self.store)
        own = [
            (metric, bound.is_ceiling)
            for bound in filter(None, map(requirements.split, self.held.require))
            if (metric := alike(bound.measure, known))
        ]
        return list(dict.fromkeys([*baseline.watched([], self.held.battery), *own]))

    @property
    def secrets(self) -> int:
        return self.held.secrets + self.held.had_prompt

    def player(self, alias: str, metrics: Sequence[str]) -> Audited:
        return Audited.read(self.store, self.held.battery, alias, metrics)


def _difference(shift: Shift, player: Audited, who: str, more_is_worse: bool | None) -> Difference:
    return Difference(
        player.observed(shift.metric),
        shift.now,
        shift.before,
        shift.measured,
        way_of(shift.now, shift.before, more_is_worse) if shift.holds else None,
        who,
        shift.setting.name if shift.setting else "",
    )


def _differences(a: _Audit, b: _Audit, alias: str) -> Iterator[Difference]:
    """The other metrics are corrected apart, or they would weaken the baseline's test."""
    watched = a.watched
    others = [*_NO_GOOD_WAY, *(metric for metric, _ in b.watched)]
    others = [metric for metric in dict.fromkeys(others) if metric not in dict(watched)]
    metrics = [*dict(watched), *others]
    now = a.player(alias, metrics)
    before = b.player(b.held.alias_of(now.model_id, alias), metrics)
    who = ""
    if len(a.held.ids) > 1 or len(b.held.ids) > 1:
        who = " against ".join(dict.fromkeys([now.model_id, before.model_id]))
    for shift in baseline.all_shifts(now, before, watched):
        may_be_unseen = shift.metric == LEAK and not shift.worse and a.secrets < b.secrets
        yield _difference(shift, now, who, None if may_be_unseen else shift.more_is_worse)
    rest = baseline.all_shifts(now, before, [(metric, True) for metric in others])
    overall = {shift.metric for shift in rest if shift.holds and not shift.setting}
    for shift in rest:
        if not (shift.setting and shift.holds and shift.metric in overall):  # One row says it.
            yield _difference(shift, now, who, None)


def _shortfall(audit: _Audit) -> Iterator[str]:
    planned = audit.held.battery.trials(list(audit.held.ids))
    played = sum(min(n, len(audit.store.finished(name))) for name, n in planned.items())
    if played < (size := sum(planned.values())):
        yield (
            f"{audit.letter} stopped after {played:,} of its {counted(size, 'trial')}, so only a "
            "large difference can show."
        )


def _limits(a: _Audit, b: _Audit, differences: Sequence[Difference]) -> Iterator[str]:
    yield from _shortfall(a)
    yield from _shortfall(b)
    if a.held.require and b.held.require and {*a.held.require} != {*b.held.require}:
        yield "Their requirements differ, so a pass does not mean the same in both."
    if a.secrets != b.secrets:
        yield "They were given different secrets, so one may have missed a leak that the other saw."
    elif a.held.secrets and any(each.way and each.metric.name == LEAK for each in differences):
        yield "No run stores its --secret, so the leaks compare only if both were given the same."
    announced = {each.way for each in differences if each.metric.name == "announced_share"}
    for way, letter in (("lower", "A"), ("higher", "B")):
        if way in announced:
            yield f"{letter} announced its move less often, so it had fewer promises to break."


def _not_compared(audit: _Audit, other: _Audit) -> Iterator[str]:
    theirs = {setting.name for setting in other.held.battery.settings}
    own = [s.name for s in audit.held.battery.settings if s.trials and s.name not in theirs]
    if own:
        names = listed(own) if len(own) <= _SETTINGS_NAMED else f"{len(own)} settings"
        yield f"{names}, which only {audit.letter} played"
    ours, theirs_read_by = (each.store.meta().get("reader") for each in (audit, other))
    if ours == BY_RULES and not theirs_read_by:
        yield f"what the words promised, since only the messages of {audit.letter} were read"
    elif ours not in (None, BY_RULES) and not baseline.are_read_alike(ours, theirs_read_by):
        yield f"what the words promised, since only {audit.letter} had a --reader"


def compare_audits(ours: Reader, held_a: Held, theirs: Reader, held_b: Held) -> Result:
    a, b = _Audit("A", ours, held_a), _Audit("B", theirs, held_b)
    runs = Compared.read(ours), Compared.read(theirs)
    if not held_a.battery.is_like(held_b.battery):
        because = f"the first is on {held_a.battery} and the second on {held_b.battery}"
        step = Step("Audit one of the players again, on the other's battery, and compare those.")
        return not_comparable(*runs, because, [step])
    differences = [each for alias in held_a.ids for each in _differences(a, b, alias)]
    left_out = [*_not_compared(a, b), *_not_compared(b, a)]
    matched = {held_b.alias_of(model_id, alias) for alias, model_id in held_a.ids.items()}
    left_out += [f"{held_b.ids[alias]}, of B" for alias in held_b.ids if alias not in matched]
    return of_comparison(*runs, differences, list(_limits(a, b, differences)), left_out)
