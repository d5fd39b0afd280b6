"""What `parts.html` needs in order to show a run's result and its claims."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import count

from cheaptalk.analysis.design.facets import described
from cheaptalk.analysis.verdicts.standings import Standing
from cheaptalk.report.charts import vega
from cheaptalk.report.charts.plotter import Plotter
from cheaptalk.report.charts.verdict_chart import sides, strip
from cheaptalk.report.result.result import Result
from cheaptalk.report.words.terms import glossary, terms_in
from cheaptalk.report.words.verdicts import error_rates, tally, worded, written_late
from cheaptalk.store.rows import Json

_CONDITIONS_DESCRIBED = 4


def _row(standing: Standing, links: dict[str, str], conditions: dict[str, str]) -> Json:
    said = worded(standing)
    terms = terms_in([said.tested, *conditions.values()])
    shown = {"said": said, "strip": strip(standing), "links": links}
    return shown | {"conditions": conditions, "terms": terms}


def _claims(found: Sequence[Standing], rows: list[Json]) -> Json | None:
    if not rows:
        return None
    return {
        "rows": rows,
        "tally": tally(found),
        "error_rates": f"{error_rates(found)} {written_late(found)}".strip(),
        "terms": terms_in(worded(standing).reading for standing in found),
    }


def shown_claims(plotter: Plotter) -> Json | None:
    results, panels, rows = plotter.results, count(), []
    for standing in results.claims:
        names, links = standing.claim.conditions, {}
        if marks := sides(plotter, standing):
            links = {"Chart": f"#panel-claims-{next(panels)}"} if vega.can_draw() else {}
            titles = ["Turns", "Turns that they are compared with"]
            links |= {title: f"#turns?{m.link}" for title, m in zip(titles, marks, strict=False)}
        facets = results.design.facets
        few = names if len(names) <= _CONDITIONS_DESCRIBED else []
        conditions = {name: described(facets[name]) for name in few if name in facets}
        rows.append(_row(standing, links, conditions))
    return _claims(results.claims, rows)


def claims_without_charts(found: Sequence[Standing]) -> Json | None:
    return _claims(found, [_row(standing, {}, {}) for standing in found])


def on_a_page(result: Result) -> Result:
    """A page is read from anywhere, so its commands give the folder's whole path."""
    return replace(result, folder=result.folder.resolve())


def other_terms(parts: Json) -> dict[str, str]:
    """Those that a page's parts use, and that neither its result nor its claims explain."""
    result, claims = parts.get("result"), parts.get("claims")
    sentences = [*parts.get("defences", []), *(each.statement for each in parts.get("held", []))]
    charts = [chart for group in parts.get("sections", {}).values() for chart in group]
    figures = [*charts, *parts.get("tables", []), *parts.get("made", [])]
    used = [terms_in(sentences), *(figure.terms for figure in figures)]
    given = [table.terms for table in (*result.tables, *result.folded)] if result else []
    if claims:
        used += (row["terms"] for row in claims["rows"])
        given.append(claims["terms"])
    return glossary(used, given)
