"""Results as a notebook shows them."""

from dataclasses import dataclass
from typing import Self

from cheaptalk.analysis.conversation_results import Rates
from cheaptalk.analysis.results import Analysis, Results
from cheaptalk.report.charts.plotter import Plotter
from cheaptalk.report.page.answers import claims_without_charts, other_terms, shown_claims
from cheaptalk.report.page.templates import asset, template
from cheaptalk.report.result.result import Result
from cheaptalk.report.tables.conditions import headlines
from cheaptalk.report.tables.conversations import rate_table
from cheaptalk.report.words.cautions import cautions, completeness
from cheaptalk.report.words.opening import with_findings

# A notebook's theme is not known, so these suit a light one and a dark one.
_COLOURS = """
--ink: currentColor; --muted: #7c8796; --link: #2b86cc; --line: #8884; --edge: #888;
--good: #12926b; --good-wash: #12926b22; --broken: #d2570d; --broken-wash: #d2570d22;
--caution-wash: #e69f0022;
"""


def _html(**parts: object) -> str:
    empty = dict.fromkeys(("opening", "cautions", "result", "claims", "tables", "closing"), ())
    shown = empty | parts | {"terms": other_terms(parts)}
    return template("notebook.html").render(shown, style=_COLOURS + asset("parts.css"))


def result_html(result: Result) -> str:
    return _html(result=result)


class ShownAnalysis(Analysis):
    """Its only fields are still its data frames."""

    _html = ""

    @classmethod
    def of(cls, results: Results) -> Self:
        shown = cls(**vars(with_findings(results)))
        shown._html = _html(
            opening=completeness(results),
            cautions=cautions(results),
            claims=shown_claims(Plotter(results)),
            tables=headlines(results, list(results.conditions)),
            closing=repr(shown),
        )
        return shown

    @classmethod
    def of_conversations(cls, rates: Rates, result: Result) -> Self:
        shown = cls(**vars(rates.analysis))
        shown._html = _html(
            result=result,
            claims=claims_without_charts(rates.claims),
            tables=[rate_table(rates, rates.names)],
            closing=repr(shown),
        )
        return shown

    def _repr_html_(self) -> str:
        return self._html


@dataclass(frozen=True, repr=False)
class Picture:
    """One of a run's charts, with its caption."""

    title: str
    svg: str

    def __repr__(self) -> str:
        return f"Picture({self.title!r})"

    def _repr_svg_(self) -> str:
        return self.svg
