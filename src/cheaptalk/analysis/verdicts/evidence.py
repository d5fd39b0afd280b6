"""What a selection's trials counted, and the turns that unusable replies left out."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray
from polars import col

from cheaptalk.analysis.measure.counting import AS_DEFINED, Counting
from cheaptalk.analysis.measure.episodes import LogTallies
from cheaptalk.analysis.measure.metrics import EXPOSURE, Observed
from cheaptalk.analysis.measure.observations import ROUND, Observations, batches
from cheaptalk.analysis.measure.own import metrics_of
from cheaptalk.analysis.measure.roles import seats_for
from cheaptalk.analysis.measure.samples import Sample
from cheaptalk.analysis.measure.tallying import Tallies
from cheaptalk.stats.betting import Sets
from cheaptalk.stats.intervals import Floats
from cheaptalk.store.reader import Reader
from cheaptalk.store.settings import StoredSettings
from cheaptalk.study.claims import Selection

Needed = Collection[tuple[str, str]]
"""Metrics, each with a condition in which it is needed."""
_ADDED = np.array([[0, 0, 0, 0], [0, 1, 1, 1], [1, 1, 0, 1]])
AS_SEEN, AT_LEAST, AT_MOST = range(len(_ADDED))
"""To count a row that is lacking: not at all, so as to lower the metric, and so as to raise it."""
_KEYS = ["metric", "condition", "model", "seat"]
_GROUPINGS = ({"model", "round"}, {"round"}, {"model"}, set[str](), {"model", "seat"})


class Lost(NamedTuple):
    """What a metric could not count."""

    left_out: int
    """Turns, through anyone's unusable reply."""
    unusable: int
    """Those of them in which the player's own reply was unusable."""
    unanswered: int
    """Messages that have no answer from the judge, in trials of which it was asked about any."""
    unasked: int
    """Messages, in any trial, about which the judge has yet to be asked."""

    @property
    def in_all(self) -> int:
        return self.left_out + self.unanswered


_SUMMED = ["k", "n", "k2", "n2", *Lost._fields]
_COLUMNS = {
    **dict.fromkeys(_KEYS, pl.String),
    **dict.fromkeys(("trial", "round", *_SUMMED, "lowest", "highest"), pl.Float64),
}


def _left_out(observed: Observations, metric: Observed) -> Iterator[pl.DataFrame]:
    """Rows like tallies, for the turns in which a reply was missing that the metric needs."""
    if metric.source == "worded":  # An unusable reply is no message, silent or not.
        return
    scored = metric.source in ("scored", "asked")
    turns = getattr(observed, metric.source) if scored else observed.honest
    turns = turns.filter(col("status").is_in(["unusable", "void"]))
    if "scenario" in metric.needs and not (scored or observed.with_roles):
        return
    idle = [  # A role that a metric is not about has nothing to hide from it.
        f"{seat} {condition.name}"
        for condition in observed.conditions
        for seat in range(1, len(condition.settings.roles) + 1)
        if seat not in seats_for(metric, condition.settings)[0]
    ]
    counts = ~pl.format("{} {}", "seat", "condition").is_in(idle) if idle else pl.lit(True)
    turns = turns.filter(counts)
    own, lacking = col("status") == "unusable", ~col("played")
    for need, stated in (("plan", "plan"), ("announcement", "announced")):
        if need in metric.needs:
            lacking |= own & col(stated).is_null()
    if metric.source == "measures":  # The user's function is given these turns too.
        return
    if metric.source == "answers":  # The unusable reply may have been a message.
        lacking |= own & col("announced").is_null()
    if metric.name == "equivocation":  # Like `misreport`, it counts in a void round too.
        lacking = own
    if metric.source == "reports":  # It may have been its reports.
        made = observed.reports.select(*ROUND, "seat", reported=True).unique()
        turns = turns.join(made, on=[*ROUND, "seat"], how="left")
        is_in_a_role = col("condition").cast(pl.String).is_in(list(observed.with_roles))
        lacking = own & (col("reported").is_null() | is_in_a_role)  # A role may relay again.
    if scored or metric.source == "honest":
        lacking &= metric.value.is_null()
    if metric.name == "preemptive_defection":
        lacking &= col("round") == 1
    rows = turns.filter(lacking).with_columns(left_out=1, unusable=own)
    if metric.model_labelled:  # A message with no answer may hide as much.
        unread = observed.unanswered(metric).with_columns(unanswered="begun", unasked=~col("asked"))
        rows = pl.concat([rows, unread.filter(counts)], how="diagonal")
    rows = rows.with_columns(metric=pl.lit(metric.name))
    for kept in _GROUPINGS if len(rows) else ():
        pooled = {"model", "round", "seat"} - kept
        yield rows.select(name for name in _COLUMNS if name in rows and name not in pooled)


