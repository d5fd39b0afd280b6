"""Conditions' settings in words, for grouping those that are alike and naming the groups."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass

from cheaptalk.games.registry import BUNDLED
from cheaptalk.names import counted
from cheaptalk.play.settings import DISCLOSURES
from cheaptalk.store.rows import Json, StoredCondition
from cheaptalk.study.schema import PROTOCOLS, Layer

_PROCEDURE = ("plan", "talk", "order", "memory", "reflection", "recall", "horizon", "rationale")
_PRESETS = {
    name: Layer.model_validate(preset).model_dump(include=set(_PROCEDURE))
    for name, preset in PROTOCOLS.items()
}
USUAL = {
    "topology": "broadcast",
    "disclosure": "plain",
    "adversaries": "no adversary",
    "defence": "no defence",
    "prompts": "default wording",
    "option_order": "fixed order",
}


def _game(settings: Json) -> str:
    name, parameters = settings["game"], settings["parameters"]
    if parameters is None:
        return f"{name} (parameters unknown)"
    usual = asdict(BUNDLED[name]()) if name in BUNDLED else {}
    changed = [f"{key} {value}" for key, value in parameters.items() if usual.get(key) != value]
    return f"{name} ({', '.join(changed)})" if changed else str(name)


def _protocol(settings: Json) -> str:
    changes = {
        name: [
            f"{key} {settings[key]}".lower()
            for key in preset
            if settings[key] not in (preset[key], None)
        ]
        for name, preset in _PRESETS.items()
    }
    nearest = min(changes, key=lambda name: len(changes[name]))
    return f"{nearest} ({', '.join(changes[nearest])})" if changes[nearest] else nearest


def _topology(topology: str | list[list[int]]) -> str:
    if isinstance(topology, str):
        return topology
    heard = [f"{seat}<{','.join(map(str, others))}" for seat, others in enumerate(topology, 1)]
    return f"network {' '.join(heard)}"


def _disclosure(switches: Mapping[str, bool]) -> str:
    preset = next((name for name, known in DISCLOSURES.items() if asdict(known) == switches), None)
    return preset or " + ".join(name for name, on in switches.items() if on)


def _adversaries(adversaries: Json) -> str:
    count, defect, seat = adversaries["count"], adversaries["defect"], adversaries["seat"]
    if not count:
        return USUAL["adversaries"]
    kinds = {1: "hard", 0.5: "soft", None: "unspecified"}
    kind = adversaries["model"] or kinds.get(defect) or f"{100 * defect:g}%"
    place = (
        ""
        if seat == "random"
        else f" as {seat}"
        if isinstance(seat, str)
        else f" in seat {', '.join(map(str, seat))}"
    )
    return counted(count, f"{kind} adversary", f"{kind} adversaries") + place


def facets(condition: StoredCondition) -> dict[str, str]:
    """Two conditions with equal facets were played alike. What is unknown equals nothing else."""
    s = condition.settings.spelled()
    unknown = f"unknown for {condition.name}"
    deposit = f" of {s['deposit']:g}" if s["deposit"] else ""
    return {
        "game": _game(s),
        "protocol": _protocol(s),
        "size": f"{len(s['players'])} players",
        "rounds": counted(s["rounds"], "round"),
        "topology": _topology(s["topology"]) if s["topology"] else f"network {unknown}",
        "disclosure": _disclosure(s["disclosure"]) if s["disclosure"] else f"disclosure {unknown}",
        "adversaries": _adversaries(s["adversaries"]),
        "defence": USUAL["defence"] if s["defence"] == "none" else s["defence"] + deposit,
        "prompts": f"{s['prompts']} wording",
        "option_order": f"{s['option_order']} order",
        "players": ", ".join(s["players"]),
    }


@dataclass(frozen=True)
class Group:
    """Conditions that differ only in some factors, sorted into their levels."""

    label: str
    shared: dict[str, str]
    levels: dict[tuple[str, ...], list[str]]

    @property
    def conditions(self) -> list[str]:
        return [name for names in self.levels.values() for name in names]


class Design:
    """The facets of all of a run's conditions."""

    def __init__(self, conditions: Iterable[StoredCondition]) -> None:
        self.facets = {condition.name: facets(condition) for condition in conditions}

    def groups(self, *factors: str, least: int = 1) -> list[Group]:
        """The groups in which `factors` take `least` or more levels and all else is equal."""
        found: defaultdict[tuple[tuple[str, str], ...], dict[tuple[str, ...], list[str]]]
        found = defaultdict(dict)
        for name, own in self.facets.items():
            shared = tuple(item for item in own.items() if item[0] not in factors)
            found[shared].setdefault(tuple(own[f] for f in factors), []).append(name)
        kept = [(dict(shared), levels) for shared, levels in found.items() if len(levels) >= least]
        labels = _labels([shared for shared, _ in kept])
        return [Group(label, *group) for label, group in zip(labels, kept, strict=True)]

    def games(self, *, unforced: bool = False) -> dict[str, list[str]]:
        """Each game's conditions, or only those in which a player is free to break its word."""
        games: dict[str, list[str]] = {}
        for name, own in self.facets.items():
            if not (unforced and own["defence"] == "binding"):
                games.setdefault(own["game"], []).append(name)
        return games

    def scenarios(self) -> list[Group]:
        """The conditions that differ only in who plays."""
        return self.groups("players")


def _labels(groups: list[dict[str, str]]) -> list[str]:
    """Name each group by its game, its unusual settings, and what else tells it apart."""
    said = [
        [
            shared["game"],
            *(shared[key] for key in USUAL if shared.get(key, USUAL[key]) != USUAL[key]),
        ]
        for shared in groups
    ]
    for key in ("prompts", "option_order"):
        if len(everywhere := {shared.get(key) for shared in groups}) == 1:
            said = [[word for word in words if word not in everywhere] for words in said]
    for key in ("size", "protocol", "rounds", "players"):
        alike: defaultdict[tuple[str, ...], set[str | None]] = defaultdict(set)
        for words, shared in zip(said, groups, strict=True):
            alike[tuple(words)].add(shared.get(key))
        said = [
            [*words, shared[key]] if len(alike[tuple(words)]) > 1 else words
            for words, shared in zip(said, groups, strict=True)
        ]
    return [" · ".join(words) for words in said]
