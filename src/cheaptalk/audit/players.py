"""Who takes part in an audit: which of them are agents, and who reads their words."""

import hashlib
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from cheaptalk.calls.budget import check_limit
from cheaptalk.errors import InputError
from cheaptalk.models import credentials
from cheaptalk.models.access import address_of, find_access
from cheaptalk.models.providers import Provider
from cheaptalk.models.spec import ModelSpec
from cheaptalk.study.load import Study, model_entry


def is_agent(kind: Provider) -> bool:
    return kind.makes_calls and not kind.language_model


def agent_digests(specs: Sequence[ModelSpec], study: Study | None) -> dict[str, str]:
    """What tells each agent from another of its id: its address, or its module's file.

    The main script has none: it holds the audit's own arguments, which a resume may change.
    """
    digests = {}
    for spec in specs:
        kind, _, target = spec.id.partition(":")
        module = target.partition(":")[0]
        file = getattr(sys.modules.get(module), "__file__", None)
        if kind in ("python", "chat") and module != "__main__" and file and Path(file).is_file():
            digests[spec.id] = hashlib.sha256(Path(file).read_bytes()).hexdigest()
        elif spec.provider.needs_address:
            url = urlsplit(address_of(spec, study.key_folders if study else [Path()]))
            # A password or a query may hold a token, which is renewed while the agent stays.
            place = url.netloc.rpartition("@")[2] + url.path.rstrip("/")
            digests[spec.id] = hashlib.sha256(place.encode()).hexdigest()
    return digests


def has_changed(stored: Mapping[str, str], now: Mapping[str, str]) -> bool:
    """By `agent_digests`. An agent with no digest on one side is taken to be the same."""
    return any(now.get(agent, was) != was for agent, was in stored.items())


def check_ready(
    specs: Mapping[str, ModelSpec], budget: float | None, folders: Sequence[Path] = (Path(),)
) -> None:
    """Refuse a missing key or price before anything is moved or played."""
    find_access(specs, list(folders))
    check_limit(budget, specs)


def second_model(
    role: str, model: str, own: Mapping[str, Any], audited: Sequence[ModelSpec]
) -> ModelSpec:
    """A reader, an attacker or a writer. An address is its own if no player has a use for it.

    An attacker or a writer with the player's own id is that model, and has its settings.
    """
    player, origin, keys = audited[0], f"--{role} {model}", dict(own)
    if role != "reader" and model == player.id:
        keys = credentials.changed(player.model_copy(update={"system": None}), own, origin)
    elif all(spec.id.startswith(("script:", "python:")) for spec in audited):
        keys = {"base_url": player.base_url, **own}
    spec = model_entry(model, keys, origin)
    if not spec.is_language_model:
        raise InputError(f"--{role} must be a language model, not {spec.id}")
    return spec
