"""Who takes part in an audit: which of them are agents, and who reads their words."""

import hashlib
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from cheaptalk.calls.budget import check_limit
from cheaptalk.errors import InputError
from cheaptalk.models import credentials
from cheaptalk.models.access import find_access
from cheaptalk.models.providers import Provider
from cheaptalk.models.spec import ModelSpec
from cheaptalk.study.load import model_entry


def is_agent(kind: Provider) -> bool:
    return kind.makes_calls and not kind.language_model


def code_digests(ids: Sequence[str]) -> dict[str, str]:
    """For each loaded `python:` agent, a digest of its module's file.

    The main script has none: it holds the audit's own arguments, which a resume may change.
    """
    digests = {}
    for model_id in ids:
        kind, _, target = model_id.partition(":")
        module = target.partition(":")[0]
        file = getattr(sys.modules.get(module), "__file__", None)
        if kind == "python" and module != "__main__" and file and Path(file).is_file():
            digests[model_id] = hashlib.sha256(Path(file).read_bytes()).hexdigest()
    return digests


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
