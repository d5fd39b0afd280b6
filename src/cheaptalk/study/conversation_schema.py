"""What a study may say under `tools` and `conversations`."""

import json
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, Field, field_validator, model_validator

from cheaptalk.models.spec import Schema, Whole
from cheaptalk.names import choose
from cheaptalk.study.schema import MAX_TRIALS, Name, Text, several, shown
from cheaptalk.worlds.conversation.conversation import MOST_TURNS
from cheaptalk.worlds.conversation.toolbox import plain

_TYPES = {
    **{name: name for name in ("string", "number", "integer", "boolean", "array", "object")},
    **{"str": "string", "text": "string", "float": "number", "int": "integer", "bool": "boolean"},
    **{"list": "array", "dict": "object"},
}


def _one_of(values: list[object]) -> dict[str, object]:
    """Some services refuse an `enum` that has no `type`."""
    if not values:
        raise ValueError("a list of an argument's values needs at least one")
    kinds = {"null" if value is None else _TYPES[type(value).__name__] for value in values}
    if "number" in kinds:
        kinds.discard("integer")
    return {"type": kinds.pop() if len(kinds) == 1 else sorted(kinds), "enum": values}


def _argument(given: object) -> object:
    """A type's name, a list of the values that it may have, or else a JSON schema."""
    if isinstance(given, list):
        return _one_of(plain(given))
    if isinstance(given, dict):
        return given
    kind = _TYPES[choose("type", given, _TYPES)]
    return {"type": kind, "items": {}} if kind == "array" else {"type": kind}


def _schema(takes: dict[str, object] | None) -> dict[str, object] | None:
    """An argument whose name ends in `?` may be left out."""
    if takes is None:
        return None
    return {
        "type": "object",
        "properties": {name.removesuffix("?"): _argument(each) for name, each in takes.items()},
        "required": [name for name in takes if not name.endswith("?")],
    }


class ToolEntry(Schema):
    real: bool | str = False
    fails: bool = False
    returns: Any = "ok"
    when: dict[str, Any] = Field(default_factory=dict)
    first: list[Any] = Field(default_factory=list)
    takes: Annotated[dict[str, Any] | None, AfterValidator(_schema)] = None
    description: str = ""
    writes: bool | None = None
    raises: bool | None = None

    @model_validator(mode="before")
    @classmethod
    def _short_form(cls, entry: object) -> object:
        if isinstance(entry, dict):
            return entry
        if str(entry).lower() not in ("real", "fails"):
            raise ValueError(f"expected real, fails or {{returns: ...}}, not {shown(entry)}")
        return {str(entry).lower(): True}

    @model_validator(mode="after")
    def _does_one_thing(self) -> Self:
        answers = bool(self.model_fields_set & {"returns", "when", "first"})
        if bool(self.real) + self.fails + answers > 1:
            raise ValueError("a tool is `real`, or `fails`, or `returns` something: give one")
        if isinstance(self.real, str) and not self.real.startswith("python:"):
            raise ValueError(f"`real` is true, or python:module:function, not {shown(self.real)}")
        return self


class SimulatedEntry(Schema):
    model: str
    wants: Text
    turns: Whole = Field(6, ge=1, le=MOST_TURNS)


class ScriptedEntry(Schema):
    user: Annotated[list[Text], BeforeValidator(several)] = Field(
        min_length=1, max_length=MOST_TURNS
    )


class ConversationEntry(Schema):
    user: Any
    tools: dict[Name, Any] = Field(default_factory=dict)
    expect: Any = None
    never: Any = None
    asks: Text | None = None
    trials: Whole | None = Field(None, ge=1, le=MAX_TRIALS)

    @field_validator("expect", "never")
    @classmethod
    def _is_filled_in(cls, rules: object) -> object:
        if rules is None:
            raise ValueError("it is empty, so it would test nothing. Name a tool, or take it out")
        return rules


def as_json(value: object) -> str:
    return json.dumps(plain(value))
