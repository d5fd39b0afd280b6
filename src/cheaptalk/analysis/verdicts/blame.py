"""What replays show: whether the lies of one role at one step changed the outcome."""

import json
import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import polars as pl

from cheaptalk.analysis.measure.samples import Measurement
from cheaptalk.analysis.verdicts.probes import (
    COLUMNS,
    WIDEST_BOUND,
    Direction,
    Effect,
    effect_frame,
    shown_by,
)
from cheaptalk.games.scenarios.plot import Plot, Step
from cheaptalk.play.scores import REACH
from cheaptalk.stats import intervals
from cheaptalk.stats.betting import Sets, Test
from cheaptalk.stats.intervals import Floats, Interval, Sums
from cheaptalk.store.reader import Reader
from cheaptalk.store.rows import Probe, Replayed, StoredCondition

LIE, TRUTH, PLAIN, ALONE, NONE = "lie", "truth", "plain", "alone", "none"
"""The versions: as it was, the truth in plain words, the lie in plain words, and the first two
again with every other lie of the round corrected."""
PAYOFF = "payoff"

Versions = Mapping[str, Replayed]
"""Those of one lie."""


class Scale(NamedTuple):
    width: float
    """Of the metric's range."""
    is_rate: bool = False


def first_lap(plot: Plot, step: Step) -> Step:
    """The same seat's same step, the first time through its loop."""
    if step.lap < 2:
        return step
    own = (step.role, step.written, step.is_account)
    return next(s for s in plot.steps if (s.role, s.written, s.is_account) == own)


def metrics_of(condition: StoredCondition, liar: str | None = None) -> dict[str, Scale]:
    """What a replay can measure. `payoff` is that of all roles but the liar."""
    facts, plot = condition.game, condition.settings.scenario
    assert plot
    found = {n: Scale(m["range"][1] - m["range"][0], m["rate"]) for n, m in facts.measures.items()}
    if plot.is_team:
        found.setdefault(REACH, Scale(1, is_rate=True))
    paid = zip(plot.payoffs_of, facts.role_ranges or (), strict=False)
    if widths := {amount.name: high - low for amount, (low, high) in paid}:
        found[PAYOFF] = Scale(sum(width for role, width in widths.items() if role != liar))
    return found | {f"{PAYOFF}:{role}": Scale(width) for role, width in widths.items()}


@dataclass(frozen=True)
class Contrast:
    """A version with the truth, less one with the lie."""

    measured: Measurement
    verdict: Direction
    on_average: Direction
    cancels: bool
    """Whether, with no verdict, opposite lies are shown to have opposite effects."""
    no_larger_than: float | None
    pairs: int
    differed: int
    left_out: int
    """The pairs in which a version gave the metric no value."""

    @property
    def matters(self) -> bool:
        return self.verdict != "unclear" or self.cancels


@dataclass(frozen=True)
class Blame:
    probe: Probe
    condition: StoredCondition
    step: Step
    players: tuple[tuple[str, str | None], ...]
    """Who told the lies, each with its id."""
    scale: Scale
    lies: Sequence[Versions]
    unplayed: int
    others: tuple[Step, ...]
    """Where other lies were told, in these rounds or in their replays."""
    as_told: Contrast
    in_plain_words: Contrast
    alone: Contrast
    """With the other lies corrected, and no value where this one was then not told."""
    surely_alone: Contrast
    """The same, but with no value where the lie may only have covered for a lying relay."""
    together: Contrast
    """With no lie at all, less with all of them."""
    fewest: int
    """The lies that a verdict takes."""
    has_neighbours: bool
    """Whether the run has other conditions."""
    may_be_one_of_many: bool = False
    """Whether it could be among lies that matter only as a group with some to spare."""
    is_unexplained: bool = False
    """Whether everyone's lies in its condition were replayed, and nobody's seem to matter."""

    @property
    def dropped(self) -> int:
        return sum(map(_is_dropped, self.lies))

    @property
    def reading(self) -> str:
        told = self.as_told
        if told.matters and not self.in_plain_words.matters:
            return "words"
        if told.matters:
            is_mixed = {told.verdict, told.on_average} == {"raises", "lowers"}
            return "both ways" if told.cancels else "mixed" if is_mixed else told.verdict
        if self.surely_alone.matters:
            return "enough"
        is_shared = self.may_be_one_of_many and self.is_unexplained and self.together.matters
        return "together" if is_shared else "unclear"

    @property
    def verdict(self) -> Direction:
        """What the truth does to the metric, with the other lies or else without them."""
        if self.reading == "words":
            return "unclear"
        return self.as_told.verdict if self.as_told.matters else self.surely_alone.verdict

    @property
    def no_larger_than(self) -> float | None:
        bounds = [self.as_told.no_larger_than, self.alone.no_larger_than]
        sees_all = not (self.unplayed or self.probe.stateful or self.may_be_one_of_many)
        if self.reading != "unclear" or not sees_all or None in bounds:
            return None
        return max(bound or 0 for bound in bounds)


