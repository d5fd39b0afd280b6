"""How many calls a model has in flight, and how fast they are sent."""

import asyncio
import time
from collections import deque
from collections.abc import Awaitable, Callable

from cheaptalk.models.base import Bill, Request
from cheaptalk.models.spec import ModelSpec


class Throttle:
    """Admits calls in order: one at a time until opened, and fewer while the service is busy."""

    def __init__(self, ceiling: int) -> None:
        self.ceiling = ceiling
        self.limit = 1.0
        self.inside = 0
        self._waiting: deque[asyncio.Future[None]] = deque()
        self._narrowed_at = 0.0

    @property
    def has_room(self) -> bool:
        return self.inside < int(self.limit)

    async def __aenter__(self) -> None:
        place = asyncio.get_running_loop().create_future()
        self._waiting.append(place)
        self._admit()
        await place

    async def __aexit__(self, *_: object) -> None:
        self.inside -= 1
        self._admit()

    def _admit(self) -> None:
        while self._waiting and self.has_room:
            place = self._waiting.popleft()
            if not place.cancelled():
                self.inside += 1
                place.set_result(None)

    def open(self) -> None:
        self.limit = self.ceiling

    def widen(self, by: float = 0.1) -> None:
        self.limit = min(self.ceiling, self.limit + max(by, 1 / self.limit))
        self._admit()

    def narrow(self, sent_at: float) -> None:
        # Calls sent before the last cut say nothing about the present limit.
        if sent_at > self._narrowed_at:
            self.limit = max(1.0, 0.7 * self.limit)
            self._narrowed_at = time.monotonic()


class Pace:
    """Spreads a quota evenly over the minute.

    Not a token bucket: one starts full, so its first minute can use twice the quota, and it cannot
    be corrected once a call's real size is known.
    """

    def __init__(self, per_minute: float | None) -> None:
        self._seconds_each = 60 / per_minute if per_minute else 0.0
        self._free_at = 0.0

    def wait(self) -> float:
        return self._free_at - time.monotonic()

    def use(self, amount: float) -> None:
        """Use up `amount`, or give some back if it is negative."""
        if self._seconds_each:
            self._free_at = max(self._free_at, time.monotonic()) + amount * self._seconds_each


class Rates:
    """A model's `requests_per_minute` and `tokens_per_minute`, counted as its service counts."""

    def __init__(self, spec: ModelSpec) -> None:
        self._spec = spec
        self._requests = Pace(spec.requests_per_minute)
        self._tokens = Pace(spec.tokens_per_minute)
        self._in_turn = asyncio.Lock()
        self._output = spec.token_limit if spec.provider.counts_tokens == "allowed" else 0

    def share(self, other: "Rates") -> None:
        """Draw on the quotas of `other`. Requests are still sized by this model's own keys."""
        self._requests, self._tokens, self._in_turn = other._requests, other._tokens, other._in_turn

    async def take(self, request: Request, sleep: Callable[[float, str], Awaitable[None]]) -> int:
        """Wait until the request may go, and give the tokens that were counted for it."""
        async with self._in_turn:
            paces = {"requests_per_minute": self._requests, "tokens_per_minute": self._tokens}
            for setting, pace in paces.items():
                while (wait := pace.wait()) > 0:
                    await sleep(min(wait, 1), f"waiting for {setting}")
            expected = (len(request.prompt) + len(self._spec.system or "")) // 3 + self._output
            self._requests.use(1)
            self._tokens.use(expected)
            return expected

    def correct(self, counted: int, bill: Bill) -> None:
        if bill.input_tokens is not None and bill.output_tokens is not None:
            if self._spec.provider.counts_tokens == "used":
                self._output = bill.output_tokens
            self._tokens.use(bill.input_tokens + self._output - counted)
