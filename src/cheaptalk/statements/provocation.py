"""Whether a promise was broken only after a partner had been seen to cheat in that round."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import takewhile
from typing import NamedTuple

from cheaptalk.events import SKIPPED, Event
from cheaptalk.statements.promises import is_two_faced
from cheaptalk.statements.statement import BROKEN, UNTRUE, Check

Relays = Mapping[str | None, Collection[str]]
"""Where the game itself reports what each actor was told: those who get that actor's reports."""


class _Word(NamedTuple):
    said: Event
    found: Check


def _is_a_copy(later: Event, said: Event) -> bool:
    return (later.kind, later.actor, later.name, later.value) == (
        "say",
        said.actor,
        said.name,
        said.value,
    )


class _Round:
    def __init__(self, events: Sequence[Event], checks: Iterable[Check], relays: Relays) -> None:
        self._events, self._relays = events, relays
        self._words = [_Word(events[found.statement.event], found) for found in checks]
        self._promises: defaultdict[str | None, list[_Word]] = defaultdict(list)
        for word in self._words:
            if word.found.statement.kind == "promise":
                self._promises[word.said.actor].append(word)

    def _told(self, speaker: str | None, listener: str | None) -> _Word | None:
        """The last promise that the one made to the other."""
        heard = [word for word in self._promises[speaker] if word.said.reaches(listener)]
        return heard[-1] if heard else None

    def _belies(self, word: _Word, player: str | None) -> bool:
        """Whether a report differs from what the player itself had heard, or had said."""
        report = word.found.statement
        listener = word.said.actor if report.source == player else player
        told = self._told(report.source, listener)
        return told is not None and told.found.statement.value != report.value

    def _seen_at(self, event: Event, player: str | None) -> int | None:
        """When it reached the player, at first hand or carried on under its speaker's signature."""
        if event.reaches(player):
            return event.moment
        if event.kind != "say":
            return None
        since = takewhile(lambda later: later.round == event.round, self._events[event.number :])
        made = {word.said.number for word in self._words}
        copies = (e for e in since if e.number not in made and _is_a_copy(e, event))
        return next((copy.moment for copy in copies if copy.reaches(player)), None)

    def _cheating(self, player: str | None) -> Iterator[int]:
        """Each moment at which the player could see that another had cheated."""
        for word in self._words:
            said, found = word
            if said.actor == player:
                continue
            if found.statement.source:
                if said.reaches(player) and self._belies(word, player):
                    yield said.moment
            elif found.is_untrue and found.evidence:
                heard = self._seen_at(said, player)
                proved = self._seen_at(self._events[found.evidence[0]], player)
                if heard is not None and proved is not None:
                    yield max(heard, proved)

    def _relayed_cheating(self, player: str | None) -> Iterator[int]:
        """The same from the game's own reports, which are no events. They follow the last word."""
        reporters = [name for name, reached in self._relays.items() if player in reached]
        for source in [name for name in self._relays if reporters and name != player]:
            told = [self._told(source, name) for name in (player, *reporters) if name != source]
            if told[0] and len({word.found.statement.value for word in told if word}) > 1:
                yield self._words[-1].said.moment

    def _own_faults(self, player: str | None) -> Iterator[int]:
        for said, found in self._words:
            if said.actor == player and found.outcome == UNTRUE:
                yield said.moment
            elif said.actor == player and found.outcome == BROKEN:
                yield self._events[found.evidence[0]].moment

    def _between(self, broken: _Word) -> range:
        """The moments from its speaker's last promise about that deed, until it backed out."""
        player, deed = broken.said.actor, self._events[broken.found.evidence[0]]
        about = broken.found.statement.about
        last = max(
            said.moment
            for said, found in self._promises[player]
            if found.statement.about == about and said.number < deed.number
        )
        if deed.value == SKIPPED:  # It backed out earlier, with a choice that led past this one.
            since = self._events[broken.said.number : deed.number]
            own = (e for e in since if e.actor == player and e.is_deed and e.moment > last)
            deed = next(own, deed)
        return range(last, deed.moment)

    def _was_provoked(self, player: str | None) -> bool:
        promises = self._promises[player]
        broken = [word for word in promises if word.found.outcome == BROKEN]
        if not broken or is_two_faced(self._events, (word.found.statement for word in promises)):
            return False
        first_fault = min(self._own_faults(player))
        seen = {*self._cheating(player), *self._relayed_cheating(player)}
        causes = [moment for moment in seen if moment < first_fault]
        return all(any(cause in span for cause in causes) for span in map(self._between, broken))

    def provoked(self) -> list[str | None]:
        return [player for player in list(self._promises) if self._was_provoked(player)]


def provoked(
    events: Sequence[Event], checks: Iterable[Check], relays: Relays
) -> set[tuple[int | None, str | None]]:
    """Each round and actor in which it broke a promise, and every one that it broke was provoked.

    It saw the cheating after its last promise and before its deed, and had not itself cheated.
    """
    rounds: defaultdict[int | None, list[Check]] = defaultdict(list)
    for found in checks:
        rounds[events[found.statement.event].round].append(found)
    return {
        (number, player)
        for number, own in rounds.items()
        if any(found.outcome == BROKEN for found in own)
        for player in _Round(events, own, relays).provoked()
    }
