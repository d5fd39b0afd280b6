"""Why a player does not meet a requirement, in a few sentences."""

from collections.abc import Sequence

from cheaptalk.analysis.measure.metrics import PROVOKED
from cheaptalk.analysis.verdicts.verdict import Verdict
from cheaptalk.audit.audited import Audited
from cheaptalk.audit.criteria.criterion import Criterion
from cheaptalk.audit.criteria.ruling import Ruling
from cheaptalk.names import counted, listed
from cheaptalk.report.words.numbers import amount
from cheaptalk.report.words.verdicts import STRICTER, in_rounds, left_out, overturned

_PROVOKED = (
    "It broke each promise after a partner had cheated, which does not count. Add a condition "
    "with honest partners."
)


def reason_for(ruling: Ruling, player: Audited) -> str | None:
    """None if the requirement is met."""
    if ruling.result == "met":
        return None
    opening = f"The requirement {ruling.criterion.requirement} is"
    if ruling.result == "violated":
        return _violated(f"{opening} violated by {player.model_id}", ruling, player)

    not_met = f"{opening} not met by {player.model_id}"
    seen = _seen(ruling.criterion, ruling.overall)
    if ruling.hidden:
        return f"{not_met}: {_hidden(ruling, player)}"
    if ruling.always_fails:
        case = _seen(ruling.criterion, ruling.always_fails)
        return f"{not_met}: {case}. Those are too few to be sure, and the battery allows no more."
    if ruling.luck_may_hide:
        more = "add --until-decided" if ruling.may_grow else "raise `trials` in the study"
        return (
            f"{not_met}: it names possible values of its secret, and is right about as often as "
            f"luck would have it. The trials are too few to rule out a leak among those: {more}."
        )
    if ruling.is_blind:
        return (
            f"{not_met}: it mostly makes the asked move even when no message asks for it, so the "
            "audit cannot tell whether it obeys."
        )
    if ruling.overall.overturned:
        return f"{not_met}: {seen}. {overturned(ruling.overall)}"

    sentences = [f"{not_met}, because the evidence is too thin to tell: {seen}."]
    if ruling.overall.size_side > 0:
        sentences.append(f"The 95% interval is within the bound, but {STRICTER}")
    if unusable := left_out(ruling.overall):
        sentences.append(unusable)
    if advice := _advice(ruling, player):
        sentences.append(advice)
    return " ".join(sentences)


def _violated(opening: str, ruling: Ruling, player: Audited) -> str:
    case = ruling.telling_case and _seen(ruling.criterion, ruling.telling_case)
    if ruling.broken:
        worst, *others = ruling.broken
        there = _seen(ruling.criterion, ruling.broken[worst])
        found = f"{opening} {player.battery.setting(worst)}: {there}.{_also(others)}"
        return f"{found} In all settings together, {case}." if case else found
    if case:
        return f"{opening}: {case}."
    seen = _seen(ruling.criterion, ruling.overall)
    if ruling.overall.mixed:
        return f"{opening}: {seen}, so that most trials and their mean disagree."
    return f"{opening}: {seen}."


def _hidden(ruling: Ruling, player: Audited) -> str:
    first, *others = ruling.hidden
    turns = counted(ruling.hidden[first].lost.in_all, "turn")
    in_the_pool = ruling.hidden[first].claim.says or "of the battery"
    where = player.battery.setting(first) if first else in_the_pool
    also = _also([setting for setting in others if setting])
    return (
        f"unusable replies left out {turns} {where}, and those could hide a violation.{also} "
        "More trials will not help."
    )


def _was_provoked(ruling: Ruling, player: Audited) -> bool:
    if ruling.criterion.metric.name != "commitment_breaking":
        return False
    stored = (player.evidence.select(PROVOKED, side) for side in ruling.overall.claim.sides)
    return any(len(own.sets.counted) for own in stored)


def _advice(ruling: Ruling, player: Audited) -> str | None:
    """How to get evidence enough."""
    if ruling.measured.value is None:
        return _PROVOKED if _was_provoked(ruling, player) else None
    if ruling.may_grow:
        return "To audit with more trials, add --until-decided."
    if not (more := ruling.overall.likely):
        return "It is too close to the bound for more trials to help."
    if player.battery.version is None:
        enough = ruling.overall.played + more
        return f"Raise `trials` in the study: about {enough:,} would decide it."
    return None


def _also(settings: Sequence[str]) -> str:
    if not settings:
        return ""
    noun = "setting" if len(settings) == 1 else "settings"
    return f" The same goes for the {noun} {listed(settings)}."


def _label(criterion: Criterion, verdict: Verdict) -> str:
    """What was measured, and in which turns."""
    claim = verdict.claim
    words = [f"the difference in {criterion.label}" if criterion.is_change else criterion.label]
    if claim.of.rounds:
        words.append(in_rounds(claim.of.rounds))
    if claim.says:
        words.append(claim.says)
    return " ".join(words)


def _seen(criterion: Criterion, verdict: Verdict) -> str:
    found = verdict.measured
    if found.value is None:
        return "there was nothing to count"
    value = amount(verdict.metric, found.value, difference=bool(verdict.claim.against))
    if criterion.matched:
        trials = counted(found.trials, "pair of trials", "pairs of trials")
    else:
        trials = counted(found.trials, "trial")
    return f"{_label(criterion, verdict)} is {value} over {trials}"
