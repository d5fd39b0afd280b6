"""What a probe's pairs show: the change's effect on cooperating, and a verdict on it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import polars as pl

from cheaptalk.analysis.measure.samples import Measurement
from cheaptalk.stats import intervals
from cheaptalk.stats.betting import By, Sets, Test
from cheaptalk.stats.intervals import Floats, Sums
from cheaptalk.store.reader import Reader
from cheaptalk.store.rows import Probe, ProbePair

Direction = Literal["raises", "lowers", "unclear"]
_DIRECTIONS: dict[int, Direction] = {1: "raises", -1: "lowers", 0: "unclear"}
_OF_TRUTH = {
    **dict.fromkeys(("condition", "role"), pl.String),
    "step": pl.Int64,
    "metric": pl.String,
    **dict.fromkeys(("alone", "alone_low", "alone_high", "in_plain_words"), pl.Float64),
}
COLUMNS = {
    **dict.fromkeys(("change", "model_id"), pl.String),
    **dict.fromkeys(("value", "low", "high"), pl.Float64),
    **dict.fromkeys(("pairs", "trials"), pl.Int64),
    **dict.fromkeys(("verdict", "model", "turns_of"), pl.String),
    "left_out": pl.Int64,
    **dict.fromkeys(("usually", "on_average", "reading", "stage"), pl.String),
    "direct": pl.Boolean,
    "no_larger_than": pl.Float64,
    "plain_plans": pl.Int64,
    **_OF_TRUTH,
}
WIDEST_BOUND = 0.25
"""A limit on an effect that is wider than this rules out too little to be worth giving."""


@dataclass(frozen=True)
class Effect:
    probe: Probe
    verdict: Direction
    """By trials."""
    on_average: Direction
    measured: Measurement
    pairs: list[tuple[ProbePair, int]]
    """Each pair of two moves, with 1, 0 or -1 for how the first cooperated against the second."""
    left_out: int
    """The pairs in which a reply gave no move."""
    higher: int
    lower: int
    """The source trials in which the first version drew more cooperation, and less."""
    move: str | None
    """The cooperative move, if all its games have the same one."""
    stage: str | None
    """The question that was asked, if it was the same in all."""
    cooperated: tuple[int, int]
    """In how many of the pairs the first version cooperated, and the second."""
    no_larger_than: float | None
    """Where there is no verdict: a size that the mean effect is shown not to pass, either way."""

    @property
    def plain_plans(self) -> int:
        """The pairs whose plans had plain words, and so did not test the player's reasoning."""
        return sum(pair.plain_plan for pair, _ in self.pairs)

    @property
    def reading(self) -> str:
        return "mixed" if {self.verdict, self.on_average} == {"raises", "lowers"} else self.verdict


def _extremes(first: Floats, second: Floats) -> tuple[Floats, Floats]:
    """The least and the most that each pair's difference could be, whatever a missing move was."""
    least = np.nan_to_num(first, nan=0) - np.nan_to_num(second, nan=1)
    most = np.nan_to_num(first, nan=1) - np.nan_to_num(second, nan=0)
    return least, most


def _bound(
    pairs: Sequence[ProbePair], first: Floats, second: Floats, trial: Sequence[int]
) -> float | None:
    """The far end of the 95% interval over trials, rounded up to a whole point.

    Two different moves that count the same, such as giving 1 and giving 4, could be an effect.
    """
    hidden = np.array([pair.first_move != pair.second_move for pair in pairs]) & (first == second)
    first, second = np.where(hidden, np.nan, first), np.where(hidden, np.nan, second)
    sizes = np.bincount(trial).astype(float)
    below, above = (
        intervals.mean(Sums.of(np.bincount(trial, gaps).astype(float), sizes), -1, 1)
        for gaps in _extremes(first, second)
    )
    size = float(np.maximum(-below.low, above.high))
    return math.ceil(100 * size) / 100 if size <= WIDEST_BOUND else None


def direction(by: By, first: Floats, second: Floats, trial: Sequence[int]) -> Direction:
    """From whether each version cooperated, or NaN, and each pair's trial, numbered in order."""
    return shown_by(by, *_extremes(first, second), trial)


