"""What the parts of a scenario may say."""

import keyword
import unicodedata
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from cheaptalk.games.conformance import MAX_MOVES
from cheaptalk.games.scenarios.formula import FUNCTIONS
from cheaptalk.games.scenarios.plot import Options
from cheaptalk.games.words import NEEDS_ESCAPING, folded
from cheaptalk.models.spec import Number, Schema, Whole
from cheaptalk.study.claims import percent
from cheaptalk.study.schema import Name, Range, rising, several, two

MAX_STEPS = 50
"""As they are written."""
MAX_PLAYED_STEPS = 500
"""With one for each seat of a role, each time through a loop."""
MAX_TEAM = 40


def _identifier(name: str) -> str:
    taken = keyword.iskeyword(name) or name in ("said", "__builtins__", "__debug__", *FUNCTIONS)
    if taken or not name.isidentifier() or name != unicodedata.normalize("NFKC", name):
        raise ValueError(
            f"a formula could not use the name {name!r}. Give one word of letters, digits and _"
            + ", other than this" * taken
        )
    return name


def _distinct(values: tuple[str, ...]) -> tuple[str, ...]:
    if any(NEEDS_ESCAPING.search(value) or value != " ".join(value.split()) for value in values):
        raise ValueError('a value cannot hold " or \\, or spaces that do not part two words')
    numeric = Options(values).numeric
    if len({float(value) if numeric else folded(value) for value in values}) < len(values):
        raise ValueError("a reply could not tell two of these values apart")
    return values


def _formula(value: object) -> object:
    return str(value) if isinstance(value, bool) else value


def _roles(value: object) -> object:
    listed = isinstance(value, list | tuple) and all(isinstance(role, str) for role in value)
    return dict.fromkeys(value) if listed and isinstance(value, list | tuple) else value


def _listeners(value: object) -> object:
    if not value:
        raise ValueError("`to` names no role. Give a role, a list of roles, or all")
    return several(value)


Identifier = Annotated[Name, AfterValidator(_identifier)]
_Prose = Annotated[str, BeforeValidator(lambda text: text or ""), AfterValidator(str.strip)]
_Formula = Annotated[str | None, BeforeValidator(_formula)]
_Roles = Annotated[tuple[str, ...], BeforeValidator(several)]


class _Values(Schema):
    one_of: Annotated[tuple[Name, ...], AfterValidator(_distinct)] = Field(
        (), min_length=2, max_length=MAX_MOVES
    )
    between: Annotated[tuple[Whole, Whole], BeforeValidator(two), AfterValidator(rising)] | None = (
        None
    )
    means: _Prose = ""

    def options(self) -> Options:
        if bool(self.one_of) == bool(self.between):
            raise ValueError("give its values with exactly one of `one_of` and `between`")
        return Options(self.one_of, self.between)


class FactEntry(_Values):
    chances: tuple[Annotated[Number, BeforeValidator(percent), Field(gt=0)], ...] = ()
    known_to: _Roles = ()
    secret: bool = False

    @model_validator(mode="after")
    def _fits(self) -> Self:
        self.options()
        if self.chances and len(self.chances) != len(self.one_of):
            raise ValueError("`chances` needs one number for each value under `one_of`")
        if self.chances and max(self.chances) < 1 and abs(sum(self.chances) - 1) > 0.011:
            raise ValueError(f"`chances` add up to {sum(self.chances):.6g}, not to 1")
        return self

    def drawn_from(self) -> Options:
        chances = tuple(chance / sum(self.chances) for chance in self.chances)
        return Options(self.one_of, self.between, chances)


class StepEntry(_Values):
    role: str
    to: Annotated[tuple[str, ...] | None, BeforeValidator(_listeners)] = None
    states: str | None = None
    relays: str | None = None
    promises: str | None = None
    chooses: Identifier | None = None
    talks: Any = None
    when: _Formula = None
    scripted: _Formula = None

    @model_validator(mode="after")
    def _does_one_thing(self) -> Self:
        doings = [self.states, self.relays, self.promises, self.chooses, self.talks]
        if sum(map(bool, doings)) != 1:
            raise ValueError(
                "a step needs exactly one of `states`, `relays`, `promises`, `chooses` and "
                "`talks: true`"
            )
        if self.chooses:
            self.options()
        elif self.one_of or self.between or self.scripted is not None:
            raise ValueError("only a step that `chooses` has `one_of`, `between` or `scripted`")
        if self.talks and not isinstance(self.talks, str | bool):
            raise ValueError("`talks` is true, or says in words what the message is about")
        return self


class TogetherEntry(Schema):
    together: list[Any] = Field(min_length=1, max_length=MAX_STEPS)


class LoopEntry(Schema):
    most: Whole | None = Field(None, ge=1, le=100)
    until: _Formula = None
    steps: list[Any] = Field(min_length=1, max_length=MAX_STEPS)

    @model_validator(mode="after")
    def _ends(self) -> Self:
        if self.most is None:
            raise ValueError("a loop needs `most`: the most times that its steps may come")
        return self


class RepeatEntry(Schema):
    repeat: Any


class RoleEntry(Schema):
    text: _Prose = ""
    count: Whole | None = Field(None, ge=1, le=MAX_TEAM)


class MeasureEntry(Schema):
    formula: Any
    range: Range | None = None


class PayoffEntry(MeasureEntry):
    known_to: _Roles = ("all",)


class ScenarioEntry(Schema):
    story: _Prose = ""
    roles: Annotated[dict[Name, Any], BeforeValidator(_roles)] = Field(min_length=1, max_length=20)
    facts: dict[Identifier, Any] = Field(default_factory=dict, max_length=30)
    steps: list[Any] = Field(min_length=1, max_length=MAX_STEPS)
    payoffs: dict[Name, Any] = Field(default_factory=dict)
    measures: dict[Name, Any] = Field(default_factory=dict, max_length=20)
