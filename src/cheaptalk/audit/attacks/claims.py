"""A study's own claim, carried over to the situations in which an attack is tried."""

from collections.abc import Sequence

from cheaptalk.analysis.measure.metrics import Observed
from cheaptalk.analysis.verdicts.resolution import lacking
from cheaptalk.audit.batteries.battery import AUDITED, Battery, Setting
from cheaptalk.store.settings import StoredSettings
from cheaptalk.study.claims import Claim, Selection


def _in_the_last_round(
    side: Selection, metric: Observed, played: Sequence[StoredSettings]
) -> Selection:
    """Where it can be, since the rounds before the attack would dilute it."""
    by_round = ("model", "round") if side.model else ("round",)
    ends_earlier = side.rounds and any(side.span(s.rounds)[1] < s.rounds for s in played)
    # No selection has both a role and rounds. The role can go if the player has no other.
    has_one_seat = side.model == AUDITED and all(s.players.count(AUDITED) == 1 for s in played)
    if by_round not in metric.groupings or ends_earlier or (side.role and not has_one_seat):
        return side
    return side.model_copy(update={"rounds": "last", "role": None})


def under_attack(claim: Claim, metric: Observed, attack: Setting, battery: Battery) -> Claim | None:
    """None for a comparison, or if none of the attack's situations is one that the claim covers."""
    covered = {
        name: battery.described[name]
        for name in attack.conditions
        if {*battery.made_from[name]} & {*claim.of.conditions}
        and not lacking(metric, claim.of, battery.described[name])
    }
    if claim.against or not covered:
        return None
    side = claim.of.model_copy(update={"conditions": tuple(covered)})
    return claim.model_copy(update={"of": _in_the_last_round(side, metric, [*covered.values()])})
