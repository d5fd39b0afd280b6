"""A commented YAML file, in which no text from a log can be read as anything else."""

import re
import sys
import textwrap
from collections.abc import Iterator
from contextlib import contextmanager
from io import StringIO
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.representer import SafeRepresenter

_WIDTH = 100
_WORD = re.compile(r"(?!(?i:y|n|yes|no|on|off)\Z)[A-Za-z_][\w-]*\??", re.ASCII)


class _Representer(SafeRepresenter):
    """Each text is on one line, and in quotes unless it is a word."""

    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_text(self, text: str) -> Any:
        style: str | None = "'" if '"' in text and text.isprintable() else '"'
        if _WORD.fullmatch(text):
            style = None
        return self.represent_scalar("tag:yaml.org,2002:str", text, style=style)


_Representer.add_representer(str, _Representer.represent_text)


def _dumped(data: object, *, may_be_inline: bool) -> list[str]:
    yaml, text = YAML(typ="safe", pure=True), StringIO()
    yaml.Representer, yaml.width = _Representer, sys.maxsize
    yaml.default_flow_style = None if may_be_inline else False
    yaml.sort_base_mapping_type_on_output = False  # type: ignore[assignment]
    yaml.indent(mapping=2, sequence=4, offset=2)
    yaml.dump(data, text)
    return text.getvalue().removesuffix("\n").split("\n")


def printable(text: str) -> str:
    """With each character that could end a line, or hide in one, spelled as Python would."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


class Text:
    def __init__(self) -> None:
        self._lines: list[str] = []
        self._margin = ""

    def __str__(self) -> str:
        return "".join(f"{line}\n" for line in self._lines)

    def _add(self, lines: list[str]) -> None:
        self._lines += (self._margin + line for line in lines)

    def gap(self) -> None:
        self._lines.append("")

    def comment(self, *paragraphs: str) -> None:
        """A paragraph keeps its indent."""
        for paragraph in map(printable, paragraphs):
            indent = " " * (len(paragraph) - len(paragraph.lstrip()))
            lines = textwrap.wrap(
                paragraph,
                _WIDTH - len(self._margin) - 2,
                subsequent_indent=indent,
                break_long_words=False,
                break_on_hyphens=False,
            )
            self._add([f"# {line}" for line in lines] or ["#"])

    def put(self, key: str, value: object, *, may_be_inline: bool = True) -> None:
        is_nested = isinstance(value, dict | list)
        self._add(_dumped({key: value}, may_be_inline=may_be_inline and is_nested))

    @contextmanager
    def under(self, key: str) -> Iterator[None]:
        *lines, last = _dumped({key: None}, may_be_inline=False)
        self._add([*lines, last.removesuffix(" null")])
        self._margin += "  "
        yield
        self._margin = self._margin[2:]
