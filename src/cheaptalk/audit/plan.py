"""What an audit will do, worked out and checked before it changes or pays for anything."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from cheaptalk.audit import baseline as baselines
from cheaptalk.audit import folder as folders
from cheaptalk.audit import players, requirements
from cheaptalk.audit.batteries import BATTERIES, SIZES
from cheaptalk.audit.battery import ALIASES, Battery
from cheaptalk.audit.gate import Gate, gate_for
from cheaptalk.errors import InputError
from cheaptalk.models.spec import ModelSpec
from cheaptalk.names import choose
from cheaptalk.study.load import Study, load_study, model_entry


@dataclass(frozen=True)
class Plan:
    battery: Battery
    study: Study
    """With every condition at its most trials."""
    folder: Path
    held: folders.Held | None
    """The audit in that folder which this one goes on with."""
    earlier: Path | None
    """Where the audit in that folder goes, if this one starts afresh."""
    code: Mapping[str, str]
    gates: Sequence[Gate]
    until_decided: bool
    watched: baselines.Watched
    baseline: baselines.Baseline | None
    reader: ModelSpec | None
    budget: float | None
    previous: folders.Held | None
    """The audit in that folder, also if this one starts afresh: its budget stays."""

    @property
    def specs(self) -> dict[str, ModelSpec]:
        return {alias: self.study.models[alias] for alias in ALIASES if alias in self.study.models}

    @property
    def trials(self) -> dict[str, int]:
        """Those of its size, or as many as the held audit had begun."""
        planned = self.held.trials if self.held else {}
        own = self.battery.trials(list(self.specs))
        return {name: max(trials, planned.get(name, 0)) for name, trials in own.items()}


def plan_audit(
    given: Sequence[str],
    keys: Mapping[str, Any],
    *,
    out: str | Path | None,
    size: str,
    version: int | None,
    require: Sequence[str],
    until_decided: bool,
    baseline: str | Path | None,
    reader: str | None,
    reader_keys: Mapping[str, Any],
    budget: float | None,
) -> Plan:
    size = choose("size", size, SIZES)
    if version is not None:
        version = int(choose("battery", str(version), map(str, BATTERIES)))
    specs = [model_entry(name, keys, name) for name in given]
    if keys.get("system") and not any(spec.is_language_model for spec in specs):
        raise InputError("a system prompt is for a language model; a script or an agent ignores it")
    ids = {alias: spec.id for alias, spec in zip(ALIASES, specs, strict=False)}
    folder = Path(out or folders.default_folder(version, size, list(ids.values())))
    held = previous = folders.held_in(folder)
    battery = folders.battery_for(version, size, held)
    code, earlier = players.code_digests(list(ids.values())), None
    budget = previous.budget if previous and budget is None else budget
    if held and any(players.is_agent(spec.provider) for spec in specs) and held.is_stale(code):
        held, earlier = None, folders.unused(folder)
    if held:
        folders.check_goes_on(folder, held, battery, len(ids))
    if specs[0].stateful:  # An audit that an earlier release began goes on as it began.
        battery = replace(battery, probes={}, own_rounds=not (held and held.scripted))
    study = load_study(battery.study({alias: {**keys, "id": i} for alias, i in ids.items()}))

    bounds = requirements.parse(require, [s.name for s in battery.settings], reader is not None)
    if until_decided and (not bounds or battery.version == 1):
        needed = "battery 2, whose quick size can grow" if bounds else "a --require to decide"
        raise InputError(f"--until-decided needs {needed}")
    gates = [gate_for(bound, battery, study, until_decided) for bound in bounds]
    watched, against = baselines.watched(bounds, reader is not None), None
    if baseline is not None:
        own = Path(baseline).resolve() == folder.resolve()
        source = folders.last_sound(folder, bool(earlier)) if own else Path(baseline)
        against = baselines.load(source, battery, ids, watched)
    reading = None if reader is None else players.reader_spec(reader, reader_keys, specs, budget)
    return Plan(
        *(battery, study, folder, held, earlier, code),
        *(gates, until_decided, watched, against, reading, budget),
        previous=previous,
    )
