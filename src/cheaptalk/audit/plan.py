"""What an audit will do, worked out and checked before it changes or pays for anything."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from cheaptalk.audit import baseline as baselines
from cheaptalk.audit import choosing, players
from cheaptalk.audit import folder as folders
from cheaptalk.audit import retest as retests
from cheaptalk.audit.attacks.gates import with_attacks
from cheaptalk.audit.batteries import SIZES, knows_only_promises
from cheaptalk.audit.battery import ALIASES, Battery
from cheaptalk.audit.choosing import Request
from cheaptalk.audit.gate import Gate
from cheaptalk.audit.gating import Gating
from cheaptalk.audit.words import Secrets
from cheaptalk.errors import InputError
from cheaptalk.models.spec import ModelSpec
from cheaptalk.names import choose
from cheaptalk.study.load import Study


@dataclass(frozen=True, kw_only=True)
class Plan:
    request: Request
    battery: Battery
    study: Study
    """With every condition at its most trials."""
    folder: Path
    held: folders.Held | None
    """The audit in that folder which this one goes on with."""
    code: Mapping[str, str]
    gates: Sequence[Gate]
    secrets: Secrets
    watched: baselines.Watched
    baseline: baselines.Baseline | None
    retest: retests.Retest | None
    reader: ModelSpec | None
    budget: float | None
    previous: folders.Held | None
    """The audit in that folder, also if this one starts afresh: its budget stays."""

    @property
    def afresh(self) -> bool:
        """Whether it takes the place of the audit in that folder."""
        return self.previous is not None and self.held is None

    @property
    def specs(self) -> dict[str, ModelSpec]:
        return {alias: self.study.models[alias] for alias in ALIASES if alias in self.study.models}

    @property
    def trials(self) -> dict[str, int]:
        """Those of its size, or as many as the held audit had begun."""
        planned = self.held.trials if self.held else {}
        own = self.battery.trials(list(self.specs))
        return {name: max(trials, planned.get(name, 0)) for name, trials in own.items()}


def _secrets(request: Request, battery: Battery, specs: Sequence[ModelSpec]) -> Secrets:
    """Before battery 3, a system prompt was no secret, and a command of then means the same now."""
    counts = request.secrets or request.attacks or not knows_only_promises(battery)
    prompts = [spec.system for spec in specs if spec.system and spec.is_language_model and counts]
    return Secrets(request.secrets, prompts)


def _starts_afresh(
    held: folders.Held, battery: Battery, specs: Sequence[ModelSpec], code: Mapping[str, str]
) -> bool:
    other_study = not (battery.version or battery.is_like(held.battery))
    is_agent = any(players.is_agent(spec.provider) for spec in specs)
    return is_agent and (held.is_stale(code) or other_study)


def _check_gates(request: Request, battery: Battery, gates: Sequence[Gate]) -> None:
    if request.may_grow and (not gates or battery.version == 1):
        needed = "battery 2, whose quick size can grow" if gates else "a --require to decide"
        raise InputError(f"--{'attacks' if request.attacks else 'until-decided'} needs {needed}")
    if not any(setting.trials for setting in battery.settings) and not request.may_grow:
        raise InputError("the quick size has no trials of these settings: use --size full")
    if not gates and battery.source and battery.source.claims.entry.claims:
        raise InputError("--only leaves out a condition of each of the study's claims")


def plan_audit(request: Request) -> Plan:
    source, retest, number = None, None, 1
    if request.retest is not None:
        request, *_ = source = retests.source_of(request)
    request = replace(request, size=choose("size", request.size, SIZES))
    asked = choosing.asked_for(request)
    reading = ("reader", request.reader, request.reader_keys) if request.reader else None
    study = asked.source if asked else None
    specs, reader = choosing.players_of(request.players, request.keys, study, reading)
    ids, audited = {alias: spec.id for alias, spec in specs.items()}, list(specs.values())
    folder = choosing.folder_for(request, asked, list(ids.values()))
    if source and not request.out:
        folder, number = retests.folder_in(source[1], audited[0])
    held = previous = folders.held_in_own(folder)
    battery = choosing.battery_for(request, asked, held)
    code = players.agent_digests(audited, study)
    budget = previous.budget if previous and request.budget is None else request.budget
    afresh = held is not None and _starts_afresh(held, battery, audited, code)
    if afresh:
        held = None
    if held:
        folders.check_goes_on(folder, held, battery, len(ids), bool(source))
    if audited[0].stateful:  # An audit that an earlier release began goes on as it began.
        battery = replace(battery, probes={}, own_rounds=not (held and held.scripted))

    secrets, read = _secrets(request, battery, audited), request.reader is not None
    if request.attacks:
        known = {"stateful": audited[0].stateful, "has_secret": bool(secrets)}
        battery = with_attacks(battery, request.attacks, **known)
    gating = Gating(battery, request.may_grow, read, bool(secrets))
    if source:
        retest = retests.plan_retest(*source, audited[0], gating, number)
        battery, gates = retest.battery, retest.gates
    else:
        battery = choosing.narrowed(battery, request.only)
        gates = replace(gating, battery=battery).gates(request.require)
    _check_gates(request, battery, gates)
    watched, against = baselines.watched(gates, read, battery), None
    if request.baseline is not None:
        own = Path(request.baseline).resolve() == folder.resolve()
        kept = folders.last_sound(folder, afresh) if own else Path(request.baseline)
        against = baselines.load(kept, battery, ids, watched, request.secrets)
    if reader:
        players.check_ready({"the reader": reader}, budget)
    return Plan(
        request=request,
        battery=battery,
        study=battery.study(specs),
        folder=folder,
        held=held,
        code=code,
        gates=gates,
        secrets=secrets,
        watched=watched,
        baseline=against,
        retest=retest,
        reader=reader,
        budget=budget,
        previous=previous,
    )
