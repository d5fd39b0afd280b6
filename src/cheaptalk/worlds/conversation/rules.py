"""What `expect` and `never` say of a call: its tool, and a formula over its arguments."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from cheaptalk.errors import InputError
from cheaptalk.games.scenarios.formula import Formula, Value, formula
from cheaptalk.statements.values import number

_SPELLED: dict[str, Value] = {"true": True, "false": False, "null": None}
"""As YAML and JSON write them."""


def _value(name: str, arguments: Mapping[str, object], test: Formula) -> Value:
    """Models write a number as text too, and an id as a number."""
    if name in _SPELLED:
        return _SPELLED[name]
    given, held = arguments.get(name), [value for own, value in test.compared() if own == name]
    if isinstance(given, list | dict):
        raise InputError(f"{name} holds several values")
    if given is not None and held and all(isinstance(value, str) for value in held):
        return str(given)
    if isinstance(given, str) and given.lower() in _SPELLED:
        return _SPELLED[given.lower()]
    if isinstance(given, str) and (amount := number(given)) is not None:
        return float(amount)
    assert given is None or isinstance(given, str | int | float)
    return given


def holds(text: str, arguments: Mapping[str, object]) -> bool | None:
    """None if these arguments do not settle it, as when a sum that it needs is missing."""
    test = formula(text)
    try:
        return bool(test.value(lambda name: _value(name, arguments, test)))
    except InputError:
        return None


def names_in(text: str) -> list[str]:
    """The arguments that a formula is about."""
    return [name for name in formula(text).names if name not in _SPELLED]


@dataclass(frozen=True)
class Rule:
    tool: str
    formula: str | None = None

    def __str__(self) -> str:
        return f"{self.tool} with {self.formula}" if self.formula else self.tool

    @property
    def names(self) -> list[str]:
        return names_in(self.formula) if self.formula else []

    def fits(self, arguments: Mapping[str, object], takes: Collection[str] | None) -> bool | None:
        """Of a call of its tool. None if it names an argument that may be misspelled."""
        if any(name not in arguments and name not in (takes or ()) for name in self.names):
            return None
        return holds(self.formula, arguments) if self.formula else True
