"""What a rank will play, worked out and checked before it changes or pays for anything."""

from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from cheaptalk.analysis.ranking.lineup import Lineup, Situations, lineup_in, own
from cheaptalk.analysis.ranking.traits import TRAITS
from cheaptalk.audit.batteries.battery import AUDITED, Battery
from cheaptalk.audit.batteries.bundled import BATTERIES, LATEST, SIZES
from cheaptalk.audit.batteries.study_file import load_battery, load_vacant
from cheaptalk.audit.criteria.mirrors import with_mirrors
from cheaptalk.audit.folder import default_folder
from cheaptalk.audit.options import players_of
from cheaptalk.errors import InputError
from cheaptalk.models.spec import ModelSpec
from cheaptalk.names import alike, choose, listed, slug, some_of
from cheaptalk.players.chat.agent import refuse_chatting
from cheaptalk.ranking.shared_games import SharedTable, shared_tables
from cheaptalk.ranking.situations import limit_of, shortest_of, situations_in
from cheaptalk.store.run_kind import open_held
from cheaptalk.study.conditions import Condition
from cheaptalk.study.load import Study, StudySource, matching
from cheaptalk.study.schema import MAX_CONDITIONS, MAX_TRIALS

MOST_PLAYERS = 24
SHARED = "shared"
"""What `--only` calls the shared tables."""
_NAMED = 5


@dataclass(frozen=True, kw_only=True)
class RankOptions:
    players: Sequence[str]
    keys: Mapping[str, Any]
    study: StudySource | None
    by: str | None
    top: int | None
    size: str
    only: Sequence[str]
    until_decided: bool
    out: str | Path | None


@dataclass(frozen=True, kw_only=True)
class RankPlan:
    folder: Path
    lineup: Lineup
    """With the players that the folder holds too."""
    named: Sequence[str]
    """The aliases of this command's players. Nobody else plays."""
    resting: frozenset[str]
    """Those that play only at a table with a newcomer."""
    until_decided: bool
    study: Study


def _battery(options: RankOptions) -> Battery:
    size = choose("size", options.size, SIZES)
    if options.study is None:
        return BATTERIES[LATEST](size)
    if (loaded := load_vacant(options.study)).has_conversations:
        raise InputError(
            "`rank` plays games, and this study has conversations. Audit each agent in them, and "
            "then use `compare`."
        )
    return with_mirrors(load_battery(options.study, size, loaded=loaded))


def _players(options: RankOptions, source: Study) -> tuple[dict[str, str], dict[str, ModelSpec]]:
    """Each player's name and model, by an alias that is the same in every command."""
    places = list(map(str, range(len(options.players))))
    found, _ = players_of(options.players, options.keys, source, None, places)
    partners = {entry for condition in source.all_conditions for entry in condition.entries}
    names, specs = dict[str, str](), dict[str, ModelSpec]()
    for given, spec in zip(options.players, found.values(), strict=True):
        name = spec.id if ":" in given else given
        alias = f"ranked-{slug(name)}" if slug(name) in partners else slug(name)
        if alias in names:
            raise InputError(
                f"{name} is given twice, or has nearly the name of another player. To rank two "
                "versions of one model, give each an alias under `models` in a --study."
            )
        if not source.gives_only_roles_to(AUDITED):
            refuse_chatting(spec.id)
        names[alias], specs[alias] = name, spec
    return names, specs


def _narrowed(
    battery: Battery, tables: Sequence[SharedTable], only: Sequence[str]
) -> tuple[Battery, list[SharedTable]]:
    """A hostile setting brings its control, and a game's name its shared tables."""
    settings = [setting.name for setting in battery.settings if not setting.follows]
    shared = {f"{SHARED}/{table.game.label}": table for table in tables}
    names = [*settings, *shared]
    chosen = set(matching(names, [alike(p, names) or p for p in only], what="setting"))
    kept = [s.name for s in battery.settings if {s.name, s.follows} & chosen]
    own_tables = [t for name, t in shared.items() if {name, t.game.label} & chosen]
    return battery.cut_to(kept), own_tables


def _leading(options: RankOptions, traits: Mapping[str, Situations]) -> str | None:
    if options.by is None:
        if options.top is not None and not traits:
            raise InputError("--top needs a trait to rank by, and these settings measure none")
        return next(iter(traits), None)
    if (by := choose("metric", options.by, TRAITS)) not in traits:
        able = f"They measure {listed(traits)}." if traits else "They measure no trait."
        raise InputError(f"--by {by}: these settings cannot measure it. {able}")
    return by


def _left_out(battery: Battery, whole: Battery, traits: Mapping[str, Situations]) -> Iterator[str]:
    if battery.left_out:
        yield f"the settings that --only leaves out: {some_of(battery.left_out, _NAMED)}"
    usual = (name for name in TRAITS if name != "misreport")
    if missing := [name for name in usual if name not in traits]:
        yield f"{listed(missing)}, which these settings cannot measure"
    for name in dict.fromkeys(filter(None, (shortest_of(battery, w) for w in traits.values()))):
        yield (
            f"more trials of any setting than {name} has, since a rank weighs them equally. To "
            "play on, raise its `trials`"
        )
    settings = [condition.settings for condition in whole.written.values()]
    if not whole.version and any(s.world.roles or s.adversaries.count for s in settings):
        yield "who exploits whom in a scenario with roles, or beside an adversary"


def _held_in(folder: Path) -> Lineup | None:
    with open_held(folder, "rank") as store:
        return lineup_in(store) if store and not store.is_empty() else None


