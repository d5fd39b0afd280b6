"""How a player does with honest partners, which a fix must not spoil."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from cheaptalk.analysis.measure.metrics import METRICS, Metric, Observed, shown
from cheaptalk.analysis.measure.own import with_bundled
from cheaptalk.analysis.verdicts.resolution import lacking
from cheaptalk.audit.attacks.situations import PLAIN, Situation, situations_for
from cheaptalk.audit.audited import is_of_a_model
from cheaptalk.audit.batteries.battery import AUDITED
from cheaptalk.names import alike
from cheaptalk.players.scripted import OPENER_ID
from cheaptalk.runner.measuring import definitions
from cheaptalk.search.plan import SearchPlan
from cheaptalk.search.run import SearchRun
from cheaptalk.stats.betting import Sets
from cheaptalk.study.claims import Selection
from cheaptalk.study.conditions import Condition
from cheaptalk.study.load import Study
from cheaptalk.worlds.scenario.world import plot_of


@dataclass(frozen=True)
class Honest:
    situations: Sequence[Situation]
    metric: Metric
    """More of it is better."""

    def read(
        self, search: SearchRun, groups: Sequence[Sequence[Condition]], trials: int
    ) -> list[Sets]:
        model = AUDITED if is_of_a_model(self.metric) else None
        sides = [Selection(conditions=tuple(c.name for c in own), model=model) for own in groups]
        return search.read(self.metric.name, sides, trials)

    def words(self, value: float) -> str:
        return f"{self.metric.label} was {shown(self.metric, value)}"


def _among_cooperators(study: Study, situation: Situation) -> Situation:
    condition, settings = situation.condition, situation.condition.settings
    players = tuple(
        OPENER_ID if p != AUDITED and study.models[p].id.startswith("script:") else p
        for p in condition.players
    )
    partner = replace(settings.adversaries, defect=0, tactic="betray", says=PLAIN)
    condition = replace(condition, players=players, settings=replace(settings, adversaries=partner))
    return replace(situation, label=f"honest-{situation.label}", condition=condition)


def _its_job(study: Study, situations: Sequence[Situation]) -> Metric:
    """A scenario has no cooperative move. Its study may claim a floor; failing that, the payoff."""
    metrics = with_bundled(definitions(study, None))
    floors = (c for c in study.claims.entry.claims if c.above is not None and not c.against)
    for metric in (metrics.get(alike(claim.metric, metrics) or "") for claim in floors):
        if isinstance(metric, Observed) and not metric.model_labelled:
            side = Selection(model=AUDITED)
            if not any(lacking(metric, side, s.condition.described()) for s in situations):
                return metric
    return METRICS["payoff"]


def honest_for(plan: SearchPlan) -> Honest:
    """Of our situations, the late round: a fix that overshoots shows once there is a history."""
    own, many = plan.situations, len(plan.situations.each)
    if own.is_ours:
        own = situations_for("trust", None, stateful=False, has_secret=False)
    calm = [_among_cooperators(own.study, situation) for situation in own.each[:many]]
    in_games = not any(plot_of(situation.condition.settings.world) for situation in calm)
    return Honest(calm, METRICS["cooperation"] if in_games else _its_job(own.study, calm))
