"""One call of a framework's tool, from where we catch it to what the toolbox records."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from typing import Any

from cheaptalk.models.base import Json
from cheaptalk.worlds.conversation.toolbox import Halt, Made, Toolbox, plain

_running: ContextVar[Made | None] = ContextVar("running", default=None)


def with_defaults(sent: Mapping[str, Any], schema: Json) -> dict[str, Any]:
    arguments = dict(sent)
    for name, field in schema.get("properties", {}).items():
        if isinstance(field, dict) and "default" in field:
            arguments.setdefault(name, field["default"])
    return arguments


def starts_an_agent(original: Callable[..., Any]) -> Callable[..., Any]:
    """Patch a framework's function so that a tool which reaches it is known to run a sub-agent."""

    @wraps(original)
    def start(*args: Any, **kwargs: Any) -> Any:
        if made := _running.get():
            made.delegates = True
        return original(*args, **kwargs)

    return start


class Call:
    """If it `is_real`, run the tool while `running`, and `finish` it. If not, it has its `answer`.

    One call can pass several of our patches, as when one framework wraps a tool of another.
    Only the first records it.
    """

    def __init__(self, toolbox: Toolbox, tool: str, arguments: Mapping[str, Any]) -> None:
        self._toolbox = toolbox
        outer = _running.get()
        is_same = outer and (outer.tool, outer.arguments) == (tool, plain(dict(arguments)))
        if outer and outer.result is None and is_same:
            if toolbox.ending:
                raise Halt
            self._made, self._is_first = outer, False
        else:
            self._made, self._is_first = toolbox.begin(tool, arguments), True
        self.is_real = self._made.is_real
        self.answer = self._made.answer

    @contextmanager
    def running(self, *pauses: type[BaseException]) -> Iterator[None]:
        """A tool raises one of `pauses` to wait for a person, and then it has not been called."""
        token = _running.set(self._made)
        try:
            yield
        except Halt:
            raise
        except pauses:
            self._toolbox.withdraw(self._made)
            raise
        except BaseException as error:  # A framework cancels a tool that takes too long.
            if self._is_first:
                self._toolbox.raised(self._made, error)
            self._made.failed = True
            raise
        finally:
            _running.reset(token)

    def finish(self, given: Any, *, failed: bool = False) -> Any:
        """Return what the agent is to be given."""
        self._made.failed = self._made.failed or failed
        if not self._is_first:
            return given
        return self._toolbox.finish(self._made, given, failed=self._made.failed)
