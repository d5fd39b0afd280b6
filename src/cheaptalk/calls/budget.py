"""A ceiling on all that a run ever spends."""

import asyncio
import math
from collections.abc import Mapping

from cheaptalk.calls.prices import billing, dollars, money, price_of
from cheaptalk.errors import InputError
from cheaptalk.models.spec import ModelSpec
from cheaptalk.store.writer import Writer


class Budget:
    def __init__(
        self, limit: float, billed: float = 0, possibly_billed: float = 0, is_known: bool = True
    ) -> None:
        self.limit = limit
        self.billed = billed
        self.possibly_billed = possibly_billed
        """The worst case of each call whose bill is unknown."""
        self.is_known = is_known
        """False if `billed` leaves out earlier calls that have no price."""
        self._in_flight: list[float] = []
        self._settled = asyncio.Event()

    @property
    def left(self) -> float:
        return self.limit - self.billed - self.possibly_billed

    async def hold(self, worst: float) -> bool:
        """Wait until there is room for a call's worst case. False if there never will be.

        Calls in flight together stake half of what is left, so that losing all leaves the rest.
        """
        while worst and (held := sum(self._in_flight)) and 2 * (held + worst) > self.left:
            self._settled.clear()
            await self._settled.wait()
        if worst and worst > self.left:
            return False
        self._in_flight.append(worst)
        return True

    def settle(self, worst: float, billed: float, possibly_billed: float) -> None:
        self._in_flight.remove(worst)
        self.billed += billed
        self.possibly_billed += possibly_billed
        self._settled.set()

    def reached(self, what: str, cost: float) -> str:
        return (
            f"The budget of {money(self.limit)} is reached: "
            f"{billing(self.billed, self.possibly_billed)}, and {what} {money(cost)}. "
            "Go on with a higher --budget."
        )


def check_limit(limit: float | None, specs: Mapping[str, ModelSpec]) -> None:
    if limit is None or limit == math.inf:
        return
    if not limit >= 0:
        raise InputError(f"--budget must be 0 or more, not {limit}")
    if unknown := [spec.id for spec in specs.values() if price_of(spec) is None]:
        raise InputError(unknown_price(unknown[0]))


def unknown_price(model_id: str) -> str:
    return (
        f"a budget cannot be kept, because the price of {model_id} is unknown. Give the model "
        "`price: {input: ..., output: ...}` in dollars a million tokens (for a judge or an audit, "
        "repeat its command with --set 'price={...}'), or pass --budget inf."
    )


def open_budget(
    store: Writer,
    limit: float | None,
    used: Mapping[str, ModelSpec],
    known: Mapping[str, ModelSpec],
) -> Budget:
    """The run's budget: `limit`, or else the last finite one that it was given."""
    meta = store.meta()
    limit = meta.get("budget", math.inf) if limit is None else limit
    check_limit(limit, used)
    # Kept so that calls made before a price was known can be counted by any later command.
    given = meta.get("prices", {}) | {s.id: s.price.model_dump() for s in known.values() if s.price}
    billed = 0.0
    for usage in store.usage():
        billed += usage.cost
        if limit < math.inf and usage.unpriced:
            entry = {"id": usage.model_id, "price": given.get(usage.model_id)}
            if (price := price_of(ModelSpec.model_validate(entry))) is None:
                raise InputError(unknown_price(usage.model_id))
            billed += dollars(price, usage.unpriced_input, usage.unpriced_output)
    store.set_meta(prices=given, **({"budget": limit} if limit < math.inf else {}))
    is_known = limit < math.inf or not any(usage.unpriced for usage in store.usage())
    return Budget(limit, billed, store.reserved(), is_known)
