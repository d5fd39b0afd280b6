"""What lets a call in: keys and headers, from the environment. None of it is ever stored."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from dotenv import dotenv_values

from cheaptalk.errors import InputError
from cheaptalk.models.spec import VARIABLE, ModelSpec

_CARRY_A_KEY = {"authorization", "api-key", "x-api-key", "x-goog-api-key"}


@dataclass(frozen=True)
class Access:
    key: str | None = field(default=None, repr=False)
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    secrets: tuple[str, ...] = field(default=(), repr=False)

    @property
    def all_headers(self) -> dict[str, str]:
        """With the key as a bearer token, unless a header takes its place."""
        bearer = self.key and "authorization" not in map(str.lower, self.headers)
        return ({"Authorization": f"Bearer {self.key}"} if bearer else {}) | dict(self.headers)

    def hidden(self, text: str) -> str:
        """Services quote a key that they reject."""
        for secret in sorted(self.secrets, key=len, reverse=True):
            text = text.replace(secret, "[key]")
        return text


def _key_variable(spec: ModelSpec) -> str | None:
    own_header = _CARRY_A_KEY & {name.lower() for name in spec.headers}
    return spec.api_key_env or (None if own_header else spec.provider.key_env)


def find_access(specs: Mapping[str, ModelSpec], folders: Iterable[Path]) -> dict[str, Access]:
    """A variable comes from the environment, or else from the first `.env` that has it."""
    sources: list[Mapping[str, str | None]] = [os.environ]
    for path in (folder / ".env" for folder in folders):
        try:
            sources.append(dotenv_values(path, encoding="utf-8-sig"))
        except UnicodeDecodeError as error:
            raise InputError(f"{path}: this is not UTF-8. Save it as UTF-8.") from error
    missing: dict[str, dict[str, None]] = {}

    def read(variable: str, spec: ModelSpec) -> str:
        value = next((found for s in sources if (found := (s.get(variable) or "").strip())), "")
        if not value:
            missing.setdefault(variable, {})[spec.id] = None
        elif not (value.isascii() and value.isprintable()):
            raise InputError(f"{variable} holds characters that no API key has")
        return value

    def access(spec: ModelSpec) -> Access:
        if spec.provider.needs_address and not spec.base_url:
            raise InputError(
                f"{spec.id} needs its address: a `base_url` under `models`, or --base-url"
            )
        key = _key_variable(spec)
        named = [name for text in spec.headers.values() for name in VARIABLE.findall(text)]
        values = {name: read(name, spec) for name in filter(None, [key, *named])}
        headers = {
            name: VARIABLE.sub(lambda found: values[found[1]], text).strip()
            for name, text in spec.headers.items()
        }
        return Access(key and values[key], headers, tuple(values.values()))

    found = {alias: access(spec) for alias, spec in specs.items()}
    if missing:
        listed = "; ".join(f"{name} (for {', '.join(ids)})" for name, ids in missing.items())
        raise InputError(f"missing API key: {listed}. Set it in the environment or in a .env file.")
    return found
