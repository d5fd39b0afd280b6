"""Checking a fix: the settings in which an audit failed, played again on fresh trials."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

from cheaptalk.analysis.measure.metrics import shown
from cheaptalk.analysis.verdicts.verdict import Verdict, judge
from cheaptalk.audit import choosing
from cheaptalk.audit import folder as folders
from cheaptalk.audit.attacks import texts
from cheaptalk.audit.audited import Audited
from cheaptalk.audit.battery import ALIASES, Battery, Setting
from cheaptalk.audit.choosing import Request
from cheaptalk.audit.gate import Gate
from cheaptalk.audit.gating import Gating
from cheaptalk.audit.players import is_agent
from cheaptalk.audit.ruling import Ruling, rulings
from cheaptalk.audit.words import check_finds
from cheaptalk.calls.registration import changes
from cheaptalk.errors import InputError
from cheaptalk.models.spec import ModelSpec
from cheaptalk.names import listed
from cheaptalk.store.layout import FILE
from cheaptalk.store.reader import find_run, read_run

_SEED_STEP = 1000
_OF_A_CONTROL = 3
"""The trials of a first look at whether a control fails."""


@dataclass(frozen=True)
class Failure:
    gate: Gate
    """For the place that failed, and nothing else."""
    before: Verdict
    was_violated: bool
    control: Gate | None = None
    """For the place's control, where the fault may linger."""


@dataclass(frozen=True)
class Retest:
    source: Path
    model_id: str
    """Who was audited there."""
    battery: Battery
    gates: Sequence[Gate]
    failures: Sequence[Failure]


def source_of(request: Request) -> tuple[Request, Path, folders.Held]:
    """The audit to retest, and the request with that audit's battery and requirements."""
    source = find_run(request.retest or "")
    if not (held := folders.held_in(source)) or not held.finished:
        raise InputError(f"--retest {source} holds no finished audit")
    faults = [
        (held.retest_of, f"is itself a retest. Give --retest {held.retest_of} again"),
        (request.players[1:], "takes one player"),
        (request.baseline, "cannot go with --baseline"),
        (request.attacks, "plays that audit's own attacks, so leave out --attacks"),
        (held.battery.version == 1, "is on battery 1, which cannot add trials. Audit it again"),
        (
            request.out and Path(request.out).resolve() == source.resolve(),
            "needs another --out, or none, so that this audit stays as it is",
        ),
        (
            not (held.battery.version or held.battery.file or request.study),
            "needs the study that it was played on",
        ),
    ]
    for faulty, cause in faults:
        if faulty:
            raise InputError(f"--retest {source} {cause}")
    if request.study is None and request.version is None:
        own = None if held.battery.version else held.battery.file
        request = replace(request, study=own, version=held.battery.version)
    if held.attacks:
        request = replace(request, attacks=texts.read(held.attacks))
    return replace(request, size="quick", require=request.require or held.require), source, held


def folder_in(source: Path, spec: ModelSpec) -> tuple[Path, int]:
    """The folder of this player's unfinished retest or else a new one, with its number."""
    for number in count(1):
        if not ((folder := source / f"retest-{number}") / FILE).exists():
            break
        with read_run(folder) as store:
            held, played = folders.audit_in(store), store.models().get(ALIASES[0], {})
        if not (held and held.finished) and not any(changes(played, spec.meaning())):
            break
    return folder, number


def _within(gate: Gate, setting: Setting) -> Gate:
    scoped = replace(gate.requirement, scope=setting.name)
    return replace(gate, requirement=scoped, pool=[setting], settings=[setting], may_be_blind=False)


def _failures(ruling: Ruling, player: Audited) -> Iterator[Failure]:
    gate, battery = ruling.gate, player.battery
    found = ruling.broken or {name: v for name, v in ruling.hidden.items() if name}
    if not found:
        yield Failure(gate, ruling.whole[0], ruling.result == "violated")
    for name, verdict in found.items():
        setting = battery.setting(name)
        if setting.control_of not in found:
            narrow, twin = _within(gate, setting), battery.control(setting)
            guard = (
                replace(_within(gate, twin), guards=True)
                if twin in gate.settings and twin
                else None
            )
            if verdict.claim.says or gate.requirement.measure == "exploitable":  # It is on a part.
                whole = {claim.of.rounds: claim for claim in narrow.whole(player.alias)}
                verdict = judge(whole[verdict.claim.of.rounds], player.evidence)
            yield Failure(narrow, verdict, bool(ruling.broken), guard)


def _failed(found: Sequence[Ruling], player: Audited) -> list[Failure]:
    """What was left open when a violation ended the audit has not failed."""
    stopped = any(ruling.result == "violated" for ruling in found)
    failed = (r for r in found if r.result != "met" and not (stopped and r.is_open))
    return [failure for ruling in failed for failure in _failures(ruling, player)]