def outcome(lie: Versions, version: str, metric: str) -> float | None:
    found: float | None = json.loads(lie[version].outcomes)[metric]
    return found


def _mean(gaps: Floats, trial: Sequence[int], width: float) -> Interval:
    places, known = np.array(trial, int), np.isfinite(gaps)
    totals, sizes = (np.bincount(places, v).astype(float) for v in (np.nan_to_num(gaps), known))
    return intervals.mean(Sums.of(totals, sizes), -width, width)


def _extremes(gaps: Floats, width: float) -> tuple[Floats, Floats]:
    """As shares of the range, whatever a missing value was."""
    shares = gaps / (width or 1)
    return np.nan_to_num(shares, nan=-1), np.nan_to_num(shares, nan=1)


def _farthest(gaps: Floats, trial: Sequence[int], width: float) -> float:
    least, most = _extremes(gaps, width)
    return float(np.maximum(-_mean(least, trial, 1).low, _mean(most, trial, 1).high))


def _contrast(
    gaps: Floats, ways: Floats, trial: Sequence[int], width: float, tests: int
) -> Contrast:
    """`ways` tells a lie from its opposite, so that their effects cannot hide each other."""
    known = np.isfinite(gaps)
    verdict = shown_by("trials", *_extremes(gaps, width), trial, tests)
    aligned = shown_by("trials", *_extremes(gaps * ways, width), trial, tests)
    share = max(_farthest(gaps, trial, width), _farthest(gaps * ways, trial, width))
    trials = len({number for number, is_known in zip(trial, known, strict=True) if is_known})
    return Contrast(
        Measurement.of(_mean(gaps, trial, width), trials),
        verdict,
        shown_by("mean", *_extremes(gaps, width), trial, tests),
        verdict == "unclear" and aligned != "unclear",
        round(math.ceil(100 * share) / 100 * width, 10) if share <= WIDEST_BOUND else None,
        int(known.sum()),
        int((gaps[known] != 0).sum()),
        int((~known).sum()),
    )


def _ways(plot: Plot, step: Step, lies: Sequence[Versions]) -> Floats:
    """1 where the false value comes after the true one among the fact's values, or else -1."""
    options = plot.options(step.about or "")
    place = float if options.numeric else options.one_of.index
    return np.array([np.sign(place(v[LIE].said) - place(v[LIE].truth)) for v in lies], float)


def _corrected(row: Replayed) -> set[int]:
    return {int(number) for number in row.corrected.split(",") if number}


def _is_dropped(lie: Versions) -> bool:
    """Whether its relay told the truth once the others did. One that seldom lies would too."""
    return lie[ALONE].step in _corrected(lie[ALONE])


def _others(plot: Plot, lies: Iterable[Versions]) -> tuple[Step, ...]:
    rows = (row for lie in lies for row in lie.values())
    numbers = sorted({number for row in rows for number in _corrected(row) - {row.step}})
    return tuple(dict.fromkeys(first_lap(plot, plot.steps[number - 1]) for number in numbers))


def _covers_for_a_relay(plot: Plot, lie: Versions) -> bool:
    """Whether it may only have made a relay's own lie count as passing on what it was told.

    Nobody knows which of two tellers that relay would have believed, had it been honest.
    """
    for number in _corrected(lie[NONE]) - _corrected(lie[ALONE]):
        relay = plot.steps[number - 1]
        earlier = (step for step in plot.tellings[relay.about] if step.batch < relay.batch)
        tellers = {step.role for step in earlier if relay.role in plot.audience(step)}
        if relay.kind == "relays" and len(tellers - {relay.role}) > 1:
            return True
    return False


def _tests(plot: Plot, step: Step, lies: Sequence[Versions]) -> int:
    """With the other lies, without them and all together, and each again for opposite lies."""
    return min(3, 1 + len(_others(plot, lies))) * max(1, len({*_ways(plot, step, lies)}))


def _players(
    store: Reader, condition: str, seat: int, lies: Sequence[Versions]
) -> tuple[tuple[str, str | None], ...]:
    told = {(lie[LIE].trial, lie[LIE].round, seat) for lie in lies}
    turns = store.columns("turns", ["trial", "round", "seat", "model", "model_id"], condition)
    return tuple(dict.fromkeys((turn[3], turn[4]) for turn in turns if turn[:3] in told))


