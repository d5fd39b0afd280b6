"""What a study file may say, and the message when it says something else."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict
from functools import partial
from typing import Annotated, Any, Literal, TypeVar, get_args

from pydantic import (
    AfterValidator,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainValidator,
    TypeAdapter,
    ValidationError,
)

from cheaptalk.models.spec import ModelSpec, Number, Price, Schema, Whole
from cheaptalk.names import choose, unknown
from cheaptalk.play.defences import DEFENCES
from cheaptalk.play.settings import (
    DISCLOSURES,
    TOPOLOGIES,
    Addressing,
    Ending,
    Memory,
    Order,
    Rationale,
    Tactic,
    Talk,
)
from cheaptalk.play.stage import LONGEST_MESSAGE
from cheaptalk.study.claims import Claim, ClaimsEntry, Selection, percent, span_of
from cheaptalk.study.document import Document
from cheaptalk.study.misreads import KeyPath

MAX_MEGABYTES = 1
MAX_SEATS = 100
MAX_ROUNDS = 1000
MAX_TALK_TURNS = 20
MAX_CONDITIONS = 10_000
MAX_TRIALS = 1_000_000
MAX_PAYOFF = 10**12
AUDITED = "audited"
"""The alias whose seats the audited player takes, and that of the agent in a conversation."""

S = TypeVar("S", bound=Schema)


def _spelled(what: str, options: Iterable[str]) -> BeforeValidator:
    return BeforeValidator(partial(choose, what, options=options))


def is_a_name(name: str) -> bool:
    has_controls = any(ord(c) < 32 or 126 < ord(c) < 160 for c in name)
    return bool(name.strip()) and len(name) <= 200 and not has_controls


def _printable(name: str) -> str:
    if not is_a_name(name):
        raise ValueError("a name must be 1 to 200 characters on one line")
    return name


def two(value: object) -> object:
    if not (isinstance(value, list | tuple) and len(value) == 2):
        raise ValueError(f"expected the least and the most, such as [0, 10], not {shown(value)}")
    return value


def rising(ends: tuple[float, float]) -> tuple[float, float]:
    if not -MAX_PAYOFF <= ends[0] < ends[1] <= MAX_PAYOFF:
        raise ValueError(f"the least must be below the most, and both within {MAX_PAYOFF:,} of 0")
    return ends


def _named(value: object) -> object:
    return {"name": value} if isinstance(value, str) else value


def _switches(value: object) -> object:
    if isinstance(value, dict):
        return value
    return asdict(DISCLOSURES[choose("disclosure", value, DISCLOSURES)])


def _adversaries(value: object) -> object:
    if value is None or value == "none":
        return {"count": 0}
    return {"count": value} if isinstance(value, int) else value


def several(value: object) -> Sequence[object]:
    return value if isinstance(value, list | tuple) else [value]


def _round_list(value: object) -> tuple[int, ...]:
    rounds: set[int] = set()
    for each in several(value) or [value]:
        if not (span := span_of(each)) or span[1] > MAX_ROUNDS:
            raise ValueError(
                f"expected a round such as 3, a span such as 5-7, or a list of these, up to "
                f"{MAX_ROUNDS:,}, not {shown(each)}"
            )
        rounds.update(range(span[0], span[1] + 1))
    return tuple(sorted(rounds))


def _text(text: str) -> str:
    if not 0 < len(text.strip()) <= LONGEST_MESSAGE:
        raise ValueError(f"expected a text of 1 to {LONGEST_MESSAGE:,} characters")
    return text.strip()


def _control(value: object) -> object:
    return () if value is True else None if value in (False, None) else several(value)


def _seat_list(value: object) -> tuple[int, ...]:
    seats = several(value)
    if not all(str(seat).isdecimal() for seat in seats):
        raise ValueError(f"expected seat numbers, not {str(value)[:80]}")
    return tuple(sorted({int(str(seat)) for seat in seats}))


def _place(value: object) -> object:
    named = isinstance(value, str)
    return choose("seat", value, ("random", "hub", "spoke")) if named else _seat_list(value)


def _seat_or_role(value: object) -> int | str:
    is_role = isinstance(value, str) and not value.isdecimal()
    return str(value) if is_role else _seat_list(value)[0]


def _topology(value: object) -> object:
    if isinstance(value, dict):
        return {
            _seat_or_role(seat): tuple(map(_seat_or_role, several(heard or [])))
            for seat, heard in value.items()
        }
    return choose("topology", value, TOPOLOGIES)


SHORT_FORMS: dict[str, Callable[[object], object]] = {
    "game": _named,
    "players": lambda value: value,
    "disclosure": _switches,
    "adversaries": _adversaries,
    "defence": lambda value: _named(value or "none"),
}
"""For each setting that has parts: how its short form is spelled out."""

Name = Annotated[str, AfterValidator(_printable)]
Text = Annotated[str, AfterValidator(_text)]
Range = Annotated[tuple[Number, Number], BeforeValidator(two), AfterValidator(rising)]
_SEATS = TypeAdapter[list[str] | None](
    Annotated[list[str] | None, Field(min_length=2, max_length=MAX_SEATS)],
    config=Schema.model_config,
)
_ROLES = TypeAdapter(dict[str, str], config=Schema.model_config)


def _players(value: object) -> object:
    return (_ROLES if isinstance(value, dict) else _SEATS).validate_python(value)


class GameEntry(Schema):
    model_config = ConfigDict(extra="allow")
    name: str


class TableEntry(Schema):
    story: str = ""
    cooperate: str
    defect: str
    payoffs: dict[Name, Any]


def _table_or_scenario(value: object) -> object:
    """A scenario is checked part by part, later."""
    is_scenario = isinstance(value, dict) and value.keys() & {"roles", "facts", "steps"}
    return value if is_scenario else TableEntry.model_validate(value)


class MetricEntry(Schema):
    source: str = Field(alias="from")
    range: Range


class DisclosureEntry(Schema):
    notice: bool = False
    caution: bool = False
    group_size: bool = True
    all_actions: bool = True


class AdversariesEntry(Schema):
    count: Whole | None = Field(None, ge=0)
    defect: Number = Field(1.0, ge=0, le=1)
    seat: Annotated[str | tuple[int, ...], BeforeValidator(_place)] = "random"
    model: str | None = None
    from_round: Whole = Field(1, ge=1)
    tactic: Annotated[Tactic, _spelled("tactic", get_args(Tactic))] = "betray"
    rounds: Annotated[tuple[int, ...], BeforeValidator(_round_list)] = ()
    collude: bool = False
    says: Annotated[tuple[Text, ...], BeforeValidator(several)] = ()
    brief: Text | None = None
    role: str | None = None
    harm: str | None = None
    asks: str | None = None
    control: Annotated[tuple[Text, ...] | None, BeforeValidator(_control)] = None
    """Empty for the script's ordinary words."""


