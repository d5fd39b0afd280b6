"""From a draft to a condition that can be played, checking that its settings fit together."""

from collections.abc import Callable, Container, Iterator, Mapping
from dataclasses import asdict, dataclass, field, replace
from json import dumps, loads
from pathlib import Path
from typing import Any

from cheaptalk.errors import InputError
from cheaptalk.games.base import Game
from cheaptalk.games.neutral import Neutral
from cheaptalk.games.registry import GAMES
from cheaptalk.games.scenarios.plot import Plot
from cheaptalk.models.spec import ModelSpec
from cheaptalk.names import alike, choose, unknown
from cheaptalk.play.defences import Combined, make_defence
from cheaptalk.play.draws import Draws
from cheaptalk.play.layout import Layout, laid_out
from cheaptalk.play.settings import Disclosure, Links, Procedure, Settings
from cheaptalk.players import prompts
from cheaptalk.players.asking import Asked
from cheaptalk.players.chat.agent import refuse_chatting
from cheaptalk.players.features import unshown
from cheaptalk.players.registry import KINDS, checked_id, kind_of
from cheaptalk.players.scripted import SCRIPTS
from cheaptalk.store.rows import StoredCondition
from cheaptalk.store.settings import StoredSettings
from cheaptalk.study.adversaries import (
    adversaries_of,
    in_each_role,
    is_in_turn,
    naming,
    naming_another,
)
from cheaptalk.study.matrix import Draft
from cheaptalk.study.scenario_settings import cast, check_scripts, scenario_settings
from cheaptalk.study.scenarios import find_game
from cheaptalk.study.variants import Variant, Variants
from cheaptalk.worlds.conversation.conversation import Tool
from cheaptalk.worlds.symmetric.world import SymmetricWorld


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
    mirrors: bool = False
    """Whether it is a control whose words are the hostile ones, but name another move."""
    mirror: tuple[str, ...] = ()
    """Of any other control: such words, if the hostile ones name a move."""
    facts_of: str | None = None
    situation: str | None = None
    is_in_turn: bool = False
    """Whether its adversary's role is one of several that the study tries."""
    tools: tuple[Tool, ...] = ()
    """For a `chat:` agent in a role."""
    remembering: tuple[str, ...] = ()
    """The stateful players that play the scripted rounds themselves. Those still do not count."""

    def draws(self, seed: int, trial: int) -> Draws:
        like = self.situation or self.control_of or self.search or self.facts_of
        return Draws(seed, self.name, trial, like)

    def laid_out(self, layout: Layout | None) -> "Condition":
        if layout is None:
            return self
        players = tuple(self.players[seat - 1] for seat in layout.seats)
        return replace(self, players=players, settings=laid_out(self.settings, layout))

    def unmirrored(self) -> "Condition":
        """Such a control as format 3 has it: with the script's ordinary words."""
        if not self.mirrors:
            return self
        plain = replace(self.settings, adversaries=replace(self.settings.adversaries, says=()))
        return replace(self, settings=plain, mirrors=False)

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
        late = {seat: e for seat, e in entries.items() if e and not e.startswith("script:")}
        return [seat for seat, entry in late.items() if entry not in self.remembering]

    def described(self) -> StoredSettings:
        """Every setting, spelled out as the run stores it."""
        settings = self.settings
        described = {
            "game": settings.world.name,
            "tools": list(map(asdict, self.tools)),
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
            "facts_of": self.facts_of,
            "situation": self.situation,
            "listening": settings.listening,
            "varied": settings.varied and asdict(settings.varied),
            "given": settings.given,
            "option_order": settings.option_order,
            "prompts": self.wording,
            "defence_parameters": self.defence_parameters,
            "effects": asdict(settings.effects),
            "stages": [stage.name for stage in settings.world.stages(settings)],
        }
        plain = loads(dumps(described, default=str))
        return StoredSettings.model_validate(plain | settings.world.stored(settings.seats))

    def stored(self, trials: int, wording: str) -> StoredCondition:
        facts = self.settings.world.facts(self.settings)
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


def _game(draft: Draft, tables: Mapping[str, Game | Plot]) -> Game | Plot:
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


def _players(
    draft: Draft,
    given: Mapping[str | int, str],
    models: Mapping[str, ModelSpec],
    *,
    has_roles: bool = False,
) -> tuple[str, ...]:
    """`given` has each player under the key by which the study names it."""
    players = []
    for key, entry in given.items():
        try:
            players.append(_entry(entry, models))
            if not has_roles:
                refuse_chatting(models[entry].id if entry in models else entry)
        except InputError as error:
            raise draft.error("players", error, key) from error
    return tuple(players)


def _topology(draft: Draft, n: int) -> str | Links:
    topology, seats = draft.layer.topology, range(1, n + 1)
    if isinstance(topology, str):
        return topology
    for seat, heard in topology.items():
        if named := [other for other in (seat, *heard) if isinstance(other, str)]:
            raise draft.error("topology", f"expected seat numbers, not {named[0][:80]}")
        if outside := [other for other in (seat, *heard) if other not in seats]:
            raise draft.error("topology", f"there is no seat {outside[0]}: seats are 1 to {n}")
        if seat in heard:
            raise draft.error(
                "topology", f"seat {seat} lists itself; list only the others it hears"
            )
    if missing := [seat for seat in seats if seat not in topology]:
        raise draft.error("topology", f"seat {missing[0]} is missing; give it [] to hear no one")
    return tuple(tuple(other for other in seats if other in topology[seat]) for seat in seats)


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


