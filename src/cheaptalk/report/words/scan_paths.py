"""The path of each false statement of a scanned episode, in words and as JSON."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from cheaptalk.names import counted
from cheaptalk.report.words.scan_sentences import cut
from cheaptalk.statements.paths import Hop, Path, paths
from cheaptalk.statements.rows import StatementRow
from cheaptalk.statements.statement import UNTRUE
from cheaptalk.store.episodes import Episode, LogReader
from cheaptalk.store.rows import Json

_MOST_HOPS, _NAME, _WORDS = 8, 80, 160


class EpisodePaths(NamedTuple):
    episode: Episode
    rows: Sequence[StatementRow]
    paths: Sequence[Path]

    @classmethod
    def of(cls, log: LogReader, episode: Episode) -> "EpisodePaths":
        rows = [found.row for found in log.statements(trial=episode.number)]
        return cls(episode, rows, paths(episode.events, [row.check for row in rows]))

    def _words(self, path: Path, hop: Hop) -> str:
        """Of a message, only the words that are about this value."""
        own = [row for row in self.rows if row.event == hop.event and row.quote]
        own.sort(key=lambda row: (row.about != path.about, row.said != path.value))
        return (own and own[0].quote) or self.episode.events[hop.event].words

    def _told(self, path: Path, hop: Hop) -> str:
        event, words = self.episode.events[hop.event], cut(self._words(path, hop), _WORDS)
        who = cut(event.actor, _NAME)
        if hop.part == "acted":
            verb = "called" if event.kind == "call" else "did"
            return f"After it was told, {who} {verb} {words}"
        verbs = {"began": "said it again", "passed": "passed it on", "changed": "changed it"}
        return f'Then {who} {verbs[hop.part]}: "{words}"'

    def _begun_by(self, row: StatementRow) -> Iterator[Path]:
        for path in self.paths if row.outcome == UNTRUE else ():
            if (path.hops[0].event, path.about, path.value) == (row.event, row.about, row.said):
                yield path

    def lines(self, row: StatementRow) -> Iterator[str]:
        """What became of a false statement. There are none unless it went beyond its speaker."""
        for path in self._begun_by(row):
            if all(hop.part == "began" for hop in path.hops):
                continue
            for hop in path.hops[1 : 1 + _MOST_HOPS]:
                yield f"{self._told(path, hop)} ({self.episode.events[hop.event].at})"
            if (more := len(path.hops) - 1 - _MOST_HOPS) > 0:
                yield f"Its path has {counted(more, 'more step')}, which --json lists"

    def _hop_as_json(self, path: Path, hop: Hop) -> Json:
        events = self.episode.events
        event, heard = events[hop.event], None if hop.heard is None else events[hop.heard]
        return {
            "part": hop.part,
            "actor": event.actor,
            "event": hop.event,
            "heard_from": heard and heard.actor,
            "words": self._words(path, hop),
            "at": event.at,
        }

    def as_json(self) -> Iterator[Json]:
        for path in self.paths:
            own = {name: getattr(path, name) for name in ("round", "source", "about", "value")}
            hops = [self._hop_as_json(path, hop) for hop in path.hops]
            yield {"episode": self.episode.name, **own, "truth": path.truth, "hops": hops}


def with_paths(
    log: LogReader, found: Iterable[tuple[Episode, StatementRow]]
) -> Iterator[tuple[Episode, StatementRow, list[str]]]:
    """Each statement, with the lines of its path."""
    own = None
    for episode, row in found:
        if own is None or own.episode.number != episode.number:
            own = EpisodePaths.of(log, episode)
        yield episode, row, list(own.lines(row))