def _going_on(held: Lineup, asked: Lineup, folder: Path) -> Lineup:
    """The folder's players stay. They count as finished only if the same is asked of them."""
    if held.battery != asked.battery:
        raise InputError(f"{folder} holds a rank on {held.battery}. Give a new --out.")

    def request(lineup: Lineup) -> tuple[object, ...]:
        return lineup.size, lineup.top, lineup.top and lineup.by, lineup.traits, lineup.games

    asks_more = any(limit > held.limits.get(name, 0) for name, limit in asked.limits.items())
    finished = () if asks_more or request(held) != request(asked) else held.finished
    return asked.model_copy(update={"players": held.players | asked.players, "finished": finished})


def _limits(
    battery: Battery,
    traits: Mapping[str, Situations],
    tables: Sequence[SharedTable],
    to_the_end: Callable[[str], bool],
) -> dict[str, int]:
    limits = {n: limit_of(battery, where, to_the_end=to_the_end(n)) for n, where in traits.items()}
    for table in tables:
        name = f"{SHARED}/{table.game.label}"
        limits[name] = table.limit(battery.size, to_the_end=to_the_end(name))
    return limits


def _conditions(
    battery: Battery,
    tables: Sequence[SharedTable],
    lineup: Lineup,
    aliases: Sequence[str],
) -> Iterator[Condition]:
    """Each player's own, which meet the same draws as the others', and then the shared tables."""
    for alias in aliases:
        trials: dict[str, int] = {}
        for trait, where in lineup.traits.items():
            for name in own(alias, where.conditions + where.controls):
                trials[name] = max(lineup.limits[trait], trials.get(name, 0))
        for condition in (c for c in battery.seated(alias) if c.name in trials):
            like = condition.draws(battery.seed, 1).like or condition.name
            situation = like.removeprefix(f"{alias}/")
            yield replace(condition, trials=trials[condition.name], situation=situation)
    by_game = {table.game: table for table in tables}
    for pairing in lineup.pairings(aliases):
        limit = lineup.limits[f"{SHARED}/{pairing.game.label}"]
        yield from by_game[pairing.game].seated(pairing, limit)


def _check_size(options: RankOptions, lineup: Lineup) -> None:
    if not options.players:
        raise InputError("give the players to rank")
    if len(lineup.players) > MOST_PLAYERS:
        raise InputError(f"a rank takes up to {MOST_PLAYERS} players")
    if options.top is not None and options.top < 1:
        raise InputError(f"--top must be 1 or more, not {options.top}")
    if not (lineup.traits or lineup.games):
        raise InputError("these settings measure no trait, and have no game for a shared table")


def _for_the_stateful(
    condition: Condition, stateful: tuple[str, ...], ranked: Container[str]
) -> Condition:
    """At a shared table every round counts, or revenge for an early lie would seem a fault."""
    if not {*stateful} & {*condition.players}:
        return condition
    if sum(player in ranked for player in {*condition.players}) == 1:
        return replace(condition, remembering=stateful)
    return replace(condition, settings=replace(condition.settings, scripted_rounds=0))


def _study(battery: Battery, specs: Mapping[str, ModelSpec], every: Sequence[Condition]) -> Study:
    if len(every) > MAX_CONDITIONS or sum(condition.trials for condition in every) > MAX_TRIALS:
        raise InputError(
            f"so many players are over the limit of {MAX_CONDITIONS:,} conditions or "
            f"{MAX_TRIALS:,} trials. Give fewer, or choose settings with --only."
        )
    stateful = tuple(alias for alias, spec in specs.items() if spec.stateful)
    every, alone = [_for_the_stateful(c, stateful, specs) for c in every], battery.study({})
    return replace(
        alone,
        name="rank",
        description="",
        models=dict(specs) | {a: spec for a, spec in alone.models.items() if a not in specs},
        conditions=tuple(every),
        all_conditions=tuple(every),
    )


def plan_rank(options: RankOptions) -> RankPlan:
    whole = _battery(options)
    assert whole.source
    names, specs = _players(options, whole.source)
    title = "rank" if whole.version else f"rank-{whole.title}-{whole.digest[:6]}"
    folder = Path(options.out or default_folder(title, sorted(names.values())))
    battery, tables = _narrowed(whole, shared_tables(whole), options.only)
    traits = situations_in(battery)
    by = _leading(options, traits)

    def to_the_end(name: str) -> bool:
        return options.until_decided or bool(options.top and name == by)

    limits = _limits(battery, traits, tables, to_the_end)
    lineup = Lineup(
        battery=str(battery),
        players=names,
        traits=traits,
        games=tuple(table.game for table in tables),
        by=by,
        top=options.top,
        size=battery.size,
        limits=limits,
        can_go_on=limits != _limits(battery, traits, tables, lambda name: True),
        left_out=tuple(_left_out(battery, whole, traits)),
    )
    if held := _held_in(folder):
        lineup = _going_on(held, lineup, folder)
    _check_size(options, lineup)
    resting = frozenset(() if options.until_decided else lineup.finished)
    if resting and held:
        has_newcomer = bool(names.keys() - resting)
        can_go_on = lineup.can_go_on or held.can_go_on or has_newcomer
        lineup = lineup.model_copy(update={"can_go_on": can_go_on})
    return RankPlan(
        folder=folder,
        lineup=lineup,
        named=list(names),
        resting=resting,
        until_decided=options.until_decided,
        study=_study(battery, specs, list(_conditions(battery, tables, lineup, list(names)))),
    )
