"""Where a call goes and what lets it in, from the environment. None of it is ever stored."""

import logging
import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit

from dotenv import dotenv_values

from cheaptalk.errors import InputError
from cheaptalk.models.credentials import key_variable
from cheaptalk.models.spec import AN_ADDRESS, VARIABLE, ModelSpec, is_address

log = logging.getLogger("cheaptalk")
_SHORTEST_SECRET = 8

Sources = Mapping[str, Mapping[str, str]]
"""The variables of the environment and then of each `.env`, under the name of their place."""


@dataclass(frozen=True)
class Access:
    url: str = field(default="", repr=False)
    """Empty for a player that is not behind an address."""
    key: str | None = field(default=None, repr=False)
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    secrets: tuple[str, ...] = field(default=(), repr=False)

    @property
    def all_headers(self) -> dict[str, str]:
        """With the key as a bearer token, unless a header takes its place."""
        bearer = self.key and "authorization" not in map(str.lower, self.headers)
        return ({"Authorization": f"Bearer {self.key}"} if bearer else {}) | dict(self.headers)

    def hidden(self, text: str) -> str:
        """Services quote a key that they reject, or an address with any of it percent-encoded."""
        for secret in sorted(self.secrets, key=len, reverse=True):
            spellings = (f"(?:{re.escape(c)}|(?i:%{ord(c):02x}))" for c in secret)
            text = re.sub("".join(spellings), "[key]", text)
        return text


def _sources(folders: Iterable[Path]) -> Sources:
    found: dict[str, Mapping[str, str | None]] = {"the environment": os.environ}
    for path in (folder / ".env" for folder in folders):
        try:
            found[str(path)] = dotenv_values(path, encoding="utf-8-sig")
        except UnicodeDecodeError as error:
            raise InputError(f"{path}: this is not UTF-8. Save it as UTF-8.") from error
    return {
        place: {name: value.strip() for name, value in given.items() if value and value.strip()}
        for place, given in found.items()
    }


def _providers_address(spec: ModelSpec, sources: Sources, keys: Mapping[str, str]) -> str:
    """A key goes to the address that is set beside it, and never to one beside another key."""
    variable = spec.provider.address_env or ""
    setting = {
        place: own
        for place, own in sources.items()
        if variable in own and all(own.get(name, key) == key for name, key in keys.items())
    }
    if not setting:
        return spec.provider.base_url or ""
    first = next(iter(setting))
    place = next((place for place, own in setting.items() if own.keys() & keys.keys()), first)
    if not is_address(url := setting[place][variable]):
        raise InputError(f"{variable} in {place}: {AN_ADDRESS}")
    if url != setting[first][variable]:
        log.warning(f"{variable} is taken from {place}, which has the key, and not from {first}.")
    return url


def _filled(text: str, values: Mapping[str, str]) -> str:
    return VARIABLE.sub(lambda found: values[found[1]], text).strip()


def _parts(value: str) -> list[str]:
    """Those of an address that could be a secret. A server quotes it without the host."""
    if not is_address(value):
        return []
    url = urlsplit(value)
    query = (pair.partition("=")[2] for pair in url.query.split("&"))
    parts = (url.password or "", *url.path.split("/"), *query)
    return [unquote(part) for part in parts if len(part) >= _SHORTEST_SECRET]


def _access(spec: ModelSpec, sources: Sources, values: Mapping[str, str]) -> Access:
    """`values` are those of the variables that the entry names."""
    quoted = {name: quote(value, safe="%=") for name, value in values.items()}
    if spec.base_url:
        start, mark, query = spec.base_url.partition("?")
        if not is_address(url := _filled(start, values) + mark + _filled(query, quoted)):
            raise InputError(f"the `base_url` of {spec.id}, with its variables read: {AN_ADDRESS}")
    else:
        url = _providers_address(spec, sources, values)
    key = key_variable(spec)
    headers = {name: _filled(text, values) for name, text in spec.headers.items()}
    # A host or a port is no secret, and an error has to name it.
    server = urlsplit(url).netloc.rpartition("@")[2]
    secrets = {*values.values(), *(p for value in values.values() for p in _parts(value))}
    secrets -= {server, *server.split(":")}
    return Access(url, key and values[key], headers, tuple(secrets))


def address_of(spec: ModelSpec, folders: Iterable[Path]) -> str:
    """Where its calls go or, while a key is missing, where they would."""
    try:
        return find_access({"": spec}, folders)[""].url
    except InputError:
        return spec.base_url or _providers_address(spec, _sources(folders), {})


def find_access(specs: Mapping[str, ModelSpec], folders: Iterable[Path]) -> dict[str, Access]:
    """A variable comes from the environment, or else from the first `.env` that has it."""
    sources = _sources(folders)
    missing: dict[str, dict[str, None]] = {}

    def read(variable: str, spec: ModelSpec) -> str:
        value = next((own[variable] for own in sources.values() if variable in own), "")
        if not value:
            missing.setdefault(variable, {})[spec.id] = None
        elif not (value.isascii() and value.isprintable()):
            raise InputError(f"{variable} holds characters that no API key has")
        return value

    def values_for(spec: ModelSpec) -> dict[str, str]:
        if spec.provider.needs_address and not spec.base_url:
            raise InputError(
                f"{spec.id} needs its address: a `base_url` under `models`, or --base-url"
            )
        named = VARIABLE.findall(" ".join([spec.base_url or "", *spec.headers.values()]))
        return {name: read(name, spec) for name in filter(None, [key_variable(spec), *named])}

    values = {alias: values_for(spec) for alias, spec in specs.items()}
    if missing:
        listed = "; ".join(f"{name} (for {', '.join(ids)})" for name, ids in missing.items())
        in_urls = VARIABLE.findall(" ".join(spec.base_url or "" for spec in specs.values()))
        what = "variable" if missing.keys() & in_urls else "API key"
        raise InputError(f"missing {what}: {listed}. Set it in the environment or in a .env file.")
    return {alias: _access(spec, sources, values[alias]) for alias, spec in specs.items()}
