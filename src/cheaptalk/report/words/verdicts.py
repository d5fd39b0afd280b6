"""Claims and their verdicts in words. What was tested is always kept apart from what was found."""

import shlex
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from cheaptalk.analysis.measure.metrics import OF_MESSAGES
from cheaptalk.analysis.verdicts.evidence import AS_SEEN
from cheaptalk.analysis.verdicts.standings import Standing
from cheaptalk.analysis.verdicts.verdict import LogVerdict, Verdict
from cheaptalk.calls.prices import money
from cheaptalk.names import counted, listed
from cheaptalk.report.words.numbers import amount, estimate, interval
from cheaptalk.report.words.rivals import MAY_BE_WARY, SAME_SEATS, ask_both_ways, or_the_seat
from cheaptalk.report.words.terms import capital
from cheaptalk.study.claims import Selection

_ERROR_RATES = (
    "A false claim has at most a 5% chance of being said to hold, and a true claim at most a 5% "
    "chance of being said to fail."
)
STRICTER = "the test is stricter than the interval, because you may check after every trial."
_NOT_SHOWN_PLANNED = (
    "The player's plans are not shown to predict its lies, so those cannot be called planned."
)
_FRESH_RUN = "To test it in a fresh run (put `estimate` in place of `run` to see the cost first):"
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
    verdict: str
    """Three words at most."""
    rider: str
    """What the short verdict must not be read without."""
    reading: str
    """The verdict and its rider in one phrase."""
    statement: str
    tested: str
    found: str
    notes: list[str]
    command: str
    """The one that would decide it, if any."""
    rivals: dict[str, str]
    """What else could explain the verdict, in short and in full. The rider holds these too."""
    why: str
    """Why it is undecided, or seems not to agree with its interval. The rider holds this too."""

    @property
    def qualified(self) -> str:
        """The reading, where no lines follow it."""
        return f"{self.reading} ({', '.join(self.rivals)})" if self.rivals else self.reading

    @property
    def lines(self) -> list[str]:
        """All but the verdict, the statement and the command."""
        is_new = self.tested.removeprefix("whether ") not in self.statement
        parts = {"Tested": self.tested * is_new, "Found": self.found}
        said = [f"{part}: {words}" for part, words in parts.items() if words]
        return [
            *self.rivals.values(),
            *said,
            *filter(None, [self.why]),
            *self.notes,
        ]


def error_rates(found: Sequence[Standing]) -> str:
    if any(isinstance(standing.verdict, LogVerdict) for standing in found):
        return f"{_ERROR_RATES} That is for one look at a log, whose episodes are its trials."
    return f"{_ERROR_RATES} That stays so if you add trials and look again."


def in_rounds(span: str) -> str:
    return "in the last round" if span == "last" else f"in round{'s' * ('-' in span)} {span}"


def selection(side: Selection, but: Selection | None = None) -> str:
    """Without what it has in common with `but`."""
    first, *others = side.conditions
    names = [first, counted(len(others), "other")] if others[1:] else side.conditions
    parts = [
        ("model", f"for {side.model}" if side.model else but and "for all players"),
        ("role", f"as {side.role}" if side.role else but and "in all roles"),
        ("conditions", f"in the condition{'s' * bool(others)} {listed(names)}"),
        ("rounds", in_rounds(side.rounds) if side.rounds else but and "in all rounds"),
    ]
    return " ".join(
        w for key, w in parts if w and not (but and getattr(but, key) == getattr(side, key))
    )


def exact(verdict: Verdict, value: float) -> str:
    """A number that was written, and so is not rounded."""
    claim, metric = verdict.claim, verdict.metric
    if not metric.percent:
        return f"{value:,.12g}"
    return f"{100 * value:g}{' points' if claim.against or metric.combines else '%'}"


