"""Telling a conversation from a row, and giving each its episode."""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import chain, islice
from typing import TypeVar

from cheaptalk.events import Event
from cheaptalk.messages import forms
from cheaptalk.messages.message import Message, Result, could_hold_words
from cheaptalk.messages.values import as_text
from cheaptalk.names import alike
from cheaptalk.sources import exported_events, traces
from cheaptalk.sources.calls import Calls
from cheaptalk.sources.conversations import about, finding
from cheaptalk.sources.conversations.finding import Found
from cheaptalk.sources.conversations.histories import Histories, Start, histories, marks
from cheaptalk.sources.conversations.repeats import Examples, SharedWords
from cheaptalk.sources.conversations.turns import Turns
from cheaptalk.sources.conversations.unknown_ids import UnknownIds
from cheaptalk.sources.documents import Part
from cheaptalk.sources.files import Intake, Records, too_long
from cheaptalk.sources.item import UNKNOWN, Item
from cheaptalk.sources.rows import LABEL, OF_THE_FILE, dug
from cheaptalk.store.rows import Json

_LOOKED_AHEAD = 50
_EXAMPLES = ("example_user", "example_assistant")
"""The names that OpenAI suggests for the turns of an example."""
_Part = TypeVar("_Part")


@lru_cache(maxsize=256)
def _has_one_of(keys: tuple[str, ...], *wanted: str) -> bool:
    return any(alike(key, keys) for key in wanted)


def _is_one_turn(messages: list[Message]) -> bool:
    asking = (own for own in messages if own.role == "user")
    return sum(isinstance(own.parts[0], str) for own in asking) <= 1


def _parts(messages: list[Message], kind: type[_Part]) -> list[_Part]:
    return [part for message in messages for part in message.parts if isinstance(part, kind)]


