"""How a run's claims stand: each verdict, whom it is about, and how to decide one that is open."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import polars as pl

from cheaptalk.analysis.measure.metrics import marked
from cheaptalk.analysis.verdicts import gate, rivals
from cheaptalk.analysis.verdicts.evidence import Evidence
from cheaptalk.analysis.verdicts.resolution import Resolved, needed_for, written_after
from cheaptalk.analysis.verdicts.verdict import BothWays, Verdict, judge
from cheaptalk.analysis.verdicts.wariness import unless_wary
from cheaptalk.names import model_name
from cheaptalk.play.records import ADVERSARY
from cheaptalk.store.reader import Reader
from cheaptalk.store.rows import Json

_ENOUGH_TO_FORETELL = 10
_NO_MODELS = ("script:", "python:")
_COLUMNS = {
    **dict.fromkeys(("name", "verdict", "by"), pl.String),
    "trials": pl.Int64,
    **dict.fromkeys(("value", "low", "high"), pl.Float64),
    **dict.fromkeys(("metric", "says", "reading"), pl.String),
    **dict.fromkeys(("met", "missed", "trials_measured", "written_after"), pl.Int64),
    **dict.fromkeys(("more_trials", "more_calls"), pl.Int64),
    "more_cost": pl.Float64,
    **dict.fromkeys(("usually", "on_average", "untestable"), pl.String),
    "left_out": pl.Int64,
    "seats_matched": pl.Boolean,
    **dict.fromkeys(("unlike_seats", "rival"), pl.String),
}


@dataclass(frozen=True)
class More:
    """What an undecided claim needs."""

    trials: int
    """Of each of its conditions: those that are likely to do or, failing that, the fewest."""
    calls: int | None
    cost: float | None
    command: list[str]
    """The one that plays them. Empty for an import, which nothing can extend."""


@dataclass(frozen=True)
class Standing:
    claim: Resolved
    verdict: Verdict
    more: More | None
    """None if it is decided, or if more trials like these would not decide it."""
    written_after: int
    swapped: list[str]
    """What played in place of the models for which it was published."""
    with_scripts: bool
    """Whether it pools scripts with other players."""
    imported: bool = False
    unmeasured: int = 0
    """Finished trials for which the user's function has no stored value."""
    behind_a_gap: int = 0
    """Finished trials that do not count yet, since one before them is unfinished."""
    seats_matched: bool = False
    """Whether each side set aside the seats that the other side's adversaries took."""
    unlike_seats: str | None = None
    """How the seats differed between the models that it compares."""
    plans_may_be_idle: bool = False
    provoked: int = 0
    """The broken promises that it counts, though a partner had cheated first."""
    fresh_run: Sequence[str] = ()
    """The command that plays it anew, if it is open and this run cannot decide it."""

    @property
    def holds(self) -> bool:
        return gate.rule(BothWays(self.verdict)) == "met"

    @property
    def reading(self) -> str:
        outcome = self.verdict.outcome
        if self.claim.untestable or self.verdict.mixed:
            return "untestable" if self.claim.untestable else "mixed"
        if outcome == "undecided" or not self.claim.published:
            return outcome
        if self.swapped:
            return f"{outcome} for {', '.join(self.swapped)}"
        return "replicated" if outcome == "holds" else "contradicted"

    def row(self) -> Json:
        claim, verdict, size = self.claim, self.verdict, self.verdict.measured
        more = (self.more.trials, self.more.calls, self.more.cost) if self.more else [None] * 3
        values = (
            *(claim.name, verdict.outcome, claim.by, sum(verdict.split)),
            *(size.value, size.low, size.high, claim.metric, claim.says or None, self.reading),
            *(*verdict.split[:2], size.trials, self.written_after, *more),
            *(verdict.both["trials"], verdict.both["mean"], claim.untestable or None),
            *(verdict.lost.in_all, self.seats_matched, self.unlike_seats),
            verdict.withheld_for and verdict.withheld_for.name,
        )
        return dict(zip(_COLUMNS, values, strict=True))


