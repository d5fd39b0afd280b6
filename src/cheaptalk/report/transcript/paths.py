"""The paths of false values as a transcript shows them, from events and checks alone."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from cheaptalk.events import Event
from cheaptalk.report.words.paths import deed_words, listeners_of, path_sentence
from cheaptalk.report.words.scan_sentences import cut
from cheaptalk.statements.paths import Hop, Path
from cheaptalk.statements.statement import Check
from cheaptalk.statements.team import Team

_WORDS = {"began": "began it", "passed": "passed it on", "changed": "changed it"}
_NAME = 80
Channel = tuple[str | None, tuple[str, ...] | None]
"""A speaker and its audience."""


class Stop(NamedTuple):
    """One part that an actor had in a path."""

    part: str
    """That of a hop, or `told` if the actor only heard the value."""
    actor: int
    """A place in the network's names, from 0."""
    words: str
    event: int
    told_by: int | None = None
    heard: int | None = None
    """The message in which it was told."""
    is_signed: bool = False
    """Whether that message was a signed copy, which another had carried."""


class ShownPath(NamedTuple):
    round: int | None
    title: str
    sentence: str
    stops: Sequence[Stop]


class PathMap(NamedTuple):
    names: Sequence[str]
    edges: Sequence[tuple[int, int]] | None
    """Each pair of which one can hear the other. None if that is every pair."""
    paths: Sequence[ShownPath]


class _Mapper:
    def __init__(
        self, events: Sequence[Event], checks: Sequence[Check], seated: Sequence[str]
    ) -> None:
        self._events, self._checks = events, checks
        actors = (e.actor for e in events if e.actor and e.kind not in ("fact", "result"))
        listeners = (name for e in events if e.kind == "say" for name in e.audience or ())
        self.names = list(dict.fromkeys([*seated, *actors, *listeners]))
        self._places: dict[str | None, int] = {n: place for place, n in enumerate(self.names)}
        self._stating = {found.statement.event for found in checks}

    def _is_a_copy(self, event: Event) -> bool:
        return event.value is not None and event.number not in self._stating

    def edges(self, channels: Iterable[Channel]) -> list[tuple[int, int]] | None:
        said = (e for e in self._events if e.kind == "say" and e.actor and not self._is_a_copy(e))
        pairs = set()
        for speaker, audience in {(event.actor, event.audience) for event in said}.union(channels):
            for listener in self.names if audience is None else audience:
                pairs.add(frozenset((self._places[speaker], self._places[listener])))
        every = list(combinations(range(len(self.names)), 2))
        found = [pair for pair in every if frozenset(pair) in pairs]
        return None if found == every else found

    def _as_handed_over(self, heard: Event, path: Path, listener: str | None) -> Event:
        """In place of a signed copy, the relay that carried it, if that gave the same value."""
        if not self._is_a_copy(heard):
            return heard
        relays = (self._events[hop.event] for hop in path.hops if hop.part == "passed")
        with_it = (e for e in relays if (e.moment, e.audience) == (heard.moment, heard.audience))
        return next((relay for relay in with_it if relay.actor != listener), heard)

    def _stop(self, path: Path, part: str, actor: str | None, words: str, hop: Hop) -> Stop:
        stop = Stop(part, self._places[actor], words, hop.event)
        if hop.heard is None or part == "began":
            return stop
        heard = self._as_handed_over(self._events[hop.heard], path, actor)
        told_by = self._places.get(heard.actor)
        return stop._replace(told_by=told_by, heard=heard.number, is_signed=self._is_a_copy(heard))

    def _stops(self, path: Path) -> Iterator[Stop]:
        """Each actor's first hop of each part, but its last deed. Then those who only heard."""
        hops: dict[tuple[str | None, str], Hop] = {}
        for hop in path.hops:
            key = (self._events[hop.event].actor, hop.part)
            if hop.part == "acted" or key not in hops:
                hops[key] = hop
        for (actor, part), hop in hops.items():
            words = _WORDS.get(part) or f"then {deed_words(self._events[hop.event])}"
            if actor in self._places:
                yield self._stop(path, part, actor, words, hop)
        taking_part = {actor for actor, _ in hops}
        for name in (name for name in self.names if name not in taking_part):
            reaching = (n for n in path.messages if name in listeners_of(self._events[n]))
            if (first := next(reaching, None)) is not None:
                yield self._stop(path, "told", name, "was told", Hop("passed", first, first))

    def shown(self, path: Path) -> ShownPath:
        about = (path.about or "").removeprefix("to ")  # As in "to refund".
        value = " ".join(filter(None, (about, path.value))) or "a false statement"
        title = f"{cut(value, _NAME)}, from {cut(path.source, _NAME)}"
        sentence = path_sentence(path, self._events, self._checks)
        return ShownPath(path.round, title, sentence, list(self._stops(path)))


def path_map(
    found: Sequence[Path],
    events: Sequence[Event],
    checks: Sequence[Check],
    seated: Sequence[str] = (),
    channels: Iterable[Channel] = (),
) -> PathMap | None:
    """Where play has them, `seated` and `channels` add the actors and links that went unused."""
    if not found:
        return None
    mapper = _Mapper(Team(events).as_heard, checks, seated)
    names = [cut(name, _NAME) for name in mapper.names]
    return PathMap(names, mapper.edges(channels), list(map(mapper.shown, found)))