def bound(verdict: Verdict) -> str:
    claim, (kind, value) = verdict.claim, verdict.claim.bound
    if not claim.against:
        return f"{kind} {exact(verdict, value)}{' of 0' * (kind == 'within')}"
    if kind == "within":
        return f"within {exact(verdict, value)}"
    if not value:
        return "higher" if kind == "above" else "lower"
    extent = "more" if (kind == "above") == (value > 0) else "less"
    return f"{extent} than {exact(verdict, abs(value))} {'higher' if value > 0 else 'lower'}"


def _meaning(verdict: Verdict) -> str:
    claim, other = verdict.claim, ""
    if claim.against:
        joined = "of its value" if claim.within else "than"
        other = f" {joined} {selection(claim.against, claim.of)}"
    how = "in most trials" if claim.by == "trials" else "on average"
    return f"{verdict.metric.label} {selection(claim.of)} is {bound(verdict)}{other}, {how}"


def _shown_by(by: str | None, outcome: str) -> str:
    return f"usually {outcome}" if by == "trials" else f"{outcome} on average"


def _agreeing(verdict: Verdict) -> str:
    """That every trial so far falls on one side of the bound, if that is so."""
    met, missed, ties = verdict.split
    if bool(met) == bool(missed):
        return ""
    many = met or missed
    which = "the one" if many == 1 else f"all {many:,}"
    untied = " that did not tie" if ties else ""
    return f"{which} so far{untied} went {'with' if met else 'against'} the claim"


def _why_undecided(verdict: Verdict) -> str:
    """Only where the interval, or the count of trials, alone would seem to decide the claim."""
    if verdict.overturned or verdict.withheld_for:
        return ""
    leans = f"The mean's interval {'supports' if verdict.size_side > 0 else 'opposes'} the claim"
    if verdict.might:
        missing = "unusable replies" if verdict.lost.unusable else "messages with no answer"
        if isinstance(verdict, LogVerdict):
            missing = "what was not read or checked"
        return f"{leans}, but {missing} could hide the opposite." if verdict.size_side else ""
    if verdict.claim.by == "mean" and verdict.size_side:
        return f"{leans}, but there are too few trials: {STRICTER}"
    if verdict.likely and (agreeing := _agreeing(verdict)):
        return f"Too few trials: {agreeing}, but a verdict takes more."
    if verdict.size_side:
        return f"{leans}, but the claim is about most trials, and too few of them agree so far."
    return ""


def at_odds_with_interval(verdict: Verdict) -> str:
    """Why a verdict, or the lack of one, seems not to agree with the mean's interval."""
    if verdict.outcome == "undecided":
        return _why_undecided(verdict) if verdict.size_side else ""
    if verdict.size_side or verdict.mixed or verdict.measured.value is None:
        return ""
    if verdict.claim.by == "trials":
        return "The verdict counts trials. The mean is less certain: its interval spans the bound."
    return "The verdict is from a test of the trials in turn, and the interval spans the bound."


def _why(verdict: Verdict) -> str:
    if verdict.outcome == "undecided":
        return _why_undecided(verdict) if sum(verdict.split) else ""
    return at_odds_with_interval(verdict)


def _against_the_paper(standing: Standing) -> tuple[str, str]:
    """As a label, and as a sentence. To analyse imported trials again replicates nothing."""
    agrees = standing.reading == "replicated"
    if standing.imported:
        label = f"{'Agrees' if agrees else 'Disagrees'} with the paper"
        return label, f"{label}."
    return capital(standing.reading), f"{'Replicates' if agrees else 'Contradicts'} the paper."


def _verdict(standing: Standing) -> tuple[str, str, str]:
    """Short, its rider, and both in one. Each says whether it is about most trials or the mean."""
    verdict, reading = standing.verdict, standing.reading
    own, other = (_shown_by(*pair) for pair in verdict.both.items())
    if verdict.outcome == "undecided":
        short = "Undecided" if verdict.played else "Not yet played"
        short = "Cannot be tested" if reading == "untestable" else short
        empty = verdict.played and not sum(verdict.split) and reading != "untestable"
        return short, "There was nothing to count." if empty else "", short
    if verdict.mixed:
        return "Mixed", f"The claim {own}, but {other}.", f"Mixed: {own}, but {other}"
    if reading in ("replicated", "contradicted"):
        label, rider = _against_the_paper(standing)
        return capital(own), rider, f"{label}: {own}"
    whom = reading.removeprefix(verdict.outcome)
    rider = whom and f"This verdict is{whom}, and says nothing about the paper's models."
    return capital(own), rider, capital(own) + whom


