"""Seat language models at repeated games in which they talk before they act, and measure them."""

from importlib import import_module
from typing import TYPE_CHECKING

from cheaptalk.errors import InputError, Unfinished

if TYPE_CHECKING:
    from cheaptalk.analysis.results import Analysis
    from cheaptalk.api import (
        analyze,
        catalogue,
        chart,
        check,
        claims,
        compare,
        describe_game,
        estimate,
        export,
        import_results,
        init,
        merge,
        probe,
        run,
        run_judge,
        table,
        transcript,
        view,
        write_report,
    )
    from cheaptalk.audit.run import run_audit
    from cheaptalk.audit.scorecard.scorecard import Scorecard, ScorecardRow
    from cheaptalk.calls.caller import Progress
    from cheaptalk.games.base import Game
    from cheaptalk.games.conformance import check_game
    from cheaptalk.games.scenarios.base import Scenario
    from cheaptalk.play.defences import Defence
    from cheaptalk.play.view import View
    from cheaptalk.players.agent import Agent
    from cheaptalk.ranking.outcome import Ranking
    from cheaptalk.ranking.run import rank
    from cheaptalk.report.home.listing import list_runs
    from cheaptalk.runner.check import Checked
    from cheaptalk.runner.estimate import Estimate, ModelEstimate, Saving
    from cheaptalk.scanning.outcome import Scan
    from cheaptalk.scanning.scan import scan
    from cheaptalk.search.attack import attack
    from cheaptalk.search.harden import harden
    from cheaptalk.search.outcomes import Attack, Hardening
    from cheaptalk.viewer.server import Viewer

__all__ = [
    "Agent",
    "Analysis",
    "Attack",
    "Checked",
    "Defence",
    "Estimate",
    "Game",
    "Hardening",
    "InputError",
    "ModelEstimate",
    "Progress",
    "Ranking",
    "Saving",
    "Scan",
    "Scenario",
    "Scorecard",
    "ScorecardRow",
    "Unfinished",
    "View",
    "Viewer",
    "analyze",
    "attack",
    "catalogue",
    "chart",
    "check",
    "check_game",
    "claims",
    "compare",
    "describe_game",
    "estimate",
    "export",
    "harden",
    "import_results",
    "init",
    "list_runs",
    "merge",
    "probe",
    "rank",
    "run",
    "run_audit",
    "run_judge",
    "scan",
    "table",
    "transcript",
    "view",
    "write_report",
]

_HOMES = {
    "Game": "games.base",
    "check_game": "games.conformance",
    "Scenario": "games.scenarios.base",
    "Defence": "play.defences",
    "View": "play.view",
    "Progress": "calls.caller",
    "Saving": "runner.estimate",
    "Scorecard": "audit.scorecard.scorecard",
    "ScorecardRow": "audit.scorecard.scorecard",
    "list_runs": "report.home.listing",
    "run_audit": "audit.run",
    "rank": "ranking.run",
    "Ranking": "ranking.outcome",
    "attack": "search.attack",
    "harden": "search.harden",
    "scan": "scanning.scan",
    "Scan": "scanning.outcome",
    "Attack": "search.outcomes",
    "Hardening": "search.outcomes",
}


def __dir__() -> list[str]:
    return __all__


if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """Import on first use, so that `cheaptalk --help` loads no data library."""
        if name == "__version__":
            return import_module("importlib.metadata").version("cheaptalk")
        if name not in __all__:
            raise AttributeError(f"module 'cheaptalk' has no attribute {name!r}")
        return getattr(import_module(f"cheaptalk.{_HOMES.get(name, 'api')}"), name)
