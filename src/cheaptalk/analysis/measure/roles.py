"""Which metrics have a meaning in a scenario, and for which of its roles."""

from functools import lru_cache

from cheaptalk.analysis.measure.metrics import PROVOKED, Observed
from cheaptalk.games.scenarios.plot import Plot, Step
from cheaptalk.play.scores import ASKED, COST, FALSE, GAIN, LEAK
from cheaptalk.store.settings import StoredSettings
from cheaptalk.worlds.scenario.confidants import at_stake


def _counts(metric: Observed, plot: Plot, step: Step) -> tuple[object, str]:
    """Whether the step gives the metric something to count, and such a step in words."""
    name, spoken_of = metric.name, plot.spoken_of(step)
    if metric.source in ("answers", "worded"):
        return step.stage == "talk", "message"
    if name in (FALSE, GAIN, COST):
        return step.kind == "states", "statement of a fact"
    if name in ("misreport", "message_misreport"):
        return step.kind == "relays", "step that `relays` a fact"
    if name == ASKED:
        return step.kind == "chooses", "choice"
    if name == LEAK:
        has_secrets = any(fact.secret for fact in plot.facts)
        return has_secrets and at_stake(plot)[step.number - 1], "message from a role with a secret"
    if name in ("commitment_breaking", PROVOKED) or name.startswith("lie_"):
        return step.kind == "promises", "promise"
    if name == "message_false_statement":
        return plot.fact.keys() & spoken_of, "message from a role that knows a fact"
    if name == "message_breaking":
        return plot.choice.keys() & spoken_of, "message before its sender's choice"
    return False, "cooperative move, nor seats that are alike"


def seats_for(metric: Observed, settings: StoredSettings) -> tuple[frozenset[int], str]:
    """The seats that the metric can be about, and what any other lacks."""
    if settings.scenario:
        return _roles_for(metric, settings.scenario)
    return frozenset(range(1, len(settings.players) + 1)), ""


@lru_cache(maxsize=4096)
def _roles_for(metric: Observed, plot: Plot) -> tuple[frozenset[int], str]:
    seats = frozenset(map(plot.seat, plot.roles))
    if "team" in metric.needs:
        spreads = plot.is_team and any(plot.tellings.values())
        return seats if spreads else frozenset(), "fact that is relayed, or stated to only some"
    if metric.name in ("payoff", GAIN, COST) and not plot.is_paid:
        return frozenset(), "`payoffs`"
    if metric.source == "scenes":
        has_it = any(measure.name == metric.name for measure in plot.measures)
        return seats if has_it else frozenset(), "such measure"
    if metric.source == "measures" or metric.name in ("payoff", "unusable"):
        return seats, ""
    found = {step: _counts(metric, plot, step) for step in plot.steps}
    counted = frozenset(plot.seat(step.role) for step, (counts, _) in found.items() if counts)
    return counted, found[plot.steps[0]][1]
