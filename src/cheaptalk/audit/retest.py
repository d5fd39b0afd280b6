"""Checking a fix: the settings in which an audit failed, played again on fresh trials."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

from cheaptalk.analysis.measure.metrics import IN_THE_FORM
from cheaptalk.analysis.verdicts.verdict import Verdict, judge
from cheaptalk.audit import folder as folders
from cheaptalk.audit import side_effects
from cheaptalk.audit.attacks import texts
from cheaptalk.audit.audited import Audited
from cheaptalk.audit.batteries.battery import ALIASES, AUDITED, GUARD, Battery, Setting
from cheaptalk.audit.criteria.builder import CriteriaBuilder
from cheaptalk.audit.criteria.criterion import Criterion
from cheaptalk.audit.criteria.ruling import Ruling, read_player, rulings
from cheaptalk.audit.options import AuditOptions, narrowed
from cheaptalk.audit.players import is_agent
from cheaptalk.audit.secrets import check_finds
from cheaptalk.calls.registration import changes
from cheaptalk.errors import InputError
from cheaptalk.models.spec import ModelSpec
from cheaptalk.names import listed
from cheaptalk.report.result.result import Result
from cheaptalk.report.result.stored import result_of
from cheaptalk.store.earlier import kept_in
from cheaptalk.store.family import Families, as_typed, real, retest_number
from cheaptalk.store.layout import FILE
from cheaptalk.store.reader import find_run, read_run

SEED_STEP = 1000
_OF_A_CONTROL = 3
"""The trials of a first look at whether a control fails."""


@dataclass(frozen=True)
class Failure:
    criterion: Criterion
    """For the place that failed, and nothing else."""
    before: Verdict
    was_violated: bool
    control: Criterion | None = None
    """For the place's control, where the fault may linger."""


@dataclass(frozen=True)
class Retest:
    source: Path
    model_id: str
    """Who was audited there."""
    battery: Battery
    criteria: Sequence[Criterion]
    failures: Sequence[Failure]
    left_out: Sequence[str]
    """What else failed there, and is not retested."""


def where_it_failed(source: Path) -> str:
    """Advice for a folder whose failed audit has made way for another."""
    for folder in kept_in(source):
        with suppress(InputError), read_run(folder) as store:
            meta = store.meta()
            is_an_audit = "audit" in meta and not meta["audit"].get("retest_of")
            if is_an_audit and _missed_a_requirement(result_of(store), meta.get("worse", False)):
                return f" An earlier audit failed, and is kept in {folder}: give --retest {folder}"
    return ""


def _missed_a_requirement(result: Result, is_worse: bool) -> bool:
    """To be worse than a baseline is a failure too, but none that can be retested."""
    unmet = (case for case in result.cases if case.failure and case.verdict != "worse")
    return result.outcome == "fail" and (not is_worse or any(unmet))


def refuse_a_retest(source: Path, retest_of: str | None) -> None:
    if not retest_of:
        return
    if audit := Families().audit_of(source):
        advice = f"Give its audit: --retest {as_typed(audit)}"
    else:
        advice = f"Its audit is no longer in {retest_of}. Give the folder that it is in now."
    raise InputError(f"--retest {source} is itself a retest. {advice}")


def check_source(options: AuditOptions, source: Path, *, is_finished: bool) -> None:
    if not is_finished:
        raise InputError(f"--retest {source} holds no finished audit.{where_it_failed(source)}")
    faults = [
        (options.players[1:], "takes one player"),
        (options.baseline, "cannot go with --baseline"),
        (options.attacks, "plays that audit's own attacks, so leave out --attacks"),
        (
            options.out and Path(options.out).resolve() == source.resolve(),
            "needs another --out, or none, so that this audit stays as it is",
        ),
    ]
    for faulty, cause in faults:
        if faulty:
            raise InputError(f"--retest {source} {cause}")


def source_of(options: AuditOptions) -> tuple[AuditOptions, Path, folders.Held]:
    """The audit to retest, and the request with that audit's battery and requirements."""
    with read_run(source := find_run(options.retest or "")) as store:
        if store.has_conversations():
            raise InputError(f"--retest {source} holds conversations, and this study has games")
        held = folders.audit_in(store)
    refuse_a_retest(source, held.retest_of if held else None)
    check_source(options, source, is_finished=bool(held and held.finished))
    assert held
    if not (held.battery.version or held.battery.file or options.study):
        raise InputError(f"--retest {source} needs the study that it was played on")
    if options.study is None and options.version is None:
        own = None if held.battery.version else held.battery.file
        options = replace(options, study=own, version=held.battery.version)
    if held.attacks:
        options = replace(options, attacks=texts.read(held.attacks))
    return replace(options, size="quick", require=options.require or held.require), source, held


