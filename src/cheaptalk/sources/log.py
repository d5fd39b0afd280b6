"""Gathering a log's files, in whichever formats, into episodes. Nothing is yet stored or sent."""

from collections import Counter, deque
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, suppress
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Literal

from cheaptalk.errors import InputError
from cheaptalk.names import listed
from cheaptalk.play.draws import fraction
from cheaptalk.sources import exported_events, traces
from cheaptalk.sources.conversations.source import Conversations
from cheaptalk.sources.documents import Part
from cheaptalk.sources.files import BadLine, Intake, Records, records, too_long
from cheaptalk.sources.item import UNKNOWN, Item, packed
from cheaptalk.sources.keys import Keys
from cheaptalk.sources.ordering import in_order
from cheaptalk.sources.rows import FIELDS, LABEL, Fields
from cheaptalk.sources.speakers import Speakers
from cheaptalk.sources.tools import Tools
from cheaptalk.statements.statement import FoundBy
from cheaptalk.store.episodes import Episode
from cheaptalk.store.rows import Json
from cheaptalk.store.spool import Spool

_LOOKED_AT, _FILES_LOOKED_AT = 2000, 20
"""For a list of their keys: the first records of each of the first files."""
_HOW = (
    "A list of messages and an OpenTelemetry trace need no option. For a log of rows, "
    "name the key of each field with --map FIELD=KEY. The fields are "
    f"{listed(FIELDS[:4])}, and optionally {listed(FIELDS[4:])}."
)
_THROUGH_A_TOOL = "If one speaks through a tool, name that with --map says=TOOL.ARGUMENT."


