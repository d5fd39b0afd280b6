"""Reading what a service says a call used. A figure that makes no sense leaves the bill unknown."""

from typing import Annotated, Self

from pydantic import AliasChoices, BaseModel, Field, ValidationError, model_validator

from cheaptalk.models.base import Bill, Json

_Count = Annotated[int, Field(ge=0, lt=10**9)]
_Dollars = Annotated[float, Field(ge=0, lt=10**6)]


class _Details(BaseModel):
    cached_tokens: _Count | None = None
    cache_write_tokens: _Count | None = None
    reasoning_tokens: _Count | None = None
    thinking_tokens: _Count | None = None
    ephemeral_1h_input_tokens: _Count | None = None
    upstream_inference_cost: _Dollars | None = None


class _OpenAIUsage(BaseModel):
    prompt_tokens: _Count | None = None
    completion_tokens: _Count | None = None
    total_tokens: _Count | None = None
    prompt_tokens_details: _Details | None = None
    completion_tokens_details: _Details | None = None
    dollars: _Dollars | None = None
    is_byok: bool | None = None
    cost_details: _Details | None = None


class _AnthropicUsage(BaseModel):
    input_tokens: _Count
    output_tokens: _Count
    cache_read_input_tokens: _Count | None = None
    cache_creation_input_tokens: _Count | None = None
    cache_creation: _Details | None = None
    output_tokens_details: _Details | None = None
    speed: str | None = None


class _AgentUsage(BaseModel):
    read: _Count | None = Field(
        None, validation_alias=AliasChoices("input_tokens", "prompt_tokens")
    )
    written: _Count | None = Field(
        None, validation_alias=AliasChoices("output_tokens", "completion_tokens")
    )
    cost: _Dollars | None = None

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if not self.model_fields_set:
            raise ValueError("expected input_tokens, output_tokens or cost")
        return self


def agent_bill(stated: object) -> Bill:
    """From keys or attributes. An agent is the user's to mend, so a senseless figure raises."""
    usage = _AgentUsage.model_validate(stated, from_attributes=True)
    return Bill(usage.read, usage.written, cost=usage.cost)


def openai_bill(response: Json, cost_field: str | None) -> Bill:
    try:
        stated = response["usage"]
        usage = _OpenAIUsage.model_validate(stated | {"dollars": stated.get(cost_field)})
    except (KeyError, AttributeError, TypeError, ValidationError):
        return Bill()
    read, written, cost = usage.prompt_tokens, usage.completion_tokens, usage.dollars
    if usage.is_byok and cost is not None:
        # With the user's own upstream key, OpenRouter's `cost` is only its fee.
        upstream = (usage.cost_details or _Details()).upstream_inference_cost
        cost = None if upstream is None else cost + upstream
    cache = usage.prompt_tokens_details or _Details()
    cached, cache_writes = cache.cached_tokens or 0, cache.cache_write_tokens or 0
    if read is None or written is None or cached > read:
        return Bill(cost=cost)
    tier = response.get("service_tier")
    return Bill(
        input_tokens=read,
        # Some services count thinking only in the total, and bill it as output.
        output_tokens=max(written, (usage.total_tokens or 0) - read),
        reasoning_tokens=(usage.completion_tokens_details or _Details()).reasoning_tokens,
        cached_tokens=cached,
        cache_writes=min(cache_writes, read - cached),
        cost=cost,
        tier=tier if isinstance(tier, str) else None,
    )


def anthropic_bill(response: Json) -> Bill:
    try:
        usage = _AnthropicUsage.model_validate(response.get("usage"))
    except ValidationError:
        return Bill()
    cached, writes = usage.cache_read_input_tokens or 0, usage.cache_creation_input_tokens or 0
    for_an_hour = (usage.cache_creation or _Details()).ephemeral_1h_input_tokens or 0
    return Bill(
        input_tokens=usage.input_tokens + cached + writes,
        output_tokens=usage.output_tokens,
        reasoning_tokens=(usage.output_tokens_details or _Details()).thinking_tokens,
        cached_tokens=cached,
        cache_writes=writes,
        hour_cache_writes=min(for_an_hour, writes),
        speed=usage.speed,
    )