class Conversations:
    def __init__(self, keys: Mapping[str, str], intake: Intake) -> None:
        """`keys` are those of --map and --labels."""
        self._keys = keys
        self.calls = Calls(keys)
        self._turns, self._histories = Turns(self.calls, intake), Histories()
        self.examples, self._shared, self._unknown_ids = Examples(), SharedWords(), UnknownIds()
        self._is_for_rows = not keys.keys().isdisjoint((LABEL, "round")) or any(
            "." not in keys[name] for name in ("says", "does") if name in keys
        )
        self._of_rows: set[str] = set()
        self.files: set[str] = set()
        """Those that hold conversations."""
        self._others: dict[str, list[str]] = {}
        """In each file with no conversation so far, the places of the records with words."""
        self._names: set[str] = set()
        self._with_id: dict[tuple[str, str], str] = {}
        """The episode of each file's conversation ids."""
        self._responses: dict[str, str] = {}
        """The episode of each response, for a request that names it in place of the history."""
        self._hints: dict[str, bool] = {}
        self._is_id_shared = False
        self._openings: dict[str, Sequence[object]] = {}
        """The system prompt, if any, that begins each file of single messages with no id."""

    def _is_row(self, record: Json) -> bool:
        """Whether it has words or a deed under a row's keys."""
        says, does = (self._keys.get(name, name) for name in ("says", "does"))
        if exported_events.is_event(record) or says.partition(".")[0] in record:
            return True
        return dug(record, does) is not None or _has_one_of(tuple(record), says, does)

    def looking_ahead(self, records: Records, file: str) -> Records:
        """A file of rows may begin with a record of a prompt, which is then no conversation."""
        first = []
        for place, record in islice(records, _LOOKED_AHEAD):
            first.append((place, record))
            if self._is_for_rows or traces.is_otlp(record) or self._is_row(record):
                self._of_rows.add(file)
                break
        self._is_id_shared = about.is_id_shared(record for _, record in first)
        self._unknown_ids = UnknownIds()
        yield from chain(first, records)
        self._unknown_ids.refuse_any(file)

    def settle(self, episode: str, events: list[Event]) -> None:
        """Once the whole log is read, what is not the episode's own becomes context."""
        self._shared.apply(episode, events)
        self.examples.apply(episode, events)

    def _found(self, record: Json, file: str, where: str) -> list[Item] | None:
        message = None if "messages" in record else forms.message(record)
        if isinstance(record, Part) and (message or forms.message(record.item)):
            raise too_long(where)  # It is only a part of one conversation.
        if not message and (found := list(finding.conversations(record))):
            places = [f"{where}, conversation {n}" for n in range(1, len(found) + 1)]
            pairs = zip(found, places if len(found) > 1 else [where], strict=True)
            return [item for own, place in pairs for item in self._of_list(own, file, place)]
        if message := message or forms.message(finding.opened(record.get("message"))):
            return list(self._of_message(Found([message], (record,)), file, where))
        return None

    def items(self, record: Json, file: str, where: str) -> list[Item] | None:
        """None if the record is a row, or its file has had no conversation."""
        if file in self._of_rows:
            return None
        if self._is_row(record):
            if file not in self.files:
                self._of_rows.add(file)
            return None
        if file not in self.files:
            self._hints = {}
        items = self._found(record, file, where)
        if items is None and could_hold_words(record):
            self._others.setdefault(file, []).append(where)
        if items is None and file not in self.files:
            return None
        self.files.add(file)
        for place in self._others.pop(file, []):
            self._turns.lose(place, "a record of an unknown kind")
        return items or []

    def _mapped(self, name: str, around: tuple[Json | None, ...]) -> str | None:
        if name in self._keys and (value := about.value(around, self._keys[name])):
            self.calls.mapped.add(name)
            return value
        return None

    def _id(self, found: Found, file: str) -> str | None:
        if self._keys.get("episode") == OF_THE_FILE:
            self.calls.mapped.add("episode")
            return file
        if "episode" in self._keys:
            return self._mapped("episode", found.around)
        return about.conversation_id(found.around)

    def _new_episode(self, name: str | None, where: str) -> str:
        if name in self._names:
            name = f"{name} ({where})"
        self._names.add(name := name or where)
        return name

    def _of_message(self, found: Found, file: str, where: str) -> Iterator[Item]:
        """A record that is one message."""
        self._hints |= about.reading_tools(found)
        id, (message,) = self._id(found, file), found.messages
        if not id and self._is_id_shared:
            id = about.value(found.around, "id")
        if not id:
            prompt = message.parts if message.role == "system" else []
            if prompt and prompt == self._openings.get(file):
                self._with_id[file, file] = self._new_episode(None, where)
            self._openings.setdefault(file, prompt)
            id = file
        if (file, id) not in self._with_id:
            self._with_id[file, id] = self._new_episode(id, file)
        if id == file and "episode" not in self._keys:
            self._unknown_ids.note(self._with_id[file, id], found.around[0], message)
        return self._events(self._with_id[file, id], found, [where])

    def _of_list(self, whole: Found, file: str, where: str) -> Iterator[Item]:
        self._hints |= about.reading_tools(whole)
        kept = [n for n, own in enumerate(whole.messages) if own.parts and own.role != "system"]
        places = [f"{where}, message {n + 1}" for n in kept]
        replies = sum(n >= len(whole.messages) - whole.replies for n in kept)
        found = whole._replace(messages=[whole.messages[n] for n in kept], replies=replies)
        if not kept:
            return iter(())
        id, name = self._id(found, file), about.run_name(found, file)
        if not (name or id or found.is_request):
            name = about.value(found.around[:2], "id")
        if name:
            mapped = id if "episode" in self._keys else None
            return self._events(self._new_episode(mapped or name, where), found, places)
        return self._of_history(found, id, file, where, places)

    def _start(self, found: Found, own: list[int], id: str | None, file: str) -> Start:
        """Two records that are the same are two conversations, unless they are requests."""
        asked = own[: len(own) - found.replies]
        start = self._histories.start(asked if found.is_request or id else asked[:-1], id)
        if start.repeated:
            return start
        keys = ("previous_response_id", "response.previous_response_id")
        if episode := self._responses.get(about.value(found.around, *keys) or ""):
            return Start(episode, 0)
        if id and (episode := self._with_id.get((file, id))):
            repeated = self._histories.repeated(episode, asked)
            if repeated or _is_one_turn(found.messages) or "episode" in self._keys:
                return Start(episode, repeated)
        return start

    def _of_history(
        self, found: Found, id: str | None, file: str, where: str, places: list[str]
    ) -> Iterator[Item]:
        """It may go on from an earlier record, and repeat that one's messages."""
        own = marks(found.messages)
        episode, repeated = self._start(found, own, id, file)
        start, shared = repeated, set[str]()
        if not episode:
            episode, start, shared = self._new_episode(id, where), 0, set(places[:repeated])
            if found.is_request:
                asked = found.messages[: len(own) - found.replies]
                self.examples.note_first(episode, asked, own, places)
        if found.replies:
            self.examples.note(own, found.replies)
        steps = zip(found.messages, histories(own, id)[1:], places, strict=True)
        for place in self._shared.note(episode, islice(steps, start, None), shared):
            self._turns.lose(place, "a second reply to the same words, with a different call")
        self._histories.add(episode, found.messages, own, id)
        if id:
            self._with_id[file, id] = episode
        if found.replies and (response := about.value(found.around, "response.id", "id")):
            self._responses[response] = episode
        return self._events(episode, found, places, start)

    def _events(
        self, episode: str, found: Found, places: list[str], start: int = 0
    ) -> Iterator[Item]:
        around, model = found.around, about.model(found.around)
        names = {as_text(own.name) for own in found.messages if own.role == "assistant"}
        names -= {None, *_EXAMPLES}
        usual = names.pop() if len(names) == 1 else None
        failed = {as_text(part.call) for part in _parts(found.messages, Result) if part.failed}
        for message, place in zip(found.messages[start:], places[start:], strict=True):
            base = Event(UNKNOWN, UNKNOWN, None, "user", "say", at=place, is_context=True)
            if message.name in _EXAMPLES:
                self.examples.name(episode, place)
            if message.role == "assistant":
                near = (message.given, *around)
                base = base._replace(
                    actor=self._mapped("speaker", near)
                    or as_text(message.name)
                    or usual
                    or "assistant",
                    model=self._mapped("model", near) or as_text(message.model) or model,
                    is_context=False,
                )
            if message.role != "system":
                yield from self._turns.items(episode, base, message, self._hints, failed)
