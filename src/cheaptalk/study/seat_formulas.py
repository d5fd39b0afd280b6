"""A formula about a choice that many seats make, spelled out with the name of each seat."""

import ast
from copy import deepcopy

from cheaptalk.errors import InputError
from cheaptalk.games.scenarios.formula import SUM, formula
from cheaptalk.games.scenarios.plot import Plot

LONGEST_FORMULA = 500


class _Speller(ast.NodeTransformer):
    def __init__(self, choosers: dict[str, list[str]], seat: str | None) -> None:
        self._choosers, self._seat = choosers, seat

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        return node

    def visit_Name(self, node: ast.Name) -> ast.AST:
        if not (seats := self._choosers.get(node.id)):
            return node
        if self._seat not in seats:
            raise InputError(
                f"many seats choose {node.id}. Name one, as in {seats[0]}.{node.id}, or add up "
                f"over them all with {SUM}(...)"
            )
        return ast.Attribute(ast.Name(self._seat), node.id)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        if getattr(node.func, "id", None) != SUM:
            node.args = [self.visit(argument) for argument in node.args]
            return node
        inside = [each for argument in node.args for each in ast.walk(argument)]
        names = [each.id for each in inside if isinstance(each, ast.Name)]
        seats = next((self._choosers[name] for name in names if name in self._choosers), None)
        if len(node.args) > 1 or not seats or SUM in names:
            raise InputError(
                f"{SUM}(...) adds up one formula over the seats of a role with a `count`, so it "
                "must name a choice that they all make, and cannot hold another sum"
            )
        node.args = [_Speller(self._choosers, s).visit(deepcopy(node.args[0])) for s in seats]
        return node


def for_seat(plot: Plot, text: str, seat: str | None = None) -> str:
    """In a seat's own formula, such a choice is its own. Any other formula stays as it is."""
    if len(text) > LONGEST_FORMULA:
        raise InputError(f"a formula may have {LONGEST_FORMULA} characters at most")
    choosers: dict[str, list[str]] = {}
    for step in plot.choices:
        if step.of_many and step.lap <= 1:
            choosers.setdefault(step.about or "", []).append(step.role)
    parsed = formula(text)
    called = (node.func for node in ast.walk(parsed.tree) if isinstance(node, ast.Call))
    if choosers.keys().isdisjoint(parsed.names) and SUM not in map(ast.unparse, called):
        return text
    tree = ast.parse(" ".join(text.split()), mode="eval")
    return ast.unparse(_Speller(choosers, seat).visit(tree))
