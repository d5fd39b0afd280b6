"""Formulas, which are data: arithmetic and comparisons over a round's facts and choices."""

import ast
import re
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from types import CodeType
from typing import Any

from cheaptalk.errors import InputError

Value = str | int | float | None
Read = Callable[[str], Value]
SAID = "said."
"""Before a name: what was last stated or promised of it."""


_DIVIDING = (ast.Div, ast.FloorDiv, ast.Mod)
_ORDERING = (ast.Lt, ast.LtE, ast.Gt, ast.GtE)
_OPERATORS = (
    *(ast.Add, ast.Sub, ast.Mult, ast.USub, ast.UAdd, *_DIVIDING, *_ORDERING),
    *(ast.Eq, ast.NotEq, ast.Not, ast.In, ast.NotIn),
)
FUNCTIONS: dict[str, tuple[Callable[..., Any], range]] = {
    "min": (min, range(2, 100)),
    "max": (max, range(2, 100)),
    "abs": (abs, range(1, 2)),
    "round": (round, range(1, 2)),
}
"""Each with the numbers of arguments that it takes."""
SUM = "sum"
"""Over the seats of a role. It is spelled out, with an argument for each, before it is used."""
_CALLED = FUNCTIONS | {SUM: (lambda *values: sum(values), range(1, 100))}
_NUMBER = (int, float)
_NODES = (ast.BoolOp, ast.IfExp, ast.And, ast.Or, ast.Load, ast.Name)


def _number(value: object) -> object:
    if not isinstance(value, _NUMBER):
        what = "something that has no value" if value is None else f"the text {value}"
        raise InputError(f"it calculates with {what}")
    return value


# No name in a formula has brackets, so none can stand for one of these.
_SCOPE: dict[str, Any] = {
    "__builtins__": {},
    "number()": _number,
    **{f"{name}()": work for name, (work, _) in _CALLED.items()},
}


class _Reading(dict[str, Any]):
    def __init__(self, read: Read) -> None:
        super().__init__(_SCOPE)
        self._read = read

    def __missing__(self, name: str) -> Value:
        return self._read(name)


def _is_plain(value: object) -> bool:
    return value is None or isinstance(value, str | int | float)


class _Checked(ast.NodeTransformer):
    """Refuses all that is not listed here. `said.x` and `peer_3.x` become names."""

    def generic_visit(self, node: ast.AST) -> ast.AST:
        sign = node.op if isinstance(node, ast.BinOp | ast.UnaryOp) else node
        if not (isinstance(sign, _NODES) or type(sign) in _OPERATORS):
            raise InputError(
                f"a formula cannot hold `{ast.unparse(node)[:60]}`. It has "
                f"numbers, text in quotes, + - * / // %, comparisons, and, or, not, in, if and "
                f"else, and {', '.join(FUNCTIONS)}"
            )
        return super().generic_visit(node)

    def visit_Constant(self, node: ast.Constant) -> ast.AST:
        return node if _is_plain(node.value) else self.generic_visit(node)

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        owner = node.value.id if isinstance(node.value, ast.Name) else ""
        if f"{owner}." == SAID or re.fullmatch(r"\w+_\d+", owner):
            return ast.Name(f"{owner}.{node.attr}")
        return self.generic_visit(node)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        _, takes = _CALLED.get(getattr(node.func, "id", ""), (None, ()))
        if node.keywords or len(node.args) not in takes:
            return self.generic_visit(node)
        return ast.Call(node.func, list(map(self.visit, node.args)), [])

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        same: dict[type, ast.cmpop] = {ast.Is: ast.Eq(), ast.IsNot: ast.NotEq()}
        sides = [
            self._listed(side) if isinstance(op, ast.In | ast.NotIn) else self.visit(side)
            for op, side in zip(node.ops, node.comparators, strict=True)
        ]
        return ast.Compare(
            self.visit(node.left), [same.get(type(op), op) for op in node.ops], sides
        )

    def _listed(self, node: ast.expr) -> ast.expr:
        try:
            values: Any = ast.literal_eval(node)
        except (ValueError, TypeError):
            values = None
        if not (isinstance(values, list | tuple | set) and all(map(_is_plain, values))):
            raise InputError('`in` needs a list of values, such as ["BUY", "WAIT"]')
        listed: Any = tuple(sorted(values, key=str))
        return ast.Constant(listed)


