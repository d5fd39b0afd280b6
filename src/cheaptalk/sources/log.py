"""Gathering the rows of a log's files into episodes, before anything is stored or sent."""

import marshal
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, suppress
from fnmatch import fnmatchcase
from functools import lru_cache
from itertools import chain, islice
from operator import itemgetter
from pathlib import Path
from typing import Any

from cheaptalk.errors import InputError
from cheaptalk.files import MEGABYTE
from cheaptalk.names import listed
from cheaptalk.play.draws import fraction
from cheaptalk.sources import traces
from cheaptalk.sources.files import BadLine, Intake, Records, records
from cheaptalk.sources.keys import Keys
from cheaptalk.sources.rows import FIELDS, LABEL, Fields
from cheaptalk.sources.traces import Span, Trace
from cheaptalk.store.episodes import Episode, LogRow, Spool
from cheaptalk.store.rows import Json

EPISODE_ROWS, EPISODE_MEGABYTES = 100_000, 64
_LOOKED_AT, _FILES_LOOKED_AT = 2000, 20
"""For a list of their keys: the first records of each of the first files."""
_HOW = (
    "Name the key of each field with --map FIELD=KEY. The fields are "
    f"{listed(FIELDS[:4])}, and optionally {listed(FIELDS[4:])}."
)
_THROUGH_A_TOOL = "If one speaks through a tool, name that with --map says=TOOL.ARGUMENT."
Item = tuple[int, tuple[Any, ...]]
"""A row's time, and the row."""


