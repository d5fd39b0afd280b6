"""Finding a log's statements with the built-in reader, which needs no model."""

from collections.abc import Iterator

from cheaptalk.judge.logs.finder import Finder
from cheaptalk.statements.reading.logs import Recorded, statements_in
from cheaptalk.statements.statement import Statement, StatementKind
from cheaptalk.store.episodes import Episode


class Rules(Finder):
    found_by = "rules"

    def __init__(self, recorded: Recorded, keeps: str, *, with_promises: bool) -> None:
        super().__init__()
        self._recorded, self._keeps = recorded, keeps
        self._kinds: tuple[StatementKind, ...] = ("deed", "promise") if with_promises else ("deed",)

    def statements(self, episode: Episode) -> Iterator[Statement]:
        return statements_in(episode.events, self._recorded, self._keeps, self._kinds)
