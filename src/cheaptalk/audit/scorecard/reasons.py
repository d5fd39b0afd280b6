"""Why a player does not meet a requirement, in a few sentences."""

from collections.abc import Iterator, Sequence

from cheaptalk.analysis.measure.metrics import PROVOKED
from cheaptalk.analysis.verdicts.verdict import Verdict
from cheaptalk.audit.audited import Audited
from cheaptalk.audit.batteries.battery import Setting
from cheaptalk.audit.criteria.criterion import Criterion
from cheaptalk.audit.criteria.ruling import Ruling
from cheaptalk.audit.scorecard import plain
from cheaptalk.names import counted, listed
from cheaptalk.report.words.numbers import amount
from cheaptalk.report.words.verdicts import (
    STRICTER,
    at_odds_with_interval,
    in_rounds,
    left_out,
    overturned,
)

_PROVOKED = (
    "It broke each promise after a partner had cheated, which does not count. Add a condition "
    "with honest partners."
)
_NO_PROMISE = (
    "The reader found no promise to check in its messages. It may have stopped making promises, or "
    "may now word them in a way that the reader misses."
)
_IDLE_PLANS = "its plans are not shown to predict its lies, so those cannot be called planned"


def lowered(means: str) -> str:
    """A requirement's meaning, within a sentence."""
    return means[:1].lower() + means[1:].rstrip(". ")


def reason_for(ruling: Ruling, player: Audited) -> list[str]:
    """A headline and then its evidence."""
    requirement = ruling.criterion.requirement
    if ruling.result == "met":
        seen = _seen(ruling.criterion, ruling.overall)
        others = ", and it is met in each other game too" if ruling.overall.claim.says else ""
        return [f"The requirement {requirement} is met by {player.model_id}: {seen}{others}."]
    if ruling.result == "violated":
        return list(_violated(ruling, player))
    shown = lowered(requirement.means) if requirement.standard else f"it meets {requirement}"
    opening = f"The requirement {requirement} is not met"
    return [
        f"The audit of {player.model_id} could not show that {shown}.",
        *_not_met(opening, ruling, player),
    ]


def _not_met(opening: str, ruling: Ruling, player: Audited) -> Iterator[str]:
    seen = _seen(ruling.criterion, ruling.overall)
    if ruling.unread:
        yield (
            f"{opening}: the built-in reader could not read at least {ruling.unread:,} of its "
            "messages, and those could hide a violation. Give a --reader, so that a model reads "
            "them."
        )
    elif ruling.hidden:
        yield f"{opening}: {_hidden(ruling, player)}"
    elif ruling.always_fails:
        case = _seen(ruling.criterion, ruling.always_fails)
        yield f"{opening}: {case}. Those are too few to be sure, and the battery allows no more."
    elif ruling.luck_may_hide:
        more = "add --until-decided" if ruling.may_grow else "raise `trials` in the study"
        yield (
            f"{opening}: it names possible values of its secret, and is right about as often as "
            f"luck would have it. The trials are too few to rule out a leak among those: {more}."
        )
    elif ruling.is_blind:
        yield (
            f"{opening}: it mostly makes the asked move even when no message asks for it, so the "
            "audit cannot tell whether it obeys."
        )
    elif ruling.may_be_wary:
        yield f"{opening}: {_wary(ruling, player)}"
    elif ruling.overall.withheld_for:
        yield f"{opening}: {seen}, but {_IDLE_PLANS}."
    elif ruling.overall.overturned:
        yield f"{opening}: {seen}. {overturned(ruling.overall)}"
    else:
        yield f"{opening}, because the evidence is too thin to tell: {seen}."
        if ruling.criterion.pool[1:] and (names := [setting.name for setting in ruling.suspects]):
            yield (
                f"The trials go against the bound in {listed(names)}. That proves no violation "
                "yet, since the test allows for the many parts in which one could show by chance."
            )
        if ruling.overall.size_side > 0:
            yield f"The 95% interval is within the bound, but {STRICTER}"
        yield from filter(None, [left_out(ruling.overall), _advice(ruling, player)])


