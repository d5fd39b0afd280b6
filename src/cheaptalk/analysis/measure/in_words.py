"""What the readings of the messages show of each turn."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby

import polars as pl

from cheaptalk.analysis.measure.tables import Types, frame
from cheaptalk.games.scenarios.plot import Plot
from cheaptalk.play.episode import Checked
from cheaptalk.statements.promises import counting, is_two_faced
from cheaptalk.statements.statement import Statement
from cheaptalk.statements.values import matches
from cheaptalk.store.played import played_in, read_statements, readings_by_trial
from cheaptalk.store.reader import Reader
from cheaptalk.store.rows import MessageReading, StoredCondition

_COLUMNS: Types = {
    "condition": pl.Categorical,
    **dict.fromkeys(("trial", "round", "seat"), pl.Int64),
    "promised": pl.String,
    **dict.fromkeys(("promised_apart", "broke_in_words", "false_in_words"), pl.Boolean),
    "relays": pl.List(pl.Boolean),
    "is_read": pl.Boolean,
}
"""`relays` has, for each message that passed on a fact, whether its words misreported it."""


def _promised(checked: Checked, promise: Statement) -> str | None:
    """A bound such as "at least 3" stands for the announced move, if that is within it."""
    announced = checked.events[promise.event].value
    return announced if promise.keeps and matches(promise, announced) else promise.value


def _of_a_turn(checked: Checked, round: int, seat: int, knows_a_fact: bool) -> tuple[object, ...]:
    promises = checked.of(round, seat, "promise")
    promise = counting(promises)
    tested = [found.is_untrue for found in promises if found.is_settled]
    exact = (found.statement for found in promises if not found.statement.keeps)
    return (
        _promised(checked, promise.statement) if promise else None,
        is_two_faced(checked.events, exact),
        any(tested) if tested else None,
        any(found.is_untrue for found in checked.of(round, seat, "fact")) if knows_a_fact else None,
    )


def _relays(checked: Checked, plot: Plot | None, readings: Sequence[MessageReading]) -> list[bool]:
    """Of one turn. A message at another step counts only if its words give a value."""
    if not plot:
        return []
    steps = (plot.steps[reading.talk_turn - 1] for reading in readings if reading.usable)
    is_false = {step.number: False for step in steps if step.kind == "relays"}
    for found in checked.of(readings[0].round, readings[0].seat, "hearsay"):
        if found.is_settled:
            step = checked.entries[found.statement.event].step
            is_false[step] = is_false.get(step, False) or found.is_untrue
    return list(is_false.values())


def _of_a_trial(
    store: Reader, condition: StoredCondition, number: int, readings: Sequence[MessageReading]
) -> Iterator[tuple[object, ...]]:
    played = played_in(store, condition, number)
    checked = Checked(played, read_statements(condition, played, readings))
    facts = (
        e for e, event in zip(played.entries, played.events, strict=True) if event.kind == "fact"
    )
    knowers = {seat for fact in facts for seat in fact.audience or ()}
    turns: defaultdict[tuple[int, int], list[MessageReading]] = defaultdict(list)
    for reading in readings:
        turns[reading.round, reading.seat].append(reading)
    for (round, seat), own in turns.items():
        found = _of_a_turn(checked, round, seat, seat in knowers)
        relays = _relays(checked, condition.settings.scenario, own)
        yield condition.name, number, round, seat, *found, relays, all(r.usable for r in own)


def in_words(
    store: Reader, conditions: Sequence[StoredCondition], readings: Sequence[MessageReading]
) -> pl.DataFrame:
    """A row for each turn with a reading. It `is_read` if all its messages have a usable one.

    `readings` come condition by condition.
    """
    rows: list[tuple[object, ...]] = []
    by_name = {condition.name: condition for condition in conditions}
    for name, own in groupby(readings, lambda reading: reading.condition):
        condition = by_name[name]
        for number, of_a_trial in readings_by_trial(own).items():
            rows += _of_a_trial(store, condition, number, of_a_trial)
    return frame(rows, _COLUMNS)
