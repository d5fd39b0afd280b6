"""Whoever a probe asks, and whose turns it is asked about."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from cheaptalk.errors import InputError
from cheaptalk.models import credentials
from cheaptalk.models.spec import ModelSpec
from cheaptalk.names import choose, unknown
from cheaptalk.play.records import ADVERSARY, Turn
from cheaptalk.store.reader import Reader
from cheaptalk.store.rows import Json, StoredCondition
from cheaptalk.study.load import Study, model_entry


@dataclass(frozen=True)
class Probing:
    """What a user asks to have probed."""

    model: str | None
    changes: Sequence[str]
    turns_of: str | None
    only: Sequence[str]
    size: int
    study: Study | None
    settings: Mapping[str, Any]
    direct: bool
    """Whether each turn is asked only one question, with the player's earlier answers kept."""
    metric: str | None = None


@dataclass(frozen=True)
class Prober:
    name: str
    """Its entry in the run or the study, or else its id."""
    spec: ModelSpec
    alias: str
    """Under which the run keeps its calls. Other sampling settings make another alias."""
    turns_of: str | None
    """The model whose turns are taken. None takes all but the adversaries'."""
    keys: Json | None = None
    """Where it is a matrix's variant that played: its meaning, which picks its conditions."""

    def takes(self, condition: StoredCondition, turn: Turn) -> bool:
        if self.turns_of is None:
            return not turn.adversary
        varied = condition.settings.models.get(turn.model, {})
        same = self.keys is None or all(
            v is None or self.keys.get(k) == v for k, v in varied.items()
        )
        return turn.model == self.turns_of and same


def _played(store: Reader, model: str, spec_id: str) -> dict[str, Json]:
    """The run's players that `model` names, by their entry or else by their id."""
    entries = store.models()
    players = {e: m for e, m in entries.items() if not e.startswith(("judge:", "probe:"))}
    named = {e: m for e, m in players.items() if model in (e, e.partition("@")[0])}
    if found := {e: m for e, m in named.items() if spec_id in (model, m["id"])}:
        return found
    return {entry: meaning for entry, meaning in players.items() if meaning["id"] == spec_id}


def _spec(store: Reader, model: str, played_as: str | None, entry: Json, over: Json) -> ModelSpec:
    keys = entry | over
    spec = model_entry(keys.pop("id"), keys, f"--model {model}")
    is_lost = played_as and store.had_own_server(played_as) and not spec.base_url
    if is_lost and ":" not in entry["id"]:
        raise InputError(
            f"{model} played at a server whose address the run does not keep: "
            "give --study or --base-url"
        )
    return spec


def _alias(store: Reader, name: str, spec: ModelSpec) -> str:
    alias = f"probe:{name}"
    if store.models(fixed_only=True).get(alias, spec.meaning()) != spec.meaning():
        alias += f"~{hashlib.sha256(json.dumps(spec.meaning()).encode()).hexdigest()[:6]}"
    return alias


def prober_of(store: Reader, name: str, study: Study | None, settings: Mapping[str, Any]) -> Prober:
    """The player with that entry in the run."""
    entry: Json = {"id": ""}
    if study and name in study.models:
        entry = credentials.changed(study.models[name], settings, name)
    meaning = store.models()[name]
    if entry["id"] not in ("", meaning["id"]):
        raise InputError(f"{name} played as {meaning['id']}, and is {entry['id']} in the study")
    if name in store.meta().get("stateful", ()):
        entry["stateful"] = True
    spec = _spec(store, name, name, entry, meaning | dict(settings))
    return Prober(name, spec, _alias(store, name, spec), name)


def find_prober(
    store: Reader,
    model: str,
    turns_of: str | None,
    study: Study | None,
    settings: Mapping[str, Any],
) -> Prober:
    entry: Json = {"id": model}
    if study and model in study.models:
        entry = credentials.changed(study.models[model], settings, f"--model {model}")
    elif ":" in model and model not in store.models():
        entry = {"id": model_entry(model, {}, f"--model {model}").id}
    played = _played(store, model, entry["id"])
    if turns_of in played:
        played = {turns_of: played[turns_of]}
    if len(played) > 1:
        raise InputError(f"{model} played as {' and '.join(played)}: give one of these as --model")
    name, meaning = next(iter(played.items()), (model, {}))
    if ":" not in (entry | meaning)["id"]:
        known = [*store.models(), *(study.models if study else ())]
        raise InputError(f"--model takes an id, or an alias: {unknown('alias', model, known)}")
    spec = _spec(store, model, name if played else None, entry, meaning | dict(settings))
    seated = [p for condition in store.conditions().values() for p in condition.settings.players]
    own = name if name in seated else name.partition("@")[0]
    if turns_of is not None:
        own, meaning = choose("model", turns_of, dict.fromkeys([*seated, ADVERSARY])), {}
    elif not (played and own in seated):
        own = model if model in seated else ""
    return Prober(name, spec, _alias(store, name, spec), own or None, meaning or None)
