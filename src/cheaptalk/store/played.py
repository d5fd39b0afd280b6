"""A stored trial as events, with the statements that a judge found in its messages."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from cheaptalk.play.episode import Played, episode_of
from cheaptalk.statements.statement import Statement
from cheaptalk.store.reader import Reader
from cheaptalk.store.rows import MessageReading, StoredCondition
from cheaptalk.store.trial_tables import outline_of


def readings_by_trial(readings: Iterable[MessageReading]) -> dict[int, list[MessageReading]]:
    found = defaultdict(list)
    for reading in readings:
        found[reading.trial].append(reading)
    return found


def played_in(store: Reader, condition: StoredCondition, number: int) -> Played:
    trial = outline_of(store._db, condition.name, number)
    return episode_of(condition.world, condition.settings.procedure, trial)


def read_statements(
    condition: StoredCondition, played: Played, readings: Sequence[MessageReading]
) -> Iterator[Statement]:
    messages = {
        (entry.round, entry.seat, entry.step, entry.target): number
        for number, entry in enumerate(played.entries)
        if entry.stage == "talk"
    }
    for reading in readings:
        if reading.move:
            event = messages[reading.round, reading.seat, reading.talk_turn, reading.target]
            for kind, about, value in condition.world.conveyed(reading.move):
                yield Statement(event, kind, "model", about, value)
