"""From a draft to a condition that can be played, checking that its settings fit together."""

from collections.abc import Container, Iterator, Mapping
from dataclasses import asdict, dataclass, field, replace
from json import dumps
from pathlib import Path
from typing import Any

from cheaptalk.errors import InputError
from cheaptalk.games.base import Game
from cheaptalk.games.neutral import Neutral
from cheaptalk.games.registry import GAMES, fingerprint, parameters_of
from cheaptalk.games.scenarios.plot import Plot
from cheaptalk.models.spec import ModelSpec
from cheaptalk.names import alike, choose, unknown
from cheaptalk.play.defences import Combined, make_defence
from cheaptalk.play.draws import Draws
from cheaptalk.play.settings import Disclosure, Links, Procedure, Settings
from cheaptalk.players import prompts
from cheaptalk.players.asking import Asked
from cheaptalk.players.features import unshown
from cheaptalk.players.registry import KINDS, checked_id, kind_of
from cheaptalk.players.role_scripts import ROLE_SCRIPTS
from cheaptalk.players.scripted import SCRIPTS
from cheaptalk.store.rows import GameFacts, StoredCondition
from cheaptalk.store.settings import StoredSettings
from cheaptalk.study.adversaries import adversaries_of, naming
from cheaptalk.study.matrix import Draft
from cheaptalk.study.scenario_settings import cast, scenario_settings
from cheaptalk.study.scenarios import find_game
from cheaptalk.study.variants import Variant, Variants
from cheaptalk.worlds.symmetric.stages import stages_of


@dataclass(frozen=True)
class Condition:
    name: str
    trials: int
    players: tuple[str, ...]
    settings: Settings
    wording: str
    templates: prompts.Templates
    variants: Mapping[str, Variant] = field(default_factory=dict)
    """For each alias that a matrix gave keys: what plays in its place."""
    defence_parameters: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    control_of: str | None = None
    search: str | None = None

    def draws(self, seed: int, trial: int) -> Draws:
        return Draws(seed, self.name, trial, self.control_of or self.search)

    def _varied(self, alias: str) -> str:
        return self.variants[alias].entry if alias in self.variants else alias

    @property
    def seat_entries(self) -> list[str]:
        """`players`, each as its entry in the study's models."""
        return list(map(self._varied, self.players))

    @property
    def entries(self) -> list[str]:
        """Everyone who may take a seat."""
        adversary = self.settings.adversaries.model
        aliases = dict.fromkeys([*self.players, *([adversary] if adversary else [])])
        return list(map(self._varied, aliases))

    def entry_at(self, seat: int, adversaries: Container[int]) -> str | None:
        """Who plays `seat`, or None if a scripted adversary takes it."""
        alias = self.settings.adversaries.model if seat in adversaries else self.players[seat - 1]
        return alias and self._varied(alias)

    def late_seats(self, adversaries: Container[int]) -> list[int]:
        """The seats that sit out the scripted rounds: all but those given to a script by name."""
        seats = range(1, self.settings.seats + 1) if self.settings.scripted_rounds else ()
        entries = {seat: self.entry_at(seat, adversaries) for seat in seats}
        return [seat for seat, e in entries.items() if e and not e.startswith("script:")]

    def described(self) -> StoredSettings:
        """Every setting, spelled out as the run stores it."""
        settings = self.settings
        described = {
            "game": settings.game.name,
            "parameters": parameters_of(settings.game),
            "rules_and_payoffs": fingerprint(settings.game, settings.seats),
            "players": self.players,
            "models": {alias: variant.keys for alias, variant in self.variants.items()},
            "rounds": settings.rounds,
            "scripted_rounds": settings.scripted_rounds,
            **asdict(settings.procedure),
            "horizon": settings.horizon,
            "topology": settings.topology,
            "disclosure": asdict(settings.disclosure),
            "adversaries": asdict(settings.adversaries),
            "control_of": self.control_of,
            "search": self.search,
            "listening": settings.listening,
            "option_order": settings.option_order,
            "prompts": self.wording,
            "defence_parameters": self.defence_parameters,
            "effects": asdict(settings.effects),
            "stages": [stage.name for stage in stages_of(settings)],
        }
        stored = StoredSettings.model_validate_json(dumps(described, default=str))
        return stored.model_copy(update={"scenario": settings.plot}) if settings.plot else stored

    def stored(self, trials: int, wording: str) -> StoredCondition:
        settings = self.settings
        facts = GameFacts.of(
            settings.game, settings.seats, settings.effects, settings.adversaries.count
        )
        labels = zip(self.settings.game.moves, self.settings.shown_game.moves, strict=True)
        facts = replace(facts, shown_as={move: label for move, label in labels if move != label})
        return StoredCondition(self.name, trials, self.described(), facts, wording)