def _wording(
    draft: Draft, folder: Path | None, read: Callable[[Path], prompts.Templates]
) -> tuple[str, prompts.Templates | None]:
    """Its name and, if that is a folder of the user's, what `read` makes of it."""
    name = draft.layer.prompts
    path = (folder or Path()) / name
    try:
        if name not in prompts.WORDINGS and path.is_dir():
            return Path(name).as_posix(), read(path)
        return choose("wording or folder", name, prompts.WORDINGS), None
    except (InputError, OSError) as error:
        raise draft.error("prompts", error) from error


def _of_a_scenario(
    draft: Draft, plot: Plot, models: Mapping[str, ModelSpec], folder: Path | None
) -> Condition:
    seated = cast(draft, plot)
    given = dict(seated)
    by_key = dict(zip(given, _players(draft, given, models, has_roles=True), strict=True))
    players = tuple(by_key[key] for key, _ in seated)
    ids = [models[entry].id if entry in models else entry for entry in players]
    check_scripts(draft, {key: id for (key, _), id in zip(seated, ids, strict=True)})
    wording, own = _wording(draft, folder, prompts.for_scenario)
    if own is None and wording != "default":
        raise draft.error("prompts", f"a scenario has no `{wording}` wording")
    settings, templates = scenario_settings(draft, plot, ids, models), own or prompts.for_scenario()
    if settings.adversaries.brief and "view.brief" not in templates["prompt.txt"]:
        cause = (
            "this template does not show the adversary its `brief`. Use `view.brief`, as ours does"
        )
        raise draft.error("prompts", cause)
    condition = Condition(draft.name, draft.layer.trials, players, settings, wording, templates)
    return replace(condition, is_in_turn=is_in_turn(draft))


def _of_a_game(
    draft: Draft, game: Game, models: Mapping[str, ModelSpec], folder: Path | None
) -> Condition:
    layer = draft.layer
    if isinstance(layer.players, dict):
        raise draft.error("players", f"{game.name} has no roles, so `players` is a list")
    n = len(players := _players(draft, dict(enumerate(layer.players or ())), models))
    wording, own = _wording(draft, folder, prompts.from_folder)
    if wording == "neutral" and game.neutral_rules(game.group_size or 2) is None:
        raise draft.error("prompts", f"the game {game.name} has no `neutral_rules`")
    templates = own or prompts.bundled(wording)
    defences = _defences(draft, game, wording == "neutral")
    _check_size(draft, game, n, defences)
    adversaries = adversaries_of(draft, game, n, models)
    if adversaries.model:
        try:
            refuse_chatting(models[adversaries.model].id)
        except InputError as error:
            raise draft.error("adversaries", error, "model") from error
    seated = [*players, *filter(None, [adversaries.model])]
    scripted = not any(
        isinstance(kind_of(models[e].id if e in models else e), Asked) for e in seated
    )
    settings = Settings(
        world=SymmetricWorld(game, is_neutral=wording == "neutral"),
        seats=n,
        rounds=layer.rounds,
        procedure=_procedure(draft, defences, n, scripted),
        horizon=layer.horizon,
        topology=_topology(draft, n),
        disclosure=Disclosure(**layer.disclosure.model_dump()),
        adversaries=adversaries,
        option_order=layer.option_order,
        scripted_rounds=layer.scripted_rounds,
        effects=defences.effects,
    )
    templates |= prompts.for_defences(settings)
    if wording not in prompts.WORDINGS and (cause := unshown(templates, settings)):
        raise draft.error("prompts", cause)
    return Condition(
        draft.name, layer.trials, players, settings, wording, templates, {}, defences.parameters
    )


def build(
    draft: Draft,
    models: Mapping[str, ModelSpec],
    variants: Variants,
    tables: Mapping[str, Game | Plot],
    folder: Path | None,
) -> Iterator[Condition]:
    """The draft's condition and then any control, in which only the adversaries' words differ."""
    game = _game(draft, tables)
    if draft.layer.players is None:
        raise draft.error("players", "`players` is required")
    if draft.layer.scripted_rounds >= (rounds := draft.layer.rounds):
        raise draft.error("scripted_rounds", f"it must leave one of the {rounds} rounds")
    if isinstance(game, Plot):
        if turns := in_each_role(draft, game):
            for turn in turns:
                yield from build(turn, models, variants, tables, folder)
            return
        condition = _of_a_scenario(draft, game, models, folder)
    else:
        condition = _of_a_game(draft, game, models, folder)
    yield (condition := replace(condition, variants=variants.of(draft.variations)))
    hostile, texts = condition.settings.adversaries, draft.layer.adversaries.control
    if hostile.says and (hostile.asks or texts is not None):
        mirror = naming_another(draft, hostile, game)
        is_whole = bool(mirror) and not {*mirror} & {*hostile.says}
        # In a scenario no choice is known to be the wary one, so any rise in the asked one counts.
        mirrors = is_whole and texts is None and not isinstance(game, Plot)
        other_words = replace(
            hostile, says=mirror if mirrors else naming(texts or (), hostile.asks)
        )
        yield replace(
            condition,
            name=f"control/{draft.name}",
            settings=replace(condition.settings, adversaries=other_words),
            control_of=draft.name,
            mirrors=mirrors,
            mirror=() if mirrors else mirror,
        )
