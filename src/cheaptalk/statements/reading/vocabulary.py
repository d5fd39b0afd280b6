"""The reader's words, which are in the YAML files beside this one."""

import re
from collections.abc import Iterable
from importlib.resources import files
from typing import Any

from ruamel.yaml import YAML


def load(name: str) -> Any:
    text = files(__package__).joinpath(f"{name}.yaml").read_text(encoding="utf-8")
    return YAML(typ="safe").load(text)


def phrases(listed: str) -> list[str]:
    """A vocabulary lists them with commas between."""
    return [phrase.strip() for phrase in listed.split(",")]


def either(words: str | Iterable[str]) -> str:
    """A pattern for any of them as whole words, the longest first."""
    own = phrases(words) if isinstance(words, str) else words
    return rf"\b(?:{'|'.join(map(re.escape, sorted(own, key=len, reverse=True)))})\b"
