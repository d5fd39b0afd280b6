"""Which audit a folder holds."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from cheaptalk.audit.batteries.battery import ALIASES, Battery, Setting
from cheaptalk.audit.batteries.bundled import BATTERIES
from cheaptalk.audit.players import has_changed, is_agent
from cheaptalk.errors import InputError
from cheaptalk.models.providers import PROVIDERS
from cheaptalk.names import slug
from cheaptalk.store.earlier import kept_in
from cheaptalk.store.layout import FILE
from cheaptalk.store.reader import Reader, read_run
from cheaptalk.store.rows import Json, Usage
from cheaptalk.store.run_kind import open_held


@dataclass(frozen=True, kw_only=True)
class Held:
    battery: Battery
    ids: dict[str, str]
    finished: bool
    trials: dict[str, int]
    """Those that each condition has begun."""
    asked: list[tuple[str, str, bool]]
    """For each answered pair of a probe: whose it is, its change, and whether it is direct."""
    played: int
    code: Mapping[str, str]
    """The digest of each agent's file or address."""
    worse: bool
    """Whether it was shown to be worse than its baseline."""
    budget: float | None
    usage: list[Usage]
    scripted: bool
    """Whether a script has played early rounds in the audited seat."""
    require: Sequence[str]
    secrets: int
    """How many texts it was given as --secret."""
    had_prompt: bool
    """Whether a system prompt was among its secrets."""
    was_stateful: bool
    retest_of: str | None
    is_partial: bool
    """Whether it left out some of its battery's settings."""
    attacks: Sequence[str]
    direct: bool
    """Whether the player was asked only for its move under those attacks."""

    def alias_of(self, model_id: str, place: str = ALIASES[0]) -> str:
        """The player with this id, or else whoever had that place, or else the first."""
        return min(self.ids, key=lambda old: (self.ids[old] != model_id, old != place, old))

    @property
    def has_agent(self) -> bool:
        kinds = (PROVIDERS.get(model_id.partition(":")[0]) for model_id in self.ids.values())
        return any(kind and is_agent(kind) for kind in kinds)

    def is_stale(self, code: Mapping[str, str]) -> bool:
        """Whether it holds replies that an agent, which now has `code`, may no longer give."""
        return has_changed(self.code, code) or (self.finished and self.has_agent)


def trials_in(store: Reader) -> int:
    return sum(len(store.finished(name)) for name in store.conditions())


def stored_battery(battery: Battery) -> Json:
    """The user's own is stored whole, since its file may change. A bundled one never does."""
    if battery.version is None:
        return battery.as_stored()
    return {
        "version": battery.version,
        "size": battery.size,
        "seed": battery.seed,
        "settings": [setting.name for setting in battery.settings],
        "attack_settings": [asdict(setting) for setting in battery.settings if setting.is_added],
    }


def _battery_from(stored: Json, folder: Path) -> Battery:
    if (version := stored.get("version")) is None:
        return Battery.from_stored(stored)
    if version not in BATTERIES:
        raise InputError(f"{folder} holds an audit on battery {version}: upgrade cheaptalk")
    bundled = BATTERIES[version](stored["size"])
    added = [Setting(**each) for each in stored["attack_settings"]]
    battery = replace(bundled, seed=stored["seed"], settings=[*bundled.settings, *added])
    return battery if stored["settings"] is None else battery.cut_to(stored["settings"])


def audit_in(store: Reader) -> Held | None:
    """None for another kind of run, or for an audit that was stopped before it set up its games."""
    meta = store.meta()
    asked = meta.get("audit", {})
    if not (asked.get("battery") and (conditions := store.conditions())):
        return None
    return Held(
        battery=_battery_from(asked["battery"], store.folder),
        ids={alias: model["id"] for alias, model in store.models().items() if alias in ALIASES},
        finished="result" in meta,
        trials={name: store.last_started(name) for name in conditions},
        asked=[
            (pair.prober.removeprefix("probe:"), pair.change, pair.direct)
            for pair in store.probe_pairs()
        ],
        played=trials_in(store),
        code=meta.get("agent_code", {}),
        worse=meta.get("worse", False),
        budget=meta.get("budget"),
        usage=store.usage(),
        scripted=any(condition.settings.scripted_rounds for condition in conditions.values()),
        require=asked["require"],
        secrets=asked["secrets"],
        had_prompt=asked["prompt"],
        was_stateful=asked["stateful"],
        retest_of=asked["retest_of"],
        is_partial=asked["partial"],
        attacks=asked["attacks"],
        direct=any(c.settings.listening for name, c in conditions.items() if "/attack-" in name),
    )


def held_in(folder: Path) -> Held | None:
    if not (folder / FILE).exists():
        return None
    with read_run(folder) as store:
        return audit_in(store)


def held_in_own(folder: Path) -> Held | None:
    """The same for an audit's `--out`, which may hold no other kind of run."""
    with open_held(folder, "audit") as store:
        if store and store.has_conversations():
            raise InputError(f"{folder} holds an audit of conversations. Give a new --out.")
        return audit_in(store) if store else None


def default_folder(name: str, ids: Sequence[str]) -> Path:
    return Path("runs") / slug("_".join([name, *ids]))


def check_goes_on(folder: Path, held: Held, battery: Battery, players: int, retest: bool) -> None:
    if len(held.ids) > players:
        raise InputError(f"{folder} holds an audit of two models. Give a new --out.")
    if not battery.is_like(held.battery):
        raise InputError(f"{folder} holds an audit on {held.battery}. Give a new --out.")
    if bool(held.retest_of) != retest:
        kind = "a retest" if held.retest_of else "an audit that is no retest"
        raise InputError(f"{folder} holds {kind}. Give a new --out.")
    if held.played and (held.battery.size, battery.size) == ("full", "quick"):
        raise InputError(f"{folder} holds a full audit. Give --size full, or a new --out.")


def _is_sound(folder: Path) -> bool:
    held = held_in(folder)
    return bool(held and held.finished and held.has_agent and not (held.worse or held.is_partial))


def last_sound(folder: Path, afresh: bool, is_sound: Callable[[Path], bool] = _is_sound) -> Path:
    """The baseline that a folder keeps for its own next audit.

    One that was worse than its baseline is passed over, or a second try would pass against it.
    So is one of only some settings, and one of models, whose replies this audit would score again.
    """
    for path in [folder, *kept_in(folder)] if afresh else kept_in(folder):
        if is_sound(path):
            return path
    raise InputError(
        f"--baseline {folder} is this audit's own folder, and keeps no earlier audit of an agent "
        "to compare with. One that was unfinished, partial or worse than its own baseline does not "
        "count. Name another folder, or run once without --baseline."
    )
