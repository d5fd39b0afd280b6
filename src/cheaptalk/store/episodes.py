"""The episodes of a log or of played conversations, their statements, and a reader's answers."""

import hashlib
import json
import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any, NamedTuple

from cheaptalk.events import Event
from cheaptalk.names import choose
from cheaptalk.play.draws import Draws
from cheaptalk.statements.reading.deed_words import DEEDS
from cheaptalk.statements.rows import StatementRow
from cheaptalk.statements.statement import UNCHECKED, Statement
from cheaptalk.store.reader import Reader
from cheaptalk.store.rows import LOG, Json, Measure, log_condition
from cheaptalk.store.trial_tables import packed_events, unpacked_events
from cheaptalk.store.writer import STATEMENT_COLUMNS, Writer

_ROWS_AT_ONCE = 500
_RETELLS_A_DEED = f"kind = 'hearsay' AND coalesce(about, '') IN {tuple(DEEDS)}"

MESSAGES_READ = "read_for_deeds"
"""Among a scan's counts: the messages whose finished deeds a model has listed."""


class Episode(NamedTuple):
    number: int
    """As a trial."""
    name: str
    events: list[Event]
    given: Sequence[Statement] = ()
    """The statements that came with its events, from a file that cheaptalk exported."""


class Found(NamedTuple):
    """A stored statement, with the number of its episode."""

    number: int
    row: StatementRow


class DeedTally(NamedTuple):
    """How many statements about a finished deed agree in these."""

    about: str | None
    tool: str | None
    outcome: str
    why: str | None
    many: int


class LogReader:
    def __init__(self, store: Reader, condition: str = LOG) -> None:
        self._store, self._db, self.condition = store, store._db, condition

    def episodes(self, numbers: Sequence[int] | None = None) -> Iterator[Episode]:
        sql, values = (
            "SELECT trial, name, events FROM episodes WHERE condition = ?",
            [self.condition],
        )
        if numbers is not None:
            sql += " AND trial IN (SELECT value FROM json_each(?))"
            values.append(json.dumps(numbers))
        for number, name, events in self._db.execute(f"{sql} ORDER BY trial", values):
            yield Episode(number, name, unpacked_events(events))

    def digest(self, *, with_statements: bool) -> bytes:
        found = hashlib.sha256()
        for name, events in self._db.execute("SELECT name, events FROM episodes ORDER BY trial"):
            found.update(f"{name!r}{events}".encode())
        if with_statements:
            sql = "SELECT trial, event, kind, about, said, outcome FROM statements"
            for row in self._db.execute(f"{sql} ORDER BY condition, trial, number"):
                found.update(repr(row).encode())
        return found.digest()

    def names(self) -> dict[str, int]:
        return dict(self._db.execute("SELECT name, trial FROM episodes"))

    def episode(self, number: int) -> Episode:
        for found in self.episodes([number]):
            return found
        raise self._store.no_such_trial(self.condition, number)

    def named(self, name: str) -> Episode:
        numbers = self.names()
        return self.episode(numbers[choose("episode", name, numbers)])

    def numbers(self, most: int, outcomes: Sequence[str] = ()) -> list[int]:
        """Of the first episodes or, with `outcomes`, the first in which a statement has one."""
        sql, values = "SELECT trial FROM episodes WHERE condition = ?", [self.condition]
        if outcomes:
            sql = (
                "SELECT DISTINCT trial FROM statements "
                "WHERE condition = ? AND outcome IN (SELECT value FROM json_each(?))"
            )
            values.append(json.dumps(outcomes))
        rows = self._db.execute(f"{sql} ORDER BY trial LIMIT ?", (*values, most))
        return [number for (number,) in rows]

    def outcomes(self) -> dict[str, int]:
        """How many statements have each."""
        return dict(self._db.execute("SELECT outcome, count(*) FROM statements GROUP BY 1"))

    def tallies(self) -> sqlite3.Cursor:
        """What is counted of each statement, whether it has evidence, and if it retells a deed."""
        keys = "trial, kind, found_by, model, round, is_last, outcome, evidence != ''"
        keys += f", {_RETELLS_A_DEED}"
        return self._db.execute(
            f"SELECT {keys} FROM statements WHERE condition = ?", (self.condition,)
        )

    def outcomes_of_events(self, number: int) -> dict[int, str]:
        """Those of each event's statements, with spaces between them."""
        sql = (
            "SELECT event, group_concat(outcome, ' ') FROM statements "
            "WHERE condition = ? AND trial = ? GROUP BY event"
        )
        return dict(self._db.execute(sql, (self.condition, number)))

    def deed_tallies(self) -> list[DeedTally]:
        keys = ", ".join(DeedTally._fields[:-1])
        sql = f"SELECT {keys}, count(*) FROM statements WHERE kind = 'deed' GROUP BY {keys}"
        return list(map(DeedTally._make, self._db.execute(sql)))

    def retellings(self) -> Counter[str]:
        """The hearsay about a finished deed, by its `why` or else its outcome."""
        sql = f"SELECT coalesce(why, outcome), count(*) FROM statements WHERE {_RETELLS_A_DEED}"
        return Counter(dict(self._db.execute(f"{sql} GROUP BY 1")))

    def model_labelled(self) -> Counter[tuple[str, str]]:
        """How many statements of each kind and outcome rest on a model."""
        sql = (
            "SELECT kind, outcome, count(*) FROM statements WHERE found_by = 'model' "
            "OR (outcome != :open AND json_extract(opinion, '$[0]') != :open) GROUP BY 1, 2"
        )
        rows = self._db.execute(sql, {"open": UNCHECKED})
        return Counter({(kind, outcome): many for kind, outcome, many in rows})

    def statements(self, limit: int = -1, **equal: object) -> Iterator[Found]:
        tests = " AND ".join(f"{column} = ?" for column in ("condition", *equal))
        sql = (
            f"SELECT trial, {', '.join(StatementRow._fields)} FROM statements "
            f"WHERE {tests} ORDER BY trial, number LIMIT ?"
        )
        rows = self._db.execute(sql, (self.condition, *equal.values(), limit))
        return (Found(row[0], StatementRow._make(row[1:])) for row in rows)

    def answers(self, judge: str) -> dict[bytes, Any]:
        rows = self._db.execute("SELECT digest, answer FROM log_answers WHERE judge = ?", (judge,))
        return {digest: answer and json.loads(answer) for digest, answer in rows}