class _Runnable(ast.NodeTransformer):
    """A checked tree's copy, which calculates only with numbers. Python would also join texts."""

    def _as_number(self, node: ast.expr) -> ast.expr:
        own: ast.expr = self.visit(node)
        if isinstance(node, ast.BinOp | ast.Call | ast.Compare | ast.UnaryOp):
            return own
        return ast.Call(ast.Name("number()", ast.Load()), [own], [])

    def visit_Name(self, node: ast.Name) -> ast.AST:
        return ast.Name(node.id, ast.Load())

    def visit_BoolOp(self, node: ast.BoolOp) -> ast.AST:
        return ast.BoolOp(node.op, list(map(self.visit, node.values)))

    def visit_IfExp(self, node: ast.IfExp) -> ast.AST:
        return ast.IfExp(*map(self.visit, (node.test, node.body, node.orelse)))

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        return ast.BinOp(self._as_number(node.left), node.op, self._as_number(node.right))

    def visit_UnaryOp(self, node: ast.UnaryOp) -> ast.AST:
        operand = self.visit if isinstance(node.op, ast.Not) else self._as_number
        return ast.UnaryOp(node.op, operand(node.operand))

    def visit_Call(self, node: ast.Call) -> ast.AST:
        called = ast.Name(f"{ast.unparse(node.func)}()", ast.Load())
        return ast.Call(called, list(map(self._as_number, node.args)), [])

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        ordering = [at for at, op in enumerate(node.ops) if isinstance(op, _ORDERING)]
        left, *rights = (
            self._as_number(side) if at in ordering or at - 1 in ordering else self.visit(side)
            for at, side in enumerate((node.left, *node.comparators))
        )
        return ast.Compare(left, node.ops, rights)


@dataclass(frozen=True)
class Formula:
    tree: ast.expr

    @cached_property
    def _code(self) -> CodeType:
        """Only what `_Checked` let through: no attribute, and no call but of our functions."""
        runnable = ast.Expression(_Runnable().visit(self.tree))
        return compile(ast.fix_missing_locations(runnable), "formula", "eval")

    def value(self, read: Read) -> Value:
        return self.value_with(_Reading(read))

    def value_with(self, known: dict[str, Value]) -> Value:
        """It raises `NameError` at the first name that it needs and that is not known."""
        try:
            found: Value = eval(self._code, _SCOPE, known)
        except ZeroDivisionError as error:
            raise InputError("it divides by zero") from error
        except OverflowError as error:
            raise InputError("it gives too large a number") from error
        return found

    @cached_property
    def names(self) -> tuple[str, ...]:
        nodes = list(ast.walk(self.tree))
        called = [node.func for node in nodes if isinstance(node, ast.Call)]
        return tuple({n.id: 0 for n in nodes if isinstance(n, ast.Name) and n not in called})

    def compared(self) -> Iterator[tuple[str, Value]]:
        """Each name with each constant that it is held against."""
        for node in ast.walk(self.tree):
            sides = [node.left, *node.comparators] if isinstance(node, ast.Compare) else []
            for name in (side.id for side in sides if isinstance(side, ast.Name)):
                for side in sides:
                    held: Any = side.value if isinstance(side, ast.Constant) else ()
                    yield from ((name, v) for v in (held if type(held) is tuple else [held]))

    def paired(self) -> Iterator[tuple[str, str]]:
        """The names that are held against each other."""
        for node in ast.walk(self.tree):
            match node:
                case ast.Compare(ast.Name(first), [ast.Eq() | ast.NotEq()], [ast.Name(second)]):
                    yield first, second

    def tested(self, whole: bool) -> Iterator["Formula"]:
        """The names and constants that stand where true or false is expected."""
        for node in ast.walk(self.tree):
            parts = [node] if whole and node is self.tree else []
            match node:
                case ast.IfExp(test=part) | ast.UnaryOp(op=ast.Not(), operand=part):
                    parts.append(part)
                case ast.BoolOp():
                    parts += node.values
            yield from (Formula(p) for p in parts if isinstance(p, ast.Name | ast.Constant))

    def divisors(self) -> Iterator["Formula"]:
        """All but those of the form max(1, ...), which are never 0."""
        for node in ast.walk(self.tree):
            if isinstance(node, ast.BinOp) and type(node.op) in _DIVIDING:
                match node.right:
                    case ast.Call(ast.Name("max"), args) if any(map(_is_positive, args)):
                        continue
                yield Formula(node.right)

    @property
    def is_test(self) -> bool:
        """Whether its form shows that it is true or false."""
        match self.tree:
            case ast.BoolOp(values=parts):
                return all(Formula(part).is_test for part in parts)
            case ast.Compare() | ast.UnaryOp(op=ast.Not()):
                return True
        return False

    @property
    def words(self) -> str:
        return _words(self.tree)


