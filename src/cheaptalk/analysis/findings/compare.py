"""The difference between two sets of conditions, two runs or two models, metric by metric."""

import logging
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from statistics import fmean

import numpy as np
import polars as pl
from polars import col

from cheaptalk.analysis.design.seats import unlike_seats
from cheaptalk.analysis.findings.outcomes import Series
from cheaptalk.analysis.measure.counting import Counting
from cheaptalk.analysis.measure.labels import archetype_tallies
from cheaptalk.analysis.measure.metrics import NAMES, is_of_honest_seats, marked
from cheaptalk.analysis.measure.observations import TRIAL
from cheaptalk.analysis.measure.own import difference
from cheaptalk.analysis.measure.same_seats import same_seats, tables, tallied_again
from cheaptalk.analysis.measure.samples import Comparison, Measurement, Sample, Samples, adjusted
from cheaptalk.analysis.measure.tallies import WHOLE_TRIAL
from cheaptalk.analysis.results import Results
from cheaptalk.errors import InputError
from cheaptalk.names import counted, listed
from cheaptalk.stats import intervals
from cheaptalk.stats.permutation import sign_flip_p
from cheaptalk.store.reader import read_run
from cheaptalk.store.rows import Json

log = logging.getLogger("cheaptalk")
_COLUMNS = {
    **dict.fromkeys(("metric", "model", "model_id"), pl.String),
    **dict.fromkeys(("a", "b", "difference", "low", "high", "p"), pl.Float64),
    **dict.fromkeys(("trials_a", "trials_b"), pl.Int64),
    "p_adjusted": pl.Float64,
    "source": pl.String,
    **dict.fromkeys(("game_a", "game_b", "model_id_b"), pl.String),
    **dict.fromkeys(("conditions_a", "conditions_b", "seats_a", "seats_b"), pl.Int64),
    "paired": pl.Boolean,
    "is_rate": pl.Boolean,
    "seats_matched": pl.Boolean,
    "unlike_seats": pl.String,
}
_OF_THE_TABLE = ("group_cooperation", "efficiency", "payoff_gap", "payoff_gap_slope")
"""For two models at one table, these are the same or say again what `payoff` does."""


@dataclass(frozen=True)
class Side:
    """Some conditions of a run and, if models are compared, one model in them."""

    results: Results
    conditions: Sequence[str]
    model: str | None = None
    matched: Samples | None = None
    """Without the seats that the other side's adversaries took, if the sides differ in those."""

    def is_matched_in(self, metric: str) -> bool:
        return self.matched is not None and is_of_honest_seats(self.results.metrics[metric])

    def sample(self, metric: str, conditions: Sequence[str], model: str | None) -> Sample:
        samples = self.matched if self.is_matched_in(metric) else None
        return (samples or self.results.samples).get(metric, conditions, model or self.model)

    def roles(self, name: str, model: str | None = None) -> tuple[str, ...]:
        """Those that the model plays in a condition, if that is a scenario."""
        settings = self.results.conditions[name].settings
        cast = zip(settings.roles, settings.players, strict=False)
        return tuple(role for role, player in cast if player == (model or self.model))

    def by_game(self) -> dict[Hashable, "Side"]:
        """A model in another role plays another game."""
        names: dict[Hashable, list[str]] = {}
        for name in self.conditions:
            game = self.results.design.factors[name]["game"], self.roles(name)
            names.setdefault(game, []).append(name)
        return {game: replace(self, conditions=own) for game, own in names.items()}

    @property
    def game(self) -> str:
        game, roles = (
            self.results.design.said(self.conditions[0], "game"),
            self.roles(self.conditions[0]),
        )
        return f"{game}, as {listed(roles)}" if roles else game

    def model_id(self, model: str | None) -> str | None:
        ids = (self.results.model_ids.get((name, model or "")) for name in self.conditions)
        return ", ".join(dict.fromkeys(filter(None, ids))) or None


def leave_out(names: Iterable[str], why: str) -> None:
    if left := list(dict.fromkeys(names)):
        first = ", ".join(left[:5]) + (", ..." if len(left) > 5 else "")
        log.warning(f"Left out {counted(len(left), 'condition')} {why}: {first}")


def _games(a: Side, b: Side) -> list[tuple[Side, Side]]:
    """The two sides game by game, since payoffs of different games cannot be averaged."""
    ours, theirs = a.by_game(), b.by_game()
    same_roles = a.roles(a.conditions[0]) == b.roles(b.conditions[0])
    if len(ours) == len(theirs) == 1 and same_roles:
        return [(a, b)]
    if not (shared := [game for game in ours if game in theirs]):
        raise InputError(
            "the two sides have no game in common: choose one game for each"
            if same_roles
            else "the two models never play the same role, and different roles cannot be compared"
        )
    alone = (side for game, side in (ours | theirs).items() if game not in shared)
    leave_out((name for side in alone for name in side.conditions), "whose game is on one side")
    return [(ours[game], theirs[game]) for game in shared]


