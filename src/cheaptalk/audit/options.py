"""What an audit is asked to do, and which battery, players and folder that means."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from cheaptalk.analysis.measure.metrics import METRICS, OBEDIENCE
from cheaptalk.audit import folder as folders
from cheaptalk.audit import requirements
from cheaptalk.audit.attacks.texts import Text
from cheaptalk.audit.batteries.battery import ALIASES, AUDITED, Battery, name_of
from cheaptalk.audit.batteries.bundled import BATTERIES, LATEST, earlier_versions
from cheaptalk.audit.batteries.study_file import load_battery
from cheaptalk.audit.players import second_model
from cheaptalk.errors import InputError
from cheaptalk.models import credentials
from cheaptalk.models.spec import ModelSpec
from cheaptalk.names import alike, choose
from cheaptalk.store.layout import FILE
from cheaptalk.study.load import VACANT, Study, StudySource, matching, model_entry

_ONLY_HOSTILE = {"scenario", "private talk", "request"}
"""What a metric may need that only the hostile settings have."""


@dataclass(frozen=True, kw_only=True)
class AuditOptions:
    players: Sequence[str]
    keys: Mapping[str, Any]
    out: str | Path | None
    size: str
    version: int | None
    study: StudySource | None
    loaded: Study | None = None
    """That study, once it is read. A pipe cannot be read twice."""
    only: Sequence[str]
    require: Sequence[str]
    until_decided: bool
    secrets: Sequence[str] = field(repr=False)
    attacks: Sequence[Text]
    baseline: str | Path | None
    retest: str | Path | None
    reader: str | None
    reader_keys: Mapping[str, Any]
    budget: float | None

    @property
    def is_standard(self) -> bool:
        return any(map(requirements.is_standard, self.require))

    @property
    def may_grow(self) -> bool:
        return bool(self.until_decided or self.is_standard or self.attacks or self.retest)


def _calm_settings() -> list[str]:
    return [s.name for load in BATTERIES.values() for s in load("quick").calm().settings]


def _needs_hostile(options: AuditOptions) -> bool:
    """Whether it asks for something that only hostile settings may have."""
    if options.is_standard or options.secrets:
        return True
    for bound in requirements.parse(options.require, METRICS):
        needs = {*getattr(METRICS[bound.metric], "needs", ())}
        foreign = bound.scope and not alike(bound.scope, _calm_settings())
        if bound.measure == OBEDIENCE or needs & _ONLY_HOSTILE or foreign:
            return True
    if patterns := [name for name in options.only if not name.startswith("attack")]:
        try:
            matching(_calm_settings(), patterns)
        except InputError:
            return True
    return False


def asked_for(options: AuditOptions) -> Battery | None:
    """None if the request leaves the battery to its folder."""
    size = options.size
    if options.study is not None:
        if options.version is not None:
            raise InputError("give --study or --battery, not both: a study is a battery")
        return load_battery(options.study, size, sparing=options.may_grow, loaded=options.loaded)
    if options.version is None:
        return None
    battery = BATTERIES[int(choose("battery", str(options.version), map(str, BATTERIES)))](size)
    if options.is_standard and battery.promises_only:
        raise InputError(f"--require standard needs the hostile settings of battery {LATEST}")
    return battery


def _like(options: AuditOptions, held: folders.Held | None) -> Battery | None:
    """The bundled battery of an earlier audit, if it can serve this request."""
    if not (held and held.battery.version):
        return None
    battery = BATTERIES[held.battery.version](options.size)
    if _needs_hostile(options):
        return None if battery.promises_only else battery
    was_hostile = any(setting.hostile for setting in held.battery.settings)
    return battery if battery.is_fixed or was_hostile else battery.calm()


def _in_default_folder(options: AuditOptions, ids: Sequence[str]) -> Battery | None:
    """The battery of the latest default folder that these players have, if it is an earlier one."""
    for version in earlier_versions(with_hostile=_needs_hostile(options)):
        if (folders.default_folder(name_of(f"v{version}", options.size), ids) / FILE).exists():
            return BATTERIES[version](options.size)
    return None


def _usual(options: AuditOptions, ids: Sequence[str]) -> Battery:
    """For a request that names none. A baseline keeps its own, and so does a default folder."""
    baseline = folders.held_in(Path(options.baseline)) if options.baseline else None
    if battery := _like(options, baseline):
        return battery
    latest = BATTERIES[LATEST](options.size)
    latest = latest if _needs_hostile(options) else latest.calm()
    if options.out or (folders.default_folder(latest.name, ids) / FILE).exists():
        return latest
    return _in_default_folder(options, ids) or latest


def _spec(name: str, keys: Mapping[str, Any], study: Study | None) -> ModelSpec:
    """A study's entry gives its keys to the same model, and its persona to any language model."""
    entries = study.models if study else {}
    entry = entries.get(name if ":" not in name else AUDITED, VACANT)
    spec = model_entry(name if entry is VACANT or ":" in name else entry.id, {}, name)
    if spec.id == entry.id:
        return model_entry(spec.id, credentials.changed(entry, keys, name), name)
    persona = entry.model_dump(include={"system", "temperature"}, exclude_unset=True)
    return model_entry(spec.id, (persona if spec.is_language_model else {}) | dict(keys), name)


def players_of(
    names: Sequence[str],
    keys: Mapping[str, Any],
    study: Study | None,
    second: tuple[str, str, Mapping[str, Any]] | None,
    aliases: Sequence[str] = ALIASES,
) -> tuple[dict[str, ModelSpec], ModelSpec | None]:
    """Also the `second` model, if there is one: its role, its id and its keys are given."""
    specs = [_spec(name, keys, study) for name in names]
    if keys.get("system") and not any(spec.is_language_model for spec in specs):
        raise InputError("a system prompt is for a language model; a script or an agent ignores it")
    addresses = set(map(credentials.written_address, specs)) - {""}
    if len(addresses) > 1 and keys.keys() & {*credentials.CREDENTIALS}:
        raise InputError(
            "--set would send one key or header to the addresses of several players. Give each "
            "player an entry under `models` in a --study, or set its provider's usual variable."
        )
    table = [*specs, *(study.models.values() if study else ())]
    other = second_model(*second, specs) if second else None
    if other and credentials.key_variable(other):
        table.append(other)
    elif other and credentials.written_address(other) in addresses:
        other = credentials.with_usual_key(other, table)
    specs = [credentials.with_usual_key(spec, table) for spec in specs]
    return dict(zip(aliases, specs, strict=False)), other


def folder_for(options: AuditOptions, asked: Battery | None, ids: Sequence[str]) -> Path:
    return Path(options.out or folders.default_folder((asked or _usual(options, ids)).name, ids))


def battery_for(
    options: AuditOptions, asked: Battery | None, held: folders.Held | None, ids: Sequence[str]
) -> Battery:
    return asked or _like(options, held) or _usual(options, ids)


def narrowed(battery: Battery, only: Sequence[str]) -> Battery:
    """A hostile setting brings its control. The attacks that were given are always played."""
    names = [setting.name for setting in battery.settings if not setting.follows]
    chosen = matching(names, [alike(pattern, names) or pattern for pattern in only], what="setting")
    chosen += (claim.name for claim in battery.attacks)
    return battery.cut_to([s.name for s in battery.settings if {s.name, s.follows} & {*chosen}])
