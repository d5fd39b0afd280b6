"""What calls cost. An unknown price is None, never zero."""

import json
from functools import cache
from typing import Any

from cheaptalk.models.base import Bill, Request
from cheaptalk.models.spec import ModelSpec, Price

# For the chat template, and for what a service adds to enforce a schema.
_HIDDEN_TOKENS = 512
# Times the input price, at both services that charge for it.
_CACHE_WRITE, _HOUR_CACHE_WRITE = 1.25, 2


@cache
def _listed(price_list: str, name: str, tier: str) -> Price | None:
    import genai_prices

    if price_list == "openrouter":
        name = name.removesuffix(":floor").removesuffix(":nitro")
        maker, _, model = name.partition("/")
        if tier == "flex" and maker in ("openai", "google"):
            return _listed(maker, model, tier) or _listed(price_list, name, "default")
    try:
        listed = genai_prices.calc_price(
            genai_prices.Usage(input_tokens=1),
            name,
            provider_id=price_list,
            price_context={"service_tier": tier},
        ).model_price
    except LookupError:
        return None
    # The list has only Google's standard rates. Google documents flex at half of them.
    share = 0.5 if (price_list, tier) == ("google", "flex") else 1

    def rate(name: str) -> float | None:
        value: Any = getattr(listed, name, None)
        # Higher tiers start far beyond the length of a game's prompt.
        return None if value is None else share * float(getattr(value, "base", value))

    read, written = rate("input_mtok"), rate("output_mtok")
    if read is None or written is None:
        return None
    cached, cache_write = rate("cache_read_mtok"), rate("cache_write_mtok") or read
    return Price(input=read, output=written, cached=cached, cache_write=cache_write)


def price_of(spec: ModelSpec, tier: str | None = None) -> Price | None:
    """At the model's own tier, unless another is given. The user's `price` holds at any."""
    if spec.price is not None:
        return spec.price
    if spec.provider.free:
        return Price(input=0, output=0, cached=None, cache_write=None)
    if spec.provider.price_list is None:
        return None
    return _listed(spec.provider.price_list, spec.name, tier or spec.tier)


def dollars(price: Price, input_tokens: float, output_tokens: float) -> float:
    return (input_tokens * price.input + output_tokens * price.output) / 1e6


def cost_of(bill: Bill, spec: ModelSpec) -> float | None:
    if bill.cost is not None:
        return bill.cost
    if bill.shows_use and not (spec.is_language_model or spec.price):
        return None  # An agent counts as free only until it reports tokens.
    if (price := price_of(spec, bill.tier)) is None:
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
    return len(sent.encode()) + _HIDDEN_TOKENS, spec.token_limit


def worst_case(request: Request, spec: ModelSpec) -> float:
    # A service may answer a flex call at its standard price.
    price = price_of(spec, "default" if spec.tier == "flex" else None)
    if price is None or not (price.input or price.output):
        return 0.0
    return dollars(price, *most_tokens(request, spec))


def money(amount: float) -> str:
    return f"${amount:,.2f}" if amount >= 0.1 or amount == 0 else f"${amount:.4f}"


def billing(billed: float, possibly: float) -> str:
    """What is known to be billed, apart from the worst case of calls whose bill is not known."""
    unknown = f", and up to {money(possibly)} more possibly billed" if possibly > 1e-9 else ""
    return f"{money(billed)} billed{unknown}"