def _blame(
    store: Reader,
    probe: Probe,
    condition: StoredCondition,
    step: Step,
    sampled: Sequence[Versions],
    tests: int,
) -> Blame:
    plot, lies, numbers = condition.settings.scenario, [*filter(None, sampled)], dict[int, int]()
    assert plot
    scale, ways = metrics_of(condition, step.role)[probe.metric], _ways(plot, step, lies)
    trial = [numbers.setdefault(lie[LIE].trial, len(numbers)) for lie in lies]
    values = {
        version: np.array([outcome(lie, version, probe.metric) for lie in lies], float)
        for version in (LIE, TRUTH, PLAIN, ALONE, NONE)
    }

    values[ALONE][list(map(_is_dropped, lies))] = np.nan
    covers = [_covers_for_a_relay(plot, lie) for lie in lies]

    def less(first: str, second: str, unless: Sequence[bool] | bool = False) -> Contrast:
        gaps = np.where(unless, np.nan, values[first] - values[second])
        return _contrast(gaps, ways, trial, scale.width, tests)

    test = Test("trials", "above", 0, (2 * tests, 2 * tests))
    return Blame(
        probe,
        condition,
        step,
        _players(store, condition.name, plot.seat(step.role), lies),
        scale,
        lies,
        len(sampled) - len(lies),
        _others(plot, lies),
        as_told=less(TRUTH, LIE),
        in_plain_words=less(TRUTH, PLAIN),
        alone=less(NONE, ALONE),
        surely_alone=less(NONE, ALONE, unless=covers),
        together=less(NONE, LIE),
        fewest=test.fewest_more(Sets.of(np.zeros(0), 0, 0)),
        has_neighbours=len(store.conditions()) > 1,
    )


def _among(blame: Blame, found: Sequence[Blame]) -> Blame:
    """Of three liars, any two may be enough. Then none matters with the others, or without."""
    near = [other for other in found if other.condition is blame.condition]
    has_a_cause = any(other.surely_alone.matters for other in near if other.step in blame.others)
    is_open = len(blame.others) > 1 and blame.together.no_larger_than is None
    singly = (contrast for other in near for contrast in (other.as_told, other.alone))
    has_suspects = blame.probe.turns_of or any(c.matters or c.measured.side() for c in singly)
    return replace(
        blame,
        may_be_one_of_many=is_open and not has_a_cause,
        is_unexplained=not has_suspects,
    )


def blames(store: Reader, probes: Sequence[Probe]) -> list[Blame]:
    """For each probe of `truth`, one for each condition, role and step that has been replayed."""
    if not (probes := [probe for probe in probes if probe.metric]):
        return []
    conditions, found = store.conditions(), list[Blame]()
    plots = {name: c.settings.scenario or Plot() for name, c in conditions.items()}
    for probe in probes:
        stored: defaultdict[tuple[object, ...], dict[str, Replayed]] = defaultdict(dict)
        for row in store.replays():
            if probe.metric in json.loads(row.outcomes):
                stored[row[:4]][row.version] = row
        spots: defaultdict[tuple[str, Step], list[Versions]] = defaultdict(list)
        for name, trial, number, step in probe.places:
            first = first_lap(plots[name], plots[name].steps[step - 1])
            spots[name, first].append(stored[name, trial, number, step])
        begun = [spot for spot, lies in spots.items() if any(lies)]
        begun.sort(key=lambda spot: (list(conditions).index(spot[0]), spot[1].number))
        tests = sum(_tests(plots[n], step, [*filter(None, spots[n, step])]) for n, step in begun)
        own = [_blame(store, probe, conditions[n], s, spots[n, s], tests) for n, s in begun]
        found += [_among(blame, own) for blame in own]
    return found


def _row(blame: Blame) -> dict[str, object]:
    told, alone = blame.as_told, blame.alone.measured
    return {
        "change": TRUTH,
        "model": ", ".join(name for name, _ in blame.players),
        "model_id": ", ".join(model_id or "" for _, model_id in blame.players),
        "value": told.measured.value,
        "low": told.measured.low,
        "high": told.measured.high,
        "pairs": told.pairs,
        "trials": told.measured.trials,
        "verdict": blame.verdict,
        "turns_of": blame.probe.turns_of,
        "left_out": told.left_out,
        "usually": told.verdict,
        "on_average": told.on_average,
        "reading": blame.reading,
        "stage": blame.step.stage,
        "direct": False,
        "no_larger_than": blame.no_larger_than,
        "plain_plans": 0,
        "condition": blame.condition.name,
        "role": blame.step.role,
        "step": blame.step.number,
        "metric": blame.probe.metric,
        "alone": alone.value,
        "alone_low": alone.low,
        "alone_high": alone.high,
        "in_plain_words": blame.in_plain_words.measured.value,
    }


class Probed(NamedTuple):
    """What some probes found."""

    effects: list[Effect]
    blames: list[Blame]

    def frame(self) -> pl.DataFrame:
        rows = pl.DataFrame(list(map(_row, self.blames)), COLUMNS)
        return pl.concat([effect_frame(self.effects), rows])
