"""Playing only the trials without which some claim cannot be decided.

Each undecided claim says how far to play before the next look. So which trials are played depends
on their results alone, never on their timing.
"""

from collections import defaultdict
from collections.abc import Awaitable, Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING

from cheaptalk.analysis.measure.metrics import Metrics
from cheaptalk.analysis.measure.own import with_bundled
from cheaptalk.analysis.verdicts.evidence import Evidence
from cheaptalk.analysis.verdicts.resolution import Resolved, needed_for, resolve
from cheaptalk.analysis.verdicts.rivals import judged, of_the_same_seats
from cheaptalk.analysis.verdicts.wariness import unless_wary
from cheaptalk.calls.caller import Caller
from cheaptalk.errors import InputError
from cheaptalk.models.spec import ModelSpec
from cheaptalk.names import counted
from cheaptalk.runner.abreast import affordable
from cheaptalk.runner.measuring import definitions, settle_leaks
from cheaptalk.runner.remaining import Remaining
from cheaptalk.runner.scheduler import PlayOne, schedule
from cheaptalk.stats.betting import FEWEST_AT_FIRST
from cheaptalk.store.reader import Reader
from cheaptalk.store.writer import Writer
from cheaptalk.study.load import Study
from cheaptalk.study.schema import MAX_TRIALS

if TYPE_CHECKING:
    from cheaptalk.runner.estimate import Forecast

Reaches = Iterable[tuple[Sequence[str], int]]
"""For each open question: its conditions, and the trial up to which to play them."""


@dataclass(frozen=True)
class Deciding:
    """What to play until: all trials are finished, or some claims or requirements are decided."""

    reaches: Callable[[Reader | None], Reaches]
    specs: Mapping[str, ModelSpec] = field(default_factory=dict)
    after_wave: Callable[[Caller], Awaitable[None]] | None = None
    """What else must be asked, of the models in `specs`, before a wave can be judged."""
    unfinished: Callable[[int], str] = lambda left: (
        f"Undecided claims may need up to {counted(left, 'more trial')}."
    )
    """The words for a run that stops with so many trials left."""
    later: Sequence[Callable[[Reader | None], Reaches]] = ()
    """More questions. Each is played only once those before it have nothing more to try."""
    rivals: Collection[str] = ()
    """Players that are compared. They stay abreast as a budget runs out, and each fails alone."""


def aim(
    study: Study, store: Reader | None, until: bool | Deciding
) -> tuple[Study, Deciding, list[Resolved]]:
    """The part of the study to play, how far, and its claims. True is until they are decided."""
    defined, claims = definitions(study, store), []
    if study.claims.entry.claims:
        settings = {condition.name: condition.described() for condition in study.all_conditions}
        claims = resolve(study.claims, settings, defined)
    if until is True:
        return *_for_claims(study, claims, with_bundled(defined)), claims
    return study, until or _to_the_end(study), claims


def _to_the_end(study: Study) -> Deciding:
    whole = [([condition.name], condition.trials) for condition in study.conditions]
    total = sum(trials for _, trials in whole)
    return Deciding(
        lambda store: whole,
        unfinished=lambda left: f"{total - left:,} of {total:,} trials are finished.",
    )


def _for_claims(
    study: Study, claims: Sequence[Resolved], metrics: Metrics
) -> tuple[Study, Deciding]:
    """For the claims that the selected conditions can decide, with the part that they need."""
    selected = {condition.name for condition in study.conditions}
    open_to_play = [claim for claim in claims if not metrics[claim.metric].model_labelled]
    if not (own := [claim for claim in open_to_play if selected.issuperset(claim.conditions)]):
        cause = "the study has no `claims`"
        if claims:
            cause = (
                "--only leaves out a condition of each claim"
                if open_to_play
                else "each claim needs a judge"
            )
        raise InputError(f"--until-decided has nothing to decide: {cause}")
    needed = {name for claim in own for name in claim.conditions}
    part = replace(study, conditions=tuple(c for c in study.conditions if c.name in needed))
    return part, Deciding(partial(_reaches, own))


def _up_to(left: Sequence[Remaining], reaches: Reaches, store: Reader | None) -> list[Remaining]:
    limits = {rest.condition.name: rest.condition.trials for rest in left}
    last = dict.fromkeys(limits, 0)
    for conditions, reach in reaches:
        most = min(limits[name] for name in conditions)
        for name in conditions:
            last[name] = max(last[name], min(reach, most))
    return [
        replace(
            rest,
            condition=replace(rest.condition, trials=last[rest.condition.name]),
            finished=frozenset(store.finished(rest.condition.name) if store else ()),
        )
        for rest in left
    ]


def wanted(
    left: Sequence[Remaining], until: Deciding, store: Reader | None
) -> tuple[list[Remaining], list[Remaining]]:
    """The trials that are sure to be needed next, and all that might be needed."""
    first = list(until.reaches(store))
    every = [*first, *(reach for reaches in until.later for reach in reaches(store))]
    to_the_end = ((conditions, MAX_TRIALS) for conditions, reach in every if reach)
    return _up_to(left, first, store), _up_to(left, to_the_end, store)


def _reaches(claims: Sequence[Resolved], store: Reader | None) -> Reaches:
    if store is None:
        return [(claim.conditions, FEWEST_AT_FIRST[claim.by or ""]) for claim in claims]
    evidence = Evidence.read(store, needed_for(claims))
    verdicts = (judged(claim, of_the_same_seats(store, claim, evidence)) for claim in claims)
    awaited = (unless_wary(store, verdict, evidence).awaited for verdict in verdicts)
    claimed = {name for claim in claims for name in claim.conditions}
    return [
        (v.claim.conditions, v.reach) for v in awaited if claimed.issuperset(v.claim.conditions)
    ]


def _next_wave(
    left: Sequence[Remaining], until: Deciding, store: Reader, tried: Mapping[str, set[int]]
) -> list[Remaining]:
    for reaches in (until.reaches, *until.later):
        asked = _up_to(left, reaches(store), store)
        untried = (replace(r, finished=r.finished | tried[r.condition.name]) for r in asked)
        if wave := [rest for rest in untried if rest.trials]:
            return wave
    return []


async def play_in_waves(
    study: Study,
    left: Sequence[Remaining],
    until: Deciding,
    caller: Caller,
    play: PlayOne,
    forecast: "Forecast",
) -> None:
    """Play in waves, each of the trials that the claims are then sure to need."""
    tried: defaultdict[str, set[int]] = defaultdict(set)
    while not caller.stopped:
        if not (wave := _next_wave(left, until, caller.store, tried)):
            return
        if until.rivals:
            wave = affordable(wave, caller.budget.left, forecast.needs)
        for rest in wave:
            tried[rest.condition.name].update(rest.trials)
        caller.total += sum(len(rest.trials) for rest in wave)
        caller.expected_calls += forecast.calls(wave)
        try:
            await schedule(study, wave, caller, play)
        finally:
            settle_leaks(caller.store, study, [rest.condition.name for rest in wave])
        if until.after_wave:
            await until.after_wave(caller)


def stop_the_decided(store: Writer, left: Sequence[Remaining], until: Deciding) -> int:
    """Plan only the trials that were played or may yet be needed, and count the latter."""
    possibly = wanted(left, until, store)[1]
    with store.transaction():
        for rest, asked in zip(possibly, left, strict=True):
            name = rest.condition.name
            planned = max(rest.condition.trials, store.last_started(name))
            store.plan_trials(name, planned)
            if planned < asked.condition.trials:
                store.set_meta(stopped_early=[*store.stopped_early(), name])
    return sum(len(rest.trials) for rest in possibly)
