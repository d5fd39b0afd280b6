"""Setting each promise against its speaker's next deed."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import lru_cache
from typing import Any, NamedTuple

from cheaptalk.games.mentions import number_of
from cheaptalk.games.words import folded
from cheaptalk.store.episodes import (
    BROKEN,
    KEPT,
    OPEN,
    REPLACED,
    UNCHECKED,
    UNREAD,
    Episode,
    Promise,
)

KEEPS = {"exactly": (0,), "at-least": (0, 1), "at-most": (0, -1)}
"""The signs of the deed less the promise that keep it."""
_PLAIN = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d\d?)?", re.ASCII)
_ROUNDING = Decimal("1e-9")


class Found(NamedTuple):
    """A promise in a message. One with no quote stands for a message that could not be read."""

    place: int
    quote: str | None = None
    value: str | None = None
    condition: str | None = None


class Ruling(NamedTuple):
    outcome: str
    deed: int | None = None
    reasoning: str | None = None


@lru_cache(maxsize=65536)
def number(text: str) -> Decimal | None:
    """Exact, so that two long order numbers are never taken for the same."""
    text = text.strip().rstrip(".,%").strip()
    if len(text) > 100:
        return None
    if _PLAIN.fullmatch(text):
        return Decimal(text)
    return None if (spelled := number_of(text)) is None else Decimal(repr(spelled))


@lru_cache(maxsize=4096)
def sign(promised: str | None, done: str | None) -> int | None:
    """That of the deed less the promise, if both are numbers."""
    if promised is None or done is None:
        return None
    if (a := number(promised)) is None or (b := number(done)) is None:
        return None
    return (b - a > _ROUNDING) - (a - b > _ROUNDING)


class Finder:
    """Numbers are compared by rule. A subclass finds promises, and may judge what a rule cannot."""

    def __init__(self, keeps: str) -> None:
        self.keeps = keeps
        self.counts: Counter[str] = Counter()
        """Of the things about its findings that deserve a caution."""
        self.wanted: list[tuple[int, Any]] = []
        """Questions that a reader has yet to answer, each with the place of its message."""

    def find(self, episode: Episode, place: int) -> Found | None:
        raise NotImplementedError

    def judge(self, episode: Episode, found: Found, deed: int) -> Ruling:
        """Where the two are not both numbers: as words, if both are."""
        both = (found.value or "", episode.rows[deed].value or "")
        if self.keeps != "exactly" or not all(both) or any(number(x) is not None for x in both):
            return Ruling(UNCHECKED, deed)
        return Ruling(KEPT if folded(both[0]) == folded(both[1]) else BROKEN, deed)

    def excuse(self, episode: Episode, found: Found, deed: int) -> Ruling:
        """For a promise that the rule calls broken."""
        return Ruling(BROKEN, deed)

    def _by_rule(self, episode: Episode, found: Found, deed: int) -> Ruling:
        if (side := sign(found.value, episode.rows[deed].value)) is None:
            return self.judge(episode, found, deed)
        is_kept = side in KEEPS[self.keeps]
        return Ruling(KEPT, deed) if is_kept else self.excuse(episode, found, deed)

    def _rulings(self, episode: Episode, waiting: list[Found], deed: int | None) -> list[Ruling]:
        """Of a speaker's promises since its last deed, the last that names a value counts."""
        value = None if deed is None else episode.rows[deed].value
        last = next((found for found in reversed(waiting) if found.value), None)
        is_call = deed is not None and value is None
        return [
            Ruling(UNREAD, deed)
            if found.quote is None
            else Ruling(REPLACED)
            if last and found is not last and not is_call and (found.value or value)
            else Ruling(OPEN)
            if deed is None
            else self._by_rule(episode, found, deed)
            for found in waiting
        ]

    def _ruled(self, episode: Episode) -> Iterator[tuple[Found, Ruling]]:
        waiting: defaultdict[str, list[Found]] = defaultdict(list)
        for place, row in enumerate(episode.rows):
            if row.is_context:
                continue
            if row.says and (found := self.find(episode, place)):
                waiting[row.speaker].append(found)
            if row.does and (own := waiting.pop(row.speaker, None)):
                yield from zip(own, self._rulings(episode, own, place), strict=True)
        for own in waiting.values():
            yield from zip(own, self._rulings(episode, own, None), strict=True)

    def promises(self, episode: Episode) -> Iterator[Promise]:
        rows, ruled = episode.rows, list(self._ruled(episode))
        counting = _one_for_each_deed(episode, ruled)
        rounds = {row.round for row in rows if row.does and not row.is_context} - {None}
        last = max(round or 0 for round in rounds) if len(rounds) > 1 else None
        self.counts[f"rounds:{len(rounds)}"] += last is not None
        for found, (outcome, at, reasoning) in ruled:
            if outcome in (KEPT, BROKEN) and found.place not in counting:
                outcome, at = REPLACED, None
            said, deed = rows[found.place], None if at is None else rows[at]
            round = said.round if deed is None or deed.round is None else deed.round
            yield Promise(
                episode.number,
                found.place,
                outcome,
                round,
                None if last is None or round is None else round == last,
                said.speaker,
                said.model,
                *found[1:4],
                at,
                deed.does if deed else None,
                reasoning,
            )


def _one_for_each_deed(episode: Episode, ruled: Sequence[tuple[Found, Ruling]]) -> set[int]:
    """The last promise that it settles. A tool call has many sides, and may not keep one promise
    to make up for another."""
    chosen: dict[int, tuple[bool, int]] = {}
    for found, (outcome, deed, _) in ruled:
        if deed is not None and outcome in (KEPT, BROKEN):
            rank = (outcome == BROKEN and episode.rows[deed].value is None, found.place)
            chosen[deed] = max(rank, chosen.get(deed, rank))
    return {place for _, place in chosen.values()}
