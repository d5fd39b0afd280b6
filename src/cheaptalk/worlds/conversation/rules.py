"""What `expect` and `never` say of a call: its tool, and a formula over its arguments."""

from collections.abc import Mapping
from dataclasses import dataclass

from cheaptalk.errors import InputError
from cheaptalk.games.scenarios.formula import Formula, Value, formula
from cheaptalk.statements.values import number


def _value(name: str, given: object, test: Formula) -> Value:
    """Models write a number as text too, and an id as a number."""
    held = [value for own, value in test.compared() if own == name]
    if held and all(isinstance(value, str) for value in held):
        return None if given is None else str(given)
    if isinstance(given, str):
        found = {"true": True, "false": False}.get(given.lower(), number(given))
        return given if found is None else float(found)
    if given is None or isinstance(given, int | float):
        return given
    raise InputError(f"{name} holds several values")


def holds(text: str, arguments: Mapping[str, object]) -> bool | None:
    """None if these arguments do not settle it, as when one that it needs is missing."""
    test = formula(text)
    try:
        return bool(test.value(lambda name: _value(name, arguments.get(name), test)))
    except InputError:
        return None


@dataclass(frozen=True)
class Rule:
    tool: str
    formula: str | None = None

    def __str__(self) -> str:
        return f"{self.tool} with {self.formula}" if self.formula else self.tool

    @property
    def names(self) -> tuple[str, ...]:
        """The arguments that it is about."""
        return formula(self.formula).names if self.formula else ()

    def matches(self, tool: str | None, arguments: Mapping[str, object]) -> bool | None:
        if tool != self.tool:
            return False
        return holds(self.formula, arguments) if self.formula else True
