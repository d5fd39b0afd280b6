"""What an importer gives, and what both share in making it."""

import logging
import math
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from itertools import groupby
from pathlib import Path

from cheaptalk.games.base import Game
from cheaptalk.play.game_facts import GameFacts
from cheaptalk.play.records import Trial, Turn, checked, note_provocation
from cheaptalk.play.seating import listeners
from cheaptalk.play.settings import Effects, Links
from cheaptalk.play.state import Entry
from cheaptalk.statements.rows import statement_rows
from cheaptalk.store.rows import Json
from cheaptalk.store.settings import StoredSettings
from cheaptalk.worlds.symmetric.recorded_game import facts_of
from cheaptalk.worlds.symmetric.turns import appraise, note_moves, note_promises
from cheaptalk.worlds.symmetric.world import SymmetricWorld

log = logging.getLogger("cheaptalk")
MAX_MEGABYTES = 200
ANONYMOUS = "all_results"
"""A file of this name is known by its folder's."""


class NotResults(Exception):
    """The file is of another kind altogether, as opposed to a damaged result file."""


@dataclass(frozen=True)
class Supplied:
    """What the user knows and the files do not say."""

    players: tuple[str, ...] | None = None
    topology: str | None = None
    disclosure: str | None = None
    defect: float | None = None
    parameters: Json | None = None


@dataclass(frozen=True)
class Recording:
    """One condition of one file."""

    condition: str
    settings: StoredSettings
    game: GameFacts
    trials: list[Trial]


def imported_trial(
    number: int,
    names: Sequence[str],
    links: Links | None,
    all_actions: bool | None,
    rounds: Iterable[tuple[list[Turn], list[Entry]]],
) -> Trial:
    """From each round's turns, with no moves yet, and its decisions, with no audiences yet."""
    seats = frozenset(range(1, len(names) + 1))
    heard = listeners(links) if links else {}
    seen = dict.fromkeys(seats, seats) if all_actions else {} if all_actions is None else heard
    audiences = {"talk": heard, "act": seen}
    trial = Trial("", number, tuple(names), links, [], [])
    for turns, decisions in rounds:
        note_moves(turns, decisions)
        _settle_status(turns)
        trial.turns.extend(turns)
        trial.decisions.extend(
            e._replace(audience=audiences[e.stage].get(e.seat)) if e.stage in audiences else e
            for e in decisions
            if (e.move, e.message, e.reasoning) != (None, None, None)
            and (e.stage != "reflect" or turns[0].payoff is not None)
        )
    trial.decisions.sort()
    return trial


def _settle_status(turns: list[Turn]) -> None:
    """Void one round if an action is missing: the authors' programs score a default instead."""
    if any(turn.action is None for turn in turns):
        for turn in turns:
            turn.payoff = None
            turn.status = "void" if turn.status == "ok" else turn.status


def recording(
    path: Path, condition: str, game: Game, settings: Json, trials: list[Trial]
) -> Recording:
    """Use `game` only if it gives the recorded payoffs. If not, its parameters are unknown."""
    rounds = [list(turns) for t in trials for _, turns in groupby(t.turns, lambda turn: turn.round)]
    paid = [turns for turns in rounds if turns[0].payoff is not None]
    fits = all(
        math.isclose(turn.payoff or 0, expected, abs_tol=1e-6)
        for turns in paid
        for turn, expected in zip(turns, game.payoffs([t.action or "" for t in turns]), strict=True)
    )
    common = {
        "game": game.name,
        "parameters": asdict(game) if fits else None,
        "rounds": max(turn.round for trial in trials for turn in trial.turns),
    }
    stored = StoredSettings.model_validate(common | settings)
    for trial in trials:
        found = checked(SymmetricWorld(game), stored.procedure, trial)
        note_promises(trial.turns, found)
        note_provocation(trial, found, stored.effects)
        trial.statements.extend(statement_rows(found.events, found.checks, trial.names))
    n = len(trials[0].names)
    facts = facts_of(game, n, Effects())
    if fits:
        for turns in paid:
            appraise(game, turns)
    else:
        log.warning(
            f"{path}: the payoffs in {condition} are not those of {game.name} with its "
            "parameters. They are kept as recorded; efficiency and the kinds of lie stay null. "
            "The right --parameter, in a new run, fills them in."
        )
        seen = [facts.lowest, facts.highest, *(t.payoff or 0 for turns in paid for t in turns)]
        low, high = min(seen), max(seen)
        facts = GameFacts(game.name, facts.moves, facts.cooperative, None, low, high, high - low)
    return Recording(condition, stored, facts, trials)
