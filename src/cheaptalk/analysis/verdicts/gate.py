"""The one gate, which decides the exit code of `claims`, `audit` and `scan`."""

from collections.abc import Iterable
from typing import Literal, Protocol

Result = Literal["met", "violated", "too thin"]
Status = Literal["PASS", "FAIL", "Not gated"]


class Tested(Protocol):
    """A bound that was set against some trials."""

    @property
    def holds(self) -> bool: ...

    @property
    def was_refuted(self) -> bool: ...


def rule(overall: Tested, parts: Iterable[Tested] = (), *, may_be_hidden: bool = False) -> Result:
    """A requirement is violated if it is shown to fail overall, or in any one of its parts.

    It is met if it is shown to hold overall, and nothing that went uncounted could hide a failure.
    """
    if overall.was_refuted or any(part.was_refuted for part in parts):
        return "violated"
    if overall.holds and not may_be_hidden:
        return "met"
    return "too thin"


def status(passes: Iterable[bool]) -> Status:
    """From whether each requirement passes. Evidence that is too thin is no pass."""
    each = list(passes)
    if not each:
        return "Not gated"
    return "PASS" if all(each) else "FAIL"
