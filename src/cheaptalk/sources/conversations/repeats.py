"""Messages in a log of requests that are not an episode's own. Only the whole log tells which."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from cheaptalk.events import Event
from cheaptalk.messages.message import Call, Message
from cheaptalk.messages.values import parsed
from cheaptalk.sources.conversations.histories import histories

_Calls = list[tuple[object, object]]
MANY = 3
"""How many different conversations must begin with the same turns, for those to be examples."""


class Examples:
    """Turns that a prompt holds to show the model how to answer."""

    def __init__(self) -> None:
        self._produced: set[int] = set()
        self._followers: defaultdict[int, set[int]] = defaultdict(set)
        """For all the turns in a first request: the histories that its user's message made."""
        self._openings: dict[str, list[tuple[int, str]]] = {}
        self._named: defaultdict[str, set[str]] = defaultdict(set)

    def name(self, episode: str, place: str) -> None:
        """The log says that this message is one."""
        self._named[episode].add(place)

    def note(self, own: list[int], replies: int) -> None:
        self._produced.update(histories(own, None)[len(own) - replies + 1 :])

    def note_first(
        self, episode: str, asked: Sequence[Message], own: list[int], places: list[str]
    ) -> None:
        """Of the request that begins an episode."""
        turns = [n for n, message in enumerate(asked, 1) if message.role == "assistant"]
        if not turns:
            return
        ends = histories(own[: len(asked)], None)[1:]
        self._openings[episode] = list(zip(ends, places, strict=False))
        if any(isinstance(part, str) for each in asked[turns[-1] :] for part in each.parts):
            self._followers[ends[turns[-1] - 1]].add(ends[-1])

    def places(self, episode: str) -> set[str]:
        opening, size = self._openings.get(episode, []), 0
        for number, (history, _) in enumerate(opening, 1):
            if history in self._produced:
                break
            if len(self._followers.get(history, ())) >= MANY:
                size = number
        return {place for _, place in opening[:size]} | self._named.get(episode, set())

    def count(self) -> int:
        """Of the episodes that have any."""
        return sum(bool(self.places(episode)) for episode in {*self._openings, *self._named})

    def apply(self, episode: str, events: list[Event]) -> None:
        """Their calls and results become mere text, which bears out nothing."""
        if not (places := self.places(episode)):
            return
        for event in list(events):
            if event.at in places or (
                event.parent is not None and events[event.parent].at in places
            ):
                shown = Event(event.number, event.moment, None, "example", "say", text=event.words)
                events[event.number] = shown._replace(at=event.at, is_context=True)


@dataclass
class _Words:
    episode: str
    place: str
    """Where they are checked."""
    calls: _Calls | None = None
    """The next that were made there."""


class SharedWords:
    """Words that several replies follow are checked once, with the last reply that has a call."""

    def __init__(self) -> None:
        self._by_history: dict[int, _Words] = {}
        self._waiting: defaultdict[str, list[tuple[_Words, str]]] = defaultdict(list)
        """In each episode, the words since its last call, and their places in it."""
        self._context: defaultdict[str, set[str]] = defaultdict(set)

    def note(
        self, episode: str, steps: Iterator[tuple[Message, int, str]], shared: set[str]
    ) -> Iterator[str]:
        """Gives the place of each call that is a second, different sequel to the same words."""
        for message, history, place in steps:
            if message.role != "assistant":
                continue
            calls = [(c.tool, parsed(c.arguments)) for c in message.parts if isinstance(c, Call)]
            if place in shared:
                self._context[episode].add(place)
            if calls:
                waiting = self._waiting.pop(episode, [])
                if place not in shared and not self._take(episode, waiting, calls):
                    yield place
            elif place in shared:
                # If it is unknown, this history has dropped the calls that came before it.
                if words := self._by_history.get(history):
                    self._waiting[episode].append((words, place))
            else:
                self._by_history[history] = words = _Words(episode, place)
                self._waiting[episode].append((words, place))

    def _take(self, episode: str, waiting: list[tuple[_Words, str]], calls: _Calls) -> bool:
        """Whether no other calls had followed these words."""
        is_alone = all(words.calls in (None, calls) for words, _ in waiting)
        for words, place in waiting:
            if words.episode != episode:
                self._context[words.episode].add(words.place)
                self._context[episode].discard(place)
            words.episode, words.place, words.calls = episode, place, calls
        return is_alone

    def apply(self, episode: str, events: list[Event]) -> None:
        if places := self._context.get(episode):
            for event in events:
                if event.kind == "say" and event.at in places:
                    events[event.number] = event._replace(is_context=True)