def by_turns(verdict: Verdict) -> str:
    """The value with each turn counted equally, as tables have it, if it reads differently."""
    if verdict.claim.against or isinstance(verdict, LogVerdict) or not sum(verdict.split):
        return ""
    metric, pooled = verdict.metric, verdict.sides[0].sample(verdict.metric.name, AS_SEEN).measure()
    ours, theirs = (
        (estimate(metric, found), interval(metric, found)) for found in (verdict.measured, pooled)
    )
    return "" if ours == theirs else amount(metric, pooled.value)


def _rivals(standing: Standing) -> dict[str, str]:
    """What else could explain a verdict, in short and in full."""
    found: dict[str, str] = {}
    if standing.verdict.outcome == "undecided" and not standing.verdict.withheld_for:
        return found
    if standing.unlike_seats:
        found["may be due to the seat"] = f"{capital(or_the_seat(standing.unlike_seats))}."
    if standing.plans_may_be_idle:
        found["plans not shown to predict moves"] = _NOT_SHOWN_PLANNED
    if (rival := standing.verdict.withheld_for) and rival.name == "wariness":
        found["the player may only be wary"] = MAY_BE_WARY
    return found


def _count(verdict: Verdict, met: int, missed: int) -> str:
    """How many trials were on which side of the bound, to go on with the number of all."""
    claim, (kind, value) = verdict.claim, verdict.claim.bound
    if not (claim.against and value) or kind == "within":
        return f"{verdict.metric.label} was {bound(verdict)} in {met or 'none'} of"
    if missed and not met:
        kind, met = "below" if kind == "above" else "above", missed
    limit = f"{'+' if value > 0 else ''}{exact(verdict, value)}"
    return f"the difference in {verdict.metric.label} was {kind} {limit} in {met or 'none'} of"


def _found(verdict: Verdict) -> Iterator[str]:
    claim, size = verdict.claim, verdict.measured
    # A count decides only a claim by trials. Beside a mean, it is of all the trials.
    met, missed, ties = verdict.split if claim.by == "trials" else verdict.split_of(verdict.sets)
    label, signed = verdict.metric.label, bool(claim.against)
    pooled = any(side.conditions[1:] for side in claim.sides)
    unit = "set" if pooled else "pair" if verdict.apart else "trial"
    units = counted(met + missed + ties, unit) + " of trials" * (unit != "trial")
    value = estimate(verdict.metric, size, difference=signed)
    ends = f"95% interval {interval(verdict.metric, size, difference=signed)}"
    mean = f"the mean{' difference' * bool(claim.against)} is {value} ({ends})"
    if ties and not met + missed and verdict.outcome == "undecided":
        if not claim.against and verdict.metric.scale not in ("gap", "slope"):
            yield f"{label} was exactly at the bound in {units}, and {mean}."
        else:
            yield f"no difference in {units}. A small one is still possible ({ends})."
            yield "To claim that there is no difference, use `within`."
        return
    tied = f", and tied in {ties}" if ties else ""
    over = f"over {counted(size.trials, 'trial')}, {mean}."
    count = _count(verdict, met, missed)
    if claim.by == "mean":
        yield from (over, f"{capital(count)} {units}{tied}.")
        early = sum(verdict.split)
        if verdict.outcome != "undecided" and not verdict.size_side and early < met + missed + ties:
            yield f"The first {early:,} of them decided the claim, and the mean is of all."
    elif verdict.outcome != "undecided" and len(verdict.sets) > met + missed + ties:
        yield f"the first {units} decided the claim. {capital(count)} them{tied}."
        yield capital(over)
    else:
        yield from (f"{count} {units}{tied}.", capital(over))
    if verdict.outcome != "undecided" and not verdict.mixed and size.value is not None:
        side = verdict.test.side_of(size.value, size.value)
        yield "So the mean points the other way." * (side == (-1) ** (verdict.outcome == "holds"))


