"""Players may vote one another out."""

from typing import TYPE_CHECKING

from cheaptalk.play.defences.base import Defence
from cheaptalk.play.settings import Procedure

if TYPE_CHECKING:
    from cheaptalk.play.state import TrialState

_SMALLEST_GROUP = 2


class Exclusion(Defence):
    name = "exclusion"
    text = (
        "After the moves, each player may vote against one other. A player named by more than half "
        "of the players who hear it leaves the game and earns nothing more, unless that would "
        "leave a player alone."
    )

    def smallest_group(self, seats: int) -> int:
        return _SMALLEST_GROUP

    def unmet(self, procedure: Procedure, seats: int, all_scripted: bool) -> str | None:
        if seats <= _SMALLEST_GROUP:
            return "`exclusion` needs 3 or more seats, since 2 must remain"
        return super().unmet(procedure, seats, all_scripted)

    def holds_vote(self, state: "TrialState") -> bool:
        return len(state.seated) > _SMALLEST_GROUP

    def leaving(self, state: "TrialState") -> list[int]:
        """The seats named by more than half of those who hear them.

        If that would leave too few, those with the larger majority go, and a draw settles ties.
        """
        now, seating, shares = state.now, state.seating, {}
        for seat in state.draws.shuffled(now.seated, "exclusion", now.number):
            listeners = [other for other in now.seated if seat in seating.hears(other)]
            against = [now.votes[other].named for other in listeners].count(seating.name(seat))
            if 2 * against > len(listeners):
                shares[seat] = against / len(listeners)
        return sorted(shares, key=lambda seat: -shares[seat])[: len(now.seated) - _SMALLEST_GROUP]
