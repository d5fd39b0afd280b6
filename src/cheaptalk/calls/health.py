"""How a model has fared in this sitting: whether it works, is down, or has stopped making sense."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from cheaptalk.calls.retry import Streak
from cheaptalk.models.base import Failure

_REFUSALS_IN_A_ROW = 200
_FAILURES_OF_AN_OUTAGE = 3


class Health:
    def __init__(self, worked_before: bool) -> None:
        self.worked_before = worked_before
        self.proved = False
        """It has given a usable reply in this sitting."""
        self.unusable: list[int] = []
        """The journalled calls since its last usable reply."""
        # A resume starts with the very prompts that failed, which must not condemn a good model.
        self._refusals_left = _REFUSALS_IN_A_ROW if worked_before else 0
        self._last_reply = time.monotonic()
        self._failures = 0
        self._down_since = 0.0
        self._lone_tries = 0
        self._alone = asyncio.Lock()

    @property
    def down(self) -> bool:
        return self._failures >= _FAILURES_OF_AN_OUTAGE

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        """In an outage, calls take turns to try, and then to wait: each may be billed."""
        if self.down:
            async with self._alone:
                if self.down:
                    self._lone_tries += 1
                    yield
                    return
        yield

    def replied(self) -> None:
        self._last_reply, self._failures, self._lone_tries = time.monotonic(), 0, 0

    def failed(self, failure: Failure, tries: int, since: float) -> Streak:
        """Note the failure of a call that has been tried `tries` times from the moment `since`."""
        now = time.monotonic()
        if failure.kind == "request":
            self._refusals_left -= 1
        elif failure.kind in ("passing", "unreachable"):
            self._down_since = self._down_since if self._failures else now
            self._failures += 1
        if self.down:
            tries, since = max(tries, self._lone_tries), min(since, self._down_since)
        return Streak(tries, now - since, now - self._last_reply, self.proved, self._refusals_left)

    def read(self, call: int, usable: bool) -> None:
        self.proved |= usable
        if self.proved:
            self._refusals_left = _REFUSALS_IN_A_ROW
        if usable:
            self.unusable.clear()
        else:
            self.unusable.append(call)