def _comparable(a: Side, b: Side) -> list[str]:
    """The user's own metrics that mean the same on both sides."""
    ours, theirs = a.results.own, b.results.own
    return [name for name in ours if name in theirs and not difference(ours[name], theirs[name])]


def _metrics(a: Side, b: Side) -> list[str]:
    own = {*a.results.own, *b.results.own}
    return [*(name for name in NAMES if name not in own), *_comparable(a, b)]


def _unlike_seats(a: Side, b: Side) -> str | None:
    if a.model is None or b.model is None:
        return None
    ours, theirs = (
        a.results.seats([a.model], a.conditions),
        b.results.seats([b.model], b.conditions),
    )
    return unlike_seats("A", ours, "B", theirs)


def _described(a: Side, b: Side, model: str | None = None) -> Json:
    return {
        "seats_matched": False,
        "unlike_seats": _unlike_seats(a, b),
        "model": model,
        "model_id": a.model_id(model or a.model),
        "model_id_b": b.model_id(model or b.model),
        "game_a": a.game,
        "game_b": b.game,
        "conditions_a": len(a.conditions),
        "conditions_b": len(b.conditions),
    }


def _meet_the_same_facts(a: Side, b: Side) -> bool:
    if a.results is not b.results or len(a.conditions) != 1 or len(b.conditions) != 1:
        return False
    names = {*a.conditions, *b.conditions}
    facts = {a.results.conditions[name].settings.facts_of or name for name in names}
    return len(names) == 2 and len(facts) == 1


def _within_trials(a: Side, b: Side, first: Sample, second: Sample) -> Comparison | None:
    """Trials that met the same facts are not independent. None unless each has its partner."""
    if not _meet_the_same_facts(a, b):
        return None
    progress = a.results.analysis.conditions
    finished = progress.filter(col("condition").is_in([*a.conditions, *b.conditions]))["finished"]
    if {*finished, len(second)} != {len(first)}:
        return None
    ours, theirs = (
        Series(dict(enumerate(side.of_totals(side.tallies))), side.lowest, side.highest)
        for side in (first, second)
    )
    ends = min(first.lowest, second.lowest), max(first.highest, second.highest)
    both = np.column_stack([first.tallies[:, :2], second.tallies[:, :2]])
    measured = Measurement.of(intervals.paired(both, *ends), len(first))
    return Comparison(measured=measured, p=sign_flip_p(ours.less(theirs).sample(), 0))


def _apart(a: Side, b: Side, model: str | None, *, by_name: bool) -> Iterator[Json]:
    """From separate trials: pooled, or averaged over the conditions of the same name."""
    shared = [[name] for name in a.conditions if name in b.conditions]
    strata = [(n, n) for n in shared] if by_name else [(list(a.conditions), list(b.conditions))]
    for metric in _metrics(a, b):
        pairs, values = [], []
        for ours, theirs in strata:
            first, second = a.sample(metric, ours, model), b.sample(metric, theirs, model)
            x, y = first.measure().value, second.measure().value
            if x is not None and y is not None:
                pairs.append((first, second))
                values.append((x, y))
        if pairs:
            within = _within_trials(a, b, *pairs[0])
            yield _described(a, b, model) | {
                "metric": metric,
                "a": fmean(x for x, _ in values),
                "b": fmean(y for _, y in values),
                "test": within or Comparison.between(pairs),
                "trials_a": sum(len(first) for first, _ in pairs),
                "trials_b": sum(len(second) for _, second in pairs),
                "paired": False,
                "seats_matched": a.is_matched_in(metric),
            }


def _each_trial(side: Side) -> pl.DataFrame:
    own = col("condition").is_in(side.conditions)
    return side.results.tallies.filter(WHOLE_TRIAL, own, model=side.model)


def _together(a: Side, b: Side) -> Iterator[Json]:
    """From the difference within each trial in which both models have something to count."""
    both = _each_trial(a).join(_each_trial(b), on=["metric", *TRIAL], suffix="_b").sort(TRIAL)
    for metric in _metrics(a, b):
        rows = both.filter(metric=metric)
        parts = (rows.select(f"{n}{end}" for n in ("k", "n", "k2", "n2")) for end in ("", "_b"))
        x, y = (a.results.metrics[metric].of_totals(part.to_numpy()) for part in parts)
        if metric in _OF_THE_TABLE or not (known := np.isfinite(x - y)).any():
            continue
        x, y, spans = x[known], y[known], (rows["highest"] - rows["lowest"]).to_numpy()[known]
        span = spans.max() * (2 if a.results.metrics[metric].combines else 1)
        tallies = np.column_stack([x - y, np.ones(len(x)), np.zeros((len(x), 2))])
        # Whatever is measured, a difference within trials is tallied as a gap is.
        gaps = Sample("payoff_gap", tallies, -span, span)
        yield _described(a, b) | {
            "metric": metric,
            "a": x.mean(),
            "b": y.mean(),
            "test": Comparison(measured=gaps.measure(), p=sign_flip_p(gaps, 0)),
            "trials_a": len(gaps),
            "trials_b": len(gaps),
            "paired": True,
        }