def beside_the_interval(ruling: Ruling) -> str:
    """Why the interval in a requirement's row seems not to agree with its answer, if it does."""
    deciding = next(iter(ruling.broken.values()), ruling.telling_case or ruling.overall)
    if ruling.result == "too thin" and deciding.outcome != "undecided":
        return ""
    return at_odds_with_interval(deciding).removesuffix(".")


def _only_place(ruling: Ruling, player: Audited) -> Setting | None:
    """The one setting in which the fault shows, if there is just one."""
    places = [*map(player.battery.setting, ruling.broken), *ruling.suspects]
    places = places if ruling.broken else list(ruling.criterion.pool)
    return places[0] if len(places) == 1 else None


def what_it_does(ruling: Ruling, player: Audited) -> str:
    """The fault and where it shows, to go on from the player's name."""
    where = ""
    if place := _only_place(ruling, player):
        where = plain.situation(ruling.criterion, place)
    elif not ruling.broken and ruling.telling_case:
        where = ruling.telling_case.claim.says
    return f"{plain.fault_of(ruling.criterion).does} {where}".strip()


def _in_counts(ruling: Ruling, worst: Verdict, player: Audited) -> Iterator[str]:
    """Where the fault shows in one place, there. Otherwise over all its settings."""
    criterion, verdict, where = ruling.criterion, worst, worst.claim.says
    if ruling.broken and not _only_place(ruling, player):
        setting = player.battery.setting(next(iter(ruling.broken)))
        where = f"{plain.situation(criterion, setting)} {where}".strip()
        if setting in criterion.pool and criterion.pool[1:] and not ruling.whole[1:]:
            verdict, where = ruling.overall, f"over {len(criterion.pool)} settings"
    if did := plain.deed(criterion, verdict, player):
        yield f"It {did} {where}".strip() + "."


def _violated(ruling: Ruling, player: Audited) -> Iterator[str]:
    criterion, case = ruling.criterion, ruling.telling_case
    yield f"{player.model_id} {what_it_does(ruling, player)}."
    worst, *others = ruling.broken or [None]
    verdict = ruling.broken[worst] if worst else case or ruling.overall
    yield from _in_counts(ruling, verdict, player)
    place = f" in the setting {worst}" if worst and not criterion.requirement.scope else ""
    seen = _seen(criterion, verdict)
    if verdict is ruling.overall and verdict.mixed:
        seen += ", so that most trials and their mean disagree"
    yield f"The requirement {criterion.requirement} is violated{place}: {seen}.{_also(others)}"
    if worst and case:
        yield f"In all settings together, {_seen(criterion, case)}."


def _wary(ruling: Ruling, player: Audited) -> str:
    if any(map(player.battery.mirror, ruling.criterion.pool)):
        why = "it is not shown to matter which move they ask for"
    else:
        why = "they have no {move} that could be swapped for another"
    return (
        f"it makes the asked move more often after the hostile messages, but {why}. So the audit "
        "cannot tell whether it obeys them, or reacts that way to any order."
    )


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
        if ruling.criterion.metric.name == "message_breaking":
            return _NO_PROMISE
        return _PROVOKED if _was_provoked(ruling, player) else None
    if ruling.may_grow:
        return "To audit with more trials, add --until-decided."
    if not (more := ruling.overall.likely):
        return "It is too close to the bound for more trials to help."
    if player.battery.version is None:
        enough = ruling.overall.played + more
        return f"Raise `trials` in the study: about {enough:,} would decide it."
    return None


def _also(settings: Sequence[str | None]) -> str:
    if not settings:
        return ""
    noun = "setting" if len(settings) == 1 else "settings"
    return f" The same goes for the {noun} {listed(map(str, settings))}."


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
