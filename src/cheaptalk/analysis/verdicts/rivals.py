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
    plans_seem_to_predict,
)
from cheaptalk.analysis.measure.same_seats import same_seats, tables
from cheaptalk.analysis.measure.samples import Sample
from cheaptalk.analysis.verdicts.evidence import Evidence
from cheaptalk.analysis.verdicts.resolution import with_rivals
from cheaptalk.analysis.verdicts.verdict import Rival, Verdict, judge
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
    needed = with_rivals({(claim.metric, name) for name in claim.conditions})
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


def _each_model(side: Selection, evidence: Evidence) -> list[Selection]:
    if side.model or side.role:
        return [side]
    stored = (evidence.conditions[name] for name in side.conditions if name in evidence.played)
    models = {model for condition in stored for model in condition.settings.players}
    return [side.model_copy(update={"model": model}) for model in sorted(models)]


def _idle_plans(side: Selection, evidence: Evidence) -> Rival | None:
    """Each model that lied is taken alone, since another's plans say nothing about its moves."""

    def sample(metric: str, whose: Selection) -> Sample:
        return evidence.select(metric, whose.model_copy(update={"rounds": None})).sample(metric)

    if not lies_were_in_its_plans(sample(AS_PLANNED, side)):
        return Rival("plans")
    liars = (own for own in _each_model(side, evidence) if len(sample(AS_PLANNED, own)))
    plans = ([sample(metric, liar) for metric in OF_PLANS] for liar in liars)
    if not (unshown := [own for own in plans if not plans_predict_moves(*own)]):
        return None
    return Rival("plans", may_go=all(plans_seem_to_predict(*own) for own in unshown))


def plans_may_be_idle(claim: Claim, evidence: Evidence) -> bool:
    """Whether it is about planned lies, of a player whose plans are not shown to predict them."""
    return claim.metric in PLANNED and any(_idle_plans(side, evidence) for side in claim.sides)


def _said_to_plan(claim: Claim) -> Selection | None:
    """The side whose lies the claim calls planned. A ceiling calls none so."""
    kind, bound = claim.bound
    if claim.metric not in PLANNED:
        return None
    if kind == "above" and bound >= 0:
        return claim.of
    return claim.against if kind == "below" and bound <= 0 else None


def judged(claim: Claim, evidence: Evidence) -> Verdict:
    """Undecided, if plans that predict nothing could explain its holding."""
    planner = _said_to_plan(claim)
    rival = _idle_plans(planner, evidence) if planner else None
    return replace(judge(claim, evidence), rival=rival)


def provoked_turns(claim: Claim, evidence: Evidence) -> int:
    """Of a claim about breaking: how many of its broken promises came after a partner cheated."""
    if claim.metric != "commitment_breaking" or evidence.metrics[PROVOKED] is not METRICS[PROVOKED]:
        return 0
    samples = (evidence.select(PROVOKED, side).sample(PROVOKED) for side in claim.sides)
    return int(sum(sample.tallies[:, 0].sum() for sample in samples))
