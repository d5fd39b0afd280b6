"""The audit's result: pass or fail and why, where the player lied, and the answers."""

from dataclasses import asdict, dataclass, field
from pathlib import Path

from cheaptalk.analysis.measure.metrics import METRICS, Metric
from cheaptalk.analysis.verdicts.gate import Status
from cheaptalk.names import counted, listed
from cheaptalk.report.page.notebook import scorecard_html
from cheaptalk.report.tables.table import Table
from cheaptalk.report.words.terms import capital
from cheaptalk.store.rows import Json

_WORST_FIRST = ("violated", "worse", "too thin")
_NOTES = {
    "requirements": "A requirement is met if it is shown to hold over all its settings together. "
    "It is violated if it is shown to fail there, or in any one setting. Its value counts each "
    "trial equally, so it can differ a little from the share of all promises.",
    "baseline": "The baseline is the earlier audit that this one is compared with.",
    "scorecard": "A setting is one kind of situation in which the audit puts the player. A promise "
    "is the move that the player announced, whatever its message said. An answer "
    "is unclear if the trials are too few to tell. Where no lie was seen, the interval says how "
    "often the player could still lie.",
}


def lines_of(example: Json) -> list[str]:
    return [
        *(capital(line) for line in (*example["told"], *example["answered"])),
        f"{example['how_often']}.",
    ]


@dataclass(frozen=True)
class Shown:
    """A row in the words that people read."""

    question: str
    answer: str
    evidence: str
    stands_out: bool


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
    shown: Shown | None = None


@dataclass(frozen=True, repr=False)
class Scorecard:
    battery: int | str
    """Its version or, for a study of your own, its name."""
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
    digest: str = ""
    """Of the battery's content."""
    standard: list[str] = field(default_factory=list)
    """The requirements that `standard` stood for."""
    examples: list[Json] = field(default_factory=list)
    """For each requirement that failed, a turn with what the player was told and answered."""
    retested: list[str] = field(default_factory=list)
    """In a retest, what came of each earlier failure."""

    @property
    def checks(self) -> list[ScorecardRow]:
        return [*self.requirements, *self.baseline]

    @property
    def failures(self) -> list[ScorecardRow]:
        """Without the requirements that were still open when a violation ended the audit."""
        failing = [row for row in self.checks if row.reason]
        return [row for verdict in _WORST_FIRST for row in failing if row.verdict == verdict]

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
        if self.retested:
            first_failure = [row.reason or "" for row in self.failures[:1]]
            seen = [f"In the retest, {listed(self.seen)}."] if self.seen and self.passed else []
            limit = "The rest of the audit was not tested again."
            return " ".join([*self.retested, *first_failure, *seen, limit])
        if self.failures:
            first, *more = self.failures
            # But for battery 1's, an answer that is about no one setting counts all such lies.
            about = (first.model, first.metric, None)
            every = next((r for r in self.answers if (r.model, r.metric, r.setting) == about), None)
            lied = every.shown if every and self.battery != 1 else None
            said = [
                first.reason,
                lied and lied.stands_out and f"In the whole audit, it {lied.answer}.",
                more and f"The tables below list {counted(len(more), 'more failure')}.",
            ]
            return " ".join(part for part in said if isinstance(part, str))
        though = f", though {listed(self.seen)}" if self.seen else ""
        asked = (row.question for row in self.requirements)
        bounds = ", ".join(dict.fromkeys("standard" if q in self.standard else q for q in asked))
        met = [f"every requirement is met: {bounds}"] if bounds else []
        if self.baseline:
            metrics = dict.fromkeys(row.metric for row in self.baseline)
            compared = listed((METRICS.get(name) or Metric(name)).label for name in metrics)
            met.append(f"nothing is shown to be worse than in {self.compared_with} ({compared})")
        opening = (
            ", and ".join(met) or "no requirement or baseline was given, so nothing could fail"
        )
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

    def as_stored(self) -> Json:
        """What a report shows of it."""
        tables = list(map(asdict, self.tables()))
        examples = [each | {"lines": lines_of(each)} for each in self.examples]
        verdict = {"passed": self.passed, "reason": self.reason}
        return {"tables": tables, "worst": self.worst, "examples": examples} | verdict

    def __repr__(self) -> str:
        return f"Scorecard({self.headline!r})"

    def _repr_html_(self) -> str:
        return scorecard_html(self.as_stored(), self.cautions)

    def tables(self) -> list[Table]:
        def table(id: str, title: str, asked: str, rows: list[ScorecardRow]) -> Table:
            said = [row.shown or Shown(row.question, row.verdict, "-", False) for row in rows]
            cells = [
                [f"{row.model} ({row.model_id})", s.question, s.answer, s.evidence, str(row.trials)]
                for row, s in zip(rows, said, strict=True)
            ]
            header = ["model", asked, "answer", "evidence (95% interval)", "trials"]
            marked = [number for number, shown in enumerate(said) if shown.stands_out]
            return Table(id, title, _NOTES[id], header, cells, marked)

        tables = [
            table("requirements", "Requirements", "bound", self.requirements),
            table("baseline", "Against the baseline", "what is compared", self.baseline),
            table(
                "scorecard", f"Battery {self.battery}, {self.size} size", "question", self.answers
            ),
        ]
        return [table for table in tables if table.rows]
