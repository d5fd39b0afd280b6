"""The user's own metrics and questions, as a run defines them. Their values are stored."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cache

import polars as pl
from polars import col

from cheaptalk.analysis.measure.metrics import (
    BY_SEAT,
    METRICS,
    OBSERVED,
    OF_LOGS,
    OF_MESSAGES,
    OF_SCENARIOS,
    PROVOKED,
    Metric,
    Metrics,
    Observed,
    Scale,
)
from cheaptalk.digests import differ
from cheaptalk.errors import InputError
from cheaptalk.names import alike, counted
from cheaptalk.play.scores import FORBIDDEN, MISSED, REACH
from cheaptalk.store.episodes import MESSAGES_READ, LogReader
from cheaptalk.store.reader import Reader
from cheaptalk.store.rows import BY_RULES, Json

Definitions = Mapping[str, Json]
"""By name: a function's `range` and `code`, a `question` and its `judge`, or the `range` of a
scenario's measure and whether it is a `rate`."""
_BY_RULES = {name: replace(METRICS[name], model_labelled=False) for name in OF_MESSAGES}


@cache
def own_metric(name: str, declared: tuple[float, float] | None, asked: bool) -> Observed:
    value = pl.when(col("metric") == name).then("value")
    if asked:
        return Observed(name, "answers", value, model_labelled=True, needs=("talk",))
    return Observed(name, "measures", value, groupings=((),), scale="number", declared=declared)


@cache
def _measure(name: str, declared: tuple[float, float], is_rate: bool) -> Observed:
    scale: Scale = "rate" if is_rate else "number"
    return Observed(
        name,
        "scenes",
        col(f"measure {name}"),
        BY_SEAT,
        scale=scale,
        declared=declared,
        needs=("scenario",),
    )


def own_metrics(defined: Definitions) -> list[Observed]:
    return [
        _measure(name, tuple(each["range"]), each["rate"])
        if "rate" in each
        else own_metric(name, tuple(each.get("range", ())) or None, "question" in each)
        for name, each in defined.items()
    ]


def observed_with(defined: Definitions) -> tuple[Observed, ...]:
    """A run's own metric takes the place of one that was bundled later under its name."""
    return (*(metric for metric in OBSERVED if metric.name not in defined), *own_metrics(defined))


def with_bundled(defined: Definitions) -> dict[str, Metric]:
    return METRICS | {metric.name: metric for metric in own_metrics(defined)}


def as_read_by_rules(metrics: Metrics) -> dict[str, Metric]:
    """Those of messages are then not model-labelled."""
    bundled = (name for name in OF_MESSAGES if metrics[name] is METRICS[name])
    return {**metrics, **{name: _BY_RULES[name] for name in bundled}}


def metrics_of(store: Reader) -> dict[str, Metric]:
    """They are model-labelled only if a model found or judged some of their statements."""
    metrics = with_bundled(store.own_metrics())
    if store.meta().get("reader") == BY_RULES and not store.has_conversations():
        return as_read_by_rules(metrics)
    if store.has_episodes():
        asked = store.meta().get("scan", {"reader": None, "counts": {}})
        kinds = {kind for kind, _ in LogReader(store).model_labelled()}
        if asked["reader"]:  # It may have missed one where it found none.
            kinds.add("promise")
        if asked["counts"].get(MESSAGES_READ):
            kinds.add("deed")
        labelled = {name for kind, name in OF_LOGS.items() if kind in kinds}
        for name in OF_LOGS.values():
            metrics[name] = replace(metrics[name], model_labelled=name in labelled)
    return metrics


def check_name(name: str, defined: Definitions, *, asked: bool, scenarios: bool = False) -> None:
    """The names of the scenarios' metrics are free in a run without `scenarios`.

    So are `provoked`, `reach` and those of calls in any run of games, since a study may have had
    its own before ours was bundled.
    """
    if not re.fullmatch(r"[A-Za-z]\w{0,59}", name, re.ASCII):
        raise InputError(
            f"a metric's name is letters, digits and _, with a letter first, not {name[:80]!r}"
        )
    free = {PROVOKED, REACH, FORBIDDEN, MISSED, *(() if scenarios else OF_SCENARIOS)}
    if bundled := alike(name, (n for n in METRICS if n not in free)):
        raise InputError(f"{bundled} is a bundled metric: give yours another name")
    held = alike(name, defined)
    if held and (held != name or ("question" in defined[held]) != asked or "rate" in defined[held]):
        raise InputError(f"the run already has another metric named {held}: choose a new name")


def difference(first: Json, second: Json) -> str | None:
    """What makes them two metrics, if anything does."""
    if "rate" in first and "rate" in second:  # Their scenarios say whether they are alike.
        return None
    keys = (key for key in ("question", "judge", "range") if first.get(key) != second.get(key))
    return next(keys, "function" if differ(first.get("code"), second.get("code")) else None)


def unmeasured(store: Reader) -> Iterator[str]:
    """A caution for each metric that leaves out finished trials or messages."""
    unread, messages = store.unreadable(BY_RULES)
    if unread and store.meta().get("reader") == BY_RULES:
        yield (
            f"The built-in reader could not read {unread:,} of {counted(messages, 'message')}. "
            "They are not in English, promise two things at once, or name a value in words that "
            "leave a doubt. They could hold a lie, and only a model can read them."
        )
    for name, definition in store.added_metrics().items():
        asked = "question" in definition
        among = [n for n, c in store.conditions().items() if not asked or c.settings.has_talk]
        finished = sum(len(store.finished(condition)) for condition in among)
        if missing := sum(len(store.unmeasured(name, condition)) for condition in among):
            mend = (
                "`judge --ask` with the same question and no --sample asks about every message."
                if asked
                else "`run` works out the rest, from a study that lists the metric."
            )
            yield f"{name} has no value for {missing:,} of {counted(finished, 'trial')}. {mend}"
        nulls, rows = store.valueless(name)
        if asked and nulls:
            yield (
                f"{name} leaves out {nulls:,} of {counted(rows, 'message')}, about which the judge "
                "gave no usable answer. The true rate may be higher or lower."
            )
        elif nulls == rows > 0:
            yield f"{name} has nothing to show: its function gave None for every trial."
