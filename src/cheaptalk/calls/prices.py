"""What calls cost. An unknown price is None, never zero."""

import json
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from typing import Any

from cheaptalk.models.base import Bill, Request
from cheaptalk.models.spec import ModelSpec, Price

# For the chat template, and for what a service adds to enforce a schema.
_HIDDEN_TOKENS = 512
# For the prompt in which a service explains tools to its model.
_HIDDEN_TOOL_TOKENS = 1024
# Times the input price, at both services that charge for it.
_CACHE_WRITE, _HOUR_CACHE_WRITE = 1.25, 2
_STANDARD = ("default", "standard")
_FASTER = {"priority": "fast", "fast": "priority", "ultrafast": "ultrafast"}
"""The dearer tiers, each with its other name: OpenAI's reply says `priority` for `fast`."""


@cache
def _entry(price_list: str, name: str, tier: str, speed: str) -> Any:
    """The list's rates. For a tier or a speed that it does not know, they are the standard ones."""
    import genai_prices

    context = {"service_tier": tier, "speed": speed}
    with suppress(LookupError):
        usage = genai_prices.Usage(input_tokens=1)
        found = genai_prices.calc_price(usage, name, provider_id=price_list, price_context=context)
        return found.model_price
    return None


def _rates(entry: Any, input_tokens: int, share: float = 1) -> Price | None:
    def rate(name: str) -> float | None:
        if (value := getattr(entry, name, None)) is None:
            return None
        # A long prompt can raise the price of the whole call.
        steps = [step.price for step in getattr(value, "tiers", ()) if input_tokens > step.start]
        return share * float(steps[-1] if steps else getattr(value, "base", value))

    read, written = rate("input_mtok"), rate("output_mtok")
    if read is None or written is None:
        return None
    cached, cache_write = rate("cache_read_mtok"), rate("cache_write_mtok") or read
    return Price(input=read, output=written, cached=cached, cache_write=cache_write)


def _listed(price_list: str, name: str, tier: str, speed: str, input_tokens: int) -> Price | None:
    def at(tier: str, speed: str, share: float = 1) -> Price | None:
        return _rates(_entry(price_list, name, tier, speed), input_tokens, share)

    if price_list == "openrouter":
        name = name.removesuffix(":floor").removesuffix(":nitro")
        maker, _, model = name.partition("/")
        usual = tier not in ("flex", *_FASTER) and speed != "fast"
        if usual or maker not in ("openai", "google", "anthropic"):
            return at(*_STANDARD)
        # Its replies state their cost, so this is only for estimates and reservations.
        return _listed(maker, model, tier, speed, input_tokens) or at(*_STANDARD)
    standard = at(*_STANDARD)
    if (tier, speed) == _STANDARD:
        return standard
    for spelled in (tier, _FASTER.get(tier, tier)):
        if (price := at(spelled, speed)) != standard:
            return price
    if (price_list, tier) == ("google", "flex"):
        return at(*_STANDARD, share=0.5)  # As Google documents it, where the list does not.
    return None if tier in _FASTER or speed == "fast" else standard


def price_of(
    spec: ModelSpec, tier: str | None = None, speed: str | None = None, input_tokens: int = 0
) -> Price | None:
    """At the model's own tier and speed, unless given others. The user's `price` holds at any."""
    if spec.price is not None:
        return spec.price
    if spec.provider.free:
        return Price(input=0, output=0, cached=None, cache_write=None)
    if spec.provider.price_list is None:
        return None
    served = (tier or spec.tier, speed or spec.speed, input_tokens)
    return _listed(spec.provider.price_list, spec.name, *served)


def dollars(price: Price, input_tokens: float, output_tokens: float) -> float:
    return (input_tokens * price.input + output_tokens * price.output) / 1e6


def cost_of(bill: Bill, spec: ModelSpec) -> float | None:
    if bill.cost is not None:
        return bill.cost
    if bill.shows_use and not (spec.is_language_model or spec.price):
        return None  # An agent counts as free only until it reports tokens.
    if (price := price_of(spec, bill.tier, bill.speed, bill.input_tokens or 0)) is None:
        return None
    if bill.input_tokens is None or bill.output_tokens is None:
        return None if price.input or price.output else 0.0
    write = _CACHE_WRITE * price.input if price.cache_write is None else price.cache_write
    cache_use = (
        bill.cached_tokens * (price.input if price.cached is None else price.cached)
        + (bill.cache_writes - bill.hour_cache_writes) * write
        + bill.hour_cache_writes * _HOUR_CACHE_WRITE * price.input
    )
    fresh = bill.input_tokens - bill.cached_tokens - bill.cache_writes
    return dollars(price, fresh, bill.output_tokens) + cache_use / 1e6


def most_tokens(request: Request, spec: ModelSpec) -> tuple[int, int]:
    """No tokenizer makes more than one token of a byte, and `max_tokens` bounds the reply."""
    sent = request.prompt + (spec.system or "") + json.dumps(request.schema)
    hidden = _HIDDEN_TOKENS + (_HIDDEN_TOOL_TOKENS if request.tools else 0)
    return len(sent.encode()) + hidden, spec.token_limit


def worst_case(request: Request, spec: ModelSpec) -> float:
    # A service may answer a flex call at its standard price.
    read, written = most_tokens(request, spec)
    price = price_of(spec, "default" if spec.tier == "flex" else None, input_tokens=read)
    if price is None or not (price.input or price.output):
        return 0.0
    return dollars(price, read, written)


def money(amount: float) -> str:
    return f"${amount:,.2f}" if amount >= 0.1 or amount == 0 else f"${amount:.4f}"


def billing(billed: float, possibly: float, unpriced: Sequence[str] = ()) -> str:
    """What is known to be billed, apart from the worst case of calls whose bill is not known.

    `unpriced` are the models whose calls have no price, and so not even a worst case.
    """
    if unpriced:
        rest = f"; {billing(billed, possibly)} for the rest" if billed or possibly else ""
        return f"unknown for {', '.join(unpriced)}{rest}"
    unknown = f", and up to {money(possibly)} more possibly billed" if possibly > 1e-9 else ""
    return f"{money(billed)} billed{unknown}"
