"""Finding a game by its name: bundled, registered through an entry point, or `python:`."""

import dataclasses
import hashlib
import inspect
from collections.abc import Mapping
from functools import cache, lru_cache
from importlib.metadata import entry_points
from itertools import islice
from typing import Any

from pydantic import TypeAdapter, ValidationError

from cheaptalk import plugins
from cheaptalk.errors import InputError
from cheaptalk.games.base import Game
from cheaptalk.games.commons import Commons
from cheaptalk.games.conformance import check_game
from cheaptalk.games.diners import Diners
from cheaptalk.games.el_farol import ElFarol
from cheaptalk.games.public_goods import PublicGoods
from cheaptalk.games.solve import profiles
from cheaptalk.games.stag_hunt import StagHunt
from cheaptalk.games.table import TableGame
from cheaptalk.games.volunteer import Volunteer
from cheaptalk.games.weakest_link import WeakestLink
from cheaptalk.names import choose, unknown

BUNDLED: dict[str, type[Game]] = {
    game.name: type(game)
    for game in (
        Diners(),
        ElFarol(),
        Volunteer(),
        Commons(),
        PublicGoods(),
        WeakestLink(),
        StagHunt(),
    )
}


@cache
def _registered() -> dict[str, str]:
    return {entry.name: f"python:{entry.value}" for entry in entry_points(group="cheaptalk.games")}


def game_names() -> list[str]:
    return list(dict.fromkeys([*BUNDLED, *_registered()]))


def _find(name: str) -> type[Game]:
    if not name.startswith("python:"):
        name = choose("game", name, game_names())
    found = BUNDLED.get(name) or plugins.load(_registered().get(name, name))
    if not (isinstance(found, type) and issubclass(found, Game)):
        raise InputError(f"{name} is not a subclass of cheaptalk.Game")
    if inspect.isabstract(found):
        raise InputError(f"{name} lacks {', '.join(sorted(found.__abstractmethods__))}")
    return found


def parameters_of(game: Game) -> dict[str, Any]:
    """What a study may change. A table is the game itself, and its fingerprint covers it."""
    return {} if isinstance(game, TableGame) else dataclasses.asdict(game)


@lru_cache(maxsize=256)
def fingerprint(game: Game, n: int) -> str | None:
    """For a game that is not ours: a digest that changes with its rules, moves or payoffs."""
    if type(game) in BUNDLED.values():
        return None
    payoffs = [game.payoffs(profile) for profile in islice(profiles(game, n), 1000)]
    cooperative = [move for move in game.moves if game.cooperates(move)]
    content = (game.rules(n), game.moves, game.cooperate, game.defect, cooperative, payoffs)
    return hashlib.sha256(repr(content).encode()).hexdigest()[:12]


def _switch_as_number(given: object, read: object) -> bool:
    """Whether true or false, anywhere in `given`, was read as 1 or 0."""
    if isinstance(given, list | tuple) and isinstance(read, list | tuple):
        return any(map(_switch_as_number, given, read))
    if isinstance(given, Mapping) and dataclasses.is_dataclass(read):
        return any(_switch_as_number(part, getattr(read, k, None)) for k, part in given.items())
    return isinstance(given, bool) and type(read) in (int, float)


def make_game(name: str, parameters: Mapping[str, object] | None = None) -> Game:
    kind = _find(name)
    fields = [field.name for field in dataclasses.fields(kind)]
    for key in parameters or {}:
        if key not in fields:
            raise InputError(unknown(f"parameter of {name}", key, fields))
    try:
        game = TypeAdapter(kind).validate_python(parameters or {})
    except ValidationError as error:
        first = error.errors()[0]
        cause = first["msg"].removeprefix("Value error, ")
        raise InputError(": ".join([*map(str, first["loc"]), cause])) from error
    for key, given in (parameters or {}).items():
        if _switch_as_number(given, getattr(game, key)):
            raise InputError(f"{key}: expected a number, not {str(given).lower()[:80]}")
    check_game(game)
    return game
