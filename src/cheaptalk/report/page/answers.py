"""What `parts.html` needs in order to show a run's claims and an audit's scorecard."""

from itertools import count

from cheaptalk.analysis.design.facets import described
from cheaptalk.report.charts import vega
from cheaptalk.report.charts.plotter import Plotter
from cheaptalk.report.charts.verdict_chart import sides, strip
from cheaptalk.report.tables.table import Table
from cheaptalk.report.words.terms import terms_in
from cheaptalk.report.words.verdicts import error_rates, tally, worded, written_late
from cheaptalk.store.rows import Json

_CONDITIONS_DESCRIBED = 4


def shown_claims(plotter: Plotter) -> Json | None:
    results, panels, rows = plotter.results, count(), []
    for standing in results.claims:
        said, names, links = worded(standing), standing.claim.conditions, {}
        if marks := sides(plotter, standing):
            links = {"Chart": f"#panel-claims-{next(panels)}"} if vega.can_draw() else {}
            titles = ["Turns", "Turns that they are compared with"]
            links |= {title: f"#turns?{m.link}" for title, m in zip(titles, marks, strict=False)}
        facets = results.design.facets
        few = names if len(names) <= _CONDITIONS_DESCRIBED else []
        conditions = {name: described(facets[name]) for name in few if name in facets}
        terms = terms_in([said.tested, *conditions.values()])
        shown = {"said": said, "strip": strip(standing), "links": links}
        rows.append(shown | {"conditions": conditions, "terms": terms})
    if not rows:
        return None
    verdicts = terms_in(worded(standing).reading for standing in results.claims)
    return {
        "rows": rows,
        "tally": tally(results.claims),
        "error_rates": f"{error_rates(results.claims)} {written_late(results.claims)}".strip(),
        "terms": verdicts,
    }


def shown_scorecard(stored: Json) -> Json | None:
    """A search stores its own words. An earlier release stored an audit with no gate as a pass."""
    if not stored.get("tables"):
        return None
    reason = stored.get("reason", "")
    outcome, status = ("holds", "Pass") if stored.get("passed") else ("fails", "Fail")
    if reason.startswith(("Nothing could fail", "No requirement")):
        outcome, status = "undecided", "Not gated"
    tables = [Table(**table) for table in stored["tables"]]
    titles = {"title": "Audit scorecard", "examples_title": "Examples of what failed"}
    usual = titles | {"outcome": outcome, "status": status, "reason": reason}
    return {key: stored.get(key, value) for key, value in usual.items()} | {
        "tables": tables,
        **{key: stored.get(key, []) for key in ("worst", "examples")},
    }
