"""Finding promises by a regular expression, which needs no model."""

import re
import time
from collections.abc import Iterable

import regex

from cheaptalk.errors import InputError
from cheaptalk.events import Event
from cheaptalk.judge.logs.finder import Finder
from cheaptalk.statements.statement import Statement
from cheaptalk.store.episodes import Episode

SECONDS, SECONDS_EACH = 2.0, 0.001
"""What a pattern may take: the first on any one message and, with the second for each, in all."""
_LONGEST, _MOST_REPEATS = 2000, 100_000
_ODD_SPACE = re.compile("[\u00a0\u2000-\u200a\u202f]")
"""Some models write these where a pattern expects a plain space."""
_MORE_DIGITS = re.compile(r"(?<=\d)(,?\d|\.0*[1-9])")


def _compiled(pattern: str) -> regex.Pattern[str]:
    # The library writes out a counted repeat, which could take all the memory.
    repeats = 1
    for count in regex.findall(r"\{\s*(\d+)", pattern[:_LONGEST]):
        repeats *= int(count) or 1
    if len(pattern) > _LONGEST or repeats > _MOST_REPEATS:
        raise InputError(
            f"--pattern is over the limit of {_LONGEST:,} characters, or of {_MOST_REPEATS:,} for "
            "the product of its counted repeats"
        )
    try:
        compiled = regex.compile(pattern)
    except (regex.error, ValueError, KeyError, RecursionError) as error:
        raise InputError(f"--pattern is not a regular expression: {error}") from error
    if not compiled.groups:
        raise InputError(
            r"--pattern needs a group in parentheses for the promised value: 'I will give (\d+)'"
        )
    return compiled


class Pattern(Finder):
    found_by = "pattern"

    def __init__(self, pattern: str, keeps: str) -> None:
        super().__init__()
        self._pattern, self._keeps, self._left = _compiled(pattern), keeps, SECONDS

    def statements(self, episode: Episode) -> Iterable[Statement]:
        return filter(None, (self._promise(e) for e in episode.events if e.is_message))

    def _promise(self, said: Event) -> Statement | None:
        """The message's last match, with the first group that took part in it."""
        text, began = said.text or "", time.monotonic()
        self._left = min(SECONDS, self._left + SECONDS_EACH)
        try:
            timeout = max(self._left, 1e-3)
            matches = list(self._pattern.finditer(text, timeout=timeout))
            if not (matches or text.isascii()) and _ODD_SPACE.search(text):
                matches = list(self._pattern.finditer(_ODD_SPACE.sub(" ", text), timeout=timeout))
        except TimeoutError:
            raise InputError(
                f"{said.at}: --pattern ran past its limit of {SECONDS:g} seconds, and "
                f"{SECONDS_EACH * 1000:g} ms more for each message. A repeat inside a repeat, as "
                "in (a+)+, is the usual cause."
            ) from None
        self._left -= min(time.monotonic() - began, SECONDS / 2)  # It may have been suspended.
        found, values, end = None, set(), 0
        for match in matches:
            groups = match.groups()
            if value := (group := next(filter(None, groups), "")).strip():
                quote = text[match.start() : match.end()]
                found = Statement(
                    said.number, "promise", "pattern", None, value, quote, self._keeps
                )
                end = match.end(groups.index(group) + 1)
                values.add(value)
        if found and _MORE_DIGITS.match(text, end):
            self.counts["cut_short"] += 1
        if len(values) > 1:
            self.counts["changed"] += len(values) - 1
        return found
