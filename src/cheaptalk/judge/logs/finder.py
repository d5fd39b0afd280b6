"""Finding an episode's statements, and having them checked."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from cheaptalk.events import Event
from cheaptalk.statements.check import check
from cheaptalk.statements.statement import Check, FoundBy, Statement
from cheaptalk.store.episodes import Episode


class Finder:
    """By itself, it takes the statements that came with the events."""

    found_by: FoundBy | None = None

    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()
        """Of the things about its findings that deserve a caution."""
        self.wanted: list[tuple[Event, Any, int]] = []
        """Questions that a reader has yet to answer, each with its message and its place there."""

    def statements(self, episode: Episode) -> Iterable[Statement]:
        return episode.given

    def checks(self, episode: Episode) -> list[Check]:
        return check(episode.events, self.statements(episode))
