"""The defences that change payoffs or seats. The others change only what players see or choose."""

from cheaptalk.play.settings import Procedure
from cheaptalk.play.table import Table

SMALLEST_GROUP = 2


def penalty(procedure: Procedure, announced: str | None, move: str) -> float | None:
    if procedure.deposit is None:
        return None
    return procedure.deposit if announced not in (None, move) else 0.0


def voted_out(table: Table) -> list[int]:
    """The seats named by more than half of those who hear them.

    If that would leave too few, those with the larger majority go, and a draw settles ties.
    """
    now, shares = table.now, {}
    for seat in table.draws.shuffled(now.seated, "exclusion", now.number):
        listeners = [other for other in now.seated if seat in table.seating.hears(other)]
        named = [now.votes[other].named for other in listeners if other in now.votes]
        against = named.count(table.seating.name(seat))
        if 2 * against > len(listeners):
            shares[seat] = against / len(listeners)
    return sorted(shares, key=lambda seat: -shares[seat])[: len(now.seated) - SMALLEST_GROUP]