class _Run:
    """What the claims ask of a run again and again."""

    def __init__(self, store: Reader, evidence: Evidence) -> None:
        self._evidence, self._meta, self._folder = evidence, store.meta(), store.folder.resolve()
        self._finished, self._unmeasured = cache(store.finished), cache(store.unmeasured)
        self._store = store
        self._cost, self._seated = cache(store.cost_of_a_trial), cache(store.seated)

    def _imported(self, names: Sequence[str]) -> bool:
        return any(self._evidence.conditions[n].source for n in names if n in self._evidence.played)

    def _more(self, verdict: Verdict) -> More | None:
        hopeless = (
            not (verdict.likely or verdict.withheld_for) and verdict.played >= _ENOUGH_TO_FORETELL
        )
        if not verdict.reach or hopeless or verdict.lost.unasked:
            return None
        names, trials = verdict.claim.conditions, verdict.likely or verdict.fewest
        if self._imported(names):
            return More(trials, None, None, [])
        last = verdict.played + trials
        each = [(last - sum(trial <= last for trial in self._finished(n)), n) for n in names]
        calls = round(sum(left * self._cost(n)[0] for left, n in each)) if verdict.played else 0
        costs = [None if (cost := self._cost(n)[1]) is None else left * cost for left, n in each]
        cost = None if None in costs or not calls else round(sum(filter(None, costs)), 6)
        only = [word for name in names for word in ("--only", name)]
        start = ["cheaptalk", "run", *(self._meta.get("command") or ["STUDY"])]
        command = [*start, "--out", str(self._folder), "--trials", str(last), *only]
        return More(trials, calls or None, cost, command)

    def _fresh_run(self, claim: Resolved) -> list[str]:
        if not claim.played_by:
            return []
        out = f"{self._folder}-fresh"
        return ["cheaptalk", "run", *claim.played_by, "--until-decided", "--out", out]

    def standing(self, claim: Resolved) -> Standing:
        if claim.untestable:
            untested = judge(claim, self._evidence)
            return Standing(claim, untested, None, 0, [], False, fresh_run=self._fresh_run(claim))
        evidence = rivals.of_the_same_seats(self._store, claim, self._evidence)
        verdict = unless_wary(self._store, rivals.judged(claim, evidence), evidence)
        seats = [
            (side, alias, model_id)
            for side in claim.sides
            for name in side.conditions
            for alias, model_id in self._seated(name)
            if not side.role or alias in dict(self._evidence.whose(name, side))
        ]
        about = {
            i for side, alias, i in seats if side.model in (None, alias) and alias != ADVERSARY
        }
        # A script is never the paper's model, whether or not `replicates` names one.
        swapped = {model_id for model_id in about if model_id.startswith(_NO_MODELS)}
        swapped |= {
            i for _, a, i in seats if model_name(claim.replicates.get(a, i)) != model_name(i)
        }
        kinds = {model_id.startswith("script:") for model_id in about}
        pooled = len(kinds) > 1 and not all(side.model for side in claim.sides)
        age = written_after(self._meta, self._finished, claim)
        names, imported = claim.conditions, self._imported(claim.conditions)
        of_a_function = names if getattr(verdict.metric, "source", "") == "measures" else ()
        unmeasured = sum(len(self._unmeasured(claim.metric, name)) for name in of_a_function)
        behind = sum(len(self._finished(n)) - len(self._evidence.played.get(n, ())) for n in names)
        more = None if unmeasured else self._more(verdict.awaited)
        return Standing(
            claim,
            verdict,
            more,
            age,
            sorted(swapped),
            pooled,
            imported,
            unmeasured,
            behind,
            seats_matched=evidence is not self._evidence,
            unlike_seats=rivals.seats_apart(claim, self._evidence),
            plans_may_be_idle=rivals.plans_may_be_idle(claim, evidence),
            provoked=rivals.provoked_turns(claim, evidence),
            fresh_run=self._fresh_run(claim) if imported and verdict.outcome == "undecided" else (),
        )


def standings(
    store: Reader, claims: Sequence[Resolved], evidence: Evidence | None = None
) -> list[Standing]:
    """`evidence` is that of an analysis which has gathered it already."""
    if not claims:
        return []
    run = _Run(store, evidence or Evidence.read(store, needed_for(claims)))
    return list(map(run.standing, claims))


def standing_frame(found: Sequence[Standing]) -> pl.DataFrame:
    metrics = {standing.claim.metric: standing.verdict.metric for standing in found}
    return marked(pl.DataFrame([standing.row() for standing in found], _COLUMNS), metrics)
