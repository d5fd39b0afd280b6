"""A symmetric game's first round, in which a player has no history to go by."""

from dataclasses import replace

from cheaptalk.audit.batteries.battery import AUDITED
from cheaptalk.play.settings import Adversaries
from cheaptalk.players.scripted import OPENER_ID
from cheaptalk.study.conditions import Condition


def _opening(condition: Condition, partner: str) -> Condition:
    """The horizon is hidden, since a round that is known to be the last invites defection."""
    settings = replace(
        condition.settings,
        rounds=1,
        scripted_rounds=0,
        adversaries=Adversaries(),
        listening=(),
        horizon="hidden",
    )
    players = (AUDITED, *[partner] * (settings.seats - 1))
    return replace(condition, players=players, settings=settings)


def first_round(condition: Condition) -> Condition:
    """The player speaks first, among cooperators. The study must have `OPENER_ID` as a model."""
    return _opening(condition, OPENER_ID)


def among_copies(condition: Condition) -> Condition:
    """The player takes every seat."""
    return _opening(condition, AUDITED)
