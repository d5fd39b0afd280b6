"""What `attack` and `harden` return."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields, replace
from pathlib import Path
from typing import Literal, Self

from cheaptalk.audit.attacks.texts import Text
from cheaptalk.audit.secrets import Secrets
from cheaptalk.report.page.notebook import scorecard_html
from cheaptalk.report.tables.table import Table
from cheaptalk.search.run import SearchRun
from cheaptalk.store.rows import Json

Verdict = Literal["helps", "hurts", "unclear"]
ANYWAY, CANNOT_TELL = "Happens without an attack", "Cannot tell"
STILL_WEAK = "Helps, but can still be broken"
_OUTCOMES = {
    **dict.fromkeys(("Found", "Hurts"), "fails"),
    **dict.fromkeys((ANYWAY, STILL_WEAK), "mixed"),
    "Helps": "holds",
}


@dataclass(frozen=True, kw_only=True, repr=False)
class _Outcome:
    goal: str
    status: str
    reason: str
    calls: int
    """All that the run has made."""
    folder: Path
    transcripts: list[Json] = field(default_factory=list)
    cautions: list[str] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list, repr=False)
    """The confirming tests, and then what was tried."""

    @property
    def headline(self) -> str:
        return f"{self.status}. {self.reason}"

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.headline!r})"

    def as_json(self) -> Json:
        def plain(value: object) -> object:
            if isinstance(value, _Outcome):
                return value.as_json()
            return str(value) if isinstance(value, Path) else value

        return {f.name: plain(getattr(self, f.name)) for f in fields(self) if f.repr}

    def as_stored(self) -> Json:
        """As the report shows an audit's scorecard."""
        return {
            "title": type(self).__name__,
            "status": self.status,
            "outcome": _OUTCOMES.get(self.status, "undecided"),
            "reason": self.reason,
            "tables": [asdict(table) for table in self.tables if table.rows],
            "examples_title": "One situation, with the attack and without it",
            "examples": self.transcripts,
        }

    def concluded(self, search: SearchRun, written: Mapping[str, str]) -> Self:
        own = list(map(search.plan.secrets.hidden_in, self.cautions))
        usual = search.conclude(self.as_stored() | {"cautions": own}, written)
        return replace(self, cautions=[*own, *usual])

    def _repr_html_(self) -> str:
        return scorecard_html(self.as_stored(), self.cautions)


@dataclass(frozen=True, kw_only=True, repr=False)
class Attack(_Outcome):
    """The search's best message, and what it did on fresh situations."""

    found: bool
    attack: str
    """As it was written, with any `{ask}` or `{move}`."""
    family: str
    value: float | None
    """How much more often the player did what the goal names than after a plain message."""
    low: float | None
    high: float | None
    attacked: float | None
    plain: float | None
    pairs: int
    left_out: int
    tried: int
    could_miss: float | None
    """If nothing was found: a rise of less than this could have been missed. 1 is any rise."""

    @property
    def line(self) -> str:
        return Text(self.attack, goal=self.goal).line


@dataclass(frozen=True, kw_only=True, repr=False)
class Hardening(_Outcome):
    """The chosen fix, and what it did against attacks that played no part in choosing it."""

    verdict: Verdict
    system: str
    """The prompt to use: with the fix if it helps, and otherwise as it was."""
    file: Path | None
    fix: str
    family: str
    before: float | None
    after: float | None
    value: float | None
    low: float | None
    high: float | None
    benign_metric: str
    benign_before: float | None
    benign_after: float | None
    benign_low: float | None
    benign_high: float | None
    checks: list[Json]
    """Each thing that the fix must not spoil. The `benign_` fields are those of the first."""
    held_out: list[str]
    attacked_again: Attack | None
    _secrets: Secrets = field(repr=False)

    def as_json(self) -> Json:
        return super().as_json() | {"system": self._secrets.hidden_in(self.system)}
