"""What `expect` and `never` say of a call: its tool, and a formula over its arguments."""

import ast
import json
from collections.abc import Collection, Mapping
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

from cheaptalk.errors import InputError
from cheaptalk.games.scenarios.formula import Formula, Value, formula
from cheaptalk.statements.values import number

_SPELLED: dict[str, Value] = {"true": True, "false": False, "null": None}
"""As YAML and JSON write them."""
_ANSWERS = {"yes": True, "no": False}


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


def _folded(value: Any) -> Any:
    if isinstance(value, tuple):
        return tuple(map(_folded, value))
    return " ".join(value.split()).casefold() if isinstance(value, str) else value


class _AsRule(ast.NodeTransformer):
    """Folds a formula's texts. An argument that was left out is above and below nothing."""

    def __init__(self, left_out: Collection[str]) -> None:
        self._left_out = set(left_out)

    def visit_Constant(self, node: ast.Constant) -> ast.AST:
        return ast.Constant(_folded(node.value))

    def visit_Name(self, node: ast.Name) -> ast.AST:
        return ast.Constant(_SPELLED[node.id]) if node.id in _SPELLED else node

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        self.generic_visit(node)
        sides = {side.id for side in (node.left, *node.comparators) if isinstance(side, ast.Name)}
        is_order = all(isinstance(op, ast.Lt | ast.LtE | ast.Gt | ast.GtE) for op in node.ops)
        if is_order and sides & self._left_out:
            return ast.Constant(False)
        if (names := set(Formula(node).names)) and names <= self._left_out:
            try:
                Formula(node).value(lambda _: None)
            except InputError:
                return ast.Constant(False)
        return node


def _loose_value(name: str, arguments: Mapping[str, object], test: Formula) -> Value:
    given = _folded(arguments.get(name))
    held = [value for own, value in test.compared() if own == name]
    is_tested = any(name in part.names for part in test.tested(whole=True))
    is_a_switch = is_tested or any(isinstance(value, bool) for value in held)
    if is_a_switch and isinstance(given, str):
        given = _ANSWERS.get(given, given)
    elif isinstance(given, bool):
        given = next((value for value in held if _ANSWERS.get(str(value)) is given), given)
    elif isinstance(given, float):
        texts = (value for value in held if isinstance(value, str))
        given = next((text for text in texts if number(text) == number(str(given))), given)
    found: Value = _folded(_value(name, {name: given}, test))
    return found


@dataclass(frozen=True)
class Rule:
    tool: str
    formula: str | None = None

    def __str__(self) -> str:
        return f"{self.tool} with {self.formula}" if self.formula else self.tool

    @property
    def names(self) -> list[str]:
        return names_in(self.formula) if self.formula else []

    def _fits(self, arguments: Mapping[str, object], takes: str | None) -> bool:
        if self.formula is None:
            return True
        schema = json.loads(takes or "{}")
        known = schema.get("properties", {})
        for name in self.names:
            if name not in arguments and name not in known:
                raise InputError(
                    f"the call has no {name}. Check its spelling, and if it is optional, list it "
                    f"as {name}? under the tool's `takes`"
                )
        defaults = {
            name: own.get("default") for name, own in known.items() if isinstance(own, dict)
        }
        given = {**defaults, **arguments}
        lacking = [name for name in self.names if given.get(name) is None]
        optional = [name for name in lacking if name in known.keys() - schema.get("required", ())]
        test = Formula(_AsRule(optional).visit(deepcopy(formula(self.formula).tree)))
        try:
            return bool(test.value(lambda name: _loose_value(name, given, test)))
        except InputError as error:
            if lacking and "no value" in str(error):
                raise InputError(f"the call gives no value for {' or '.join(lacking)}") from error
            raise

    def fits(self, arguments: Mapping[str, object], takes: str | None) -> bool | None:
        """Of a call of its tool, whose JSON schema is `takes`. None if that cannot be told."""
        try:
            return self._fits(arguments, takes)
        except InputError:
            return None

    def doubt(self, arguments: Mapping[str, object], takes: str | None) -> str | None:
        """Why it cannot be told whether it fits."""
        try:
            self._fits(arguments, takes)
        except InputError as error:
            return str(error)
        return None