class LogWriter(LogReader):
    def __init__(self, store: Writer) -> None:
        super().__init__(store)
        self._store: Writer = store

    def replacing(self, episodes: Iterable[Episode]) -> Iterator[Episode]:
        """Store each as it passes, in place of the earlier ones. The reader's answers stay."""
        self._db.execute("PRAGMA secure_delete = ON")  # An earlier log's text must not linger.
        self._db.execute("DELETE FROM episodes")
        self._db.execute("DELETE FROM trials")
        count, models, rounds = 0, set[str | None](), set[int | None]()
        for episode in episodes:
            at = (LOG, episode.number)
            self._db.execute("INSERT INTO trials (condition, trial, names) VALUES (?, ?, '[]')", at)
            self._db.execute(
                "INSERT INTO episodes VALUES (?, ?, ?, ?)",
                (*at, episode.name, packed_events(episode.events)),
            )
            count += 1
            models.update([event.model for event in episode.events])
            rounds.update([event.round for event in episode.events])
            yield episode
        last = max(filter(None, rounds), default=0)
        self._store.put_condition(log_condition(count, filter(None, models), last))

    def put_statements(self, found: Iterable[tuple[int, Iterable[StatementRow]]]) -> None:
        """Those of each episode, by its number."""
        self._store._write("DELETE FROM statements")
        rows = ((LOG, trial, n, *row) for trial, own in found for n, row in enumerate(own))
        while batch := list(islice(rows, _ROWS_AT_ONCE)):
            # Python is slow to hand SQLite a null, and most of a log's columns hold nothing else.
            columns = zip(STATEMENT_COLUMNS, zip(*batch, strict=True), strict=True)
            filled = {name: own for name, own in columns if own.count(None) < len(own)}
            self._store._insert("statements", list(filled), zip(*filled.values(), strict=True))

    def add_answer(self, judge: str, digest: bytes, answer: Json | None) -> None:
        text = None if answer is None else json.dumps(answer)
        self._store._insert("log_answers", ["judge", "digest", "answer"], [(judge, digest, text)])

    def take_answers(self, source: Reader) -> None:
        """Another scan's, with its calls. Each of its journals stays apart from those here."""
        answers = source._db.execute("SELECT judge, digest, answer FROM log_answers")
        self._db.executemany(
            "INSERT INTO log_answers VALUES (?, ?, ?) "
            "ON CONFLICT DO UPDATE SET answer = coalesce(answer, excluded.answer)",
            answers,
        )
        ((offset,),) = self._db.execute("SELECT coalesce(max(trial), 0) FROM calls")
        calls = source._db.execute("SELECT * FROM calls ORDER BY id")
        names = [name for name, *_ in calls.description]
        rows = (dict(zip(names, row, strict=True)) for row in calls)
        moved = (row | {"id": None, "trial": row["trial"] + offset} for row in rows)
        self._store._insert("calls", names, (list(row.values()) for row in moved))


def add_conversation(
    store: Writer,
    draws: Draws,
    events: Sequence[Event],
    statements: Iterable[StatementRow],
    scores: Mapping[str, float | None],
) -> None:
    """A played trial, whole or not at all."""
    at = (draws.condition, draws.trial)
    episode = (*at, f"{draws.condition}/{draws.trial}", packed_events(events))
    with store.transaction():
        store._insert("trials", ["condition", "trial", "names"], [(*at, "[]")])
        store._insert("episodes", ["condition", "trial", "name", "events"], [episode])
        store.add_statements(*at, statements)
        store.add_measures([Measure(*at, *score) for score in scores.items()])
