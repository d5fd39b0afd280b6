"""A tool call as an event, under what `--map says=` and `does=` make of its arguments."""

from collections.abc import Mapping
from typing import Any

from cheaptalk.events import Event
from cheaptalk.messages.values import as_text, parsed
from cheaptalk.sources.rows import dug
from cheaptalk.store.rows import Json

_EXAMPLES = 2000


class Calls:
    def __init__(self, keys: Mapping[str, str]) -> None:
        self._keys = {name: keys[name] for name in ("says", "does") if name in keys}
        self.examples: list[Json] = []
        """What --map could name: some calls' arguments, each under its tool's name."""
        self.mapped: set[str] = set()
        """The fields of --map's that were found, and "content" if any arguments were."""

    def event(self, base: Event, tool: object, given: Any, failed: bool) -> Event:
        """It is only context if --map names another tool's argument."""
        call = {str(tool): (arguments := parsed(given))}
        if len(self.examples) < _EXAMPLES:
            self.examples.append(call)
        named = {name: as_text(dug(call, key)) for name, key in self._keys.items()}
        self.mapped.update(name for name, value in named.items() if value)
        if arguments:
            self.mapped.add("content")
        if words := named.get("says"):
            return base._replace(text=words, is_context=failed)
        return base._replace(
            kind="call",
            name=str(as_text(tool)),
            text=as_text(arguments),
            value=named.get("does"),
            failed=failed,
            is_context="does" in named and not self._keys["does"].startswith(f"{tool}."),
        )