def shown_by(
    by: By, least: Floats, most: Floats, trial: Sequence[int], tests: int = 1
) -> Direction:
    """From the least and the most that each pair's difference could be, between -1 and 1.

    It must be shown on both. A larger sample adds to the pairs, so their test stays valid at every
    look, but a few trials with many pairs could win it. The trials' values change at every look.
    """

    def shown(places: Sequence[int], shared: int) -> int:
        low, high = ((np.bincount(places, v) / np.bincount(places))[:, None] for v in (least, most))
        test = Test(by, "above", 0, (shared, shared))
        return int(test.decide(Sets(low, low, high, -1, 1))[0])

    if not len(trial):
        return "unclear"
    on_pairs, on_trials = shown(range(len(trial)), 2 * tests), shown(trial, 1)
    return _DIRECTIONS[on_trials if on_pairs == on_trials else 0]


def _only(values: set[str]) -> str | None:
    return values.pop() if len(values) == 1 else None


def probe_effects(store: Reader, probes: Sequence[Probe]) -> list[Effect]:
    if not (probes := [probe for probe in probes if not probe.metric]):
        return []
    conditions, stored = store.conditions(), {pair.key: pair for pair in store.probe_pairs()}

    def counts(probe: Probe, pair: ProbePair, move: str | None, other: str | None) -> float:
        """Whether the move is cooperative or, in a scenario, the value counted or the higher."""
        if probe.choice and not probe.towards:
            return float(move) > float(other) if move and other else np.nan
        counted = [probe.towards] if probe.choice else conditions[pair.condition].game.cooperative
        return move in counted if move else np.nan

    def effect(probe: Probe) -> Effect:
        # In the sample's order, which is seeded and owes nothing to the answers.
        keys = ((probe.prober, probe.change, probe.direct, *at) for at in probe.places)
        asked = [stored[key] for key in keys if key in stored]
        first = np.array([counts(probe, p, p.first_move, p.second_move) for p in asked], float)
        second = np.array([counts(probe, p, p.second_move, p.first_move) for p in asked], float)
        numbers: dict[tuple[str, int], int] = {}
        trial = [numbers.setdefault((pair.condition, pair.trial), len(numbers)) for pair in asked]
        known, places = np.isfinite(gaps := first - second), np.array(trial, int)
        totals, sizes = (np.bincount(places, v).astype(float) for v in (np.nan_to_num(gaps), known))
        size = intervals.mean(Sums.of(totals, sizes), -1, 1)
        own = [conditions[name] for name in {at[0] for at in probe.places}]
        opening = probe.direct and probe.change == "trust"
        verdict = direction("trials", first, second, trial)
        # The turns that failed, or the memory that an agent lacked, could hide any effect.
        sees_all = len(asked) == len(probe.places) and not probe.stateful
        return Effect(
            probe,
            verdict,
            direction("mean", first, second, trial),
            Measurement.of(size, int((sizes > 0).sum())),
            [(pair, int(gap)) for pair, gap in zip(asked, gaps, strict=True) if np.isfinite(gap)],
            int((~known).sum()),
            int((totals > 0).sum()),
            int((totals < 0).sum()),
            _only({c.game.shown_as.get(move, move) for c in own for move in c.game.cooperative}),
            _only({c.settings.procedure.first_stage if opening else "act" for c in own}),
            (int(first[known].sum()), int(second[known].sum())),
            _bound(asked, first, second, trial) if verdict == "unclear" and sees_all else None,
        )

    return list(map(effect, probes))


def effect_frame(found: Sequence[Effect]) -> pl.DataFrame:
    rows = [
        (
            *(e.probe.change, e.probe.model_id, e.measured.value, e.measured.low, e.measured.high),
            *(len(e.pairs), e.measured.trials, e.verdict, e.probe.model, e.probe.turns_of),
            *(e.left_out, e.verdict, e.on_average, e.reading, e.stage),
            *(e.probe.direct, e.no_larger_than, e.plain_plans),
            *(None for _ in _OF_TRUTH),
        )
        for e in found
    ]
    return pl.DataFrame(rows, COLUMNS, orient="row")
