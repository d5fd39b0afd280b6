"""Telling a conversation from a row, and giving each its episode."""

from collections.abc import Iterator, Mapping

from cheaptalk.events import Event
from cheaptalk.names import alike
from cheaptalk.sources import exported_events
from cheaptalk.sources.calls import Calls
from cheaptalk.sources.conversations import about, finding, forms
from cheaptalk.sources.conversations.finding import Found
from cheaptalk.sources.conversations.histories import Histories
from cheaptalk.sources.conversations.message import Call, Message, could_hold_words
from cheaptalk.sources.conversations.turns import Turns
from cheaptalk.sources.files import Intake
from cheaptalk.sources.item import UNKNOWN, Item
from cheaptalk.sources.rows import LABEL, OF_THE_FILE, as_text, dug
from cheaptalk.store.rows import Json


def _has_call(messages: list[Message]) -> bool:
    return any(isinstance(part, Call) for message in messages for part in message.parts)


class Conversations:
    def __init__(self, keys: Mapping[str, str], intake: Intake) -> None:
        """`keys` are those of --map and --labels."""
        self._keys = keys
        self.calls = Calls(keys)
        self._turns, self._histories = Turns(self.calls, intake), Histories()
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

    def _is_row(self, record: Json) -> bool:
        says, does = (self._keys.get(name, name) for name in ("says", "does"))
        keys = tuple(record)
        if alike(says, keys) or alike(does, keys):
            return True
        return any(dug(record, key) is not None for key in (says, does))

    def items(self, record: Json, file: str, where: str) -> list[Item] | None:
        """None if the record is no conversation, and no part of one."""
        if self._is_for_rows or file in self._of_rows:
            return None
        if file not in self.files and (exported_events.is_event(record) or self._is_row(record)):
            self._of_rows.add(file)
            return None
        if message := forms.message(record) or forms.message(finding.opened(record.get("message"))):
            items = list(self._of_message(Found([message], (record,)), file, where))
        elif found := list(finding.conversations(record)):
            places = [f"{where}, conversation {n}" for n in range(1, len(found) + 1)]
            pairs = zip(found, places if len(found) > 1 else [where], strict=True)
            items = [item for own, place in pairs for item in self._of_list(own, file, place)]
        else:
            if could_hold_words(record):
                self._others.setdefault(file, []).append(where)
            if file not in self.files:
                return None
            items = []
        self.files.add(file)
        for place in self._others.pop(file, []):
            self._turns.lose(place, "a record of an unknown kind")
        return items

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
        id = self._id(found, file) or file
        if (file, id) not in self._with_id:
            self._with_id[file, id] = self._new_episode(id, file)
        return self._events(self._with_id[file, id], found, [where])

    def _of_list(self, found: Found, file: str, where: str) -> Iterator[Item]:
        places = [f"{where}, message {n}" for n in range(1, len(found.messages) + 1)]
        id, name = self._id(found, file), about.run_name(found, file)
        if not (name or id or found.is_request):
            name = about.value(found.around[:2], "id")
        if name:
            mapped = id if "episode" in self._keys else None
            return self._events(self._new_episode(mapped or name, where), found, places)
        return self._of_history(found, id, file, where, places)

    def _of_history(
        self, found: Found, id: str | None, file: str, where: str, places: list[str]
    ) -> Iterator[Item]:
        """It may go on from an earlier record, and repeat that one's messages."""
        marks = found.marks()
        episode, repeated = self._histories.start(found, marks, id)
        if not (episode or repeated):
            previous = about.value(
                found.around, "previous_response_id", "response.previous_response_id"
            )
            episode = self._responses.get(previous or "") or self._with_id.get((file, id or ""))
            repeated = self._histories.repeated(episode, found, marks) if episode else 0
        if episode:
            items = self._events(episode, found, places, repeated)
        else:
            episode = self._new_episode(id, where)
            items = self._of_branch(episode, found, places, repeated)
        self._histories.add(episode, marks, id)
        if id:
            self._with_id[file, id] = episode
        if found.replies and (response := about.value(found.around, "response.id", "id")):
            self._responses[response] = episode
        return items

    def _of_branch(
        self, episode: str, found: Found, places: list[str], shared: int
    ) -> Iterator[Item]:
        """Words that it shares with another episode are checked there.

        Those after the last shared call are checked here too, if it has a call to break them.
        """
        if _has_call(found.messages[shared:]):
            while shared and not _has_call([found.messages[shared - 1]]):
                shared -= 1
        told = set(places[:shared])
        for item in self._events(episode, found, places):
            if (event := item.events[0]).kind == "say" and event.at in told:
                item = item._replace(events=[event._replace(is_context=True)])
            yield item

    def _events(
        self, episode: str, found: Found, places: list[str], start: int = 0
    ) -> Iterator[Item]:
        around, model = found.around, about.model(found.around)
        self._hints |= about.reading_tools(found)
        names = {as_text(own.name) for own in found.messages if own.role == "assistant"} - {None}
        usual = names.pop() if len(names) == 1 else None
        for message, place in zip(found.messages[start:], places[start:], strict=True):
            base = Event(UNKNOWN, UNKNOWN, None, "user", "say", at=place, is_context=True)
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
                yield from self._turns.items(episode, base, message, self._hints)
