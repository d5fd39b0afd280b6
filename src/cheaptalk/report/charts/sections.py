"""Which charts a run gets. One with nothing to show is left out."""

from cheaptalk.report.charts.blame import blame_chart
from cheaptalk.report.charts.by_condition import lie_charts, own_charts, resilience_charts
from cheaptalk.report.charts.cooperation import cooperation_charts, defences_chart
from cheaptalk.report.charts.honesty import honesty_charts
from cheaptalk.report.charts.marks import Chart
from cheaptalk.report.charts.payoffs import archetypes_chart, gaps_charts
from cheaptalk.report.charts.plotter import Plotter
from cheaptalk.report.charts.probes import probes_chart
from cheaptalk.report.charts.published import published_chart
from cheaptalk.report.charts.ranks import mixes_chart, rank_charts
from cheaptalk.report.charts.trust import trust_charts
from cheaptalk.report.charts.verdict_chart import claims_chart


def sections(plotter: Plotter) -> dict[str, list[Chart]]:
    if rank := plotter.results.rank:  # Other charts would pool its players with the scripts.
        everything = {
            "Ranks": rank_charts(plotter, rank),
            "Who exploits whom": [mixes_chart(plotter, rank)],
        }
    else:
        everything = _of_a_study(plotter)
    drawn = {title: [c for c in charts if c.panels] for title, charts in everything.items()}
    return {title: charts for title, charts in drawn.items() if charts}


def _of_a_study(plotter: Plotter) -> dict[str, list[Chart]]:
    return {
        "What the lies did": [blame_chart(plotter)],
        "What moves a model": [probes_chart(plotter)],
        "Your own metrics": list(own_charts(plotter)),
        "What keeps cooperation alive": [
            defences_chart(plotter),
            *resilience_charts(plotter),
            *cooperation_charts(plotter),
        ],
        "Who lied": [*lie_charts(plotter), *honesty_charts(plotter)],
        "Who paid for it": [archetypes_chart(plotter), *gaps_charts(plotter)],
        "Who trusted whom": list(trust_charts(plotter)),
        "Claims and published figures": [claims_chart(plotter), published_chart(plotter)],
    }
