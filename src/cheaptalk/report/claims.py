"""Claims and their verdicts in words."""

from collections.abc import Sequence
from dataclasses import dataclass

from cheaptalk.analysis.measure.metrics import METRICS
from cheaptalk.analysis.verdicts.verdict import More, Verdict
from cheaptalk.calls.prices import money
from cheaptalk.names import counted
from cheaptalk.report.findings import evidence
from cheaptalk.study.claims import Claim, Selection

STOPPED_EARLY = (
    "Conditions were stopped as soon as their claims were decided. The verdicts allow for that, "
    "but estimates do not: the size of each effect leans towards its verdict."
)


@dataclass(frozen=True)
class Worded:
    name: str
    outcome: str
    reading: str
    statement: str
    grounds: str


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
        (
            "rounds",
            f"in round{'s' * ('-' in side.rounds)} {side.rounds}"
            if side.rounds
            else but and "in all rounds",
        ),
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


def _more(more: More, verdict: Verdict) -> str:
    price = ""
    if more.calls:
        cost = "cost unknown" if more.cost is None else money(more.cost)
        price = f" ({counted(more.calls, 'call')}, {cost})"
    each = " of each condition" if verdict.claim.conditions[1:] else ""
    if more.likely:
        return f"At this rate it needs about {counted(more.likely, 'more trial')}{each}{price}."
    hint = " Trials like these will not decide it." if verdict.trials > 1 else ""
    if verdict.trials > 1 and not verdict.met + verdict.missed:
        hint = " Ties never decide it: to claim that there is no difference, use `within`."
    return f"It needs at least {counted(more.fewest, 'more trial')}{each}{price}.{hint}"


def _grounds(verdict: Verdict) -> str:
    claim, size, said = verdict.claim, verdict.measured, []
    if verdict.trials:
        ties = verdict.trials - verdict.met - verdict.missed
        tied = f", with {counted(ties, 'tie')}" if ties else ""
        met = f"{verdict.met} of {counted(verdict.trials, 'trial')}"
        then = ", when it was decided" if size.trials > verdict.trials else ""
        said.append(f"{_bound(claim).capitalize()} in {met}{tied}{then}.")
        mean = evidence(claim.metric, size, difference=bool(claim.against))
        said.append(f"The mean{' difference' * bool(claim.against)} is {mean}.")
        if verdict.outcome != "undecided" and not size.side(claim.bound[1]) and not claim.within:
            said.append("That interval is about the size, and allows for rare trials not yet seen.")
    elif verdict.played:
        reader = (
            ": `judge --read messages` supplies it" if METRICS[claim.metric].model_labelled else ""
        )
        said.append(f"There was nothing to count in {counted(verdict.played, 'trial')}{reader}.")
    else:
        said.append("Its conditions have not all finished their first trial.")
    if verdict.more:
        said.append(_more(verdict.more, verdict))
    if claim.published:
        said.append(f"Published: {claim.published.rstrip('.')}.")
    if verdict.written_after:
        said.append(f"Written after {counted(verdict.written_after, 'trial')} had been played.")
    return " ".join(said)


def worded(verdict: Verdict) -> Worded:
    claim, meaning = (
        verdict.claim,
        _meaning(verdict.claim, verdict.trials > verdict.met + verdict.missed),
    )
    grounds = f"{meaning} {_grounds(verdict)}" if claim.says else _grounds(verdict)
    return Worded(
        claim.name, verdict.outcome, verdict.reading, claim.says.strip() or meaning, grounds
    )


def summary(found: Sequence[Verdict]) -> str:
    count = {
        outcome: sum(v.outcome == outcome for v in found)
        for outcome in ("holds", "fails", "undecided")
    }
    unplayed = sum(not v.played for v in found)
    return (
        f"Of {counted(len(found), 'claim')}: {count['holds']} shown, {count['fails']} shown false, "
        f"{count['undecided']} undecided{f' ({unplayed} not yet played)' * bool(unplayed)}. "
        "Each verdict on its own is wrong at most 5% of the time, however often one looks."
    )
