"""Working out the user's own metrics, so that reading the run needs none of their code."""

import logging
from collections.abc import Iterable, Sequence
from decimal import Decimal
from numbers import Real

import numpy as np
import polars as pl

from cheaptalk.analysis.measure.own import Definitions, check_name
from cheaptalk.analysis.measure.tables import turns_of
from cheaptalk.digests import differ
from cheaptalk.errors import InputError
from cheaptalk.store.reader import Reader
from cheaptalk.store.rows import Measure
from cheaptalk.store.writer import Writer
from cheaptalk.study.load import Study
from cheaptalk.study.metrics import OwnMetric

log = logging.getLogger("cheaptalk")


def definitions(study: Study, store: Reader | None) -> Definitions:
    """The run's own metrics, once it has those of the study."""
    defined = store.own_metrics() if store else {}
    for metric in study.metrics:
        try:
            check_name(metric.name, defined, asked=False)
        except InputError as error:
            raise study.claims.document.error(("metrics", metric.name), error) from error
        defined[metric.name] = metric.definition
    return defined


def _value(metric: OwnMetric, turns: pl.DataFrame) -> float | None:
    where = f"trial {turns['trial'][0]} of {turns['condition'][0]}"
    try:
        found = metric.function(turns.clone())
    except (Exception, SystemExit) as error:
        cause = f"{type(error).__name__}: {str(error).partition(chr(10))[0]}"
        raise InputError(f"the metric {metric.name} failed on {where}, with {cause}") from error
    low, high = metric.definition["range"]
    if found is None:
        return None
    if not isinstance(found, Real | Decimal | np.bool_):
        raise InputError(
            f"the metric {metric.name} gave a {type(found).__name__} for {where}: expected one "
            "number, or None"
        )
    # A sum can miss its exact end in the last digit.
    if not low - (slack := (high - low) * 1e-12) <= float(found) <= high + slack:
        raise InputError(
            f"the metric {metric.name} is {float(found):.12g} for {where}, outside its range of "
            f"{low:g} to {high:g}. Mend the function or the range, and run the study again: no "
            "trial is played twice."
        )
    return float(min(high, max(low, float(found))))


def measure(
    store: Writer, metric: OwnMetric, condition: str, game: str, trials: Iterable[int]
) -> None:
    for trial in trials:
        turns = turns_of(store, condition, game, range(trial, trial + 1))
        store.add_measures([Measure(condition, trial, metric.name, _value(metric, turns))])


def catch_up(store: Writer, metrics: Sequence[OwnMetric]) -> None:
    """Record the metrics, and give every finished trial its values under their present code."""
    stored = store.own_metrics()
    for metric in metrics:
        if (was := stored.get(metric.name)) != metric.definition:
            if was and differ(was["code"], metric.definition["code"]):
                log.warning(
                    f"The code of the metric {metric.name} has changed, so it is worked out again "
                    "for every trial."
                )
            store.drop_measures(metric.name)
            store.define_metric(metric.name, metric.definition)
        for name, condition in store.conditions().items():
            measure(store, metric, name, condition.game.name, store.unmeasured(metric.name, name))