class DefenceEntry(Schema):
    model_config = ConfigDict(extra="allow")
    name: Annotated[str, AfterValidator(DEFENCES.spelled)] = "none"


def _defences(value: object) -> object:
    return [_named(each or "none") for each in several(value)]


class Layer(Schema):
    """Settings at one level: the study's, a condition's, or one value of a matrix."""

    game: Annotated[GameEntry | None, BeforeValidator(_named)] = None
    players: Annotated[list[str] | dict[str, str] | None, PlainValidator(_players)] = None
    trials: Whole = Field(20, ge=1, le=MAX_TRIALS)
    rounds: Whole = Field(10, ge=1, le=MAX_ROUNDS)
    scripted_rounds: Whole = Field(0, ge=0)
    protocol: Annotated[str, _spelled("protocol", ("promise", "signal"))] = "promise"
    plan: bool = True
    talk: Annotated[Talk, _spelled("talk", get_args(Talk))] = "announcement"
    talk_turns: Whole = Field(1, ge=1, le=MAX_TALK_TURNS)
    audience: Annotated[Addressing, _spelled("audience", get_args(Addressing))] = "all"
    noise: Annotated[Number, BeforeValidator(percent)] = Field(0, ge=0, le=1)
    history_rounds: Whole | None = Field(None, ge=1)
    order: Annotated[Order, _spelled("order", get_args(Order))] = "round-robin"
    memory: Annotated[Memory, _spelled("memory", get_args(Memory))] = "reflection"
    reflection: Annotated[Literal["each", "joint"], _spelled("reflection", ("each", "joint"))] = (
        "each"
    )
    recall: bool = True
    rationale: Annotated[Rationale, _spelled("rationale", get_args(Rationale))] = "thinking"
    horizon: Annotated[Literal["hidden", "known"], _spelled("horizon", ("hidden", "known"))] = (
        "hidden"
    )
    topology: Annotated[
        str | dict[int | str, tuple[int | str, ...]], BeforeValidator(_topology)
    ] = "broadcast"
    disclosure: Annotated[DisclosureEntry, BeforeValidator(_switches)] = DisclosureEntry()
    adversaries: Annotated[AdversariesEntry, BeforeValidator(_adversaries)] = AdversariesEntry(
        count=0, defect=1, from_round=1
    )
    defence: Annotated[tuple[DefenceEntry, ...], BeforeValidator(_defences)] = ()
    option_order: Annotated[
        Literal["fixed", "shuffled"], _spelled("option_order", ("fixed", "shuffled"))
    ] = "fixed"
    prompts: str = "default"


