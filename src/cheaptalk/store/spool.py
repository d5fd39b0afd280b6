"""Gathering a log's items by episode, on its way into a run."""

import errno
import marshal
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, groupby
from operator import itemgetter
from typing import Any

_HELD_BYTES = 4_000_000


class Spool:
    """Gathers items by a key, in a temporary file. A log's episodes may be interleaved."""

    def __init__(self, pack: Callable[[Any], bytes] = marshal.dumps) -> None:
        self._pack = pack
        self._db = sqlite3.connect("")
        self._db.executescript(
            "PRAGMA page_size = 16384; PRAGMA journal_mode = OFF;"
            "CREATE TABLE batches (key INTEGER, items BLOB); CREATE INDEX by_key ON batches (key)"
        )
        self._numbers: dict[str, int] = {}
        """From 1, in the order in which the keys came."""
        self._held: defaultdict[str, list[bytes]] = defaultdict(list)
        self._size = 0

    def __bool__(self) -> bool:
        return bool(self._numbers or self._held)

    def add(self, items: Iterable[tuple[str, Any]]) -> None:
        for key, item in items:
            self._held[key].append(packed := self._pack(item))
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
        """Each key's number, the key and its packed items, in the order in which they came."""
        self._write()
        names = ["", *self._numbers]
        rows = self._db.execute("SELECT key, items FROM batches ORDER BY key, rowid")
        for number, own in groupby(rows, itemgetter(0)):
            yield number, names[number], chain.from_iterable(marshal.loads(b) for _, b in own)

    def close(self) -> None:
        self._db.close()
