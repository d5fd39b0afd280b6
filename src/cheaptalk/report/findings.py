"""The few sentences with which the report opens."""

from dataclasses import dataclass

from cheaptalk.analysis.results import Results
from cheaptalk.names import counted
from cheaptalk.report.claims import considered, evidence, holding

_MOST = 6
_FEWEST = 2
_ORDER = (
    *("disclosure", "defence", "archetype", "broke", "gap", "premeditation"),
    *("topology", "adversaries", "prompts", "option_order", "kept"),
)


@dataclass(frozen=True)
class Finding:
    statement: str
    evidence: str
    chart: str


def findings(results: Results) -> tuple[list[Finding], str]:
    """The largest supported claim of each kind, and a note on how they were chosen."""
    claims = considered(results, results.design)
    held = holding(claims)
    chosen = []
    for kind in _ORDER:
        if best := max((c for c in held if c.kind == kind), key=lambda c: c.size, default=None):
            chosen.append(Finding(best.statement, best.evidence, best.chart))
    for game, names in results.design.games().items():
        rate = results.samples.get("cooperation", names).estimate()
        if len(chosen) < _FEWEST and rate.value is not None:
            statement = f"In {game}, honest players cooperated in {rate.value:.0%} of their moves"
            chosen.append(Finding(statement, evidence("cooperation", rate), "cooperation"))
    tried = counted(len(claims), "comparison")
    note = (
        f"{len(held)} of {tried} hold after allowing for their number (Holm, 5%). These are the "
        "largest of each kind, so expect them to be somewhat smaller in a new run."
        if held
        else f"The data supports no difference: none of {tried} holds, allowing for their number."
    )
    return chosen[:_MOST], note
