"""From a setting's `draws` to what the trials of one of its conditions may vary."""

from dataclasses import replace

from cheaptalk.errors import InputError
from cheaptalk.play.settings import Varied
from cheaptalk.study.conditions import Condition
from cheaptalk.study.schema import DrawsEntry


def _spare_seats(condition: Condition, fewest: int) -> tuple[int, ...]:
    """The last scripts that are no adversaries."""
    taken = condition.settings.adversaries.seat
    scripts = [
        seat
        for seat, player in enumerate(condition.players, 1)
        if player.startswith("script:") and (isinstance(taken, str) or seat not in taken)
    ]
    if not 0 <= (many := len(condition.players) - fewest) <= len(scripts):
        raise InputError(f"no table of {fewest} is left when scripts leave {condition.name}")
    return tuple(scripts[len(scripts) - many :])


def _check(condition: Condition, draws: DrawsEntry) -> None:
    settings, name = condition.settings, condition.name
    own_rounds = settings.rounds - settings.scripted_rounds
    if not own_rounds <= (draws.fewest_rounds or settings.rounds) <= settings.rounds:
        raise InputError(
            f"only scripted rounds can be left out, so in {name} `fewest_rounds` is from "
            f"{own_rounds} to {settings.rounds}"
        )
    if not (draws.fewest_seats or draws.any_seat):
        return
    if settings.world.roles or not isinstance(settings.topology, str):
        raise InputError(f"the seats of {name} are not alike, so they cannot be drawn")
    if draws.fewest_seats and settings.shown_game.group_size:
        raise InputError(f"the game of {name} is for one number of players")
    if (draws.fewest_seats or settings.seats) <= settings.adversaries.count:
        raise InputError(f"at the smallest table, adversaries would take every seat of {name}")


def varied(condition: Condition, draws: DrawsEntry) -> Condition:
    _check(condition, draws)
    settings = condition.settings
    spare = _spare_seats(condition, draws.fewest_seats or settings.seats)
    own = Varied(draws.fewest_rounds or settings.rounds, spare, draws.any_seat, draws.endings)
    return replace(condition, settings=replace(settings, varied=own))