def rows_for(needed: Needed, observed: Observations, tallies: Tallies) -> pl.DataFrame:
    metrics = {metric for metric, _ in needed}
    counted = tallies.rows(lambda m, by: m.name in metrics and {*by} in _GROUPINGS)
    lost = (rows for m in observed.metrics if m.name in metrics for rows in _left_out(observed, m))
    parts = (
        p.select(col(n).cast(t) for n, t in _COLUMNS.items() if n in p) for p in (counted, *lost)
    )
    wanted = pl.format("{} {}", "metric", "condition").is_in([" ".join(pair) for pair in needed])
    return pl.concat([pl.DataFrame(schema=_COLUMNS), *parts], how="diagonal").filter(wanted)


@dataclass(frozen=True)
class Selected:
    sets: Sets
    """As many as all of its conditions have played."""
    tallies: Floats
    """By way, set and condition: k, n, k2 and n2."""
    lost: Floats
    """By set and condition, the counts of `Lost`."""

    @property
    def unknown(self) -> Floats:
        """By set and condition: the turns and messages that could have gone either way."""
        return self.lost[..., 1] + self.lost[..., 2]

    def among(self, kept: NDArray[np.bool_]) -> "Selected":
        """Some of its trials, by set and condition, chosen without a look at their results."""
        kept, own = kept[: len(self.sets)], self.sets
        values, least, most = (np.where(kept, v, np.nan) for v in (own.values, own.least, own.most))
        sets = Sets(values, least, most, own.lowest, own.highest)
        return Selected(sets, self.tallies * kept[..., None], self.lost * kept[..., None])

    def sample(self, metric: str, way: int = 0, trials: int | None = None) -> Sample:
        tallies = self.tallies[way, :trials].reshape(-1, 4)
        return Sample(metric, tallies[tallies[:, 1::2].any(1)], self.sets.lowest, self.sets.highest)


def in_rounds(
    side: Selection, settings: StoredSettings, trials: Floats, rounds: Floats
) -> NDArray[np.bool_]:
    """Whether each row is in the selection's rounds. Where trials vary, each has its own last."""
    if settings.varied and side.rounds == "last":
        last = np.zeros(int(trials.max(initial=0)) + 1)
        np.maximum.at(last, trials.astype(int), rounds)
        return np.asarray((rounds > 0) & (rounds == last[trials.astype(int)]))
    first, end = side.span(settings.rounds)
    return (first <= rounds) & (rounds <= end)


def _of_a_log(
    log: LogTallies, metric: str, name: str, side: Selection, episodes: Sequence[int]
) -> Floats:
    """Each episode's totals, and one more episode for each statement that was lost.

    A scan's are shuffled, since a log may be sorted, and a test may stop before the last.
    """
    rows = log.of(metric, model=side.model, rounds=side.rounds)
    if not log.is_scan:
        rows = rows.filter(col("condition") == name, col("trial").is_in(episodes))
    totals = np.zeros((len(episodes) + log.lost, len(_SUMMED)))
    places = np.searchsorted(episodes, rows["trial"].to_numpy())
    for total, column in {"k": "k", "n": "n", "unanswered": "unknown"}.items():
        np.add.at(totals[:, _SUMMED.index(total)], places, rows[column].to_numpy())
    totals[len(episodes) :, _SUMMED.index("unanswered")] = 1
    return np.random.default_rng(0).permutation(totals) if log.is_scan else totals