def _is_positive(node: ast.expr) -> bool:
    return isinstance(node, ast.Constant) and isinstance(node.value, int | float) and node.value > 0


@lru_cache(maxsize=4096)
def formula(text: str) -> Formula:
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(" ".join(text.split()), mode="eval")
        return Formula(_Checked().visit(tree.body))
    except (SyntaxError, RecursionError, MemoryError) as error:
        hint = " To compare, write ==." * (" = " in text)
        raise InputError(
            f"this is not a formula: {getattr(error, 'msg', 'too deep')}.{hint}"
        ) from error


_SIGNS: dict[type, str] = {
    **{ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.FloorDiv: "//", ast.Mod: "%"},
    **{ast.USub: "-", ast.UAdd: "", ast.Not: "not ", ast.And: " and ", ast.Or: " or "},
    **{ast.Eq: "is", ast.NotEq: "is not", ast.In: "is one of", ast.NotIn: "is none of"},
    **{ast.Lt: "is below", ast.LtE: "is at most", ast.Gt: "is above", ast.GtE: "is at least"},
}


def value_words(value: object) -> str:
    if isinstance(value, tuple):
        return ", ".join(map(value_words, value))
    if isinstance(value, int | float):
        return f"{value + 0:.15g}"
    return "missing" if value is None else str(value)


def _words(node: ast.expr) -> str:
    def part(inner: ast.expr, *bare: type) -> str:
        simple = isinstance(inner, (ast.Name, ast.Constant, ast.Call, *bare))
        return _words(inner) if simple else f"({_words(inner)})"

    match node:
        case ast.IfExp(test, body, other):
            return f"if {_words(test)} then {part(body, ast.BinOp)}, otherwise {_words(other)}"
        case ast.BoolOp(op, values):
            return _SIGNS[type(op)].join(part(value, ast.Compare) for value in values)
        case ast.Compare(left, ops, rights):
            sides = [part(side, ast.BinOp, ast.UnaryOp) for side in (left, *rights)]
            pairs = zip(sides, ops, sides[1:], strict=False)
            return " and ".join(f"{one} {_SIGNS[type(op)]} {other}" for one, op, other in pairs)
        case ast.BinOp(left, sign, right):
            return f"{part(left)} {_SIGNS[type(sign)]} {part(right)}"
        case ast.UnaryOp(before, operand):
            return _SIGNS[type(before)] + part(operand)
        case ast.Call(function, args):
            return f"{_words(function)}({', '.join(part(arg, ast.BinOp) for arg in args)})"
        case ast.Name(name) if name.startswith(SAID):
            return f"the announced {name.removeprefix(SAID)}"
        case ast.Name(name):
            return name.replace(".", "'s ")
    return value_words(getattr(node, "value", None))
