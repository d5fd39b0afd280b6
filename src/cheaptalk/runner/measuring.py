"""Working out the user's own metrics, so that reading the run needs none of their code."""

import logging
from collections.abc import Collection, Iterable, Sequence
from decimal import Decimal
from numbers import Real

import numpy as np
import polars as pl

from cheaptalk.analysis.measure.metrics import OF_SCENARIOS
from cheaptalk.analysis.measure.own import Definitions, check_name
from cheaptalk.analysis.measure.tables import turns_of
from cheaptalk.errors import InputError, place_of
from cheaptalk.names import counted
from cheaptalk.play.game_facts import measures_of
from cheaptalk.store.reader import Reader
from cheaptalk.store.rows import Measure
from cheaptalk.store.writer import Writer
from cheaptalk.study.load import Study
from cheaptalk.study.metrics import OwnMetric

log = logging.getLogger("cheaptalk")
_MEND = "Fix the metric, and run the study again: no trial is played twice."


def definitions(study: Study, store: Reader | None) -> Definitions:
    """The run's own metrics, once it has those of the study and of its scenarios."""
    settings = {
        c.settings.world: c.settings for c in study.all_conditions if c.settings.world.roles
    }
    own = [world.facts(each) for world, each in settings.items()]
    stored = [c.game for c in store.conditions().values() if c.settings.roles] if store else []
    games = [*stored, *own]
    added, measures = store.added_metrics() if store else {}, measures_of(games)
    document = study.claims.document
    if games and (taken := added.keys() & {*OF_SCENARIOS, *measures}):
        cause = f"the run has your own metric {min(taken)}, and a scenario needs that name"
        raise document.error((), f"{cause}. Give a new folder with --out")
    for game in own:
        for name in game.measures:
            try:
                check_name(
                    name,
                    {n: d for n, d in (measures | added).items() if n != name},
                    asked=False,
                    scenarios=True,
                )
            except InputError as error:
                raise document.error(("games", game.name, "measures", name), error) from error
    defined = measures | added
    for metric in study.metrics:
        try:
            check_name(metric.name, defined, asked=False, scenarios=bool(games))
        except InputError as error:
            raise document.error(("metrics", metric.name), error) from error
        defined[metric.name] = metric.definition
    return defined


def _value(metric: OwnMetric, turns: pl.DataFrame) -> float | None:
    where = f"trial {turns['trial'][0]} of {turns['condition'][0]}"
    try:
        found = metric.function(turns.clone())
    except (Exception, SystemExit) as error:
        cause = f"{type(error).__name__}: {str(error).partition(chr(10))[0]}"
        cause += f" ({place_of(error)})"
        raise InputError(
            f"the metric {metric.name} failed on {where}, with {cause}. {_MEND}"
        ) from error
    low, high = metric.definition["range"]
    if found is None:
        return None
    if not isinstance(found, Real | Decimal | np.bool_):
        raise InputError(
            f"the metric {metric.name} gave a {type(found).__name__} for {where}: expected one "
            f"number, or None. {_MEND}"
        )
    # A sum can miss its exact end in the last digit.
    if not low - (slack := (high - low) * 1e-12) <= float(found) <= high + slack:
        raise InputError(
            f"the metric {metric.name} is {float(found):.12g} for {where}, outside its range of "
            f"{low:,.12g} to {high:,.12g}. {_MEND}"
        )
    return float(min(high, max(low, float(found))))


def measured(
    store: Reader, metric: OwnMetric, condition: str, game: str, trials: Iterable[int]
) -> list[Measure]:
    each = ((trial, turns_of(store, condition, game, range(trial, trial + 1))) for trial in trials)
    return [Measure(condition, trial, metric.name, _value(metric, turns)) for trial, turns in each]


def settle_leaks(store: Writer, study: Study, names: Collection[str]) -> None:
    """Score these conditions' leaks again, and with them any own metric that may read them."""
    scenarios = {c.name for c in study.conditions if c.settings.world.roles}.intersection(names)
    stored = store.conditions() if scenarios else {}
    for name in scenarios:
        with store.transaction():
            changed = store.rescore_leaks(stored[name])
            for metric in study.metrics:
                again = measured(store, metric, name, stored[name].game.name, changed)
                store.update_measures(again)


def catch_up(store: Writer, metrics: Sequence[OwnMetric]) -> None:
    """Record the metrics, and work out every finished trial's values again.

    That is the only sure way to follow an edit, which may be to a data file or a library.
    """
    conditions, defined = store.conditions(), store.added_metrics()
    for metric in metrics:
        was = {m[:2]: m for c in conditions for m in store.measures(c) if m.metric == metric.name}
        now = {
            m[:2]: m
            for name, c in conditions.items()
            for m in measured(store, metric, name, c.game.name, store.finished(name))
        }
        if changed := sum(now.get(place) != old for place, old in was.items()):
            log.warning(
                f"The metric {metric.name} now gives other values for {counted(changed, 'trial')}. "
                "The new values replace the old."
            )
        if (now, metric.definition) != (was, defined.get(metric.name)):
            store.drop_measures(metric.name)
            store.define_metric(metric.name, metric.definition)
            store.add_measures(list(now.values()))