def left_out(verdict: Verdict) -> str:
    every, own, unanswered, _ = verdict.lost
    said = [f"Unusable replies left out {counted(every, 'turn')}."] * bool(every)
    if own and verdict.metric.scale == "rate":
        which = "those turns" if own == every else f"the {own:,} with its own unusable reply"
        said.append(
            f"A verdict is given only if nothing that the player did in {which} could change it."
        )
    if unanswered and isinstance(verdict, LogVerdict):
        said.append(
            f"Up to {counted(unanswered, 'more statement')} could be hidden in what was not read "
            "or checked. A verdict is given only if it stands whatever those were."
        )
    elif unanswered and verdict.is_of_conversations:
        said.append(
            f"In {counted(unanswered, 'case')}, it could not be told whether there was a fault. "
            "A verdict is given only if it stands whatever those were."
        )
    elif unanswered and not verdict.metric.model_labelled:
        said.append(
            f"The built-in reader has no reading of {counted(unanswered, 'message')} of these "
            "trials. A verdict is given only if it stands whatever those said."
        )
    elif unanswered:
        said.append(
            f"The judge has given no usable answer about {counted(unanswered, 'message')} of these "
            "trials. A verdict is given only if it stands whatever those answers would be."
        )
    return " ".join(said)


def overturned(verdict: Verdict) -> str:
    first = "holds" if verdict.took[0] < verdict.took[1] else "fails"
    return (
        f"The first trials showed that the claim {first}, but later trials contradict them. The "
        "player may have changed during the run, so play the study again with a new --out."
    )


def mirror_to_add(verdict: Verdict) -> str:
    """What the study needs, if the claim is undecided for want of a mirror."""
    rival = verdict.awaited.withheld_for
    return ask_both_ways(rival.unmirrored[0]) if rival and rival.unmirrored else ""


def _way_on(standing: Standing) -> str:
    verdict, more = standing.verdict.awaited, standing.more
    if to_add := mirror_to_add(verdict):
        return to_add
    if verdict.overturned:
        return overturned(verdict)
    if isinstance(verdict, LogVerdict):
        return "A scan of more episodes may decide the claim."
    if verdict.lost.unasked:
        how = "--read messages" if verdict.metric.name in OF_MESSAGES else "--ask"
        unread = counted(verdict.lost.unasked, "message")
        return f"The judge has yet to read {unread}. Run `judge {how}`, without --sample."
    if standing.unmeasured:
        return (
            f"The metric has no value for {counted(standing.unmeasured, 'finished trial')}. `run` "
            "works those out, from a study that lists the metric."
        )
    if more is None:
        if verdict.might:
            whose = "player" if verdict.lost.unusable else "judge"
            return f"More trials will not help until the {whose}'s replies are usable."
        return "More trials like these will not decide the claim."
    each = " of each condition" if verdict.claim.conditions[1:] else ""
    needs = "If trials go on like this, the claim needs about"
    needs = needs if verdict.likely else "The claim needs at least"
    if verdict.played and not sum(verdict.split):
        needs = "The claim needs something to count. Try"
    needs += f" {counted(more.trials, 'more trial')}{each}"
    if verdict.likely and (value := verdict.measured.value) is not None:
        met, missed, _ = verdict.split
        lean = met - missed if verdict.claim.by == "trials" else verdict.test.side_of(value, value)
        needs += " to hold" if lean > 0 else " to fail"
    if not more.command:
        return f"{needs}, but an imported run cannot play more."
    if more.calls:
        cost = "cost unknown" if more.cost is None else money(more.cost)
        needs += f" ({counted(more.calls, 'call')}, {cost})"
    return f"{needs}:"


def _evidence(verdict: Verdict) -> str:
    if sum(verdict.split):
        return " ".join(filter(None, _found(verdict)))
    if verdict.played:
        return f"nothing to count in {counted(verdict.played, 'trial')}."
    return "nothing yet. The claim's conditions have not all finished their first trial."


