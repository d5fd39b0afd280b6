"""All that differs between model services."""

from dataclasses import dataclass, field
from typing import Literal

from cheaptalk.models.base import Json


@dataclass(frozen=True)
class Provider:
    api: str = "openai"
    language_model: bool = True
    makes_calls: bool = True
    needs_address: bool = False
    base_url: str | None = None
    address_env: str | None = None
    """The variable that names a gateway to call in place of `base_url`."""
    key_env: str | None = None
    max_tokens_field: str = "max_tokens"
    effort_field: tuple[str, ...] = ("reasoning_effort",)
    cost_field: str | None = None
    """Where in `usage` the service reports dollars."""
    price_list: str | None = None
    """The provider's id in genai-prices."""
    free: bool = False
    counts_tokens: Literal["used", "input", "allowed"] = "used"
    """What counts against a token limit. `allowed` is the input and all of `max_tokens`."""
    patterns: bool = False
    """Whether a schema may hold `pattern`. Small models need it to keep to a single word."""
    body: Json = field(default_factory=dict)
    max_tokens: int = 8192
    concurrency: int = 16
    timeout: float | None = 300


PROVIDERS = {
    "openai": Provider(
        base_url="https://api.openai.com/v1",
        address_env="OPENAI_BASE_URL",
        key_env="OPENAI_API_KEY",
        max_tokens_field="max_completion_tokens",
        price_list="openai",
        counts_tokens="allowed",
    ),
    "anthropic": Provider(
        api="anthropic",
        base_url="https://api.anthropic.com",
        address_env="ANTHROPIC_BASE_URL",
        key_env="ANTHROPIC_API_KEY",
        effort_field=("output_config", "effort"),
        price_list="anthropic",
    ),
    "google": Provider(
        base_url="https://generativelanguage.googleapis.com/v1beta/openai/",
        key_env="GEMINI_API_KEY",
        price_list="google",
        counts_tokens="input",
    ),
    "openrouter": Provider(
        base_url="https://openrouter.ai/api/v1",
        key_env="OPENROUTER_API_KEY",
        effort_field=("reasoning", "effort"),
        cost_field="cost",
        price_list="openrouter",
        # Otherwise it may pick a host that silently ignores a parameter.
        body={"provider": {"require_parameters": True}},
    ),
    "deepinfra": Provider(
        base_url="https://api.deepinfra.com/v1/openai",
        key_env="DEEPINFRA_API_KEY",
        cost_field="estimated_cost",
    ),
    "ollama": Provider(base_url="http://127.0.0.1:11434/v1", concurrency=4, patterns=True),
    "local": Provider(api="local", free=True, max_tokens=320, concurrency=1, timeout=None),
}
"""The other kinds of player add themselves."""

COMPATIBLE_SERVER = Provider(patterns=True, counts_tokens="allowed")
"""`openai:` with a `base_url`: someone else's server, so neither OpenAI's key nor its prices."""
