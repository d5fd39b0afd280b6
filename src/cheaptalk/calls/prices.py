"""What calls cost. An unknown price is None, never zero."""

import json
from typing import Any

from cheaptalk.models.base import Reply, Request
from cheaptalk.models.spec import ModelSpec, Price

# For the chat template, and for what a service adds to enforce a schema.
_HIDDEN_TOKENS = 512


def price_of(spec: ModelSpec) -> Price | None:
    if spec.price is not None:
        return spec.price
    if spec.provider.free:
        return Price(input=0, output=0, cached=None)
    if spec.provider.price_list is None:
        return None
    import genai_prices

    try:
        listed = genai_prices.calc_price(
            genai_prices.Usage(input_tokens=1), spec.name, provider_id=spec.provider.price_list
        ).model_price
    except LookupError:
        return None

    def rate(name: str) -> float | None:
        value: Any = getattr(listed, name, None)
        # Higher tiers start far beyond the length of a game's prompt.
        return None if value is None else float(getattr(value, "base", value))

    read, written = rate("input_mtok"), rate("output_mtok")
    if read is None or written is None:
        return None
    return Price(input=read, output=written, cached=rate("cache_read_mtok"))


def dollars(price: Price, input_tokens: float, output_tokens: float, cached: float = 0) -> float:
    cached_rate = price.input if price.cached is None else price.cached
    fresh = input_tokens - cached
    return (fresh * price.input + cached * cached_rate + output_tokens * price.output) / 1e6


def cost_of(reply: Reply, price: Price | None) -> float | None:
    if reply.cost is not None:
        return reply.cost
    if price is None:
        return None
    if reply.input_tokens is None or reply.output_tokens is None:
        return None if price.input or price.output else 0.0
    return dollars(price, reply.input_tokens, reply.output_tokens, reply.cached_tokens)


def worst_case(request: Request, spec: ModelSpec, price: Price | None) -> float:
    """No tokenizer makes more than one token of a byte, and `max_tokens` bounds the reply."""
    if price is None or not (price.input or price.output):
        return 0.0
    sent = request.prompt + (spec.system or "") + json.dumps(request.schema)
    return dollars(price, len(sent.encode()) + _HIDDEN_TOKENS, spec.token_limit)


def money(amount: float) -> str:
    return f"${amount:,.2f}" if amount >= 0.1 or amount == 0 else f"${amount:.4f}"