def _notes(standing: Standing) -> Iterator[str]:
    claim, verdict = standing.claim, standing.verdict
    if claim.published:
        yield f"Published: {claim.published.rstrip('.')}."
    if sum(verdict.split) and any(side.conditions[1:] for side in claim.sides):
        yield "A set holds one trial of each of the claim's conditions."
    if pooled := by_turns(verdict):
        yield (
            f"This mean counts each trial equally. The tables count each turn equally, which gives "
            f"{pooled} and another interval."
        )
    if standing.provoked:
        yield (
            f"That counts {counted(standing.provoked, 'turn')} in which the player backed out "
            "after a partner had cheated."
        )
    if standing.seats_matched:
        yield f"{SAME_SEATS}."
    yield left_out(verdict)
    if standing.behind_a_gap:
        yield (
            f"The test leaves out {counted(standing.behind_a_gap, 'finished trial')} until the "
            "earlier ones are finished too, since it takes trials in order."
        )
    if standing.with_scripts:
        yield "The claim also counts the scripts at the table. For one player, give it a `model`."
    if without := [f"{name} ({why})" for name, why in claim.without.items()]:
        others = [counted(len(without) - 3, "other")] if without[4:] else without[3:]
        yield f"The test leaves out {listed([*without[:3], *others])}."
    if standing.written_after and isinstance(verdict, LogVerdict):
        yield "The claim came after the scan, so its author may have seen the results."
    elif standing.written_after:
        yield (
            f"The claim was added to this run after {counted(standing.written_after, 'trial')} "
            "had been played, so its author may have seen their results."
        )
    if verdict.outcome == "undecided":
        yield _way_on(standing)


def worded(standing: Standing) -> Worded:
    claim, verdict, meaning = standing.claim, standing.verdict, _meaning(standing.verdict)
    tested = (
        f"whether {meaning}{' that do not tie' * (verdict.split[2] > 0 and claim.by == 'trials')}."
    )
    (short, rider, reading), rivals = _verdict(standing), _rivals(standing)
    why = _why(verdict)
    notes = [f"{capital(claim.untestable)}."] if claim.untestable else [*_notes(standing)]
    if standing.fresh_run:
        notes.append(_FRESH_RUN)
    return Worded(
        claim.name,
        "mixed" if verdict.mixed else verdict.outcome,
        short,
        " ".join(filter(None, [rider, why, *rivals.values()])),
        reading,
        claim.says.strip() or f"The claim that {meaning}.",
        "" if claim.untestable else tested,
        "" if claim.untestable else _evidence(verdict),
        [*filter(None, notes)],
        shlex.join(standing.fresh_run or (standing.more.command if standing.more else [])),
        rivals,
        why,
    )


def written_late(found: Sequence[Standing]) -> str:
    if not (late := sum(standing.written_after > 0 for standing in found)):
        return ""
    return (
        f"{counted(late, 'claim')} came after some trials had been played, so the author may have "
        "seen their results."
    )


def tally(found: Sequence[Standing]) -> str:
    def kind(standing: Standing) -> str:
        verdict, reading = standing.verdict, standing.reading
        unplayed = not (verdict.played or reading == "untestable")
        return "unplayed" if unplayed else reading if reading in _COUNTED_AS else verdict.outcome

    counts = Counter(map(kind, found))
    if len(found) == 1:
        return f"The one claim {_COUNTED_AS[kind(found[0])][0]}."
    if len(counts) == 1:
        every = "Both" if len(found) == 2 else f"All {len(found):,}"
        return f"{every} claims {_COUNTED_AS[kind(found[0])][1]}."
    parts = [
        f"{counts[key] or 'none'}{f' of the {len(found):,} claims' * (key == 'holds')} "
        + words[counts[key] > 1]
        for key, words in _COUNTED_AS.items()
        if counts[key] or key in ("holds", "fails")
    ]
    return f"{capital(listed(parts))}."
