"""The way to one model: its limits, its retries, and what stops it."""

import asyncio
import time
from collections import Counter
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from dataclasses import dataclass

from cheaptalk.calls import prices, retry
from cheaptalk.calls.budget import Budget
from cheaptalk.calls.limits import Gate, Pace
from cheaptalk.calls.stops import Halted, TrialStopped
from cheaptalk.errors import Unfinished
from cheaptalk.models.base import CUT_OFF, Failure, Model, Reply, Request
from cheaptalk.models.spec import ModelSpec
from cheaptalk.store.writer import Writer

UNUSABLE_AT_START = 20
_REFUSALS_IN_A_ROW = 200


@dataclass(frozen=True)
class Answer:
    reply: Reply
    cost: float | None
    settles: int | None
    """The reservation that `cost` replaces."""
    time: float
    seconds: float


class Channel:
    def __init__(
        self,
        alias: str,
        spec: ModelSpec,
        model: Model,
        key: str | None,
        store: Writer,
        budget: Budget,
        stop_run: Callable[[str], None],
    ) -> None:
        self.alias = alias
        self.spec = spec
        self.model = model
        self.label = spec.id if alias.endswith(spec.id) else f"{alias} ({spec.id})"
        self.price = prices.price_of(spec)
        self.gate = Gate(spec.concurrency or spec.provider.concurrency)
        self.halted = asyncio.Event()
        self.problem: str | None = None
        self.waiting: Counter[str] = Counter()
        self.proved = False
        self._key = key
        self._store = store
        self._budget = budget
        self._stop_run = stop_run
        self._requests = Pace(spec.requests_per_minute)
        self._tokens = Pace(spec.tokens_per_minute)
        self._pacing = asyncio.Lock()
        self._last_reply = time.monotonic()
        self._reply_tokens = 0
        self._unusable = 0
        self._surcharge = 1.0
        # A resume starts with the very prompts that failed, which must not condemn a good model.
        self._worked_before = alias in store.models(fixed_only=True)
        self._refusals_left = _REFUSALS_IN_A_ROW if self._worked_before else 0

    @asynccontextmanager
    async def call(self, request: Request) -> AsyncIterator[Answer]:
        """Get a reply, and hold its slot until it is journalled.

        A call also holds its slot between tries, which keeps fresh calls off a service in trouble.
        """
        async with self.gate:
            try:
                yield await self._persist(request)
            except Unfinished as unwritable:
                self._stop_run(str(unwritable))
                raise Halted from None

    async def _persist(self, request: Request) -> Answer:
        tries, failing_since = 0, None
        while True:
            await self._keep_pace(request)
            tries, sent_at = tries + 1, time.monotonic()
            try:
                return await self._send(request)
            except Failure as failure:
                now, failing_since = time.monotonic(), failing_since or sent_at
                if failure.kind == "busy":
                    self.gate.narrow(sent_at)
                elif failure.kind == "request":
                    self._refusals_left -= 1
                elif failure.kind == "passing" and self._worked_before and not self.proved:
                    self.gate.widen(by=1)
                silence = now - self._last_reply
                streak = retry.Streak(
                    tries, now - failing_since, silence, self.proved, self._refusals_left
                )
                await self._recover(failure, streak)

    def note_reply(self, problem: str | None) -> None:
        """Calls go one at a time until a usable reply proves the model."""
        if self.proved or problem is None:
            self._refusals_left = _REFUSALS_IN_A_ROW
        if self.proved:
            self.gate.widen()
        elif problem is None:
            self.proved = True
            self.gate.open()
        else:
            self._unusable += 1
            if self._unusable >= UNUSABLE_AT_START:
                check = "Raise its `max_tokens`" if problem == CUT_OFF else "Check its settings"
                self._stop_run(
                    f"The first {UNUSABLE_AT_START} replies of {self.label} were all unusable, the "
                    f"last because {problem}. {check}; the `calls` table has the replies."
                )

    def _check(self) -> None:
        if self.halted.is_set():
            raise Halted

    @contextmanager
    def _shown_waiting(self, cause: str) -> Iterator[None]:
        self.waiting[cause] += 1
        try:
            yield
        finally:
            self.waiting -= Counter([cause])

    async def _sleep(self, seconds: float, cause: str) -> None:
        with self._shown_waiting(cause), suppress(TimeoutError):
            await asyncio.wait_for(self.halted.wait(), seconds)
        self._check()

    def _expected_tokens(self, request: Request) -> int:
        return (len(request.prompt) + len(self.spec.system or "")) // 3 + self._reply_tokens

    async def _keep_pace(self, request: Request) -> None:
        async with self._pacing:
            self._check()
            paces = {"requests_per_minute": self._requests, "tokens_per_minute": self._tokens}
            for setting, pace in paces.items():
                while (wait := pace.wait()) > 0:
                    await self._sleep(min(wait, 1), f"waiting for {setting}")
            self._requests.use(1)
            self._tokens.use(self._expected_tokens(request))

    async def _send(self, request: Request) -> Answer:
        expected = self._expected_tokens(request)
        worst = self._surcharge * prices.worst_case(request, self.spec, self.price)
        if not await self._budget.hold(worst):
            self._stop_run(
                f"The budget of {prices.money(self._budget.limit)} is reached: "
                f"{prices.money(self._budget.spent)} is spent, and the next call could cost "
                f"{prices.money(worst)}. Go on with a higher --budget."
            )
            raise Halted
        charged, reservation = 0.0, None
        try:
            self._check()
            reservation = self._store.reserve(worst) if worst else None
            charged, started = worst, time.time()
            reply = await self._ask(request)
            cost = prices.cost_of(reply, self.price)
            charged = worst if cost is None else cost
            if 0 < worst < charged:  # The service bills more than the price that we know.
                self._surcharge *= 2 * charged / worst
        except Failure as failure:
            if not failure.maybe_billed:
                self._store.release(reservation)
                charged = 0.0
            raise
        finally:
            self._budget.settle(worst, charged)
        self._last_reply = time.monotonic()
        if reply.input_tokens is not None and reply.output_tokens is not None:
            self._tokens.use(reply.input_tokens + reply.output_tokens - expected)
            self._reply_tokens = reply.output_tokens
        settles = None if cost is None else reservation
        return Answer(reply, cost, settles, started, time.time() - started)

    async def _ask(self, request: Request) -> Reply:
        seconds = self.spec.timeout or self.spec.provider.timeout
        try:
            async with asyncio.timeout(seconds):
                return await self.model.ask(request)
        except TimeoutError as error:
            raise Failure("passing", f"timeout after {seconds:g} s", maybe_billed=True) from error

    async def _recover(self, failure: Failure, streak: retry.Streak) -> None:
        """Wait before the next try, or raise."""
        # Services quote a key that they reject.
        said = str(failure).replace(self._key, "[key]") if self._key else str(failure)
        scope = retry.give_up(failure, streak, self.spec.patience)
        if scope is None:
            await self._sleep(retry.backoff(failure, streak.tries), f"retrying after {said[:70]}")
            return
        message = f"{self.label}: {said.rstrip('.')}. {retry.advice(failure, self.spec)}"
        if scope == "trial":
            raise TrialStopped(message) from None
        if scope == "run":
            self._stop_run(message)
        elif not self.halted.is_set():
            self.problem = message
            self.halted.set()
        raise Halted from None
