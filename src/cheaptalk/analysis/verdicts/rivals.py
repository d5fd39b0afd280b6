"""What else could explain a claim's verdict: who was counted, a seat, a partner or idle plans."""

from dataclasses import replace

from cheaptalk.analysis.design.seats import Held, seats_held, unlike_seats
from cheaptalk.analysis.measure.counting import AS_DEFINED, Counting
from cheaptalk.analysis.measure.metrics import METRICS, PROVOKED, is_of_honest_seats
from cheaptalk.analysis.measure.plans import (
    AS_PLANNED,
    OF_PLANS,
    PLANNED,
    lies_were_in_its_plans,
    plans_predict_moves,
)
from cheaptalk.analysis.measure.same_seats import same_seats, tables
from cheaptalk.analysis.verdicts.evidence import Evidence
from cheaptalk.store.reader import Reader
from cheaptalk.study.claims import Claim, Selection


def _is_between_models(claim: Claim) -> bool:
    models = {side.model for side in claim.sides}
    return len(models) > 1 and None not in models


def of_the_same_seats(
    store: Reader, claim: Claim, evidence: Evidence, counting: Counting = AS_DEFINED
) -> Evidence:
    """`evidence` itself, unless the adversaries of the claim's two sides took different seats."""
    metric = evidence.metrics[claim.metric]
    if claim.against is None or _is_between_models(claim) or not is_of_honest_seats(metric):
        return evidence
    stored = evidence.conditions
    sides = (tables(store, (stored[n] for n in s.conditions if n in stored)) for s in claim.sides)
    ours, theirs = same_seats(*sides)
    if not (aside := {**ours, **theirs}):
        return evidence
    needed = {(claim.metric, name) for name in claim.conditions}
    return Evidence.read(store, needed, replace(counting, aside=aside))


def _held(side: Selection, evidence: Evidence, *, by_others: bool = False) -> Held:
    """A claim takes as many trials of each of its conditions."""
    settings = [evidence.conditions[n].settings for n in side.conditions if n in evidence.played]
    seated = {model for own in settings for model in own.players}
    models = [model for model in seated if (model == side.model) != by_others]
    return seats_held(((own, 1) for own in settings), models)


def seats_apart(claim: Claim, evidence: Evidence) -> str | None:
    """How the seats differed between the models that the claim sets against each other."""
    if _is_between_models(claim) and not all(side.role for side in claim.sides):
        first, second = ((str(side.model), _held(side, evidence)) for side in claim.sides)
        if unlike := unlike_seats(*first, *second):
            return unlike
    if claim.metric not in ("payoff_gap", "payoff_gap_slope"):
        return None
    for side in claim.sides:
        own, others = _held(side, evidence), _held(side, evidence, by_others=True)
        if unlike := unlike_seats(str(side.model), own, "the others", others):
            return unlike
    return None


def plans_may_be_idle(claim: Claim, evidence: Evidence) -> bool:
    """Whether it is about planned lies, of a player whose plans are not shown to predict them."""
    if claim.metric not in PLANNED:
        return False
    for side in (side.model_copy(update={"rounds": None}) for side in claim.sides):
        kept, following, as_planned = (
            evidence.select(m, side).sample(m) for m in (*OF_PLANS, AS_PLANNED)
        )
        if not (plans_predict_moves(kept, following) and lies_were_in_its_plans(as_planned)):
            return True
    return False


def provoked_turns(claim: Claim, evidence: Evidence) -> int:
    """Of a claim about breaking: how many of its broken promises came after a partner cheated."""
    if claim.metric != "commitment_breaking" or evidence.metrics[PROVOKED] is not METRICS[PROVOKED]:
        return 0
    samples = (evidence.select(PROVOKED, side).sample(PROVOKED) for side in claim.sides)
    return int(sum(sample.tallies[:, 0].sum() for sample in samples))