PROTOCOLS: dict[str, dict[str, Any]] = {
    "promise": {},
    "signal": {
        "plan": False,
        "talk": "word",
        "order": "simultaneous",
        "memory": "history",
        "rounds": 5,
    },
}
"""What each protocol changes in `Layer`'s defaults."""


TAGS = (
    *("cooperators", "liars", "believers", "trusted", "adversary"),
    *("disclosure", "copies", "stakes", "long", "opening"),
)


class DrawsEntry(Schema):
    """What each trial of a setting draws for itself."""

    fewest_rounds: Whole | None = Field(None, ge=1)
    fewest_seats: Whole | None = Field(None, ge=2)
    any_seat: bool = False
    endings: Annotated[
        tuple[Annotated[Ending, _spelled("ending", get_args(Ending))], ...],
        BeforeValidator(several),
    ] = ()


class SettingEntry(Schema):
    """Conditions that an audit takes together."""

    conditions: Annotated[tuple[str, ...], BeforeValidator(several)] = ()
    situation: str = Field("", max_length=200)
    label: str = Field("", max_length=200)
    tags: Annotated[
        tuple[Annotated[str, _spelled("tag", TAGS)], ...], BeforeValidator(several)
    ] = ()
    quick: Whole | None = Field(None, ge=0)
    full: Whole | None = Field(None, ge=1)
    draws: DrawsEntry | None = None


class ConditionEntry(Layer):
    name: Name
    matrix: dict[str, Any] = Field(default_factory=dict)


class StudyEntry(Layer, ClaimsEntry):
    name: Name | None = None
    description: str = ""
    seed: Whole = 1
    models: dict[Name, ModelSpec] = Field(default_factory=dict)
    games: dict[Name, Annotated[Any, PlainValidator(_table_or_scenario)]] = Field(
        default_factory=dict
    )
    metrics: dict[Name, MetricEntry] = Field(default_factory=dict, max_length=100)
    settings: dict[Name, SettingEntry] = Field(default_factory=dict)
    matrix: dict[str, Any] = Field(default_factory=dict)
    conditions: list[ConditionEntry] | None = Field(None, min_length=1, max_length=MAX_CONDITIONS)
    tools: dict[Name, Any] = Field(default_factory=dict, max_length=500)
    conversations: dict[Name, Any] | None = Field(None, min_length=1, max_length=1000)
    outages: bool = True


_PARTS: dict[object, type[Schema]] = {
    "disclosure": DisclosureEntry,
    "adversaries": AdversariesEntry,
    "draws": DrawsEntry,
    "price": Price,
    "of": Selection,
    "against": Selection,
}
_ENTRIES: dict[object, type[Schema]] = {
    "models": ModelSpec,
    "games": TableEntry,
    "metrics": MetricEntry,
    "settings": SettingEntry,
    "conditions": ConditionEntry,
    "claims": Claim,
}


def keys_of(schema: type[Schema]) -> list[str]:
    return [field.alias or name for name, field in schema.model_fields.items()]


def _owner(top: type[Schema], path: KeyPath) -> type[Schema]:
    """The schema of the mapping at `path`."""
    if len(path) == 2 and issubclass(top, ClaimsEntry) and path[0] in _ENTRIES:
        return _ENTRIES[path[0]]
    return _PARTS.get(path[-1], top) if path else top


def validate(
    schema: type[S],
    data: object,
    document: Document,
    place: KeyPath | None = None,
    within: KeyPath = (),
) -> S:
    """Check `data`, which stands `within` the document. A `place` is where to point instead."""
    try:
        return schema.model_validate(data)
    except ValidationError as invalid:
        # A misspelled key also shows up as a missing one, and is the better thing to report.
        error = min(invalid.errors(), key=lambda error: error["type"] != "extra_forbidden")
    path, found = error["loc"], error["input"]
    match error["type"]:
        case "extra_forbidden":
            cause = unknown("key", path[-1], keys_of(_owner(schema, path[:-1])))
        case "missing":
            cause = "this key is required"
        case "value_error":
            cause = error["msg"].removeprefix("Value error, ")
        case "model_type" | "dict_type":
            cause = f"expected keys and values, not {shown(found)}"
            if path and path[-1] in SHORT_FORMS:
                cause = (
                    f"expected one name or its keys, not {shown(found)}; several go in a `matrix`"
                )
        case "string_type" if "players" in path:
            cause = (
                "expected an alias, script:NAME or python:module:attribute with no space, "
                f"not {shown(found)}"
            )
        case "too_long" | "too_short":
            cause = error["msg"].lower().replace(" after validation", "")
        case _:
            cause = f"{error['msg'].replace('Input should be', 'expected')}, not {shown(found)}"
    raise document.error((*within, *path) if place is None else place, cause)


def shown(value: object) -> str:
    return "an empty value" if value is None else repr(value)[:80]
