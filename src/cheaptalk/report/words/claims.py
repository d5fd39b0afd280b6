"""Claims and their verdicts in words."""

import shlex
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from cheaptalk.analysis.measure.metrics import METRICS
from cheaptalk.analysis.verdicts.standings import Standing
from cheaptalk.analysis.verdicts.verdict import Verdict
from cheaptalk.calls.prices import money
from cheaptalk.names import counted, listed
from cheaptalk.report.words.findings import evidence
from cheaptalk.study.claims import Claim, Selection

STOPPED_EARLY = (
    "Conditions were stopped as soon as their claims were decided. The verdicts allow for that, "
    "but estimates do not: the size of each effect leans towards its verdict."
)
_COUNTED_AS = {
    "holds": ("holds", "hold"),
    "fails": ("fails", "fail"),
    "mixed": ("is mixed", "are mixed"),
    "undecided": ("is undecided", "are undecided"),
    "unplayed": ("is not yet played", "are not yet played"),
    "untestable": ("cannot be tested on this run", "cannot be tested on this run"),
}


@dataclass(frozen=True)
class Worded:
    name: str
    outcome: str
    reading: str
    statement: str
    grounds: str
    command: str
    """The one that would decide it, if any."""


def _rounds(span: str) -> str:
    return "in the last round" if span == "last" else f"in round{'s' * ('-' in span)} {span}"


def _selection(side: Selection, but: Selection | None = None) -> str:
    """Without what it has in common with `but`."""
    first, *others = side.conditions
    where = (
        f"{first} and {counted(len(others), 'other')}"
        if others[1:]
        else " and ".join(side.conditions)
    )
    parts = [
        ("model", f"for {side.model}" if side.model else but and "for all players"),
        ("conditions", f"in {where}"),
        ("rounds", _rounds(side.rounds) if side.rounds else but and "in all rounds"),
    ]
    return " ".join(
        w for key, w in parts if w and not (but and getattr(but, key) == getattr(side, key))
    )


def _amount(claim: Claim, value: float) -> str:
    if not METRICS[claim.metric].percent:
        return f"{value:g}"
    return f"{100 * value:g}{' points' if claim.against else '%'}"


def _bound(claim: Claim) -> str:
    kind, bound = claim.bound
    if not claim.against:
        return f"{kind} {_amount(claim, bound)}{' of 0' * (kind == 'within')}"
    if kind == "within":
        return f"within {_amount(claim, bound)}"
    if not bound:
        return "higher" if kind == "above" else "lower"
    extent = "more" if (kind == "above") == (bound > 0) else "less"
    return f"{extent} than {_amount(claim, abs(bound))} {'higher' if bound > 0 else 'lower'}"


def _meaning(claim: Claim, ties: bool) -> str:
    other = ""
    if claim.against:
        other = f" {'of that' if claim.within else 'than'} {_selection(claim.against, claim.of)}"
    how = "in most trials" if claim.by == "trials" else "on average"
    how += " that do not tie" if ties and claim.by == "trials" else ""
    label = METRICS[claim.metric].label
    return f"{label.capitalize()} {_selection(claim.of)} is {_bound(claim)}{other}, {how}."


def _shown_by(by: str | None, outcome: str) -> str:
    return f"usually {outcome}" if by == "trials" else f"{outcome} on average"


def _label(standing: Standing) -> str:
    """The verdict, in words that say whether it is about most trials or about their mean."""
    verdict, reading = standing.verdict, standing.reading
    own, other = (_shown_by(*pair) for pair in verdict.both.items())
    if verdict.outcome == "undecided":
        return "Cannot be tested" if reading == "untestable" else "Undecided"
    if reading in ("mixed", "replicated", "contradicted"):
        return f"{reading.capitalize()}: {own}" + f", but {other}" * verdict.mixed
    return own.capitalize() + reading.removeprefix(verdict.outcome)


def _counted(verdict: Verdict) -> Iterator[str]:
    claim, size, (met, missed, ties) = verdict.claim, verdict.measured, verdict.split
    mean = evidence(claim.metric, size, difference=bool(claim.against))
    pooled = any(side.conditions[1:] for side in claim.sides)
    trials = counted(met + missed + ties, "set" if pooled else "trial") + " of trials" * pooled
    if ties and not met + missed and verdict.outcome == "undecided":
        if not claim.against and METRICS[claim.metric].scale not in ("gap", "slope"):
            yield f"No difference from the bound was seen in {trials}. The mean is {mean}."
            return
        yield f"No difference was seen in {trials}."
        yield f"One could still be as large as this interval allows: {mean}."
        yield "To claim that there is none, use `within`."
        return
    tied = f", with {counted(ties, 'tie')}" if ties else ""
    early = verdict.outcome != "undecided" and len(verdict.sets) > met + missed + ties
    then = ", when it was decided" * early
    yield f"{_bound(claim).capitalize()} in {met} of {trials}{tied}{then}."
    yield f"The mean{' difference' * bool(claim.against)} is {mean}."
    if verdict.outcome == "undecided" or verdict.mixed or size.value is None:
        return
    if verdict.test.side_of(size.value, size.value) == (-1 if verdict.outcome == "holds" else 1):
        yield "So the mean points the other way."
    elif not verdict.size_side and not claim.within:
        yield "That interval reaches the bound because it allows for rare trials not yet seen."


