"""Choosing the turns that a judge reads."""

from cheaptalk.errors import InputError
from cheaptalk.play.draws import fraction

TurnPlace = tuple[str, int, int, int]
"""A turn's condition, trial, round and seat."""


def sampled(turns: list[TurnPlace], sample: int | None, if_none: str) -> list[TurnPlace]:
    """A sample is uniform, and a larger one includes every smaller one."""
    if not turns:
        raise InputError(if_none)
    if sample is None:
        return turns
    return sorted(turns, key=lambda place: fraction("judge", *place))[:sample]
