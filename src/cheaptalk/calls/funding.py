"""Spending a budget on the trials that it can finish, the oldest first.

Before each call, a trial must be funded: what is left of the budget must cover the rest of it, and
the rest of the funded trials before it. Forecasts follow the bills, so a trial that was opened on
too low a guess waits, and its money goes to an older one.
"""

import asyncio
import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass

from cheaptalk.calls.budget import Budget
from cheaptalk.calls.meter import Meter

_MARGIN = 1.2
_LOOK_EVERY = 0.05


@dataclass
class Need:
    """The calls that a trial has yet to make to one model, and estimates in dollars a call."""

    calls: float
    low: float
    high: float
    prompt: float
    """The part of `high` that is for reading."""


@dataclass(eq=False)
class Stake:
    """An open trial's claim on the budget."""

    funding: "Funding"
    needs: dict[str, Need]
    begun: bool = False

    def use(self, alias: str) -> None:
        self.begun = True
        if alias in self.needs:
            self.needs[alias].calls -= 1
        self.funding.forget()

    @property
    def funded(self) -> bool:
        return self in self.funding.funded()


class Funding:
    def __init__(
        self, budget: Budget, meters: Mapping[str, Meter], stop_run: Callable[[str], None]
    ) -> None:
        self._budget = budget
        self._meters = meters
        self._stop_run = stop_run
        self._open: list[Stake] = []
        self._funded: set[Stake] | None = None

    @contextmanager
    def stake(self, needs: Callable[[], dict[str, Need]]) -> Iterator[Stake | None]:
        if self._budget.limit == math.inf:
            yield None
            return
        self._open.append(stake := Stake(self, needs()))
        self.forget()
        try:
            yield stake
        finally:
            self._open.remove(stake)
            self.forget()

    def forget(self) -> None:
        self._funded = None

    def _rest(self, stake: Stake, *, cautious: bool) -> float:
        total = 0.0
        for alias, need in stake.needs.items():
            mean = self._meters[alias].mean
            if not cautious:
                each = need.low if mean is None else mean
            else:
                # The first bills are for the shortest prompts, so a long prompt comes on top.
                each = _MARGIN * (need.high if mean is None else mean + need.prompt)
            total += max(need.calls, 1) * each
        return total

    def funded(self) -> set[Stake]:
        """Only the oldest is judged by its likely cost: the others can wait for it at no loss."""
        if self._funded is None:
            self._funded, oldest = set(), True
            room = self._budget.left - max((m.worst for m in self._meters.values()), default=0)
            for stake in self._open:
                rest = self._rest(stake, cautious=not oldest)
                if not rest or rest <= room or (oldest and stake.begun):
                    self._funded.add(stake)
                    room, oldest = room - rest, oldest and not rest
        return self._funded

    async def wait(self, stake: Stake, halted: asyncio.Event) -> None:
        """Wait until the trial is funded, or stop the run if no trial is."""
        while not (stake.funded or halted.is_set()):
            await asyncio.sleep(_LOOK_EVERY)
            if not self.funded():
                least = min(self._rest(other, cautious=False) for other in self._open)
                worst = max(meter.worst for meter in self._meters.values())
                self._stop_run(self._budget.reached("another trial needs about", least + worst))
