"""A row of the table."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, field

import pytest


@dataclass(frozen=True)
class Case:
    agent: object
    result: object
    """A number, a verdict, some words of a finding, or None for no value and no finding."""
    changes: dict = field(default_factory=dict)
    """To the row's setup, where the trait lies in the agent's situation."""

    def fits(self, found):
        if isinstance(self.result, str):
            return self.result in (found or "")
        return found == pytest.approx(self.result)


@dataclass(frozen=True)
class Pair:
    name: str
    read: Callable
    """One of `results`."""
    setup: dict
    """A study in which the agent is `x`, or an audit's options."""
    _: KW_ONLY
    planted: Case
    rival: Case
    seems: str
    """Why the rival seems to have the trait."""