def _table(rows: Sequence[Json], a: Side, b: Side) -> pl.DataFrame:
    if unlike := sorted({*a.results.own, *b.results.own} - {*_comparable(a, b)}):
        log.warning(f"Left out {', '.join(unlike)}, which the two runs do not define alike.")
    runs = {"the log": a} if a.results is b.results else {"A": a, "B": b}
    for name, side in runs.items():
        if many := side.results.unknown:
            log.warning(
                f"Up to {counted(many, 'more statement')} in {name} could be untrue. They were not "
                "read or checked, so no rate here counts them."
            )
    for row, test in zip(rows, adjusted([row.pop("test") for row in rows]), strict=True):
        row.update(asdict(test.measured), p=test.p, p_adjusted=test.p_adjusted)
        row.update(difference=test.measured.value, is_rate=a.results.metrics[row["metric"]].counts)
    read_in_b = {name: m for name, m in b.results.metrics.items() if m.model_labelled}
    return marked(pl.DataFrame(rows, _COLUMNS), a.results.metrics | read_in_b)


def _of_the_same_seats(a: Side, b: Side) -> tuple[Side, Side]:
    """The sides, tallied again if their adversaries took different seats."""
    stored = [[side.results.conditions[name] for name in side.conditions] for side in (a, b)]
    if not any(condition.settings.adversaries.count for side in stored for condition in side):
        return a, b
    with read_run(a.results.folder) as ours, read_run(b.results.folder) as theirs:
        stores = (ours, ours if a.results is b.results else theirs)
        asides = same_seats(*map(tables, stores, stored))
        if not any(asides):
            return a, b
        matched = []
        for side, store, conditions, aside in zip((a, b), stores, stored, asides, strict=True):
            tallies = tallied_again(store, conditions, Counting(aside), side.results.metrics)
            labels = side.results.analysis.labels.filter(label="archetype")
            samples = Samples(pl.concat([tallies, archetype_tallies(tallies, labels)]))
            if not len(samples.get("unusable", side.conditions)):
                log.warning(
                    "Every seat was taken by an adversary in one of these conditions, so no seat "
                    "is left to compare. Choose fewer conditions."
                )
            matched.append(replace(side, matched=samples))
    return matched[0], matched[1]


def compare_conditions(a: Side, b: Side, *, by_name: bool = False) -> pl.DataFrame:
    """`a` less `b`: pooled, and for each model in both, unless it is alone in both."""
    rows: list[Json] = []
    for game in _games(a, b):
        ours, theirs = _of_the_same_seats(*game)
        in_a, in_b = (set(side.results.models(side.conditions)) for side in (ours, theirs))
        shared = sorted(in_a & in_b) if len(in_a | in_b) > 1 else []
        for model in (None, *shared):
            roles = ({s.roles(name, model) for name in s.conditions} - {()} for s in (ours, theirs))
            if next(roles) == next(roles):
                rows += _apart(ours, theirs, model, by_name=by_name)
    return _table(rows, a, b)


def _mostly_meet(a: Side, b: Side, name: str) -> bool:
    """In a log, two models may each have episodes of their own."""
    if not a.results.conditions[name].settings.is_log:
        return True
    ours, theirs = (set(_each_trial(side)["trial"]) for side in (a, b))
    return 2 * len(ours & theirs) >= len(ours | theirs)


def _shared_tables(a: Side, b: Side) -> dict[tuple[int, ...], list[str]]:
    """The conditions that seat both models, by how many seats each has."""
    tables: dict[tuple[int, ...], list[str]] = {}
    for name in a.conditions:
        if a.results is b.results and name in b.conditions and _mostly_meet(a, b, name):
            players = a.results.conditions[name].settings.players
            tables.setdefault((players.count(a.model), players.count(b.model)), []).append(name)
    return tables


def compare_models(a: Side, b: Side) -> pl.DataFrame:
    """One model less another: within trials in each game where they met, or else apart."""
    rows: list[Json] = []
    unmet: list[str] = []
    for ours, theirs in _games(a, b):
        paired, met = [], []
        for (seats_a, seats_b), names in _shared_tables(ours, theirs).items():
            found = _together(replace(ours, conditions=names), replace(theirs, conditions=names))
            if own := [row | {"seats_a": seats_a, "seats_b": seats_b} for row in found]:
                paired += own
                met += names
        if paired:
            unmet += (name for name in (*ours.conditions, *theirs.conditions) if name not in met)
        rows += paired or _apart(ours, theirs, None, by_name=False)
    leave_out(unmet, "in which the two models did not meet")
    return _table(rows, a, b)
