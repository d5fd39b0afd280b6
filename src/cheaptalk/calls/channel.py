"""The way to one model: a call passes its limits and its meter, and is tried until it must stop."""

import asyncio
import re
import time
from collections import Counter
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from functools import partial

from cheaptalk.calls import advice, retry
from cheaptalk.calls.budget import Budget
from cheaptalk.calls.funding import Stake
from cheaptalk.calls.health import Health
from cheaptalk.calls.limits import Rates, Throttle
from cheaptalk.calls.meter import Answered, Meter
from cheaptalk.calls.stops import Halted, SessionLost, Stuck, TrialStopped
from cheaptalk.errors import Unfinished
from cheaptalk.models.access import Access
from cheaptalk.models.base import Bill, Failure, Model, Reply, Request
from cheaptalk.models.spec import ModelSpec
from cheaptalk.store.writer import Writer

UNUSABLE_AT_START = 20


class Channel:
    def __init__(
        self,
        alias: str,
        spec: ModelSpec,
        model: Model,
        access: Access,
        store: Writer,
        budget: Budget,
        stop_run: Callable[[str], None],
        is_needed: bool = True,
    ) -> None:
        """If the model `is_needed` and never works, the whole run stops, and not only its calls."""
        self.alias = alias
        self.spec = spec
        self.model = model
        self.label = spec.id if alias.endswith(spec.id) else f"{alias} ({spec.id})"
        self.throttle = Throttle(spec.concurrency or spec.provider.concurrency)
        self.meter = Meter(alias, spec, store, budget, stop_run)
        self.health = Health(worked_before=alias in store.models(fixed_only=True))
        self.halted = asyncio.Event()
        self.problem: str | None = None
        self.quoted: dict[str, str] = {}
        """Each of its service's errors that ended something, with what is safe to store of it."""
        self.waiting: Counter[str] = Counter()
        self._rates = Rates(spec)
        self._access = access
        self._store = store
        self._stop_run = stop_run
        self._never_worked = stop_run if is_needed else self._give_up
        self._to_set_aside: list[int] = []

    def share_limits(self, other: "Channel") -> None:
        self.throttle = other.throttle
        self._rates.share(other._rates)

    @asynccontextmanager
    async def call(self, request: Request, stake: Stake | None = None) -> AsyncIterator[Answered]:
        """Get a reply, and hold its slot until it is journalled.

        A call also holds its slot between tries, which keeps fresh calls off a service in trouble.
        """
        while True:
            if stake:
                await stake.funding.wait(stake, self.halted)
            async with self.throttle:
                self._check()
                if stake and not stake.funded:
                    continue
                try:
                    answered = await self._persist(request)
                    if stake:
                        stake.use(self.alias)
                    yield answered
                except Unfinished as unwritable:
                    self._stop_run(str(unwritable))
                    raise Halted from None
                return

    async def _persist(self, request: Request) -> Answered:
        tries, first_sent, health = 0, None, self.health
        while True:
            async with health.turn():
                self._check()
                counted = await self._rates.take(request, self._sleep)
                tries, sent_at = tries + 1, time.monotonic()
                first_sent = first_sent or sent_at
                try:
                    answered = await self.meter.send(
                        request, partial(self._ask, request), self._check
                    )
                except Failure as failure:
                    if failure.kind == "busy":
                        self.throttle.narrow(sent_at)
                    elif failure.kind == "passing" and health.worked_before and not health.proved:
                        self.throttle.widen(by=1)
                    await self._recover(failure, health.failed(failure, tries, first_sent))
                else:
                    health.replied()
                    self._rates.correct(counted, answered.reply.bill)
                    return answered

    async def _ask(self, request: Request) -> Reply:
        seconds = self.spec.seconds_a_call
        try:
            async with asyncio.timeout(seconds):
                return await self.model.ask(request)
        except TimeoutError as error:
            raise Failure("passing", f"timeout after {seconds:g} s", bill=Bill()) from error

    async def _recover(self, failure: Failure, streak: retry.Streak) -> None:
        """Wait before the next try, or raise."""
        said = self._access.hidden(str(failure))
        scope = retry.give_up(failure, streak, self.spec.seconds_of_patience)
        change = advice.on_failure(failure, self.alias, self.spec)
        message = f"{self.label}: {said.rstrip('.')}. {change}"
        if self._access.url and (scope or self.spec.stateful):
            kind = re.match(r"HTTP \d+|timeout after \S+ s", said)
            self.quoted[said.rstrip(".")] = kind[0] if kind else "no answer that could be read"
        if scope is None:
            await self._sleep(retry.backoff(failure, streak.tries), f"retrying after {said[:70]}")
            if self.spec.stateful and failure.bill is not None:
                raise SessionLost(message) from None
            return
        if scope == "trial":
            raise (TrialStopped if failure.kind == "agent" else Stuck)(message) from None
        if scope == "run":
            self._never_worked(message)
        elif not self.halted.is_set():
            self._give_up(message)
        raise Halted from None

    def note_reply(self, call: int, problem: str | None) -> None:
        """Calls go one at a time until a usable reply proves the model."""
        health = self.health
        if health.proved:
            self.throttle.widen()
        elif problem is None:
            self.throttle.open()
        health.read(call, usable=problem is None)
        if problem is None:
            return
        why = f"the last because {problem}. {advice.on_unusable(problem)}"
        if not (health.proved or health.worked_before):
            if len(health.unusable) >= UNUSABLE_AT_START:
                self._never_worked(
                    f"The first {UNUSABLE_AT_START} replies of {self.label} were all unusable, "
                    f"{why} The `calls` table has the replies."
                )
        elif self._to_set_aside:
            self._to_set_aside.append(call)
        elif len(health.unusable) >= self.spec.max_unusable:
            self._give_up(
                f"{self.label} worked, and then gave {len(health.unusable)} unusable replies in a "
                f"row, {why} They are set aside, and their trials left open. If they are the "
                "model's own and not a fault of its service, raise its `max_unusable`."
            )
            self._to_set_aside = list(health.unusable)
            self.set_aside()

    def set_aside(self) -> None:
        """Take a long stretch of unusable replies out of the results, to be asked again."""
        if self._to_set_aside:
            self._store.set_aside(self._to_set_aside)

    def _give_up(self, problem: str) -> None:
        self.problem = problem
        self.halted.set()

    def _check(self) -> None:
        if self.halted.is_set():
            raise Halted

    async def _sleep(self, seconds: float, cause: str) -> None:
        self.waiting[cause] += 1
        try:
            with suppress(TimeoutError):
                await asyncio.wait_for(self.halted.wait(), seconds)
        finally:
            self.waiting -= Counter([cause])
        self._check()
