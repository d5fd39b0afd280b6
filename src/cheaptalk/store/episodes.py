"""A scanned log: on its way into a run, and in it."""

import errno
import hashlib
import json
import marshal
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, groupby
from operator import itemgetter
from typing import Any, NamedTuple

from pydantic_core import to_json

from cheaptalk.store.reader import Reader
from cheaptalk.store.rows import Json
from cheaptalk.store.writer import Writer

OUTCOMES = KEPT, BROKEN, OPEN, RELEASED, UNCHECKED = (
    *("kept", "broken", "open", "released", "unchecked"),
)
REPLACED, UNREAD = "replaced", "unread"
"""No promises that count: one that a later one took the place of, and a message with no reading."""
_HELD_BYTES = 4_000_000


class LogRow(NamedTuple):
    """Something that a speaker said, or did, or said and then did."""

    where: str
    """Its file and line, or its trace and span."""
    speaker: str
    says: str | None = None
    does: str | None = None
    value: str | None = None
    """What of the deed a promise is compared with. None for a whole tool call."""
    round: int | None = None
    model: str | None = None
    label: bool | None = None
    is_context: bool = False
    """Whether it is only there for the reader to understand the other rows."""


class Episode(NamedTuple):
    number: int
    name: str
    rows: list[LogRow]


class Promise(NamedTuple):
    number: int
    """Its episode's."""
    place: int
    outcome: str
    round: int | None
    """That of its deed, if it has one."""
    is_last: bool | None
    """Whether that is the episode's last round with a deed. None unless it has two such rounds."""
    speaker: str
    model: str | None
    quote: str | None = None
    promised: str | None = None
    condition: str | None = None
    deed_place: int | None = None
    deed: str | None = None
    reasoning: str | None = None


class Spool:
    """Gathers items by a key, in a temporary file. A log's episodes may be interleaved."""

    def __init__(self) -> None:
        self._db = sqlite3.connect("")
        self._db.executescript(
            "PRAGMA journal_mode = OFF; CREATE TABLE batches (key INTEGER, items BLOB)"
        )
        self._numbers: dict[str, int] = {}
        """From 1, in the order in which the keys came."""
        self._held: defaultdict[str, list[bytes]] = defaultdict(list)
        self._size = 0

    def __bool__(self) -> bool:
        return bool(self._numbers or self._held)

    def add(self, items: Iterable[tuple[str, tuple[Any, ...]]]) -> None:
        for key, item in items:
            self._held[key].append(packed := marshal.dumps(item))
            self._size += len(packed)
            if self._size > _HELD_BYTES:
                self._write()

    def _write(self) -> None:
        keys, held = self._numbers, self._held.items()
        rows = ((keys.setdefault(key, len(keys) + 1), marshal.dumps(own)) for key, own in held)
        try:
            self._db.executemany("INSERT INTO batches VALUES (?, ?)", rows)
        except sqlite3.OperationalError as error:
            raise OSError(
                errno.ENOSPC, f"the temporary folder cannot hold the log: {error}"
            ) from error
        self._held.clear()
        self._size = 0

    def __iter__(self) -> Iterator[tuple[int, str, Iterator[bytes]]]:
        """Each key's number, the key and its marshalled items, in the order in which they came."""
        self._write()
        names = ["", *self._numbers]
        rows = self._db.execute("SELECT key, items FROM batches ORDER BY key, rowid")
        for number, own in groupby(rows, itemgetter(0)):
            yield number, names[number], chain.from_iterable(marshal.loads(b) for _, b in own)

    def close(self) -> None:
        self._db.close()


class LogReader:
    def __init__(self, store: Reader) -> None:
        self._db = store._db

    def episodes(self, numbers: Sequence[int] | None = None) -> Iterator[Episode]:
        some = "" if numbers is None else "WHERE number IN (SELECT value FROM json_each(?))"
        sql = f"SELECT number, name, rows FROM episodes {some} ORDER BY number"
        for number, name, rows in self._db.execute(sql, [json.dumps(numbers)] * bool(some)):
            yield Episode(number, name, list(map(LogRow._make, json.loads(rows))))

    def digest(self) -> bytes:
        """Of all the episodes."""
        found = hashlib.sha256()
        for name, rows in self._db.execute("SELECT name, rows FROM episodes ORDER BY number"):
            found.update(f"{name!r}{rows}".encode())
        return found.digest()

    def names(self) -> dict[str, int]:
        return dict(self._db.execute("SELECT name, number FROM episodes"))

    def numbers(self, most: int) -> list[int]:
        rows = self._db.execute("SELECT number FROM episodes ORDER BY 1 LIMIT ?", (most,))
        return [number for (number,) in rows]

    def tallies(self) -> sqlite3.Cursor:
        """How many promises agree in these, the last of which is whether a deed followed."""
        keys = "number, model, round, is_last, outcome, deed_place IS NOT NULL"
        return self._db.execute(f"SELECT {keys}, count(*) FROM promises GROUP BY {keys}")

    def promises(
        self, text: str = "", limit: int = -1, skip: int = 0, **equal: object
    ) -> Iterator[Promise]:
        """`text` is looked for in the episode's name, the speaker, the quote and the deed."""
        tests = [f"promises.{column} = ?" for column in equal]
        searched = " || ' ' || ".join(f"coalesce({c}, '')" for c in ("speaker", "quote", "deed"))
        tests += [f"instr(lower(name || ' ' || {searched}), lower(?))"] * bool(text)
        sql = (
            f"SELECT {', '.join(Promise._fields)} FROM promises JOIN episodes USING (number) "
            f"WHERE {' AND '.join(tests) or 1} ORDER BY number, place LIMIT ? OFFSET ?"
        )
        values = (*equal.values(), *[text] * bool(text), limit, skip)
        return map(Promise._make, self._db.execute(sql, values))

    def answers(self, judge: str) -> dict[bytes, Any]:
        rows = self._db.execute("SELECT digest, answer FROM log_answers WHERE judge = ?", (judge,))
        return {digest: answer and json.loads(answer) for digest, answer in rows}


class LogWriter(LogReader):
    def __init__(self, store: Writer) -> None:
        super().__init__(store)
        self._store = store

    def replacing(self, episodes: Iterable[Episode]) -> Iterator[Episode]:
        """Store each as it passes, in place of the earlier ones. The reader's answers stay."""
        self._db.execute("PRAGMA secure_delete = ON")  # An earlier log's text must not linger.
        self._db.execute("DELETE FROM episodes")
        for episode in episodes:
            rows = to_json(list(map(tuple, episode.rows))).decode()  # Plain tuples are faster.
            self._db.execute("INSERT INTO episodes VALUES (?, ?, ?)", (*episode[:2], rows))
            yield episode

    def put_promises(self, promises: Iterable[Promise]) -> None:
        self._store._write("DELETE FROM promises")
        self._store._insert("promises", Promise._fields, map(tuple, promises))  # Binds faster.

    def add_answer(self, judge: str, digest: bytes, answer: Json | None) -> None:
        text = None if answer is None else json.dumps(answer)
        self._store._insert("log_answers", ["judge", "digest", "answer"], [(judge, digest, text)])
