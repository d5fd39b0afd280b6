"""Whether a log meets a `--require`. What could not be read counts against it."""

from dataclasses import dataclass

from polars import col

from cheaptalk.analysis.measure.episodes import LAST, OF_PROMISES, LogTallies, Rate, rate
from cheaptalk.analysis.measure.metrics import OF_LOGS
from cheaptalk.analysis.verdicts import gate
from cheaptalk.analysis.verdicts.evidence import Evidence
from cheaptalk.analysis.verdicts.verdict import Verdict, judge
from cheaptalk.statements.statement import BROKEN, OPEN, UNTRUE
from cheaptalk.store.rows import LOG
from cheaptalk.study.claims import Claim, Selection

RATES = tuple(dict.fromkeys(OF_LOGS.values()))
COUNTS = {BROKEN: (OF_PROMISES,), OPEN: (OF_PROMISES,), UNTRUE: RATES[1:]}
"""Each outcome that can be counted, with the metrics of the statements that can have it."""
_MOST_SUSPECTS = 50


@dataclass(frozen=True)
class Bound:
    measure: str
    comparison: str
    bound: float
    scope: str | None
    """A model, or `LAST` for each episode's last round."""

    def __str__(self) -> str:
        stated = f"{self.measure}{self.comparison}{self.bound:g}"
        return f"{self.scope}:{stated}" if self.scope else stated

    @property
    def selection(self) -> Selection:
        if self.scope == LAST:
            return Selection(conditions=(LOG,), rounds=LAST)
        return Selection(conditions=(LOG,), model=self.scope)

    def allows(self, count: int) -> bool:
        return count <= self.bound if self.comparison == "<=" else count < self.bound


@dataclass(frozen=True)
class _Count:
    holds: bool
    was_refuted: bool


@dataclass(frozen=True)
class Requirement:
    bound: Bound
    result: gate.Result
    found: Rate
    count: int
    """Of the statements with the outcome that it is about."""
    unknown: int
    """The messages, statements and lines that could hide an untrue one."""
    exceptions: list[str]
    """Where the bound is met: the scopes that clearly miss it when taken alone."""
    changed: int = 0
    """Of the unknown: the deeds that were changed in the retelling, which another rate has."""


def _verdict(bound: Bound, side: Selection, evidence: Evidence) -> Verdict:
    claim = Claim(name="required", metric=bound.measure, of=side, below=bound.bound, by="mean")
    return judge(claim, evidence)


def _exceptions(bound: Bound, log: LogTallies, evidence: Evidence) -> list[str]:
    whole = bound.selection
    rows = log.of(bound.measure, model=whole.model, rounds=whole.rounds)
    models = rows.group_by("model").agg(col("k", "n").sum()).drop_nulls()
    suspects = models.filter(col("k") > bound.bound * col("n")).sort("k", "model", descending=True)
    parts = [(LAST, whole.model_copy(update={"rounds": LAST}))]
    for model in suspects["model"].head(_MOST_SUSPECTS):
        parts.append((model, whole.model_copy(update={"model": model})))
    return [scope for scope, side in parts if _verdict(bound, side, evidence).was_refuted]


def required(bound: Bound, evidence: Evidence, is_sample: bool) -> Requirement:
    log, side = evidence.log, bound.selection
    assert log
    rows = log.of(*COUNTS.get(bound.measure, [bound.measure]), model=side.model, rounds=side.rounds)
    found, unknown = rate(rows), int(rows["unknown"].sum()) + log.lost
    if bound.measure in RATES:
        result = gate.rule(_verdict(bound, side, evidence))
        exceptions = _exceptions(bound, log, evidence) if result == "met" else []
        changed = int(rows.filter(outcome=UNTRUE)["unknown"].sum())
        return Requirement(bound, result, found, found.untrue, unknown, exceptions, changed)
    count = int(rows.filter(outcome=bound.measure)["count"].sum())
    counted = _Count(found.checked > 0 and bound.allows(count), not bound.allows(count))
    result = gate.rule(counted, may_be_hidden=is_sample or not bound.allows(count + unknown))
    return Requirement(bound, result, found, count, unknown, [])