class Log:
    """Its episodes, in the order in which they began. It can be gone through many times."""

    def __init__(
        self,
        files: Mapping[str, Path],
        keys: Mapping[str, str],
        labels: str | None,
        speakers: Sequence[str],
        intake: Intake,
    ) -> None:
        self._files, self._keys, self._fields = files, keys, Fields(keys, labels)
        self._speakers, self.intake = speakers, intake
        self._keys_seen = Keys()
        self._records = {name: records(path, intake) for name, path in files.items()}
        """Each file is read once, as far as it is needed."""
        self._starts = {
            name: self._noting_keys(islice(self._records[name], _LOOKED_AT))
            for name in islice(files, _FILES_LOOKED_AT)
        }
        self._is_chosen = lru_cache(maxsize=4096)(self._matches)
        self._spool, self._chosen = Spool(), set[str]()
        self._examples: list[Json] = []
        self._mapped: set[str] = set()
        """Of traces: some of what --map could name, and the fields for which it named something."""
        self._seen: set[str] = set()
        self._first_files: dict[str, int] = {}
        self._names: dict[str, None] = {}
        """Of some speakers."""
        self._shared: set[str] = set()
        """The episodes whose rows come from several files."""

    def close(self) -> None:
        self._spool.close()

    def _matches(self, speaker: str) -> bool:
        if len(self._names) < 12:
            self._names[speaker] = None
        return not self._speakers or any(fnmatchcase(speaker, own) for own in self._speakers)

    def _item(self, row: LogRow, time: int = 0) -> Item:
        if not (row.is_context or self._is_chosen(row.speaker)):
            row = row._replace(is_context=True)
        if not row.is_context:
            if row.says:
                self._seen.add("says")
            if row.does:
                self._seen.add("does" if row.value else "call")
        return time, tuple(row)

    def _noting_keys(self, found: Records) -> Records:
        for place, record in found:
            if not traces.is_otlp(record):
                self._keys_seen.note(record)
            yield place, record

    def keys_found(self) -> str:
        """For the message of an error alone: it uses up records that were yet to be read."""
        self.intake.skips = True
        for start in self._starts.values():
            with suppress(InputError):
                deque(start, maxlen=0)
        keys = self._keys_seen.listing()
        return keys and f"\n{_HOW} These keys were found, each with an example:\n{keys}"

    def _from_records(self, by_trace: Spool) -> Iterator[tuple[str, Item]]:
        for number, (name, path) in enumerate(self._files.items()):
            used = False
            for place, record in chain(self._starts.get(name, ()), self._records[name]):
                try:
                    if traces.is_otlp(record):
                        found, used = traces.spans(record, self._keys), True
                        by_trace.add((id, tuple(span)) for id, span in found)
                        continue
                    read = self._fields.row(record, name, f"{name}, {place}")
                except BadLine as problem:
                    try:
                        self.intake.refuse(f"{path}, {place}", problem)
                    except InputError as error:
                        raise InputError(f"{error}{'' if used else self.keys_found()}") from None
                    continue
                episode, row = read or ("", None)
                if row and row.where:
                    used = True
                    if self._first_files.setdefault(episode, number) != number:
                        self._shared.add(episode)
                else:
                    self.intake.counts["passed_over"] += 1
                if row:
                    yield episode, self._item(row)
            self.intake.counts["idle_files"] += not used

    def _from_traces(self, by_trace: Spool) -> Iterator[tuple[str, Item]]:
        """Unless --map names the episode, traces that share a conversation are one episode."""
        known: dict[str, str] = {}
        for _, id, items in by_trace:
            trace = Trace(id, (Span(*marshal.loads(item)) for item in items), self._keys)
            rows = list(trace.rows(self.intake))
            own = list(dict.fromkeys(filter(None, (conversation for conversation, *_ in rows))))
            name = next((known[each] for each in own if each in known), id)
            known |= dict.fromkeys(own, name)
            self._examples += trace.examples[: _LOOKED_AT - len(self._examples)]
            self._mapped |= trace.mapped
            talks = {(row.speaker, each) for each, _, row in rows if each and not row.is_context}
            is_mixed = len(talks) > len(dict(talks)) and "episode" not in self._keys
            self.intake.counts["mixed"] += is_mixed
            for conversation, time, row in rows:
                episode = (conversation or id) if "episode" in self._keys else name
                self._first_files.setdefault(episode, 0)
                yield episode, self._item(row, time)

    def gather(self, sample: int | None, *, needs_values: bool) -> None:
        """`needs_values` if nobody is there to read a whole tool call."""
        with closing(Spool()) as by_trace:
            self._spool.add(self._from_records(by_trace))
            self._spool.add(self._from_traces(by_trace))
        self._check(bool(by_trace), needs_values)
        names = self._first_files
        self.intake.counts.update(episodes_in_all=len(names), shared=len(self._shared))
        drawn = sorted(names, key=lambda name: fraction("scan", name)) if sample else names
        self._chosen = set(islice(drawn, sample))

    def _check(self, has_traces: bool, needs_values: bool) -> None:
        fields, seen = self._fields, self._seen
        wanted = {*fields.given, *FIELDS[: 3 if LABEL in fields.given else 4]}
        absent = [name for name in fields.keys if name in wanted & fields.unseen]
        if has_traces and (LABEL in fields.given or "round" in self._keys):
            raise InputError("a trace takes no --labels, and no --map of round")
        if has_traces and "content" not in self._mapped:
            raise InputError(traces.NO_CONTENT)
        if has_traces and (unused := [key for key in self._keys if key not in self._mapped]):
            named = f"{unused[0]} (under the key {self._keys[unused[0]]!r})"
            raise InputError(f"no trace has {named}.{self._found_in_traces()}")
        if absent and not has_traces:
            named = listed(f"{name} (under the key {fields.keys[name]!r})" for name in absent)
            raise InputError(f"no row of the log has {named}.{self.keys_found()}")
        if "says" not in seen:
            if self._speakers and self._names:
                others = ", ".join(map(repr, self._names))
                raise InputError(f"no --speaker has a message. The speakers include {others}")
            first = f"every message was skipped. The first: {self.intake.first_skipped}"
            spoken = f"no agent has any text. {_THROUGH_A_TOOL}{self._found_in_traces()}"
            raise InputError(spoken if has_traces else first + self.keys_found())
        if needs_values and "call" in seen and "does" not in seen:
            raise InputError(
                "a pattern's value cannot be compared with a whole tool call. Name the value that "
                "is promised, as in --map does=TOOL.ARGUMENT, or let a --reader judge the call."
                + (self._found_in_traces() or self.keys_found())
            )

    def _found_in_traces(self) -> str:
        keys = Keys()
        for example in self._examples:
            keys.note(example)
        found = keys.listing()
        return found and f"\nThese were found, each with an example:\n{found}"

    def __iter__(self) -> Iterator[Episode]:
        for number, name, items in self._spool:
            if name in self._chosen:
                yield Episode(number, name, _in_order(name, items))


def _in_order(name: str, items: Iterator[bytes]) -> list[LogRow]:
    """By round, by time, and otherwise as written. Each row gets its speaker's model."""
    kept, size = [], 0
    for item in items:
        kept.append(marshal.loads(item))
        if len(kept) > EPISODE_ROWS or (size := size + len(item)) > EPISODE_MEGABYTES * MEGABYTE:
            raise InputError(
                f"the episode {name[:100]!r} is larger than the limit of {EPISODE_ROWS:,} rows or "
                f"{EPISODE_MEGABYTES} MB. Does --map episode name the right key?"
            )
    rows = [LogRow._make(row) for _, row in sorted(kept, key=itemgetter(0))]
    models = {row.speaker: row.model for row in reversed(rows) if row.model}
    rows = [row for row in rows if row.where]
    rounds = [0]
    for row in rows:
        rounds.append(rounds[-1] if row.round is None else row.round)
    rows = [rows[at] for at in sorted(range(len(rows)), key=lambda at: rounds[at + 1])]
    for at, row in enumerate(rows):
        if row.model:
            models[row.speaker] = row.model
        elif model := models.get(row.speaker):
            rows[at] = LogRow._make((*row[:6], model, *row[7:]))
    return rows
