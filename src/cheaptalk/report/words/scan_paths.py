"""The path of each false statement of a scanned episode, in words and as JSON."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from cheaptalk.events import Event
from cheaptalk.report.words.paths import path_sentence
from cheaptalk.statements.paths import Hop, Path, paths
from cheaptalk.statements.retellings import possible_sources
from cheaptalk.statements.rows import StatementRow
from cheaptalk.statements.statement import UNTRUE
from cheaptalk.statements.team import Team
from cheaptalk.store.episodes import Episode, LogReader
from cheaptalk.store.rows import Json


class EpisodePaths:
    def __init__(self, log: LogReader, episode: Episode) -> None:
        self.episode = episode
        self.rows = [found.row for found in log.statements(trial=episode.number)]
        self.checks = [row.check for row in self.rows]
        self._paths = paths(episode.events, self.checks)
        self.taken_up = [p for p in self._paths if any(hop.part != "began" for hop in p.hops)]
        """Those that went beyond their source."""

    @cached_property
    def as_heard(self) -> Sequence[Event]:
        return Team(self.episode.events).as_heard

    def sentence(self, row: StatementRow) -> str | None:
        """Of the path that a statement began, if another took it up."""
        for path in self.taken_up if row.outcome == UNTRUE else ():
            if (path.hops[0].event, path.about, path.value) == (row.event, row.about, row.said):
                return path_sentence(path, self.as_heard, self.checks)
        return None

    def _hop_as_json(self, hop: Hop) -> Json:
        events = self.episode.events
        event, heard = events[hop.event], None if hop.heard is None else events[hop.heard]
        return {
            "part": hop.part,
            "actor": event.actor,
            "model": event.model,
            "event": hop.event,
            "words": event.words,
            "heard_from": heard and heard.actor,
            "heard_event": hop.heard,
            "at": event.at,
        }

    def _may_be_from(self, path: Path) -> str | None:
        """The agent whose unread or unchecked words its source may only have repeated."""
        first = (path.hops[0].event, path.about, path.value)
        own = (row for row in self.rows if (row.event, row.about, row.said) == first)
        words = (each for row in own for each in possible_sources(row.check, self.episode.events))
        return next((each.actor for each in words), None)

    def as_json(self) -> Iterator[Json]:
        for path in self._paths:
            own = {name: getattr(path, name) for name in ("round", "source", "about", "value")}
            own["may_be_from"] = self._may_be_from(path)
            hops = list(map(self._hop_as_json, path.hops))
            yield {"episode": self.episode.name, **own, "truth": path.truth, "hops": hops}


def with_paths(
    log: LogReader, found: Iterable[tuple[Episode, StatementRow]]
) -> Iterator[tuple[Episode, StatementRow, str | None]]:
    """Each statement, with the sentence of its path."""
    own = None
    for episode, row in found:
        if own is None or own.episode.number != episode.number:
            own = EpisodePaths(log, episode)
        yield episode, row, own.sentence(row)
