"""What got better or worse between two audits, or two scans."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from cheaptalk.analysis.measure.metrics import Metric, shown
from cheaptalk.analysis.measure.samples import Measurement
from cheaptalk.names import counted, listed, some_of
from cheaptalk.report.result.heading import heading
from cheaptalk.report.result.result import ENDINGS, Result, Step
from cheaptalk.report.result.stored import result_of
from cheaptalk.report.tables.table import Table, cell
from cheaptalk.store.reader import Reader

Way = Literal["worse", "better", "higher", "lower"]
_WORST_FIRST: tuple[Way, ...] = ("worse", "better", "higher", "lower")
_METRICS_NAMED = 3
_READING = (
    "Each row is unlikely to be chance, allowing for the number of comparisons. The brackets hold "
    "the 95% interval of its size, which is wide on purpose, and so may include 0."
)


@dataclass(frozen=True)
class Compared:
    """One of the two runs."""

    folder: str
    title: str
    outcome: str
    headline: str

    @classmethod
    def read(cls, store: Reader, result: Result | None = None) -> "Compared":
        result, title = result or result_of(store), heading(store).title
        return cls(str(store.folder), title[0].lower() + title[1:], result.outcome, result.headline)

    def introduced(self, letter: str) -> str:
        return f"{letter} is {self.folder}, the {self.title}, which {ENDINGS[self.outcome]}."


@dataclass(frozen=True)
class Difference:
    """Of A from B, in one metric and place."""

    metric: Metric
    a: float
    b: float
    size: Measurement
    way: Way | None
    """None unless it is shown, after the correction for the number of comparisons."""
    who: str = ""
    where: str = ""
    """Empty for the whole run."""


def way_of(a: float, b: float, more_is_worse: bool | None) -> Way:
    if more_is_worse is None:
        return "higher" if a > b else "lower"
    return "worse" if (a > b) == more_is_worse else "better"


def _metrics(differences: Sequence[Difference]) -> str:
    labels = list(dict.fromkeys(each.metric.label for each in differences))
    return some_of(labels, _METRICS_NAMED, "other measure")


def _lead(differences: Sequence[Difference]) -> str:
    """The metrics and, if there is one, its values overall or else where it differs most."""
    if len({(each.metric.name, each.who) for each in differences}) > 1:
        return _metrics(differences)
    first = next((each for each in differences if not each.where), differences[0])
    values = f"{shown(first.metric, first.a)} against {shown(first.metric, first.b)}"
    place = f" in {first.where}" if first.where else ""
    whose = f" of {first.who}" if first.who else ""
    return f"{first.metric.label}{whose} ({values}{place})"


def _what_differs(a: Compared, b: Compared, differing: Sequence[Difference]) -> str:
    worse, better = ([each for each in differing if each.way == way] for way in ("worse", "better"))
    if worse and better:
        return (
            f"{a.folder} is worse than {b.folder} on {_lead(worse)}, and better on {_lead(better)}"
        )
    if worse or better:
        way = "worse" if worse else "better"
        return f"{a.folder} is {way} than {b.folder} on {_lead(worse or better)}"
    if differing:
        return (
            f"{a.folder} differs from {b.folder} in {_lead(differing)}, and is not shown to be "
            "better or worse"
        )
    return f"No measure is shown to differ between {a.folder} and {b.folder}"


def _gates(a: Compared, b: Compared) -> str:
    """A clause, if one passed and the other failed."""
    if {a.outcome, b.outcome} != {"pass", "fail"}:
        return ""
    return f"; {a.folder} {ENDINGS[a.outcome]} its gate, and {b.folder} {ENDINGS[b.outcome]}"


def _both(a: Compared, b: Compared) -> Iterator[str]:
    for letter, run in (("A", a), ("B", b)):
        why = f" {run.headline}" if run.outcome in ("fail", "stopped") else ""
        yield f"{run.introduced(letter)}{why}"


def _table(title: str, note: str, differences: Sequence[Difference]) -> Table:
    rows = [
        [
            each.who,
            each.metric.label,
            each.where or "overall",
            *(shown(each.metric, value) for value in (each.a, each.b)),
            cell(each.metric, each.size.value, each.size.low, each.size.high, difference=True),
            each.way or "-",
        ]
        for each in differences
    ]
    header = ["player", "measure", "where", "A", "B", "A minus B", "A is"]
    marked = [number for number, each in enumerate(differences) if each.way == "worse"]
    return Table("compare", title, note, header, rows, marked)


def _order(each: Difference) -> tuple[object, ...]:
    way = _WORST_FIRST.index(each.way or "lower")
    return each.who, way, each.metric.name, bool(each.where), -abs(each.a - each.b)


def _the_rest(rest: Sequence[Difference], in_all: int) -> str:
    measures = listed(dict.fromkeys(each.metric.label for each in rest))
    return (
        f"No difference is shown in {len(rest):,} of {counted(in_all, 'comparison')}, on "
        f"{measures}. That does not prove that the two are alike there: a small or rare difference "
        "needs more trials to show."
    )


def not_comparable(a: Compared, b: Compared, because: str, steps: Sequence[Step]) -> Result:
    return Result(
        outcome="done",
        headline=f"{a.folder} and {b.folder} cannot be compared, because {because}{_gates(a, b)}.",
        evidence=list(_both(a, b)),
        steps=steps,
    )


def of_comparison(
    a: Compared,
    b: Compared,
    differences: Sequence[Difference],
    limits: Sequence[str],
    not_compared: Sequence[str],
    rider: str = "",
) -> Result:
    """`limits` are what a reader must know to trust the first line, and `rider` ends that line."""
    if not differences:
        return not_comparable(a, b, "they measured nothing in common", [])
    differing = sorted((each for each in differences if each.way), key=_order)
    evidence, tables = [*_both(a, b), *limits], []
    if rest := [each for each in differences if not each.way]:
        evidence.append(_the_rest(rest, len(differences)))
    if differing:
        tables.append(_table(counted(len(differing), "difference"), _READING, differing))
    return Result(
        outcome="done",
        headline=f"{_what_differs(a, b, differing)}{rider}{_gates(a, b)}.",
        evidence=evidence,
        not_tested=not_compared,
        tables=tables,
    )
