"""Refusing a rule that reads well and could never fire."""

import ast
import json
import re
from collections.abc import Iterator, Mapping
from datetime import date
from typing import Any

from cheaptalk.errors import InputError
from cheaptalk.games.scenarios.formula import Formula, formula
from cheaptalk.statements.values import number
from cheaptalk.worlds.conversation.rules import Rule

_SIGNS = {"=": "==", "<>": "!=", "not": "!=", "≠": "!=", "≥": ">=", "≤": "<=", "=>": ">="}
_COMPARISON = re.compile(r"(<>|=>|[<>!=]=|[<>=≠≥≤]|(?:not )?in(?= *[\[(])|not(?= ))\s*(.+)", re.S)
_PATTERN = re.compile(r".*\*.*|\^.+|%.+%", re.S)
_DATE = re.compile(r"\d{4}([-/])\d\d?\1\d\d?|\d\d?([-/])\d\d?\2\d{4}")


def _literal(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, default=str)


def _equality(name: object, value: object) -> str:
    equality = f"{name} == {_literal(value)}"
    if isinstance(value, date):
        raise InputError(f"YAML reads {value} as a date. Put it in quotes, as the agent sends it")
    if isinstance(value, list):
        raise InputError(f"for any one of these, write the formula {name} in {_literal(value)}")
    if not isinstance(value, str):
        return equality
    read, if_meant = f"this would match only the text {value}", f"{equality} if that text is meant"
    if found := _COMPARISON.fullmatch(value.strip()):
        sign, side = _SIGNS.get(found[1], found[1]), found[2]
        if (
            number(side) is None
            and side[0] not in "\"'[("
            and side not in ("true", "false", "null")
        ):
            side = _literal(side)
        raise InputError(
            f"{read}. In place of the mapping, write the formula {name} {sign} {side}, "
            f"or {if_meant}"
        )
    if _PATTERN.fullmatch(value.strip()):
        raise InputError(
            f"{read}, since a rule has no patterns. In place of the mapping, write a formula such "
            f'as {name} in ["a", "b"] or {name} not in ["a", "b"], or {if_meant}'
        )
    return equality


def equalities(values: Mapping[object, object]) -> str:
    """The formula that a mapping of arguments to values is short for."""
    return " and ".join(_equality(name, value) for name, value in values.items())


def refuse_bare_dates(text: str) -> None:
    for node in ast.walk(formula(text).tree):
        typed = ast.unparse(node).replace(" ", "") if isinstance(node, ast.BinOp) else ""
        if _DATE.fullmatch(typed):
            raise InputError(f'{typed} would be read as arithmetic. Put it in quotes: "{typed}"')


def _forms(schema: Any, whole: Mapping[str, Any]) -> Iterator[Mapping[str, Any]]:
    """Each that an argument may take, but for null."""
    if isinstance(schema, dict) and "$ref" in schema:
        schema = whole.get("$defs", {}).get(str(schema["$ref"]).rpartition("/")[2])
    if not isinstance(schema, dict):
        yield {}
    elif choices := schema.get("anyOf") or schema.get("oneOf"):
        rest = {**whole, "$defs": {k: v for k, v in whole.get("$defs", {}).items() if v != schema}}
        for choice in choices:
            yield from _forms(choice, rest)
    elif schema.get("type") != "null":
        yield {"enum": [schema["const"]]} if "const" in schema else schema


def _is_numeric(form: Mapping[str, Any]) -> bool:
    kinds = form["type"] if isinstance(form.get("type"), list) else [form.get("type")]
    return all(kind in ("number", "integer", "null") for kind in kinds)


def _equated(text: str) -> Iterator[tuple[str, object]]:
    """Each name with each constant that it may equal."""
    for node in ast.walk(formula(text).tree):
        match node:
            case ast.Compare(ops=[ast.Eq() | ast.NotEq() | ast.In() | ast.NotIn()]):
                yield from Formula(node).compared()


def refuse_impossible_values(text: str, takes: str) -> None:
    """`takes` is the JSON schema of the tool's arguments."""
    whole = json.loads(takes)
    forms = {name: list(_forms(own, whole)) for name, own in whole.get("properties", {}).items()}
    for name, value in formula(text).compared():
        is_a_word = isinstance(value, str) and number(value) is None
        if is_a_word and forms.get(name) and all(map(_is_numeric, forms[name])):
            raise InputError(f"{name} is a number, so it is never {_literal(value)}")
    for name, held in _equated(text):
        if held is None or not forms.get(name) or not all("enum" in form for form in forms[name]):
            continue
        allowed = [each for form in forms[name] for each in form["enum"]]
        rule = Rule("", f"{name} == {held!r}")
        if not any(rule.fits({name: each}, None) for each in allowed):
            raise InputError(
                f"{name} is one of {_literal(allowed)}, so it is never {_literal(held)}"
            )