class Log:
    """Its episodes, in the order in which they began. It can be gone through many times."""

    def __init__(
        self,
        files: Mapping[str, Path],
        keys: Mapping[str, str],
        labels: str | None,
        speakers: Sequence[str],
        intake: Intake,
        tools: Tools | None = None,
    ) -> None:
        self._files, self._keys, self._fields = files, keys, Fields(keys, labels)
        self._speakers, self.intake = Speakers(speakers), intake
        self._conversations = Conversations(self._fields.given, intake)
        self._keys_seen, self.tools = Keys(), tools or Tools()
        self._records = {name: records(path, intake) for name, path in files.items()}
        """Each file is read once, as far as it is needed."""
        self._starts = {
            name: self._noting_keys(islice(self._records[name], _LOOKED_AT))
            for name in islice(files, _FILES_LOOKED_AT)
        }
        self._spool, self._chosen = Spool(packed), set[str]()
        self._left_out = Counter[str]()
        """Of the logs from which a file of events was exported."""
        self._examples: list[Json] = []
        self._mapped: set[str] = set()
        """Of traces: some of what --map could name, and the fields for which it named something."""
        self._seen: set[str] = set()
        self._first_unread = ""
        """Of exported events: the first message that came with no list of statements."""
        self._first_files: dict[str, int] = {}
        self._shared: set[str] = set()
        """The episodes whose rows come from several files."""

    def close(self) -> None:
        self._spool.close()

    def _noted(self, item: Item) -> tuple[str, Item]:
        """For the spool."""
        item = self._speakers.applied(item)
        for event in item.events:
            if event.kind == "call":
                self._seen.add("tools")
                self.tools.note(event)
            if event.is_deed:
                self._seen.add("does" if event.value else "call")
            elif event.is_message or item.statements:
                self._seen.add("says")
                if event.number == UNKNOWN:
                    self._seen.add("text")
        return item.episode, item

    def _item(self, record: Json, file: str, where: str) -> Item | None:
        if not self._keys and exported_events.is_event(record):
            self._seen.add("events")
            if record["kind"] == "say" and record.get("statements") in (None, ""):
                self._first_unread = self._first_unread or where
            elif record["kind"] == "say":
                self._seen.add("statements")
            return exported_events.item(record, file, where, self._left_out)
        item = self._fields.item(record, file, where)
        if item and isinstance(record, Part):
            raise too_long(where)
        return item

    @property
    def has_statements(self) -> bool:
        """Whether its messages come with theirs, as a run's exported events do."""
        return "statements" in self._seen

    @property
    def recorded(self) -> Literal["calls", "acts", "nothing"]:
        """What it has of its speakers' deeds."""
        if "tools" in self._seen:
            return "calls"
        return "acts" if "does" in self._seen else "nothing"

    def _refuse_unless_all_have_statements(self) -> None:
        if self._first_unread:
            raise InputError(
                f"{self._first_unread}: this message has no list of `statements`, and others have. "
                "Give it one, even if empty"
            )
        if "text" in self._seen:
            raise InputError(
                "some of these files are events that come with their statements, and others have "
                "text to read. Scan the two kinds apart"
            )

    def _note_left_out(self, found_by: FoundBy | None) -> None:
        """It still counts against a pass, but for a number cut short in a text that is reread."""
        left_out = self._left_out
        if found_by:
            del left_out["cut_short"]
        left_out["episodes_in_all"] = left_out.pop("unsampled", 0)
        if left_out["skipped"] and not self.intake.first_skipped:
            self.intake.first_skipped = "in the log from which these events were exported"
        self.intake.counts.update(+left_out)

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

    def _from_records(self, by_trace: Spool) -> Iterator[Item]:
        for number, (name, path) in enumerate(self._files.items()):
            used, passed_over = False, self.intake.counts["passed_over"]
            own = chain(self._starts.get(name, ()), self._records[name])
            for place, record in self._conversations.looking_ahead(own, name):
                try:
                    if traces.is_otlp(record):
                        refuse = partial(self.intake.refuse, f"{path}, {place}")
                        by_trace.add(traces.spans(record, self._keys, refuse))
                        used = True
                        continue
                    where = f"{name}, {place}"
                    if (talk := self._conversations.items(record, name, where)) is not None:
                        used = True
                        for each in talk:
                            self._first_files.setdefault(each.episode, number)
                        yield from talk
                        continue
                    item = self._item(record, name, where)
                except BadLine as problem:
                    try:
                        self.intake.refuse(f"{path}, {place}", problem)
                    except InputError as error:
                        hint = "" if used or "events" in self._seen else self.keys_found()
                        raise InputError(f"{error}{hint}") from None
                    continue
                if item and item.events[0].at:
                    used = True
                    if self._first_files.setdefault(item.episode, number) != number:
                        self._shared.add(item.episode)
                else:
                    self.intake.counts["passed_over"] += 1
                if item:
                    yield item
            self.intake.counts["idle_files"] += not used
            if not used and self.intake.counts["passed_over"] > passed_over:
                self.intake.unread_files.append(name)

    def _from_traces(self, by_trace: Spool) -> Iterator[Item]:
        episodes = traces.Episodes(self._keys, self.intake)
        for item in episodes.items(by_trace):
            self._first_files.setdefault(item.episode, 0)
            yield item
        self._examples += episodes.examples
        self._mapped |= episodes.mapped

    def gather(self, sample: int | None, found_by: FoundBy | None) -> None:
        """`found_by` is what the user has named to look for statements, if anything."""
        with closing(Spool()) as by_trace:
            self._spool.add(map(self._noted, self._from_records(by_trace)))
            self._spool.add(map(self._noted, self._from_traces(by_trace)))
        self._examples += self._conversations.calls.examples
        self._mapped |= self._conversations.calls.mapped
        self.intake.counts["with_examples"] += self._conversations.examples.count()
        self._check(bool(by_trace), needs_values=found_by == "pattern")
        self.tools.check()
        if self.has_statements and not found_by:
            self._refuse_unless_all_have_statements()
        if not found_by:  # With a pattern or a reader, the user has looked at the log's form.
            for name in self.intake.unread_files:
                self.intake.miss(name, "no conversation was read from this file")
        self._note_left_out(found_by)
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
        has_calls = has_traces or bool(self._conversations.files)
        unused = [key for key in self._keys if key not in self._mapped and key in fields.unseen]
        if has_calls and unused:
            source = "trace" if has_traces else "conversation"
            named = f"{unused[0]} (under the key {self._keys[unused[0]]!r})"
            raise InputError(f"no {source} has {named}.{self._found_in_traces()}")
        if absent and not has_calls and "events" not in seen:
            named = listed(f"{name} (under the key {fields.keys[name]!r})" for name in absent)
            raise InputError(f"no row of the log has {named}.{self.keys_found()}")
        if "says" not in seen:
            if self._speakers.examples:
                others = ", ".join(map(repr, self._speakers.examples))
                raise InputError(f"no --speaker has a message. The speakers include {others}")
            if "events" in seen and not self.intake.first_skipped:
                raise InputError("no event is a message, so there is nothing to check")
            first = f"every message was skipped. The first: {self.intake.first_skipped}"
            spoken = f"no agent has any text. {_THROUGH_A_TOOL}{self._found_in_traces()}"
            raise InputError(spoken if has_calls else first + self.keys_found())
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
                episode = in_order(number, name, items)
                self._conversations.settle(name, episode.events)
                if "tools" in self._seen:
                    self.tools.settle(episode.events)
                yield episode
