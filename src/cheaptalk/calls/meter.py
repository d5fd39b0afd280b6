"""Counting one model's calls against the budget, from the moment that each is sent."""

import math
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from cheaptalk.calls import prices
from cheaptalk.calls.budget import Budget, unknown_price
from cheaptalk.calls.stops import Halted
from cheaptalk.models.base import Failure, Reply, Request
from cheaptalk.models.spec import ModelSpec
from cheaptalk.store.rows import Charge
from cheaptalk.store.writer import Writer


@dataclass(frozen=True)
class Answered:
    reply: Reply
    charge: Charge
    time: float
    seconds: float


class Meter:
    def __init__(
        self,
        alias: str,
        spec: ModelSpec,
        store: Writer,
        budget: Budget,
        stop_run: Callable[[str], None],
    ) -> None:
        self._spec = spec
        self._store = store
        self._budget = budget
        self._stop_run = stop_run
        self.priced = prices.price_of(spec) is not None
        self.worst = 0.0
        """What the latest call could have cost."""
        own = [u for u in store.usage() if (u.model, u.model_id) == (alias, spec.id) and u.cost]
        self._calls, self._dollars = (own[0].calls, own[0].cost) if own else (0, 0.0)
        # A service that bills more than the price we know, which may be 0, raises the worst case.
        self._least_worst = self.mean or 0.0

    @property
    def mean(self) -> float | None:
        """What a call has counted for so far."""
        return self._dollars / self._calls if self._calls else None

    async def send(
        self, request: Request, ask: Callable[[], Awaitable[Reply]], check: Callable[[], None]
    ) -> Answered:
        """Reserve the worst case, `ask`, and settle. `check` may raise to hold the call back."""
        listed = prices.worst_case(request, self._spec)
        worst = self.worst = max(listed, self._least_worst)
        if not await self._budget.hold(worst):
            self._stop_run(self._budget.reached("the next call could cost", worst))
            raise Halted
        billed, possibly, reservation = 0.0, 0.0, None
        try:
            check()
            reservation = self._store.reserve(worst) if worst else None
            possibly, started = worst, time.time()
            reply = await ask()
            if (cost := prices.cost_of(reply.bill, self._spec)) is not None:
                billed, possibly = cost, 0.0
        except Failure as failure:
            cost = prices.cost_of(failure.bill, self._spec) if failure.bill else 0.0
            if cost is not None:
                self._store.lower_reservation(reservation, cost)
                possibly = cost
            raise
        finally:
            self._budget.settle(worst, billed, possibly)
        if billed > listed:
            self._least_worst = max(self._least_worst, 2 * billed)
        self._calls, self._dollars = self._calls + 1, self._dollars + billed + possibly
        charge = Charge(cost, None if cost is None else reservation)
        if cost is None and not listed:
            self.priced = False
            if self._budget.limit < math.inf:
                self._stop_run(
                    f"The agent reports tokens but no cost: {unknown_price(self._spec.id)}"
                )
            most, bill = prices.most_tokens(request, self._spec), reply.bill
            tokens = (bill.input_tokens or 0, bill.output_tokens or 0) if bill.shows_use else most
            charge = Charge(None, reservation, tokens)
        return Answered(reply, charge, started, time.time() - started)
