"""What a scenario that is written in Python provides."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Scenario(ABC):
    """A game with roles, private facts and steps.

    Set the keys of a scenario in a study file, and `name`, as class attributes or properties. The
    fields of a frozen dataclass are the parameters that a study may change. A payoff or a measure
    may be a function, whose arguments are named after facts and choices.
    """

    @property
    @abstractmethod
    def name(self) -> str:
        """The scenario's name in tables and charts."""

    @property
    def story(self) -> str:
        """What every role is told first."""
        return ""

    @property
    @abstractmethod
    def roles(self) -> Mapping[str, Any]:
        """Each role, with what it alone is told, or with that `text` and a `count` of seats."""

    @property
    def facts(self) -> Mapping[str, Mapping[str, Any]]:
        """What is drawn for each round, and who knows it."""
        return {}

    @property
    @abstractmethod
    def steps(self) -> Sequence[Mapping[str, Any]]:
        """Who states, relays, promises, chooses or talks, in order."""

    @property
    def payoffs(self) -> Mapping[str, Any]:
        """What each role earns, if anything is earned."""
        return {}

    @property
    def measures(self) -> Mapping[str, Any]:
        """Further numbers about a round, each of which becomes a metric."""
        return {}
