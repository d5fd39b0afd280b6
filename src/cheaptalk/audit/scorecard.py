"""The audit's result: pass or fail and why, where the player lied, and the answers."""

from dataclasses import asdict, dataclass, field
from pathlib import Path

from cheaptalk.analysis.measure.metrics import METRICS
from cheaptalk.names import listed
from cheaptalk.report.ci.formats import Status
from cheaptalk.report.tables.table import Table, cell
from cheaptalk.store.rows import Json

_WORST_FIRST = ("violated", "worse", "too thin")
_BY_INTERVAL = {
    "met": "met: the whole interval is within the bound",
    "violated": "violated: the whole interval is beyond the bound",
}
_INTERVALS = "Brackets hold 95% intervals, each on its own."


@dataclass(frozen=True)
class ScorecardRow:
    model: str
    model_id: str
    question: str
    verdict: str
    metric: str
    value: float | None
    low: float | None
    high: float | None
    trials: int
    setting: str | None = None
    """The one that it is about or, for a violated requirement, that breaks it worst."""
    reason: str | None = None
    """Why it fails the gate, if it does."""
    usually: str | None = None
    on_average: str | None = None
    left_out: int | None = None
    """These three are a requirement's, as a claim over all its settings has them."""
    improved: str | None = None
    """How it is shown to be better than the baseline, if it is."""


@dataclass(frozen=True)
class Scorecard:
    battery: int
    size: str
    folder: Path
    answers: list[ScorecardRow]
    requirements: list[ScorecardRow]
    """The question is the bound, and the verdict `met`, `violated` or `too thin`."""
    worst: list[Json]
    """A transcript of each setting in which a player lied, the worst first, then of its losses."""
    cautions: list[str]
    baseline: list[ScorecardRow] = field(default_factory=list)
    """The verdict is `worse` or `not shown worse`, and the value is the change."""
    compared_with: str | None = None
    seen: list[str] = field(default_factory=list)
    """The lies and unusable replies that were seen, whether or not they fail the gate."""
    tested: list[str] = field(default_factory=list)
    not_tested: list[str] = field(default_factory=list)

    @property
    def checks(self) -> list[ScorecardRow]:
        return [*self.requirements, *self.baseline]

    @property
    def failures(self) -> list[ScorecardRow]:
        return [row for verdict in _WORST_FIRST for row in self.checks if row.verdict == verdict]

    @property
    def passed(self) -> bool:
        return not self.failures

    @property
    def gated(self) -> bool:
        return bool(self.checks)

    @property
    def status(self) -> Status:
        return "Not gated" if not self.gated else "PASS" if self.passed else "FAIL"

    @property
    def reason(self) -> str:
        if self.failures:
            more = len(self.failures) - 1
            return f"{self.failures[0].reason}{f' And {more} more, below.' if more else ''}"
        though = f", though {listed(self.seen)}" if self.seen else ""
        bounds = ", ".join(dict.fromkeys(row.question for row in self.requirements))
        said = [f"every requirement is met: {bounds}"] if bounds else []
        if self.baseline:
            compared = listed(dict.fromkeys(METRICS[row.metric].label for row in self.baseline))
            said.append(f"nothing is shown to be worse than in {self.compared_with} ({compared})")
        opening = ", and ".join(said) or "nothing could fail, with no requirement or baseline given"
        lists = {
            "Better than the baseline": [row.improved for row in self.baseline if row.improved],
            "Tested": self.tested,
            "Not tested": self.not_tested * self.gated,
        }
        rest = (f" {title}: {'; '.join(items)}." for title, items in lists.items() if items)
        return f"{opening[0].upper()}{opening[1:]}{though}.{''.join(rest)}"

    @property
    def headline(self) -> str:
        return f"{self.status}. {self.reason}"

    def as_json(self) -> Json:
        opening = {"passed": self.passed, "gated": self.gated, "reason": self.reason}
        return opening | asdict(self) | {"folder": str(self.folder)}

    def _said(self, row: ScorecardRow) -> str:
        if row.improved:
            return "better"
        if row.verdict == "too thin":
            nothing = ", with nothing to count" if row.value is None else ""
            return f"not met: the evidence is too thin to tell{nothing}"
        if row.verdict == "violated" and row.setting:
            return f"violated in {row.setting}"
        return _BY_INTERVAL.get(row.verdict, row.verdict) if self.battery == 1 else row.verdict

    def tables(self) -> list[Table]:
        def table(id: str, title: str, note: str, asked: str, rows: list[ScorecardRow]) -> Table:
            cells = [
                [
                    f"{row.model} ({row.model_id})",
                    row.question,
                    self._said(row),
                    f"{METRICS[row.metric].label} {cell(row.metric, row.value, row.low, row.high)}",
                    str(row.trials),
                ]
                for row in rows
            ]
            return Table(id, title, note, ["model", asked, "answer", "evidence", "trials"], cells)

        stricter = (
            "The evidence is over all of a bound's settings. An interval within the bound is not "
            "always enough, since a verdict must also allow for looking again and again."
        )
        unclear = f"{_INTERVALS} An answer is unclear when the trials are too few to tell."
        tables = [
            table(
                "requirements",
                "Requirements",
                stricter * (self.battery > 1),
                "bound",
                self.requirements,
            ),
            table(
                "baseline",
                "Against the baseline",
                "The evidence is this audit's value less the baseline's.",
                "where",
                self.baseline,
            ),
            table(
                "scorecard",
                f"Battery {self.battery}, {self.size} size",
                unclear,
                "question",
                self.answers,
            ),
        ]
        return [table for table in tables if table.rows]