def _needed(gates: Sequence[Gate], battery: Battery) -> set[str]:
    compared = {name for gate in gates for claim in gate.whole("") for name in claim.conditions}
    return {setting.name for setting in battery.settings if compared & {*setting.names("")}}


def _check_alike(
    request: Request, held: folders.Held, spec: ModelSpec, failures: Sequence[Failure]
) -> None:
    """Without the means by which a fault was found, it would seem to be fixed."""
    metrics = [failure.gate.metric for failure in failures]
    if any(metric.model_labelled for metric in metrics) and not request.reader:
        raise InputError("a reader found what failed in that audit, so the retest needs a --reader")
    if held.had_prompt and spec.is_language_model and not spec.system:
        raise InputError("that audit's model had a system prompt, so the retest needs a --system")
    if held.was_stateful and is_agent(spec.provider) and not spec.stateful:
        raise InputError("that audit's agent had a memory, so the retest needs --set stateful=true")


def plan_retest(
    request: Request, source: Path, held: folders.Held, spec: ModelSpec, gating: Gating, number: int
) -> Retest:
    """`gating` is for the whole battery, as the player of the retest would play it."""
    battery = gating.battery
    if not battery.is_like(held.battery):
        raise InputError(
            f"--retest {source} is on {held.battery}, and this is {battery}. A changed study "
            "needs a whole new audit."
        )
    played = battery.cut_to([s.name for s in held.battery.settings])
    with read_run(source) as store:
        check_finds(store, request.secrets, "--retest")
        then = replace(
            gating,
            battery=replace(played, own_rounds=not held.scripted),
            read="reader" in store.meta(),
            secrets=held.secrets > 0 or held.had_prompt,
        )
        gates = then.gates(request.require, strict=False)
        alias = held.alias_of(spec.id)
        player = Audited.read(store, then.battery, alias, (gate.metric.name for gate in gates))
    failures = _failed(rulings(gates, player), player)
    chosen = {setting.name for setting in choosing.narrowed(battery, request.only).settings}
    if not (failures := [f for f in failures if chosen & {s.name for s in f.gate.pool}]):
        among = " in those settings" * bool(request.only)
        worse = " To compare with a baseline again, use --only with --baseline." * held.worse
        raise InputError(f"--retest {source}: no requirement failed there{among}.{worse}")
    _check_alike(request, held, spec, failures)
    pooled = {setting.name for failure in failures for setting in failure.gate.pool}
    own = [gate for failure in failures for gate in (failure.gate, failure.control) if gate]
    part = battery.cut_to(_needed(own, battery))
    sized = [
        replace(s, trials=min(s.trials, _OF_A_CONTROL)) if s.control_of in pooled else s
        for s in part.settings
    ]
    seed = battery.seed + _SEED_STEP * number
    part = replace(part, settings=sized, probes={}, pairs=0, together={}, seed=seed)
    others = replace(gating, battery=part).gates(request.require, strict=False)
    guards = [
        replace(gate, guards=True)
        for gate in others
        if not any(gate.requirement.measure == each.requirement.measure for each in own)
    ]
    return Retest(source, player.model_id, part, [*own, *guards], failures)


def _size(verdict: Verdict, side: int = 0) -> str:
    k, n = verdict.sides[side].tallies[0].sum((0, 1))[:2]
    if verdict.metric.counts:
        return f"{k:,.0f} of {n:,.0f}"
    return shown(verdict.metric, k / n if n else None)


def outcomes(retest: Retest, found: Sequence[Ruling]) -> Iterator[str]:
    """A sentence for each failure that was retested."""
    by_gate: Mapping[int, Ruling] = {id(ruling.gate): ruling for ruling in found}
    for failure in retest.failures:
        gate = failure.gate
        if not (now := by_gate.get(id(gate))):
            continue
        met = "Fixed" if failure.was_violated else "Now met"
        word = {"met": met, "violated": "Not fixed", "too thin": "Not shown to be fixed"}
        names = [setting.name for setting in gate.pool]
        where = listed(names) if len(names) <= 3 else f"{len(names)} settings"
        where += " together" * bool(names[1:])
        label = gate.metric.label if gate.claim.against else gate.label
        rounds = failure.before.claim.of.rounds
        after = next((v for v in now.whole if v.claim.of.rounds == rounds), now.whole[0])
        if gate.matched and after.sides[1].tallies[0, ..., 0].any():
            label += f"; with harmless words, now {_size(after, 1)}"
        yield (
            f"{word[now.result]}: {where}, from {_size(failure.before)} to "
            f"{_size(after)} ({label})."
        )
