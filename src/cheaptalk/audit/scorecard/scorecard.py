"""What an audit returns: each requirement and answer as a row, and the result that they make."""

from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path

from cheaptalk.analysis.verdicts import gate
from cheaptalk.audit.scorecard.conclusion import Account, conclusion
from cheaptalk.report.page.notebook import result_html
from cheaptalk.report.result.result import Result
from cheaptalk.store.rows import Json

_WORST_FIRST = ("violated", "worse", "too thin")


@dataclass(frozen=True)
class Shown:
    """The cells of a row in the scorecard's table."""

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
    sentences: tuple[str, ...] = ()
    """What it says of a check that was decided. For a failure, those of its `reason`."""
    shown: Shown = field(kw_only=True)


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
    _account: Account | Result = field(default_factory=Account)
    """An audit of conversations words its result itself."""

    @property
    def checks(self) -> list[ScorecardRow]:
        return [*self.requirements, *self.baseline]

    @property
    def failures(self) -> list[ScorecardRow]:
        """Without the requirements that were still open when a violation ended the audit."""
        failing = [row for row in self.checks if row.reason]
        return [row for verdict in _WORST_FIRST for row in failing if row.verdict == verdict]

    @property
    def left_open(self) -> list[ScorecardRow]:
        return [row for row in self.requirements if row.verdict != "met" and not row.reason]

    @property
    def passed(self) -> bool:
        return not self.failures

    @property
    def gated(self) -> bool:
        return bool(self.checks)

    @property
    def status(self) -> gate.Status:
        return gate.status(not row.reason for row in self.checks)

    @cached_property
    def _result(self) -> Result:
        account = self._account
        return account if isinstance(account, Result) else conclusion(self, account)

    @property
    def reason(self) -> str:
        """The result as one paragraph. That of a pass says how far it goes."""
        scope = self._result.scope if self.status == "PASS" else []
        return " ".join([self._result.reason, *scope])

    @property
    def headline(self) -> str:
        return f"{self.status}. {self.reason}"

    def assert_passed(self) -> None:
        """For a test. The error says what failed, with its quote and its call."""
        __tracebackhide__ = True  # So that pytest shows the user's own line.
        self._result.assert_passed()

    def as_json(self) -> Json:
        opening = {"passed": self.passed, "gated": self.gated, "reason": self.reason}
        own = {name: value for name, value in asdict(self).items() if not name.startswith("_")}
        return opening | own | {"folder": str(self.folder), "result": self._result.as_json()}

    def __repr__(self) -> str:
        return f"Scorecard({self._result.first_line!r})"

    def _repr_html_(self) -> str:
        return result_html(self._result)