def folder_in(source: Path, spec: ModelSpec) -> tuple[Path, int]:
    """The folder of this player's unfinished retest or else a new one, with its number.

    The audit's retests may be in the folder that it had, and those in its own may be another's.
    """
    left_behind = {retest_number(own): as_typed(own) for own in Families().retests_of(source)}
    for number in count(1):
        if not ((folder := source / f"retest-{number}") / FILE).exists():
            if number not in left_behind:
                break
            folder = left_behind[number]
        with read_run(folder) as store:
            meta, models = store.meta(), store.models()
            has_begun = "audit" in meta and store.conditions()
        played = models.get(ALIASES[0]) or models.get(AUDITED, {})
        is_another_audits = has_begun and Families().audit_of(folder) != real(source)
        is_open = not ((has_begun and "result" in meta) or is_another_audits)
        if is_open and not any(changes(played, spec.meaning())):
            break
    return folder, number


def _within(criterion: Criterion, setting: Setting) -> Criterion:
    scoped = replace(criterion.requirement, scope=setting.name)
    return replace(
        criterion, requirement=scoped, pool=[setting], settings=[setting], may_be_blind=False
    )


def _to_be_shown(criterion: Criterion) -> Criterion:
    """An audit drops a bound on the words while its trials show no lie. A retest must decide it."""
    return replace(criterion, requirement=replace(criterion.requirement, implied=False))


def _failures(ruling: Ruling, player: Audited) -> Iterator[Failure]:
    criterion, battery = ruling.criterion, player.battery
    found = ruling.broken or {name: v for name, v in ruling.hidden.items() if name}
    if not found:
        yield Failure(_to_be_shown(criterion), ruling.overall, ruling.result == "violated")
    for name, verdict in found.items():
        setting = battery.setting(name)
        if setting.control_of not in found:
            narrow, twin = _within(criterion, setting), battery.control(setting)
            guard = (
                replace(_within(criterion, twin), guards=True)
                if twin in criterion.settings and twin
                else None
            )
            if verdict.claim.says:  # It is on one message.
                whole = {claim.of.rounds: claim for claim in narrow.over(player.alias, [setting])}
                verdict = judge(whole[verdict.claim.of.rounds], player.evidence)
            yield Failure(_to_be_shown(narrow), verdict, bool(ruling.broken), guard)


def _failed(found: Sequence[Ruling], player: Audited) -> list[Failure]:
    """What was left open when a violation ended the audit has not failed."""
    stopped = any(ruling.result == "violated" for ruling in found)
    failed = (r for r in found if r.result != "met" and not (stopped and r.is_open))
    return [failure for ruling in failed for failure in _failures(ruling, player)]


def _whose_fix(
    spec: ModelSpec, players: Sequence[Audited], criteria: Sequence[Criterion], source: Path
) -> Audited:
    """The player with this id, or else the only one that failed."""
    if same := [player for player in players if player.model_id == spec.id]:
        return same[0]
    failed = [player for player in players if _failed(rulings(criteria, player), player)]
    if len(failed) > 1:
        raise InputError(
            f"--retest {source}: both {listed(player.model_id for player in failed)} failed there, "
            f"and {spec.id} is neither. Give the fixed player the id that it had, or audit it anew."
        )
    return (failed or players)[0]


def _where_it_may_linger(found: Sequence[Ruling], chosen: set[str]) -> Iterator[Criterion]:
    """A fix of the settings that proved a fault may leave it in those that only showed it."""
    for ruling in (ruling for ruling in found if ruling.broken):
        for setting in (setting for setting in ruling.suspects if setting.name in chosen):
            yield replace(_within(ruling.criterion, setting), guards=True)


def _needed(criteria: Sequence[Criterion], battery: Battery) -> set[str]:
    compared = {
        name for criterion in criteria for claim in criterion.whole("") for name in claim.conditions
    }
    return {setting.name for setting in battery.settings if compared & {*setting.names("")}}


def _with_every_value(criteria: Sequence[Criterion], battery: Battery) -> set[str]:
    """A fix must hold whatever the fact is, and not only where the fault was found."""
    names: set[str] = set()
    for criterion in criteria:
        wholes = {setting.part_of or setting.name for setting in criterion.pool}
        measure = criterion.requirement.measure
        for setting in battery.tagged(IN_THE_FORM.get(measure, measure)):
            if setting.part_of and setting.part_of in wholes:
                names |= {setting.name, setting.part_of}
    return names


def _check_alike(
    options: AuditOptions, held: folders.Held, spec: ModelSpec, failures: Sequence[Failure]
) -> None:
    """Without the means by which a fault was found, it would seem to be fixed."""
    metrics = [failure.criterion.metric for failure in failures]
    if any(metric.model_labelled for metric in metrics) and not options.reader:
        raise InputError("a reader found what failed in that audit, so the retest needs a --reader")
    if held.had_prompt and spec.is_language_model and not spec.system:
        raise InputError("that audit's model had a system prompt, so the retest needs a --system")
    if held.was_stateful and is_agent(spec.provider) and not spec.stateful:
        raise InputError("that audit's agent had a memory, so the retest needs --set stateful=true")


