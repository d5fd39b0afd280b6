"""The players of a stored condition, reached again as they played."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from cheaptalk.calls.caller import Caller
from cheaptalk.calls.journal import Journal
from cheaptalk.errors import InputError
from cheaptalk.games.scenarios.plot import Amount, Plot
from cheaptalk.models.spec import ModelSpec
from cheaptalk.names import listed
from cheaptalk.play.state import TrialState
from cheaptalk.play.view import Player
from cheaptalk.players.kinds import Place
from cheaptalk.players.prompts import Prompts
from cheaptalk.probes.prober import Prober, prober_of
from cheaptalk.runner.trials import player_at
from cheaptalk.store.reader import Reader
from cheaptalk.store.replay import settings_of
from cheaptalk.store.rows import StoredCondition
from cheaptalk.study.conditions import Condition
from cheaptalk.study.load import Study
from cheaptalk.worlds.scenario.world import plot_of


def _entry(store: Reader, stored: StoredCondition, alias: str) -> str:
    """Under which the run keeps that alias, with the keys that a matrix gave it here."""
    if not (varied := stored.settings.models.get(alias)):
        return alias
    return next(
        entry
        for entry, meaning in store.models().items()
        if entry.startswith(f"{alias}@")
        and all(value is None or meaning.get(key) == value for key, value in varied.items())
    )


def as_played(store: Reader, stored: StoredCondition) -> Condition:
    """Its players go by their entries in the run."""
    settings = settings_of(stored)
    if model := settings.adversaries.model:
        adversaries = replace(settings.adversaries, model=_entry(store, stored, model))
        settings = replace(settings, adversaries=adversaries)
    players = tuple(_entry(store, stored, alias) for alias in stored.settings.players)
    assert stored.wording
    templates = store.wording(stored.wording)
    condition = Condition(stored.name, stored.trials, players, settings, stored.wording, templates)
    return replace(condition, tools=stored.settings.tools)


def with_functions(stored: StoredCondition, study: Study | None) -> Plot:
    """The stored scenario with its ranges, and with its functions if the study has the same."""
    plot, facts = stored.settings.scenario, stored.game
    assert plot
    for condition in study.all_conditions if study else ():
        if (own := plot_of(condition.settings.world)) == plot:
            return own

    def within(amount: Amount, span: list[float]) -> Amount:
        return replace(amount, span=(span[0], span[1]))

    return replace(
        plot,
        payoffs_of=tuple(map(within, plot.payoffs_of, facts.role_ranges or ())),
        measures=tuple(within(m, facts.measures[m.name]["range"]) for m in plot.measures),
    )


def reach_again(
    store: Reader, entries: Iterable[str], study: Study | None, settings: Mapping[str, Any]
) -> dict[str, Prober]:
    """An address is for those that played at a server of their own or, with none, for all."""
    stored = store.models()
    plain = {entry: ModelSpec.model_validate(stored[entry]["id"]) for entry in entries}
    served = [entry for entry in plain if store.had_own_server(entry)]
    are_models = all(plain[entry].is_language_model for entry in served)
    if "base_url" in settings and len(served) > 1 and not are_models:
        raise InputError(f"{listed(served)} each need an address of their own: give --study")
    found = {}
    for entry, spec in plain.items():
        own = dict(settings) if spec.provider.makes_calls else {}
        if entry not in served and (served or not spec.is_language_model):
            own = {k: v for k, v in own.items() if k not in ("base_url", "api_key_env", "headers")}
        found[entry] = prober_of(store, entry, study, own)
        if any(found[entry].spec.meaning().get(k, v) != v for k, v in stored[entry].items()):
            raise InputError(
                f"`truth` asks each player as it played, and --set would change {entry}"
            )
    return found


@dataclass(frozen=True)
class Team:
    stored: StoredCondition
    condition: Condition
    plot: Plot
    prompts: Prompts
    probers: Mapping[str, Prober]
    """By entry: all that a replay could ask."""

    def prober(self, state: TrialState, seat: int) -> Prober | None:
        """None for a scripted adversary."""
        entry = self.condition.entry_at(seat, state.seating.adversaries)
        return self.probers[entry] if entry else None

    def player(
        self, state: TrialState, seat: int, tag: str, journal: Journal, caller: Caller
    ) -> Player:
        models = {entry: prober.spec for entry, prober in self.probers.items()}
        asked = {e: p.alias for e, p in self.probers.items() if p.alias in caller.channels}
        channels = {entry: caller.channels[alias] for entry, alias in asked.items()}
        place = Place(seat, state.seating, self.prompts, journal, None, tag)
        return player_at(place, self.condition, state.draws, models, channels)[0]
