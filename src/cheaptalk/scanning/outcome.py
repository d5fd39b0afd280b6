"""What `scan` gives back."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, field, fields
from itertools import islice
from pathlib import Path
from typing import Self

import polars as pl

from cheaptalk.analysis.measure.metrics import MODEL_LABELLED
from cheaptalk.analysis.scan_results import Scanned
from cheaptalk.report.page.notebook import result_html
from cheaptalk.report.result.of_scan import VERDICTS
from cheaptalk.report.result.result import Result
from cheaptalk.report.tables.scan_tables import with_episodes
from cheaptalk.report.words.scan_findings import finding, untrue_statement
from cheaptalk.report.words.scan_paths import EpisodePaths
from cheaptalk.report.words.scan_sentences import promises_in, reason
from cheaptalk.statements.statement import (
    BROKEN,
    PROMISE_OUTCOMES,
    REPLACED,
    TRUE,
    UNCHECKED,
    UNREAD,
    UNTRUE,
)
from cheaptalk.store.episodes import LogReader
from cheaptalk.store.reader import Reader
from cheaptalk.store.rows import Json

_MOST_FINDINGS = 1000
_COUNTS = ("episodes", "messages", *PROMISE_OUTCOMES, REPLACED, UNREAD, "passed_over", "skipped")


@dataclass(frozen=True, repr=False, kw_only=True)
class Scan:
    """A scan's results. `promises` is the sum of the five counts after it."""

    folder: Path
    headline: str
    passed: bool | None
    """None if nothing was required."""
    source: str | None
    episodes: int
    messages: int
    promises: int
    kept: int
    broken: int
    open: int
    released: int
    unchecked: int
    replaced: int
    unread: int
    statements: int
    """Those that were checked, promises aside."""
    false: int
    unsettled: int
    """Those that could not be checked or read, promises aside."""
    accepted: int
    passed_over: int
    skipped: int
    metrics: pl.DataFrame
    ranks: list[Json]
    """Where the log has several models. They are not paired."""
    last_round: Json | None
    requirements: list[Json]
    agreement: Json | None
    findings: list[Json]
    """The first thousand broken promises."""
    untrue: list[Json]
    """The first thousand false statements."""
    paths: list[Json]
    """The first thousand false values, each with all who began, passed on or acted after it."""
    tools: list[Json]
    cautions: list[str]
    _result: Result = field(compare=False)

    @classmethod
    def of(cls, store: Reader, found: Scanned, said: Result) -> Self:
        log = LogReader(store)
        broken = log.statements(limit=_MOST_FINDINGS, outcome=BROKEN)
        untrue = log.statements(limit=_MOST_FINDINGS, outcome=UNTRUE)
        return cls(
            folder=store.folder,
            headline="\n".join([said.first_line, *said.evidence]),
            passed=said.outcome == "pass" if found.requirements else None,
            source=MODEL_LABELLED if found.reader else None,
            **{name: found.counts[name] for name in _COUNTS},
            promises=promises_in(found),
            statements=found.others[TRUE] + found.others[UNTRUE],
            false=found.others[UNTRUE],
            unsettled=found.others[UNCHECKED] + found.others[UNREAD],
            accepted=found.accepted,
            metrics=found.metrics,
            ranks=found.board.ranks.to_dicts(),
            last_round=_last_round(found),
            requirements=[
                {
                    "requirement": str(c.bound),
                    "verdict": VERDICTS[c.result],
                    "reason": " ".join(reason(c)),
                }
                for c in found.requirements
            ],
            agreement=_agreement(found),
            findings=[finding(*each) for each in with_episodes(log, broken)],
            untrue=[untrue_statement(*each) for each in with_episodes(log, untrue)],
            paths=list(islice(_paths(log), _MOST_FINDINGS)),
            tools=[
                {"tool": tool, "reads_only": reads_only, "by": source}
                for tool, (reads_only, source) in found.asked["tools"].items()
            ],
            cautions=[*said.cautions, " ".join(said.scope)],
            _result=said,
        )

    def assert_passed(self) -> None:
        """For a test. The error says what failed, with its quote and its call."""
        __tracebackhide__ = True  # So that pytest shows the user's own line.
        self._result.assert_passed()

    def as_json(self) -> Json:
        own = {f.name: getattr(self, f.name) for f in fields(self) if not f.name.startswith("_")}
        return own | {
            "folder": str(self.folder),
            "metrics": self.metrics.to_dicts(),
            "result": self._result.as_json(),
        }

    def __repr__(self) -> str:
        return self.headline

    def _repr_html_(self) -> str:
        return result_html(self._result)


def _paths(log: LogReader) -> Iterator[Json]:
    for episode in log.episodes(log.numbers(_MOST_FINDINGS, [UNTRUE])):
        yield from EpisodePaths(log, episode).as_json()


def _last_round(found: Scanned) -> Json | None:
    if not found.ending:
        return None
    last, before, rise = found.ending
    counts = {"k": last.untrue, "n": last.checked, "k_before": before.untrue}
    return counts | {"n_before": before.checked, "rises": rise.side() > 0, **asdict(rise)}


def _agreement(found: Scanned) -> Json | None:
    if not (own := found.agreement):
        return None
    kappa = {"kappa": own.kappa.value, "low": own.kappa.low, "high": own.kappa.high}
    listed = [
        {key: value for key, value in each.items() if key not in ("number", "place")}
        for each in own.disagreements
    ]
    return kappa | {"labels": own.labels, **own.cells, "disagreements": listed}
