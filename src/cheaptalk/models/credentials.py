"""Which key and headers a model gets. A credential belongs to one address."""

import logging
from collections.abc import Iterable, Mapping
from typing import Any
from urllib.parse import urlsplit

from cheaptalk.models.base import Json
from cheaptalk.models.spec import ModelSpec

log = logging.getLogger("cheaptalk")
CREDENTIALS = ("api_key_env", "headers")
_CARRY_A_KEY = {"authorization", "api-key", "x-api-key", "x-goog-api-key"}


def _plain(address: str) -> str:
    return address.rstrip("/").removesuffix("/v1")


def written_address(spec: ModelSpec) -> str:
    """Its own or its provider's, with no variable read. Empty if it has none."""
    return _plain(spec.base_url or spec.provider.base_url or "")


def _has_own_key(spec: ModelSpec) -> bool:
    return bool(spec.api_key_env or _CARRY_A_KEY & {name.lower() for name in spec.headers})


def _is_at_its_provider(spec: ModelSpec) -> bool:
    usual = urlsplit(spec.provider.base_url or "")
    return not spec.base_url or f"{spec.base_url}/".startswith(f"{usual.scheme}://{usual.netloc}/")


def key_variable(spec: ModelSpec) -> str | None:
    """The provider's usual variable is for the provider's own server."""
    if _has_own_key(spec) or not _is_at_its_provider(spec):
        return spec.api_key_env
    return spec.provider.key_env


def with_usual_key(player: ModelSpec, table: Iterable[ModelSpec]) -> ModelSpec:
    """A player's `base_url` is its provider's gateway, and gets the usual key, unless the `table`
    has that key, or this same model, at another address."""
    variable = player.provider.key_env
    if variable is None or _has_own_key(player) or _is_at_its_provider(player):
        return player
    for other in table:
        used = other.api_key_env if _has_own_key(other) else other.provider.key_env
        is_elsewhere = written_address(other) != written_address(player)
        if is_elsewhere and (used == variable or other.id == player.id):
            return player
    return player.model_copy(update={"api_key_env": variable})


def changed(entry: ModelSpec, own: Mapping[str, Any], who: str) -> Json:
    """The keys of `entry` under the user's `own`. At another address, it keeps no credential."""
    keys = entry.model_dump(by_alias=True, exclude_unset=True)
    address = written_address(entry)
    if address and "base_url" in own and _plain(str(own["base_url"])) != address:
        withheld = [name for name in CREDENTIALS if keys.pop(name, None)]
        if withheld and not own.keys() & {*CREDENTIALS}:
            log.warning(
                f"{who} is given another address, so it gets no key or header of the first one. "
                "If that server needs a key, set `api_key_env` for this model."
            )
    return keys | dict(own)