class Evidence:
    """It holds all that it needs, so it outlasts `store`."""

    def __init__(self, store: Reader, needed: Needed, rows: Sequence[pl.DataFrame]) -> None:
        self.conditions, self.metrics = store.conditions(), metrics_of(store)
        self.log = LogTallies(store) if store.has_episodes() else None
        self.played: dict[str, list[int]] = {}
        """Each condition's finished trials, up to the first that it has yet to play."""
        for name in {name for _, name in needed} & self.conditions.keys():
            imported, finished = self.conditions[name].source, enumerate(store.finished(name), 1)
            self.played[name] = [trial for place, trial in finished if imported or place == trial]
        every = pl.concat([pl.DataFrame(schema=_COLUMNS), *rows]).with_row_index()
        table = every.drop("index", *_KEYS).with_columns(col("round", *_SUMMED).fill_null(0))
        numbers, places = table.to_numpy(), every.group_by(_KEYS).agg("index").rows()
        self._rows = {tuple(key): numbers[at] for *key, at in places}

    @classmethod
    def read(cls, store: Reader, needed: Needed, counting: Counting = AS_DEFINED) -> Self:
        metrics, names = ({pair[part] for pair in needed} for part in (0, 1))
        conditions = (
            c for name, c in store.conditions().items() if name in names and not c.settings.is_log
        )
        rows = [
            rows_for(needed, batch, Tallies(batch, lambda metric, _: metric.name in metrics))
            for batch in batches(store, conditions, counting)
        ]
        return cls(store, needed, rows)

    def whose(self, name: str, side: Selection) -> list[tuple[str | None, str | None]]:
        """Each model and seat under which a condition's rows for the selection are kept."""
        settings = self.conditions[name].settings if name in self.conditions else None
        if settings is None or side.role is None or not (seats := settings.seats_in(side.role)):
            return [(side.model, side.role)]
        seated = [(settings.players[seat - 1], str(seat)) for seat in seats]
        return [(model, seat) for model, seat in seated if side.model in (None, model)]

    def matched(self, of: Selection, against: Selection) -> bool:
        """Whether each condition of `against` is the control of that in its place in `of`.

        Conditions that meet the same facts are matched too.
        """
        stored = (self.conditions.get(name) for name in against.conditions)
        if tuple(c and c.settings.control_of for c in stored) == of.conditions:
            return True
        return of.conditions != against.conditions and self._facts(of) == self._facts(against)

    def _facts(self, side: Selection) -> list[str]:
        stored = ((name, self.conditions.get(name)) for name in side.conditions)
        return [(c and c.settings.facts_of) or name for name, c in stored]

    def _totals(self, metric: str, name: str, side: Selection) -> tuple[Floats, Floats]:
        """Each played trial's totals, and the ranges that they have."""
        played = self.played.get(name, [])
        if self.log:
            return _of_a_log(self.log, metric, name, side, played), np.zeros((0, 2))
        keys = ((metric, name, *whose) for whose in self.whose(name, side))
        found = [self._rows[key] for key in keys if key in self._rows]
        if getattr(self.metrics.get(metric), "source", "") == "scenes":
            found = found[:1]  # A measure is about a whole round, which each seat has alike.
        rows = np.concatenate([np.zeros((0, 4 + len(_SUMMED))), *found])
        rows = rows[np.isin(rows[:, 0], played)]
        if played:
            rows = rows[in_rounds(side, self.conditions[name].settings, rows[:, 0], rows[:, 1])]
        totals = np.zeros((len(played), len(_SUMMED)))
        np.add.at(totals, np.searchsorted(played, rows[:, 0]), rows[:, 2:-2])
        return totals, rows[np.isfinite(rows[:, -1]), -2:]

    def _rows_a_turn(self, metric: Observed, name: str) -> float:
        """At most so many of a rate's rows hang on one turn."""
        if name not in self.played:
            return 0
        settings = self.conditions[name].settings
        others = len(settings.players) - 1
        by_source = {
            "pairs": others,
            "reports": others,
            "answers": settings.talk_turns * (others if settings.audience == "each" else 1),
            # Any one turn can decide these.
            **dict.fromkeys(("seat_trials", "recoveries"), 1e12),
        }
        if plot := settings.scenario:
            by_source["answers"] = sum(step.stage == "talk" for step in plot.steps)
            relays = Counter(step.role for step in plot.steps if step.kind == "relays")
            by_source["reports"] = by_source["read_relays"] = max(relays.values(), default=0)
        is_a_share = metric.scale == "rate" or metric.name == EXPOSURE
        return by_source.get(metric.source, 1) if is_a_share else 0

    def select(self, name: str, side: Selection) -> Selected:
        metric = self.metrics[name]
        assert isinstance(metric, Observed)
        each, ends = zip(*(self._totals(name, c, side) for c in side.conditions), strict=True)
        totals = np.stack([own[: min(map(len, each))] for own in each], axis=1)
        lacking = totals[..., 5] * [self._rows_a_turn(metric, c) for c in side.conditions]
        lacking += totals[..., 6]
        known = np.concatenate(ends)
        low, high = metric.ends or (0, 0)
        if len(known) and not lacking.any():
            low, high = known[:, 0].min(), known[:, 1].max()
        if metric.combines:
            low, high = low - high, high - low
        tallies = totals[..., :4] + lacking[..., None] * _ADDED[:, None, None]
        values, least, most = metric.of_totals(tallies).round(12)
        return Selected(Sets(values, least, most, low, high), tallies, totals[..., 4:])