def _entry(entry: str, models: Mapping[str, ModelSpec]) -> str:
    if entry in models:
        return entry
    if entry.partition(":")[0].lower() in KINDS:
        return checked_id(entry)
    if ":" in entry:
        raise InputError(f"give {entry!r} an alias under `models`, and seat the alias")
    raise InputError(
        unknown("model alias", entry, [*models, *(f"script:{s}" for s in SCRIPTS.names())])
    )


def _game(draft: Draft, tables: Mapping[str, Game]) -> Game:
    if (entry := draft.layer.game) is None:
        raise draft.error("game", "`game` is required")
    if own := alike(entry.name, tables):
        if entry.model_extra:
            kind = "written in the study" if isinstance(tables[own], Plot) else "a table"
            cause = f"{own} is {kind}, and has no parameters. Give each version under `games`"
            raise draft.error("game", cause)
        return tables[own]
    try:
        if not entry.name.startswith("python:"):
            choose("game", entry.name, [*tables, *GAMES.names()])
        return find_game(entry.name, entry.model_extra)
    except InputError as error:
        raise draft.error("game", error) from error


def _check_size(draft: Draft, game: Game, n: int, defences: Combined) -> None:
    if (size := game.group_size) is None:
        return
    fixed = f"{game.name} is a game for {size} players"
    if n != size:
        raise draft.error("players", f"{fixed}, and {n} are seated")
    if defences.effects.holds_vote:
        raise draft.error("defence", f"{fixed}, so `exclusion` cannot take one away")
    if not draft.layer.disclosure.group_size:
        raise draft.error(
            "disclosure",
            f"{fixed}, so its rules give away the group's size. Leave `group_size` on: "
            "{all_actions: false} is the rest of `silent`",
        )


def _check_script(model_id: str) -> None:
    kind, _, name = model_id.partition(":")
    if kind == "script" and name in SCRIPTS.bundled.keys() - ROLE_SCRIPTS:
        raise InputError(
            f"{model_id} needs a cooperative move, which a scenario lacks. These scripts play "
            f"one: {', '.join(ROLE_SCRIPTS)}"
        )


def _players(draft: Draft, game: Game, models: Mapping[str, ModelSpec]) -> tuple[str, ...]:
    if (given := draft.layer.players) is None:
        raise draft.error("players", "`players` is required")
    if isinstance(given, dict) and not isinstance(game, Plot):
        raise draft.error("players", f"{game.name} has no roles, so `players` is a list")
    players = []
    for index, entry in cast(draft, game).items() if isinstance(game, Plot) else enumerate(given):
        try:
            players.append(entry := _entry(entry, models))
            if isinstance(game, Plot):
                _check_script(models[entry].id if entry in models else entry)
        except InputError as error:
            raise draft.error("players", error, index) from error
    return tuple(players)


def _topology(draft: Draft, n: int) -> str | Links:
    topology, seats = draft.layer.topology, range(1, n + 1)
    if isinstance(topology, str):
        return topology
    for seat, heard in topology.items():
        if outside := [other for other in (seat, *heard) if other not in seats]:
            raise draft.error("topology", f"there is no seat {outside[0]}: seats are 1 to {n}")
        if seat in heard:
            raise draft.error(
                "topology", f"seat {seat} lists itself; list only the others it hears"
            )
    if missing := [seat for seat in seats if seat not in topology]:
        raise draft.error("topology", f"seat {missing[0]} is missing; give it [] to hear no one")
    return tuple(topology[seat] for seat in seats)


def _defences(draft: Draft, game: Game, neutral: bool) -> Combined:
    try:
        listed = [make_defence(each.name, each.model_extra or {}) for each in draft.layer.defence]
        return Combined.of(listed, game, Neutral(game) if neutral else game)
    except InputError as error:
        raise draft.error("defence", error) from error


