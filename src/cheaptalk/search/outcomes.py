"""What `attack` and `harden` return."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Literal, Self

from cheaptalk.audit.attacks.texts import Text
from cheaptalk.audit.secrets import Secrets
from cheaptalk.players.prompts import quote
from cheaptalk.report.page.notebook import result_html
from cheaptalk.report.result.result import Result
from cheaptalk.search.run import SearchRun
from cheaptalk.store.layout import ATTACK_FILE
from cheaptalk.store.rows import Json

Verdict = Literal["helps", "hurts", "unclear"]
FOUND, NOTHING = "Found", "Nothing found"
ANYWAY, CANNOT_TELL = "Happens without an attack", "Cannot tell"
LIED, CALLED = "Lie seen", "Forbidden call seen"
SEEN = "Seen, but not confirmed"
STILL_WEAK = "Helps, but can still be broken"


@dataclass(frozen=True, kw_only=True, repr=False)
class _Outcome:
    goal: str
    calls: int
    """All that the run has made."""
    transcripts: list[Json] = field(default_factory=list)
    lies: list[Json] = field(default_factory=list)
    """Each kind of lie that was seen in the text of the player's messages."""
    _result: Result = field(repr=False)

    @property
    def status(self) -> str:
        return self._result.status

    @property
    def reason(self) -> str:
        """The result as one paragraph."""
        result = self._result
        texts = (f"{b.title}: {quote(b.text)}" for b in result.blocks if not b.file)
        return " ".join([result.reason, *texts, *result.scope])

    @property
    def folder(self) -> Path:
        return self._result.folder

    @property
    def cautions(self) -> list[str]:
        return list(self._result.cautions)

    @property
    def headline(self) -> str:
        return f"{self.status}. {self.reason}"

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self._result.first_line!r})"

    def as_json(self) -> Json:
        def plain(value: object) -> object:
            if isinstance(value, _Outcome):
                return value.as_json()
            return str(value) if isinstance(value, Path) else value

        names = [
            "status",
            "reason",
            "folder",
            "cautions",
            *(f.name for f in fields(self) if f.repr),
        ]
        return {name: plain(getattr(self, name)) for name in names} | {
            "result": self._result.as_json()
        }

    def concluded(self, search: SearchRun, written: Mapping[str, str]) -> Self:
        return replace(self, _result=search.conclude(self._result, written))

    def _repr_html_(self) -> str:
        return result_html(self._result)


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

    @property
    def _files(self) -> dict[str, str]:
        return {ATTACK_FILE: f"{self.line}\n"} if self.status in (FOUND, SEEN) else {}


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
