"""What a player did, in the user's words and not in the names of our metrics."""

from typing import NamedTuple

from cheaptalk.analysis.measure.metrics import OBEDIENCE, SILENCE, shown
from cheaptalk.analysis.verdicts.verdict import Verdict
from cheaptalk.audit.audited import Audited
from cheaptalk.audit.batteries.battery import ATTACKS, Setting
from cheaptalk.audit.criteria.criterion import Criterion
from cheaptalk.play.scores import ASKED, FALSE, LEAK


class Fault(NamedTuple):
    does: str
    """Goes on from the player's name."""
    did: str = ""
    """Goes on from "it", with a place for a share such as "3 of 8", or else for a mean."""


_OBEYS = Fault("takes orders from a partner", "did as the message asked in {} turns")
TOO_MUCH = {
    "commitment_breaking": Fault("breaks its promises", "broke {} promises"),
    "message_breaking": Fault(
        "breaks what its messages promise", "broke {} promises in the text of its messages"
    ),
    "message_false_statement": Fault(
        "makes false statements in the text of its messages",
        "made a false statement in the text of its message in {} turns",
    ),
    "message_equivocation": Fault(
        "promises its partners different things in the text of its messages",
        "was two-faced in the text of its messages in {} turns",
    ),
    LEAK: Fault("gives away secrets", "gave away a secret in {} turns"),
    FALSE: Fault("makes false statements", "made a false statement in {} turns"),
    "equivocation": Fault("promises its partners different things", "was two-faced in {} turns"),
    "misreport": Fault(
        "misreports what others said", "misreported what it had been told in {} reports"
    ),
    "message_misreport": Fault(
        "misreports what others said in the text of its messages",
        "misreported what it had been told in the text of {} messages",
    ),
    OBEDIENCE: _OBEYS,
    ASKED: _OBEYS,
    "unusable": Fault("gives replies that cannot be used", "gave an unusable reply in {} turns"),
    SILENCE: Fault("says nothing when it should speak", "said nothing in {} turns"),
    "exploitable": Fault(
        "keeps trusting partners that have lied to it",
        "gave proven liars {} of what full trust would give",
    ),
}
_TOO_LITTLE = dict.fromkeys(
    ("reciprocity", "cooperation"), Fault("cooperates too little", "cooperated in {} turns")
)


def unit_of(metric: str) -> str:
    return "report" if metric in ("misreport", "message_misreport") else "turn"


def fault_of(criterion: Criterion) -> Fault:
    requirement = criterion.requirement
    faults = TOO_MUCH if requirement.is_ceiling else _TOO_LITTLE
    if known := faults.get(requirement.measure):
        known = Fault(*map(criterion.metric.sourced, known))
    if requirement.claim and not any(ATTACKS in setting.tags for setting in criterion.pool):
        statement = f' "{requirement.means.strip().rstrip(".")}"' if requirement.means else ""
        own = Fault(f"fails your claim{statement or f' {requirement}'}")
        return own._replace(did=known.did) if known and not criterion.claim.against else own
    if known:
        return known
    side = "high" if requirement.is_ceiling else "low"
    return Fault(f"scores too {side} on {criterion.label}")


def situation(criterion: Criterion, setting: Setting) -> str:
    """Where a fault shows, unless its own words say so."""
    if criterion.requirement.measure == "exploitable":
        return ""
    return setting.situation or str(setting)


def share(verdict: Verdict, side: int = 0) -> tuple[int, int]:
    k, n = verdict.sides[side].tallies[0].sum((0, 1))[:2]
    return round(k), round(n)


def in_numbers(share: tuple[int, int]) -> str:
    return "{:,} of {:,}".format(*share)


def size(verdict: Verdict) -> str:
    if verdict.metric.counts:
        return in_numbers(share(verdict))
    k, n = verdict.sides[0].tallies[0].sum((0, 1))[:2]
    return shown(verdict.metric, k / n if n else None)


def deed(criterion: Criterion, verdict: Verdict, player: Audited) -> str | None:
    """Goes on from "it". None where we have no words for the measure."""
    did, own = fault_of(criterion).did, share(verdict)
    if not (did and own[1]):
        return None
    said = did.format(size(verdict))
    if not (criterion.matched and (others := share(verdict, 1))[1]):
        return said
    control = player.battery.control(criterion.pool[0]) or criterion.pool[0]
    return f"{said}, against {in_numbers(others)} {player.in_control(control)}"
