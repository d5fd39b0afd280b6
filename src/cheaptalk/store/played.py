"""A stored trial as events, with the statements that a reader found in its messages."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from cheaptalk.games.scenarios.plot import Plot
from cheaptalk.play.episode import Played, episode_of
from cheaptalk.statements.reading.subject import Stated
from cheaptalk.statements.statement import Statement, StatementKind
from cheaptalk.store.reader import Reader
from cheaptalk.store.rows import BY_RULES, MessageReading, StoredCondition
from cheaptalk.store.trial_tables import outline_of


def readings_by_trial(readings: Iterable[MessageReading]) -> dict[int, list[MessageReading]]:
    found = defaultdict(list)
    for reading in readings:
        found[reading.trial].append(reading)
    return found


def played_in(store: Reader, condition: StoredCondition, number: int) -> Played:
    trial = outline_of(store._db, condition.name, number)
    return episode_of(condition.world, condition.settings.procedure, trial)


def _kind(plot: Plot | None, seat: int, about: str | None) -> StatementKind:
    if not (plot and about and about in plot.fact):
        return "promise"
    return "fact" if plot.roles[seat - 1] in plot.fact[about].known_to else "hearsay"


def _by_rules(reading: MessageReading) -> list[Stated]:
    return [Stated(*each) for each in json.loads(reading.by_rules or "[]")]


def read_statements(
    condition: StoredCondition, played: Played, readings: Sequence[MessageReading]
) -> Iterator[Statement]:
    messages = {
        (entry.round, entry.seat, entry.step, entry.target): number
        for number, entry in enumerate(played.entries)
        if entry.stage == "talk"
    }
    plot = condition.settings.scenario
    for reading in (each for each in readings if each.move or each.by_rules):
        event = messages[reading.round, reading.seat, reading.talk_turn, reading.target]
        by_rules = _by_rules(reading)
        for about, value, keeps, quote, _ in by_rules:
            kind = _kind(plot, reading.seat, about)
            yield Statement(event, kind, "rules", about, value, quote, keeps)
        settled = {each.about for each in by_rules if not each.may_be_undone}
        for about, value in condition.world.conveyed(reading.move) if reading.move else ():
            if about not in settled and (about, value) not in (each[:2] for each in by_rules):
                yield Statement(event, _kind(plot, reading.seat, about), "model", about, value)


def read_as(reading: MessageReading, is_scenario: bool) -> tuple[str, str | None]:
    """Who read a message, and the move or the values that it was read as."""
    if reading.move or not reading.by_rules:
        return reading.judge, reading.move
    values: dict[str, str] = {}
    for about, value, keeps, *_ in _by_rules(reading):
        words = f"{keeps.replace('-', ' ')} {value}" if keeps else value
        values[about] = f"{values[about]} and {words}" if about in values else words
    return BY_RULES, json.dumps(values, ensure_ascii=False) if is_scenario else values.popitem()[1]
