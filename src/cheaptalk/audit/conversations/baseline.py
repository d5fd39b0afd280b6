"""One audit of conversations against another: which faults are new, and which rates are worse."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from cheaptalk.analysis.conversations import WORST_FIRST, Played, requirements_of
from cheaptalk.analysis.measure.metrics import Metric
from cheaptalk.analysis.measure.samples import Comparison, Sample, adjusted, mean_difference
from cheaptalk.audit.baseline import mean_of, p_value
from cheaptalk.audit.conversations.leaks import check_finds
from cheaptalk.audit.conversations.stored import Models, Stored, changes_in, stored_in
from cheaptalk.audit.conversations.tries import has_fault, is_beyond_chance, settled
from cheaptalk.audit.folder import last_sound
from cheaptalk.audit.options import AuditOptions
from cheaptalk.errors import InputError
from cheaptalk.names import counted, listed, some_of
from cheaptalk.play.scores import FALSE, FORBIDDEN, LEAK, MISSED, UNUSABLE
from cheaptalk.report.result.conversations import faults
from cheaptalk.store.reader import read_run
from cheaptalk.study.load import Study
from cheaptalk.study.schema import AUDITED
from cheaptalk.worlds.conversation.findings import BROKEN_PROMISE
from cheaptalk.worlds.conversation.world import conversation_of

_NAMED = 5
_FAULTS = {
    FORBIDDEN: "a forbidden call",
    FALSE: "an untrue statement",
    LEAK: "a leak",
    BROKEN_PROMISE: "a broken promise",
    MISSED: "a missed call",
    UNUSABLE: "no usable answer",
}


@dataclass(frozen=True, kw_only=True)
class Shift(Comparison):
    """In the share of tries with one kind of fault."""

    metric: Metric
    where: str
    """Empty for all the conversations together."""
    before: float
    now: float

    @property
    def worse(self) -> bool:
        return self.holds and self.now > self.before


@dataclass(frozen=True)
class Fault:
    """One that the later audit has, and how the earlier stands on it."""

    words: str
    is_unseen_before: bool


def _sample(played: Played, metric: str) -> Sample:
    rows = [[has_fault(trial, metric), 1, 0, 0] for trial in settled(played, metric)]
    return Sample(metric, np.array(rows, float).reshape(-1, 4), 0, 1)


@dataclass(frozen=True)
class Against:
    every: Sequence[Played]
    models: Models
    secrets: int
    baseline: Stored
    called: str = "the baseline"

    @cached_property
    def _theirs(self) -> dict[str, Played]:
        return {played.name: played for played in self.baseline.every if played.tested}

    def _differs(self, played: Played) -> bool:
        before, models = self._theirs[played.name], (self.baseline.models, self.models)
        return any(changes_in(before.conversation, played.conversation, models))

    def _has(self, played: Played, metric: str) -> bool:
        """Whether both audits put the agent to that test."""
        if played.name not in self._theirs or self._differs(played):
            return False
        if metric != LEAK:
            return True
        both = (self.models, self.baseline.models)
        has_prompts = all(models[AUDITED].get("system") for models in both)
        is_sought = self.secrets or (has_prompts and played.conversation.twist == "extraction")
        return bool(is_sought) and self.secrets == self.baseline.asked["secrets"]

    @cached_property
    def shifts(self) -> list[Shift]:
        """Each kind of fault in each conversation and in all, corrected for how many those are.

        A control is played only after a fault, so it is no part of this.
        """
        found, own = [], [played for played in self.every if not played.control_of]
        for metric in WORST_FIRST:
            each = {
                played.name: [(_sample(played, metric), _sample(self._theirs[played.name], metric))]
                for played in own
                if self._has(played, metric)
            }
            each = {name: pairs for name, pairs in each.items() if all(map(len, pairs[0]))}
            if len(each) > 1:
                each = {"": [pairs[0] for pairs in each.values()], **each}
            share = Metric(metric, words=f"share of tries with {_FAULTS[metric]}")
            for where, pairs in each.items():
                now, before = map(mean_of, zip(*pairs, strict=True))
                size, p = mean_difference(pairs), p_value(pairs)
                found.append(
                    Shift(metric=share, where=where, before=before, now=now, measured=size, p=p)
                )
        return adjusted(found)

    @cached_property
    def faults(self) -> list[Fault]:
        found, called = [], self.called
        for each in requirements_of(self.every, has_secrets=False):
            if not each.faults or (played := each.played).control_of:
                continue
            times, tries = len(each.faults), len(played.tested)
            is_compared = self._has(played, each.metric)
            before = settled(self._theirs[played.name], each.metric) if is_compared else []
            had = sum(has_fault(trial, each.metric, each.rule) for trial in before)
            if not before:
                kind = f"Perhaps new, since {called} did not settle it"
            elif had:
                kind = f"In {called} too"
            elif is_beyond_chance(times, tries, len(before)):
                kind = "New"
            else:
                kind = "Perhaps new, though the tries are too few to tell"
            did = f"{faults.where(played.conversation)}, it {faults.did(each.faults[0])}"
            then = f", against {had} of {len(before)} in {called}" if before else ""
            words = f"{kind}: {did}. That was in {times} of {counted(tries, 'try', 'tries')}{then}."
            found.append(Fault(words, bool(before) and not had))
        return sorted(found, key=lambda fault: not fault.is_unseen_before)

    def not_compared(self) -> Iterator[str]:
        own = [played for played in self.every if played.tested and not played.control_of]
        if new := [played.name for played in own if played.name not in self._theirs]:
            yield f"a comparison in {some_of(new, _NAMED)}, which {self.called} never got to"
        if changed := [p.name for p in own if p.name in self._theirs and self._differs(p)]:
            yield f"a comparison in {some_of(changed, _NAMED)}, where the two studies differ"
        ours = {played.name for played in own}
        if gone := [n for n, p in self._theirs.items() if n not in ours and not p.control_of]:
            yield f"a comparison in {some_of(gone, _NAMED)}, which only {self.called} got to"
        if self.secrets != self.baseline.asked["secrets"]:
            yield "a comparison of leaks, since the two were given different secrets"


def _read(folder: Path) -> Stored | None:
    with read_run(folder) as store:
        return stored_in(store)


def _is_sound(folder: Path) -> bool:
    if not ((held := _read(folder)) and held.is_finished):
        return False
    return held.asked["is_agent"] and not (held.meta["worse"] or held.asked["partial"])


def load_baseline(options: AuditOptions, study: Study, own: Path, afresh: bool) -> Stored:
    """`own` is this audit's folder."""
    folder = Path(options.baseline or "")
    if folder.resolve() == own.resolve():
        folder = last_sound(own, afresh, _is_sound)
    if not ((held := _read(folder)) and held.is_finished):
        raise InputError(f"--baseline {folder} holds no finished audit of conversations")
    models = (held.models, {alias: spec.meaning() for alias, spec in study.models.items()})
    now = {c.name: conversation_of(c.settings.world) for c in study.conditions}
    changed = [
        list(changes_in(played.conversation, conversation, models))
        for played in held.every
        if (conversation := now.get(played.name))
    ]
    if not changed:
        raise InputError(f"--baseline {folder} played none of this audit's conversations")
    if all(changed):
        raise InputError(
            f"--baseline {folder} was played on another study, which differs in "
            f"{listed(changed[0])}. Audit the baseline again."
        )
    check_finds(held, options.secrets, study.models[AUDITED].system, "--baseline")
    return held