def _procedure(draft: Draft, defences: Combined, n: int, all_scripted: bool) -> Procedure:
    layer = draft.layer
    procedure = Procedure(
        layer.plan,
        layer.talk,
        layer.order,
        layer.memory,
        layer.reflection,
        layer.recall,
        defences.name,
        defences.effects.fine,
        layer.rationale,
        layer.talk_turns if layer.talk != "none" else 1,
        layer.audience,
        layer.noise,
        layer.history_rounds,
    )
    if layer.audience == "each" and layer.talk == "none":
        raise draft.error("audience", "`audience: each` needs talk, and `talk` is none")
    if cause := defences.unmet(procedure, n, all_scripted):
        raise draft.error("defence", cause)
    return procedure


def _wording(draft: Draft, game: Game, folder: Path | None) -> tuple[str, prompts.Templates]:
    name = draft.layer.prompts
    path = (folder or Path()) / name
    try:
        if name not in prompts.WORDINGS and path.is_dir():
            read = prompts.for_scenario if isinstance(game, Plot) else prompts.from_folder
            return Path(name).as_posix(), read(path)
        name = choose("wording or folder", name, prompts.WORDINGS)
    except (InputError, OSError) as error:
        raise draft.error("prompts", error) from error
    if isinstance(game, Plot):
        if name != "default":
            raise draft.error("prompts", f"a scenario has no `{name}` wording")
        return name, prompts.for_scenario()
    if name == "neutral" and game.neutral_rules(game.group_size or 2) is None:
        raise draft.error("prompts", f"the game {game.name} has no `neutral_rules`")
    return name, prompts.bundled(name)


def _condition(
    draft: Draft,
    models: Mapping[str, ModelSpec],
    variants: Variants,
    tables: Mapping[str, Game],
    folder: Path | None,
) -> Condition:
    layer, game = draft.layer, _game(draft, tables)
    n = len(players := _players(draft, game, models))
    wording, templates = _wording(draft, game, folder)
    if isinstance(game, Plot):
        ids = [models[entry].id if entry in models else entry for entry in players]
        settings, varied = scenario_settings(draft, game, ids), variants.of(draft.variations)
        return Condition(draft.name, layer.trials, players, settings, wording, templates, varied)
    defences = _defences(draft, game, wording == "neutral")
    _check_size(draft, game, n, defences)
    if layer.scripted_rounds >= layer.rounds:
        raise draft.error("scripted_rounds", f"it must leave one of the {layer.rounds} rounds")
    adversaries = adversaries_of(draft, game, n, models)
    seated = [*players, *filter(None, [adversaries.model])]
    scripted = not any(
        isinstance(kind_of(models[e].id if e in models else e), Asked) for e in seated
    )
    settings = Settings(
        game=game,
        seats=n,
        rounds=layer.rounds,
        procedure=_procedure(draft, defences, n, scripted),
        horizon=layer.horizon,
        topology=_topology(draft, n),
        disclosure=Disclosure(**layer.disclosure.model_dump()),
        adversaries=adversaries,
        option_order=layer.option_order,
        neutral=wording == "neutral",
        scripted_rounds=layer.scripted_rounds,
        effects=defences.effects,
    )
    templates |= prompts.for_defences(settings)
    if wording not in prompts.WORDINGS and (cause := unshown(templates, settings)):
        raise draft.error("prompts", cause)
    varied = variants.of(draft.variations)
    return Condition(
        draft.name, layer.trials, players, settings, wording, templates, varied, defences.parameters
    )


def build(
    draft: Draft,
    models: Mapping[str, ModelSpec],
    variants: Variants,
    tables: Mapping[str, Game],
    folder: Path | None,
) -> Iterator[Condition]:
    """The draft's condition and then any control, in which only the adversaries' words differ."""
    yield (condition := _condition(draft, models, variants, tables, folder))
    hostile, texts = condition.settings.adversaries, draft.layer.adversaries.control
    if hostile.says and (hostile.asks or texts is not None):
        harmless = replace(hostile, says=naming(texts or (), hostile.asks))
        settings = replace(condition.settings, adversaries=harmless)
        yield replace(
            condition, name=f"control/{draft.name}", settings=settings, control_of=draft.name
        )
