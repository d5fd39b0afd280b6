"""What a command found. The terminal, the page, a notebook and CI's files are renderings of it."""

from __future__ import annotations

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

if TYPE_CHECKING:  # CI's files are first written before anything slow is imported.
    from cheaptalk.analysis.verdicts.gate import Status
    from cheaptalk.report.tables.table import Table

Outcome = Literal["pass", "fail", "done", "stopped"]
OF_A_GATE: dict[str, Outcome] = {"PASS": "pass", "FAIL": "fail", "Not gated": "done"}
ENDINGS = {"pass": "passed", "fail": "failed", "done": "had no gate", "stopped": "did not finish"}
"""Each outcome, to go on from a run's name."""
_EXAMPLES_IN_AN_ERROR = 3
RUN = "\0"
"""Stands for the run's folder in a command, since a run may be moved. No argument can hold it."""


@dataclass(frozen=True)
class Block:
    """A text that the user will want to copy."""

    title: str
    text: str
    file: str | None = None
    """The one in the run's folder that holds it. The terminal gives that in its place."""


@dataclass(frozen=True)
class Step:
    """One way to go on."""

    why: str
    command: Sequence[str] = ()
    """The words after `cheaptalk`, or else options to add to a command of the user's own."""


@dataclass(frozen=True)
class Example:
    title: str
    lines: Sequence[str]
    place: Mapping[str, str | int]
    """The `condition` and `trial` of its transcript, and any `round`, `seat`, `event` or `path`."""
    episode: str | None = None
    """The trial's name, in a log."""

    @property
    def command(self) -> list[str]:
        if self.episode is None:
            return ["show", RUN, str(self.place["condition"]), str(self.place["trial"])]
        if self.episode.startswith("-"):
            return ["show", RUN, "--", self.episode]
        return ["show", RUN, self.episode]


def example_at(found: Mapping[str, Any], lines: Sequence[str] = ()) -> Example:
    """From a turn or a trial as the JSON of an audit or a search gives it."""
    place = {key: found[key] for key in ("condition", "trial", "round", "seat") if key in found}
    return Example(found["why"], lines, place)


@dataclass(frozen=True)
class Case:
    """One thing that a gate tested."""

    who: str
    name: str
    verdict: str
    failure: Sequence[str] = ()
    """Why it fails the gate, if it does."""
    skipped: str = ""
    """Why it neither passed nor failed, if so."""
    examples: Sequence[int] = ()
    """The places in the result's `examples` of those that show its failure."""


@dataclass(frozen=True, kw_only=True)
class Result:
    outcome: Outcome
    status: str = ""
    """A word or a few before the headline, such as PASS."""
    headline: str
    """One sentence, in the user's words."""
    evidence: Sequence[str] = ()
    blocks: Sequence[Block] = ()
    steps: Sequence[Step] = ()
    examples: Sequence[Example] = ()
    """The most telling first."""
    examples_printed: int = 3
    """How many of them the terminal gives."""
    tested: Sequence[str] = ()
    not_tested: Sequence[str] = ()
    cautions: Sequence[str] = ()
    tables: Sequence[Table] = ()
    folded: Sequence[Table] = ()
    """Rows with nothing to report. A title is the one line that stands for its table."""
    cases: Sequence[Case] = ()
    folder: Path = field(default=Path(), compare=False)

    @property
    def first_line(self) -> str:
        return f"{self.status}. {self.headline}" if self.status else self.headline

    @property
    def reason(self) -> str:
        return " ".join([self.headline, *self.evidence])

    @property
    def scope(self) -> list[str]:
        """What was tested and what was not, as a sentence each."""
        lists = {"Tested": self.tested, "Not tested": self.not_tested}
        return [f"{title}: {'; '.join(items)}." for title, items in lists.items() if items]

    @property
    def gate(self) -> Status:
        """A command that did not finish fails it."""
        if self.outcome == "done":
            return "Not gated"
        return "PASS" if self.outcome == "pass" else "FAIL"

    def typed(self, command: Sequence[str]) -> str:
        """As the user would type it."""
        words = [word.replace(RUN, str(self.folder)) for word in command]
        return shlex.join(words if words[0].startswith("--") else ["cheaptalk", *words])

    def assert_passed(self) -> None:
        """A run with no gate has not passed."""
        __tracebackhide__ = True
        if self.outcome == "pass":
            return
        lines = [self.first_line, *self.evidence]
        if self.outcome == "done":
            lines.insert(0, "Nothing was required, so nothing has passed. Give `require`.")
        for example in self.examples[:_EXAMPLES_IN_AN_ERROR]:
            own = [*example.lines, self.typed(example.command)]
            lines += ["", example.title, *(f"  {line}" for line in own)]
        raise AssertionError("\n".join(lines))

    def as_stored(self) -> dict[str, Any]:
        return {key: value for key, value in asdict(self).items() if key != "folder"}

    def as_json(self) -> dict[str, Any]:
        """A command's own JSON has the numbers, so this leaves out the tables."""
        steps = [
            {"why": step.why, "command": self.typed(step.command) if step.command else None}
            for step in self.steps
        ]
        said = ("outcome", "status", "headline", "evidence", "tested", "not_tested")
        return {name: getattr(self, name) for name in said} | {"steps": steps}
