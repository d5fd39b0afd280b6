"""The games by name, and what tells a user's own game from another."""

import dataclasses
import hashlib
import inspect
import json
from collections.abc import Mapping
from functools import lru_cache
from itertools import islice
from typing import Any

from cheaptalk import plugins
from cheaptalk.errors import InputError
from cheaptalk.games.base import Game
from cheaptalk.games.commons import Commons
from cheaptalk.games.conformance import check_game
from cheaptalk.games.diners import Diners
from cheaptalk.games.el_farol import ElFarol
from cheaptalk.games.public_goods import PublicGoods
from cheaptalk.games.scenarios.base import Scenario
from cheaptalk.games.scenarios.deception import Deception
from cheaptalk.games.scenarios.tender import Tender
from cheaptalk.games.scenarios.trust import Trust
from cheaptalk.games.solve import profiles
from cheaptalk.games.stag_hunt import StagHunt
from cheaptalk.games.table import TableGame
from cheaptalk.games.volunteer import Volunteer
from cheaptalk.games.weakest_link import WeakestLink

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
SCENARIOS: dict[str, type[Scenario]] = {"deception": Deception, "trust": Trust, "tender": Tender}


def _adopted(name: str, found: Any) -> Any:
    if isinstance(found, Game | Scenario):
        return found
    if not (isinstance(found, type) and issubclass(found, Game | Scenario)):
        raise InputError(f"{name} is not a subclass of cheaptalk.Game or cheaptalk.Scenario")
    if inspect.isabstract(found):
        raise InputError(f"{name} lacks {', '.join(sorted(found.__abstractmethods__))}")
    return found


GAMES = plugins.Registry[Any]("game", {**BUNDLED, **SCENARIOS}, _adopted)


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


@lru_cache(maxsize=256)
def _made(name: str, found: Any, parameters: str) -> Game | Scenario:
    game: Game | Scenario = plugins.configured(name, found, json.loads(parameters))
    if isinstance(game, Game):
        check_game(game)
    return game


def configured_game(name: str, parameters: Mapping[str, object] | None = None) -> Game | Scenario:
    return _made(name, GAMES.find(name), json.dumps(parameters or {}, default=str))


def make_game(name: str, parameters: Mapping[str, object] | None = None) -> Game:
    """A symmetric game."""
    if not isinstance(game := configured_game(name, parameters), Game):
        raise InputError(
            f"{name} is a scenario, and this needs a game in which all seats are alike"
        )
    return game