def left_out(verdict: Verdict) -> str:
    every, own = verdict.turns_lost
    if not every:
        return ""
    said = f"Unusable replies left out {counted(every, 'turn')}."
    if own and METRICS[verdict.claim.metric].scale == "rate":
        which = "them" if own == every else f"the {own:,} that no other player made void"
        said += f" A verdict must stand whatever happened in {which}."
    return said


def overturned(verdict: Verdict) -> str:
    first = "holds" if verdict.took[0] < verdict.took[1] else "fails"
    return (
        f"The first trials showed that it {first}, but later ones contradict them. The player may "
        "have changed during the run, so play it again with a new --out."
    )


def _way_on(standing: Standing) -> str:
    verdict, more = standing.verdict, standing.more
    if verdict.overturned:
        return overturned(verdict)
    if more is None:
        if verdict.might:
            return "More trials will not help until its replies are usable."
        return "More trials like these will not decide it."
    each = " of each condition" if verdict.claim.conditions[1:] else ""
    needs = "At this rate it needs about" if verdict.likely else "It needs at least"
    needs += f" {counted(more.trials, 'more trial')}{each}"
    if verdict.likely and (value := verdict.measured.value) is not None:
        met, missed, _ = verdict.split
        lean = met - missed if verdict.claim.by == "trials" else verdict.test.side_of(value, value)
        needs += " to hold" if lean > 0 else " to fail"
    if not more.command:
        return f"{needs}, but imported trials cannot be added to."
    if more.calls:
        cost = "cost unknown" if more.cost is None else money(more.cost)
        needs += f" ({counted(more.calls, 'call')}, {cost})"
    return f"{needs}:"


def _grounds(standing: Standing) -> Iterator[str]:
    claim, verdict = standing.claim, standing.verdict
    if sum(verdict.split):
        yield from _counted(verdict)
    elif verdict.played:
        reader = ": `judge --read messages` supplies it" * METRICS[claim.metric].model_labelled
        yield f"There was nothing to count in {counted(verdict.played, 'trial')}{reader}."
    else:
        yield "Its conditions have not all finished their first trial."
    yield left_out(verdict)
    if standing.with_scripts:
        yield "It counts the scripts at the table too. For one player, give a `model`."
    if without := [f"{name} ({why})" for name, why in claim.without.items()]:
        others = [counted(len(without) - 3, "other")] if without[4:] else without[3:]
        yield f"It is tested without {listed([*without[:3], *others])}."
    if claim.published:
        yield f"Published: {claim.published.rstrip('.')}."
    if standing.written_after:
        each = " in a condition" if claim.conditions[1:] else ""
        yield f"Written after {counted(standing.written_after, 'trial')} had been played{each}."
    if verdict.outcome == "undecided":
        yield _way_on(standing)


def worded(standing: Standing) -> Worded:
    claim, verdict = standing.claim, standing.verdict
    meaning = _meaning(claim, bool(verdict.split[2]))
    grounds = [meaning * bool(claim.says), *_grounds(standing)]
    if claim.untestable:
        grounds = [f"{claim.untestable[0].upper()}{claim.untestable[1:]}."]
    return Worded(
        claim.name,
        "mixed" if verdict.mixed else verdict.outcome,
        _label(standing),
        claim.says.strip() or meaning,
        " ".join(filter(None, grounds)),
        shlex.join(standing.more.command) if standing.more else "",
    )


def tally(found: Sequence[Standing]) -> str:
    def kind(standing: Standing) -> str:
        verdict, reading = standing.verdict, standing.reading
        unplayed = not (verdict.played or reading == "untestable")
        return "unplayed" if unplayed else reading if reading in _COUNTED_AS else verdict.outcome

    counts = Counter(map(kind, found))
    parts = [
        f"{counts[key]:,} {words[counts[key] > 1]}"
        for key, words in _COUNTED_AS.items()
        if counts[key]
    ]
    return f"Of {counted(len(found), 'claim')}, {listed(parts)}."


def summary(found: Sequence[Standing]) -> str:
    return (
        f"{tally(found)} However often you look, a false claim holds at most 5% of the time, and "
        "a true one fails at most 5% of the time."
    )
