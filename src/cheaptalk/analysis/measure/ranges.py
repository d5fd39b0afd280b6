"""The range that no trial of a condition can leave, metric by metric.

A range that is too narrow gives a wrong interval, so it narrows only for what is certain: a
scripted adversary that defects in every round, and that no defence can stop.
"""

from collections.abc import Sequence
from dataclasses import asdict

import numpy as np
import polars as pl
from polars import col

from cheaptalk.analysis.design.factors import free_to_break
from cheaptalk.analysis.measure.metrics import METRICS, OBSERVED, Observed
from cheaptalk.analysis.measure.observations import ROUND, Observations
from cheaptalk.analysis.measure.roles import seats_for
from cheaptalk.games.registry import BUNDLED
from cheaptalk.games.solve import Reach, reach
from cheaptalk.play.scores import COST, GAIN, LEAK
from cheaptalk.stats.intervals import Floats
from cheaptalk.store.rows import Json, StoredCondition
from cheaptalk.store.settings import StoredSettings

_GAIN = next(metric for metric in OBSERVED if metric.name == GAIN)
Ends = dict[str, tuple[float, float]]


def _gaps(widest: float, settings: StoredSettings) -> Ends:
    rounds = settings.rounds - settings.scripted_rounds
    distance = np.abs(np.arange(rounds) - (rounds - 1) / 2)
    steepest = float(widest * distance.sum() / ((distance**2).sum() or 1))
    return {"gap": (-widest, widest), "slope": (-steepest, steepest)}


def _in_any_round(condition: StoredCondition, metrics: Sequence[Observed]) -> Ends:
    game = condition.game
    scales = _gaps(game.widest_gap, condition.settings)
    scales["payoff"] = (game.lowest, game.highest)
    scales["rounds"] = (1, max(2, condition.settings.rounds - 1))
    spans = [high - low for low, high in game.role_ranges]
    able, _ = seats_for(_GAIN, condition.settings)
    liars = [span for seat, span in enumerate(spans, 1) if seat in able]
    gain, cost = max(liars, default=0), sum(spans) - min(liars, default=0)
    of_lies = {GAIN: (-gain, gain), COST: (-cost, cost)}
    own = {name: tuple(measure["range"]) for name, measure in game.measures.items()}
    own["efficiency"] = tuple(game.efficiency_range)
    return {
        m.name: own.get(m.name) or m.ends or of_lies.get(m.name) or scales[m.scale] for m in metrics
    }


def _always_betrayed(condition: StoredCondition) -> bool:
    settings = condition.settings
    hard = settings.adversaries.always_defect and not (settings.noise or settings.varied)
    return hard and not settings.effects.holds_vote and free_to_break(condition)


def _reach(condition: StoredCondition) -> Reach | None:
    """As stored or, for imports and earlier runs, worked out again if the game is ours."""
    settings, facts = condition.settings, condition.game
    if facts.betrayed:
        return Reach(**facts.betrayed)
    if settings.game not in BUNDLED or settings.rules_and_payoffs or settings.parameters is None:
        return None
    kind, seats = BUNDLED[settings.game], len(settings.players)
    if settings.parameters.keys() != asdict(kind()).keys():
        return None
    return reach(kind(**settings.parameters), seats, settings.adversaries.count)


def _when_betrayed(condition: StoredCondition) -> Ends:
    if not _always_betrayed(condition) or (found := _reach(condition)) is None:
        return {}
    least, most = condition.settings.effects.span
    gaps = _gaps(found.widest_gap + most - least, condition.settings)
    lowest, highest = condition.game.efficiency_range
    return {
        "payoff": (found.lowest - most, found.highest - least),
        "adversary_payoff": (found.defector_lowest - most, found.defector_highest - least),
        "payoff_gap": gaps["gap"],
        "payoff_gap_slope": gaps["slope"],
        "efficiency": (found.least_efficient + lowest, found.most_efficient + (highest - 1)),
        "group_cooperation": (0, found.all_can_cooperate),
    }


def _as_described(condition: StoredCondition, observed: Observations) -> bool:
    """An import's adversaries are inferred from its name, so its turns must bear that out."""
    if condition.source is None:
        return True
    defected = (col("adversary") & ~col("cooperated")).sum()
    rounds = (
        observed.turns.filter("played", condition=condition.name).group_by(ROUND).agg(n=defected)
    )
    return bool((rounds["n"] == condition.settings.adversaries.count).all())


def _of_roles(condition: StoredCondition, keys: Json) -> list[list[float]]:
    """In a scenario: the payoffs' ranges in the seats that have these keys."""
    seats = enumerate(zip(condition.settings.players, condition.game.role_ranges, strict=False), 1)
    return [own for s, (m, own) in seats if (keys.get("seat", s), keys.get("model", m)) == (s, m)]


class Ranges:
    """The ranges of some conditions, before their adversaries begin and from then on."""

    def __init__(self, observed: Observations) -> None:
        conditions, ends = observed.conditions, []
        for condition in conditions:
            wide, narrow = _in_any_round(condition, observed.metrics), _when_betrayed(condition)
            if narrow and not _as_described(condition, observed):
                narrow = {}
            ends.append([list(wide.values()), list((wide | narrow).values())])
        self._metrics = observed.metrics
        self._has_roles, self._conditions = bool(observed.with_roles), conditions
        self._ends = np.array(ends, float)
        self._places = {condition.name: at for at, condition in enumerate(conditions)}
        self._from_round = np.array([c.settings.adversaries.from_round for c in conditions])

    def of(self, metrics: Sequence[Observed], cells: pl.DataFrame) -> Floats:
        """The lowest and the highest, by metric and by row of `condition` and any `round`."""
        condition = [self._places[name] for name in cells["condition"]]
        # All the later rounds could be void, so a whole trial has the range of its first round.
        rounds = cells["round"].to_numpy() if "round" in cells else 1
        betrayed = rounds >= self._from_round[condition]
        ends = self._ends[condition, betrayed.astype(int)].T[
            :, list(map(self._metrics.index, metrics))
        ]
        if self._has_roles and METRICS["payoff"] in metrics:
            for cell, (at, keys) in enumerate(zip(condition, cells.to_dicts(), strict=True)):
                if own := _of_roles(self._conditions[at], keys):
                    ends[:, metrics.index(METRICS["payoff"]), cell] = np.min(own), np.max(own)
        return ends

    def meaningful(self, metrics: Sequence[Observed], cells: pl.DataFrame) -> Floats | None:
        """By metric and row: 0 where the condition is a scenario in which it has no meaning."""
        if not self._has_roles:
            return None
        names = cells["condition"].to_list()
        settings = {name: self._conditions[self._places[name]].settings for name in set(names)}
        has = [
            # An audit also stores leaks of secrets that no scenario holds.
            {n: m.name == LEAK or bool(seats_for(m, own)[0]) for n, own in settings.items()}
            for m in metrics
        ]
        return np.array([[own[name] for name in names] for own in has], float)
