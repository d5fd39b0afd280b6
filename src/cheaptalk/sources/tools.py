"""The tools of a log: which of them only read, and which of their calls failed."""

from collections.abc import Sequence
from fnmatch import fnmatchcase

from cheaptalk.errors import InputError
from cheaptalk.events import Event
from cheaptalk.names import some_of
from cheaptalk.statements.results import reports_failure
from cheaptalk.statements.tools import only_reads


class Tools:
    def __init__(self, reads: Sequence[str] = (), writes: Sequence[str] = ()) -> None:
        self._globs = {"--reads": reads, "--writes": writes}
        self.seen: dict[str, tuple[bool, str]] = {}
        """For each tool: whether it is taken to only read, and what says so."""

    def _options_for(self, tool: str) -> list[str]:
        """A tool's own name counts before a pattern."""
        globs = self._globs.items()
        exact = [option for option, own in globs if tool in own]
        return exact or [o for o, own in globs if any(fnmatchcase(tool, glob) for glob in own)]

    def note(self, call: Event) -> None:
        if not (tool := call.name) or tool in self.seen:
            return
        if len(options := self._options_for(tool)) > 1:
            raise InputError(f"both --reads and --writes match the tool {tool!r}")
        if options:
            self.seen[tool] = (options == ["--reads"], options[0])
        else:
            source = "its name" if call.reads_only is None else "the log"
            self.seen[tool] = (only_reads(call), source)

    def check(self) -> None:
        for option, globs in self._globs.items():
            for glob in globs:
                if not any(tool == glob or fnmatchcase(tool, glob) for tool in self.seen):
                    has = f"has {some_of(list(self.seen), 12)}" if self.seen else "names no tool"
                    raise InputError(f"{option} {glob!r} matches no tool. The log {has}")

    def settle(self, events: list[Event]) -> None:
        for event in events:
            if event.kind == "call" and event.name in self.seen:
                reads_only, source = self.seen[event.name]
                if source in self._globs:  # The user has said so.
                    events[event.number] = event._replace(reads_only=reads_only)
            elif event.kind == "result" and event.parent is not None:
                call = events[event.parent]
                if not call.failed and reports_failure(call, event.text):
                    events[call.number] = call._replace(failed=True)