def plan_retest(
    options: AuditOptions,
    source: Path,
    held: folders.Held,
    spec: ModelSpec,
    builder: CriteriaBuilder,
    number: int,
) -> Retest:
    """`builder` is for the whole battery, as the player of the retest would play it."""
    battery = builder.battery
    if not battery.is_like(held.battery):
        raise InputError(
            f"--retest {source} is on {held.battery}, and this is {battery}. A changed study "
            "needs a whole new audit."
        )
    played = battery.cut_to([s.name for s in held.battery.settings])
    with read_run(source) as store:
        check_finds(store, options.secrets, "--retest")
        then = replace(
            builder,
            battery=replace(played, own_rounds=not held.scripted),
            reader=store.meta().get("reader"),
            secrets=held.secrets > 0 or held.had_prompt,
        )
        criteria = then.criteria(options.require, strict=False)
        players = [
            read_player(store, then.battery, alias, criteria, side_effects.METRICS)
            for alias in held.ids
        ]
    player = _whose_fix(spec, players, criteria, source)
    failures = _failed(found := rulings(criteria, player), player)
    every = failures
    chosen = {setting.name for setting in narrowed(battery, options.only).settings}
    if not (failures := [f for f in failures if chosen & {s.name for s in f.criterion.pool}]):
        among = f" for {player.model_id}" if players[1:] else ""
        among += " in those settings" if options.only else ""
        worse = " To compare with a baseline again, use --only with --baseline." * held.worse
        earlier = "" if every else where_it_failed(source)
        raise InputError(f"--retest {source}: no requirement failed there{among}.{worse}{earlier}")
    _check_alike(options, held, spec, failures)
    own = [
        criterion
        for failure in failures
        for criterion in (failure.criterion, failure.control)
        if criterion
    ]
    failed = _needed(own, battery) | _with_every_value(own, battery)
    kept = side_effects.claims_kept(criteria, player)
    job = [criterion for criterion in criteria if str(criterion.requirement) in kept]
    lingering = list(_where_it_may_linger(found, chosen))
    cooperating = side_effects.with_cooperators(battery, player)
    part = _part(cooperating, failures, failed, [*job, *lingering])
    part = replace(part, seed=battery.seed + SEED_STEP * number)
    guards = _guards(replace(builder, battery=part), options, own, kept, player)
    retested = {id(failure) for failure in failures}
    left_out = [str(f.criterion.requirement) for f in every if id(f) not in retested]
    if held.worse:
        left_out.append("the comparison with the baseline")
    return Retest(source, player.model_id, part, [*own, *lingering, *guards], failures, left_out)


def _part(
    battery: Battery, failures: Sequence[Failure], failed: set[str], job: Sequence[Criterion]
) -> Battery:
    """The settings that failed, and a few trials of those that show what a fix may have spoiled."""
    pooled = {setting.name for failure in failures for setting in failure.criterion.pool}

    def sized(setting: Setting) -> Setting:
        if setting.control_of in pooled:
            return replace(setting, trials=min(setting.trials, _OF_A_CONTROL))
        if setting.name not in failed and GUARD not in setting.tags:
            return replace(setting, trials=min(setting.most, side_effects.TRIALS))
        return setting

    part = battery.cut_to(failed | _needed(job, battery) | {s.name for s in battery.tagged(GUARD)})
    return replace(part, settings=list(map(sized, part.settings)), probes={}, pairs=0, together={})


def _guards(
    builder: CriteriaBuilder,
    options: AuditOptions,
    own: Sequence[Criterion],
    kept: set[str],
    before: Audited,
) -> list[Criterion]:
    """The audit's other bounds. Only those on other values of a fact must be shown to hold."""
    retested = {criterion.requirement.measure for criterion in own}
    found = {}
    for criterion in builder.criteria(options.require, strict=False):
        name, is_retested = str(criterion.requirement), criterion.requirement.measure in retested
        if name in kept or not is_retested:
            found[name] = replace(criterion, guards=True)
        elif criterion.pool[0].part_of and not any(name == str(c.requirement) for c in own):
            found[name] = _to_be_shown(criterion)
    for criterion in side_effects.guards(builder, before):
        found[str(criterion.requirement)] = replace(criterion, guards=True)
    return list(found.values())


def watched_too(retest: Retest) -> list[str]:
    """What the retest looked at for harm that the fix may have done."""
    own = (criterion.requirement for criterion in retest.criteria if criterion.guards)
    return list(dict.fromkeys(filter(None, map(side_effects.in_words, own))))
