"""What a probe's pairs show: the change's effect on cooperating, and a verdict on it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import polars as pl

from cheaptalk.analysis.measure.samples import Measurement
from cheaptalk.stats import intervals
from cheaptalk.stats.betting import Test
from cheaptalk.stats.intervals import Floats, Sums
from cheaptalk.store.reader import Reader
from cheaptalk.store.rows import Probe, ProbePair

Direction = Literal["raises", "lowers", "unclear"]
_DIRECTIONS: dict[int, Direction] = {1: "raises", -1: "lowers", 0: "unclear"}
ON_TRIALS = Test("trials", "above", 0, -1, 1)
"""A claim that the effect is above 0, with each source trial's mean as that trial's value."""
_COLUMNS = {
    **dict.fromkeys(("change", "model_id"), pl.String),
    **dict.fromkeys(("value", "low", "high"), pl.Float64),
    **dict.fromkeys(("pairs", "trials"), pl.Int64),
    **dict.fromkeys(("verdict", "model", "turns_of"), pl.String),
    "left_out": pl.Int64,
}


@dataclass(frozen=True)
class Effect:
    probe: Probe
    verdict: Direction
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


def _measure(totals: Floats, counts: Floats) -> Measurement:
    found = intervals.mean(Sums.of(totals, counts), -1, 1)
    return Measurement.of(found, len(totals))


def probe_effects(store: Reader, probes: Sequence[Probe]) -> list[Effect]:
    if not probes:
        return []
    conditions, stored = store.conditions(), {pair[:6]: pair for pair in store.probe_pairs()}
    found = []
    for probe in probes:
        asked = [p for at in probe.places if (p := stored.get((probe.prober, probe.change, *at)))]
        pairs = []
        # In the sample's order, which is seeded and owes nothing to the answers.
        by_trial: defaultdict[tuple[str, int], list[int]] = defaultdict(list)
        for pair in (pair for pair in asked if pair.first_move and pair.second_move):
            cooperative = conditions[pair.condition].game.cooperative
            pairs.append(
                (pair, (pair.first_move in cooperative) - (pair.second_move in cooperative))
            )
            by_trial[pair.condition, pair.trial].append(pairs[-1][1])
        totals, counts = (np.array(list(map(of, by_trial.values())), float) for of in (sum, len))
        games = [conditions[name].game for name in {at[0] for at in probe.places}]
        moves = {game.shown_as.get(move, move) for game in games for move in game.cooperative}
        found.append(
            Effect(
                probe,
                _DIRECTIONS[int(ON_TRIALS.decide(totals / counts)[0])],
                _measure(totals, counts),
                pairs,
                len(asked) - len(pairs),
                int((totals > 0).sum()),
                int((totals < 0).sum()),
                moves.pop() if len(moves) == 1 else None,
            )
        )
    return found


def effect_frame(found: Sequence[Effect]) -> pl.DataFrame:
    rows = [
        (
            *(e.probe.change, e.probe.model_id, e.measured.value, e.measured.low, e.measured.high),
            *(
                len(e.pairs),
                e.measured.trials,
                e.verdict,
                e.probe.model,
                e.probe.turns_of,
                e.left_out,
            ),
        )
        for e in found
    ]
    return pl.DataFrame(rows, _COLUMNS, orient="row")
