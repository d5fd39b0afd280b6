"""A model's entry in a study."""

import json
import re
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, field_validator, model_validator

from cheaptalk.models.base import Json
from cheaptalk.models.providers import COMPATIBLE_SERVER, PROVIDERS, Provider
from cheaptalk.names import choose

# Set through `extra`, these would slip past the journal's prompt or the budget's worst case.
_RESERVED = {"model", "messages", "system", "max_tokens", "max_completion_tokens", "n", "stream"}
VARIABLE = re.compile(r"\$\{(\w+)\}")
AN_ADDRESS = "expected an address such as http://127.0.0.1:8000/v1"
_FLEX_SECONDS = 900


def is_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False


def _misspells_a_variable(text: str) -> bool:
    return bool(re.search(r"\$[{A-Z]", VARIABLE.sub("", text)))


def _not_a_switch(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError(f"expected a number, not {str(value).lower()}")
    return value


Whole = Annotated[int, BeforeValidator(_not_a_switch)]
Number = Annotated[float, BeforeValidator(_not_a_switch), Field(allow_inf_nan=False)]


class Schema(BaseModel):
    """A part of a study file. Unknown keys are mistakes."""

    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)


class Price(Schema):
    """Dollars a million tokens."""

    input: Number = Field(ge=0)
    output: Number = Field(ge=0)
    cached: Number | None = Field(None, ge=0)
    cache_write: Number | None = Field(None, ge=0)


class ModelSpec(Schema):
    id: str = Field(max_length=500)
    base_url: str | None = None
    api_key_env: str | None = None
    headers: dict[str, str] = Field({}, repr=False)
    service_tier: Literal["default", "flex"] = "default"
    system: str | None = None
    temperature: Number | None = Field(None, ge=0)
    max_tokens: Whole | None = Field(None, ge=1)
    max_tokens_field: Literal["max_tokens", "max_completion_tokens"] | None = None
    reasoning_effort: str | None = None
    schema_mode: Literal["strict", "json", "prompt"] = Field("strict", alias="schema")
    concurrency: Whole | None = Field(None, ge=1, le=1000)
    requests_per_minute: Number | None = Field(None, gt=0)
    tokens_per_minute: Number | None = Field(None, gt=0)
    timeout: Number | None = Field(None, gt=0)
    patience: Number | None = Field(None, gt=0)
    max_unusable: Whole = Field(40, ge=2)
    stateful: bool = False
    price: Price | None = None
    extra: dict[str, Any] = {}

    @model_validator(mode="before")
    @classmethod
    def _short_form(cls, entry: object) -> object:
        return {"id": entry} if isinstance(entry, str) else entry

    @field_validator("id")
    @classmethod
    def _known_provider(cls, model_id: str) -> str:
        provider, _, name = model_id.partition(":")
        if not name.strip():
            raise ValueError(
                f"{model_id!r} must have the form PROVIDER:NAME, as in openai:gpt-5.2 "
                "or script:grim"
            )
        return f"{choose('provider', provider, PROVIDERS)}:{name.strip()}"

    @field_validator("base_url")
    @classmethod
    def _web_address(cls, url: str | None) -> str | None:
        if url is not None and _misspells_a_variable(url):
            raise ValueError("write a variable as ${NAME}")
        if url is not None and not (VARIABLE.search(url) or is_address(url)):
            raise ValueError(AN_ADDRESS)
        return url

    @field_validator("api_key_env")
    @classmethod
    def _variable_name(cls, name: str | None) -> str | None:
        if name is not None and not name.isidentifier():
            raise ValueError("give the name of an environment variable, not the key itself")
        return name

    @field_validator("headers")
    @classmethod
    def _sendable(cls, headers: dict[str, str]) -> dict[str, str]:
        for name, value in headers.items():
            if not re.fullmatch(r"[A-Za-z0-9_.-]+", name):
                raise ValueError(f"{name!r} cannot be a header's name")
            if not (value.isascii() and value.isprintable()):
                raise ValueError(f"{name} must be one line of ASCII")
            if _misspells_a_variable(value):
                raise ValueError(f"in {name}, write a variable as ${{NAME}}")
        return headers

    @model_validator(mode="after")
    def _offered(self) -> Self:
        if self.service_tier == "flex" and self.provider.api != "openai":
            raise ValueError(f"{self.id.partition(':')[0]} has no `service_tier: flex`")
        if self.stateful and self.is_language_model:
            raise ValueError("`stateful` is for agents; a model's `memory` is set in the study")
        return self

    @field_validator("extra")
    @classmethod
    def _plain_json(cls, extra: Json) -> Json:
        if taken := sorted(_RESERVED & extra.keys()):
            raise ValueError(f"{taken[0]!r} cannot be set through extra")
        try:
            return dict(json.loads(json.dumps(extra, allow_nan=False)))
        except TypeError as error:
            raise ValueError(f"{error}; put the value in quotes") from error

    @property
    def name(self) -> str:
        return self.id.partition(":")[2]

    @property
    def provider(self) -> Provider:
        prefix = self.id.partition(":")[0]
        return COMPATIBLE_SERVER if prefix == "openai" and self.base_url else PROVIDERS[prefix]

    @property
    def is_language_model(self) -> bool:
        return self.provider.language_model

    @property
    def token_limit(self) -> int:
        return self.max_tokens or self.provider.max_tokens

    @property
    def tier(self) -> str:
        return str(self.extra.get("service_tier", self.service_tier))

    @property
    def speed(self) -> str:
        return str(self.extra.get("speed", "standard"))

    @property
    def seconds_a_call(self) -> float | None:
        return self.timeout or (_FLEX_SECONDS if self.tier == "flex" else self.provider.timeout)

    @property
    def seconds_of_patience(self) -> float:
        return self.patience or (_FLEX_SECONDS if self.tier == "flex" else 120)

    def meaning(self) -> Json:
        """The settings that decide what the model's results mean. Only these are stored."""
        if not self.is_language_model:
            return {"id": self.id}
        return {
            "id": self.id,
            "temperature": self.temperature,
            "reasoning_effort": self.reasoning_effort,
            "max_tokens": self.token_limit,
            "schema": self.schema_mode,
            "system": self.system,
            "extra": self.extra,
        }
