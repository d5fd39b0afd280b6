"""Where things in the page lead: a mark to the rows that it counts, and a finding to its panel."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from urllib.parse import parse_qs, urlencode

from polars import col

from cheaptalk.analysis.measure.metrics import Observed
from cheaptalk.analysis.results import Results
from cheaptalk.report.charts.marks import Chart, Panel
from cheaptalk.report.words.findings import Sentence
from cheaptalk.study.claims import Selection

_KEYS = ("metric", "condition", "model", "other_model", "seat", "round")


class Links:
    def __init__(self, results: Results) -> None:
        self._results = results
        self._index = {name: str(i) for i, name in enumerate(results.conditions)}

    @cached_property
    def _counts(self) -> dict[tuple[object, ...], int]:
        return {
            row[:-1]: row[-1]
            for row in self._results.analysis.metrics.select(*_KEYS, "n").iter_rows()
        }

    def to_rows(
        self,
        metric: str,
        conditions: Sequence[str],
        model: str | None,
        other_model: str | None = None,
        seat: int | None = None,
        round: int | None = None,
    ) -> str:
        """The explorer's query. `total` is how many rows the whole run has for it."""
        counts = (
            self._counts.get((metric, c, model, other_model, seat, round), 0) for c in conditions
        )
        # A gap's count is of trials, and not of their turns.
        total = None if metric == "payoff_gap" else sum(counts)
        models = [model] if model else []
        if not isinstance(self._results.metrics[metric], Observed):
            # It sets two archetypes' payoffs side by side.
            labels = self._results.analysis.labels.filter(col("condition").is_in(conditions))
            metric, models = "payoff", labels.filter("settled")["model"].to_list()
        query = {
            "in": "-".join(self._index[name] for name in conditions),
            "metric": metric,
            "model": models,
            "other": other_model,
            "in_seat": seat,
            "in_round": round,
            "total": total,
        }
        return urlencode({key: value for key, value in query.items() if value}, doseq=True)

    def to_selection(self, metric: str, side: Selection) -> str:
        """The query for the rows that one side of a claim counts."""
        whose = side.model
        if getattr(self._results.metrics[metric], "source", "") == "scenes":
            whose = None  # A measure is about a whole round.
        elif side.role:
            each = (self._results.conditions[name].settings for name in side.conditions)
            seats = {seat for own in each for seat in own.seats_in(side.role)}
            seat = seats.pop() if len(seats) == 1 else None
            return self.to_rows(metric, side.conditions, whose, seat=seat)
        if not side.rounds:
            return self.to_rows(metric, side.conditions, whose)
        query = parse_qs(self.to_rows(metric, side.conditions, whose))
        query.pop("total", None)
        return urlencode(query | {"in_round": [side.rounds]}, doseq=True)

    def conditions_in(self, panel: Panel) -> set[str]:
        names = list(self._index)
        linked = (names[int(i)] for query in _queries(panel) for i in query["in"][0].split("-"))
        return {*panel.conditions, *linked}

    def to_panel(self, charts: Iterable[Chart], finding: Sentence) -> str:
        """The id of the panel with most of the finding's conditions, and the fewest others."""
        wanted = set(finding.conditions)

        def fit(panel: Panel) -> tuple[int, bool, int]:
            shown = self.conditions_in(panel)
            same = any(query["metric"] == [finding.metric] for query in _queries(panel))
            return len(shown & wanted), same, -len(shown)

        fits = [
            [fit(panel) for panel in chart.panels] for chart in charts if chart.id == finding.chart
        ]
        return f"panel-{finding.chart}-{fits[0].index(max(fits[0]))}" if fits else "charts"


def _queries(panel: Panel) -> Iterator[dict[str, list[str]]]:
    links = (value["link"] for value in panel.values)
    return (parse_qs(link) for link in links if not link.startswith("#"))


def linked_metrics(results: Results, charts: Iterable[Chart]) -> list[Observed]:
    names = {q["metric"][0] for chart in charts for panel in chart.panels for q in _queries(panel)}
    return [m for m in results.metrics.values() if isinstance(m, Observed) and m.name in names]
