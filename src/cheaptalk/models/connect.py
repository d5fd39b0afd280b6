"""From a model's entry to its key and its back end."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path

from dotenv import dotenv_values

from cheaptalk.errors import InputError
from cheaptalk.models import cluster
from cheaptalk.models.agent import Agent
from cheaptalk.models.base import Model
from cheaptalk.models.local import Local
from cheaptalk.models.spec import ModelSpec


def find_keys(specs: Mapping[str, ModelSpec], folders: Iterable[Path]) -> dict[str, str]:
    """Each model's key, from the environment or else from the first `.env` that has it."""
    sources: list[Mapping[str, str | None]] = [os.environ]
    for path in (folder / ".env" for folder in folders):
        try:
            sources.append(dotenv_values(path, encoding="utf-8-sig"))
        except UnicodeDecodeError as error:
            raise InputError(f"{path}: this is not UTF-8. Save it as UTF-8.") from error
    keys: dict[str, str] = {}
    missing: dict[str, list[str]] = {}
    for alias, spec in specs.items():
        if variable := spec.api_key_env or spec.provider.key_env:
            key = next((value for s in sources if (value := (s.get(variable) or "").strip())), "")
            if not key:
                missing.setdefault(variable, []).append(spec.id)
            elif not (key.isascii() and key.isprintable()):
                raise InputError(f"{variable} holds characters that no API key has")
            keys[alias] = key
    if missing:
        listed = "; ".join(f"{name} (for {', '.join(ids)})" for name, ids in missing.items())
        raise InputError(f"missing API key: {listed}. Set it in the environment or in a .env file.")
    return keys


def on_cluster(spec: ModelSpec) -> ModelSpec:
    """A `local:` model's entry with the defaults that suit many workers."""
    limits = {
        "concurrency": spec.concurrency or cluster.CONCURRENCY,
        "timeout": spec.timeout or cluster.TIMEOUT,
    }
    return spec.model_copy(update=limits) if spec.provider.api == "local" else spec


def connect(spec: ModelSpec, key: str | None, cluster_address: str | None) -> Model:
    match spec.provider.api:
        case "local":
            return cluster.Cluster(spec, cluster_address) if cluster_address else Local(spec)
        case "python":
            return Agent(spec)
        case "anthropic":
            from cheaptalk.models.anthropic_native import AnthropicNative

            return AnthropicNative(spec, key)
        case _:
            from cheaptalk.models.openai_format import OpenAIFormat

            return OpenAIFormat(spec, key)
