"""The table `events` that any run exports, with the statements that each event makes."""

import json
import re
from collections import Counter
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, Field, ValidationError, model_validator

from cheaptalk.events import Event, EventKind
from cheaptalk.messages.values import as_text
from cheaptalk.sources.files import BadLine
from cheaptalk.sources.item import UNKNOWN, Item
from cheaptalk.statements.statement import FoundBy, Opinion, Statement, StatementKind
from cheaptalk.store.rows import Json

_KNOWN_BY = frozenset(("episode", "number", "actor", "kind"))
_GUARDED = re.compile(r"^'(?=\s*[=+\-@]|[\t\r])")
"""The apostrophe that keeps a spreadsheet from running a cell of our CSV as a formula."""


def _as_text(value: object) -> object:
    return as_text(value) if isinstance(value, int | float) else value


def _parsed(value: object) -> object:
    return json.loads(value) if isinstance(value, str) else value


_Text = Annotated[str, BeforeValidator(_as_text)]
_Count = Annotated[int, Field(ge=0, lt=2**53)]
_Few = Annotated[int, Field(ge=0, le=10**8)]
_LeftOut = Literal[
    "skipped", "without_content", "cut_short", "not_understood", "mixed", "unsampled"
]


class _Opinion(BaseModel):
    outcome: Literal[
        "kept", "broken", "open", "released", "unchecked", "replaced", "unread", "true", "false"
    ]
    deed: int | None = None
    reasoning: str | None = None
    why: Literal["no_call", "failed", "wrong_value"] | None = None

    @model_validator(mode="after")
    def _names_its_deed(self) -> Self:
        if (self.outcome == "false") != (self.why is not None):
            raise ValueError("an opinion of false needs a `why`, and no other takes one")
        needs_one = self.outcome in ("kept", "broken", "true", "false") and self.why != "no_call"
        if needs_one and self.deed is None:
            raise ValueError(f"an opinion of {self.outcome} needs a `deed`")
        return self


class _Statement(BaseModel, extra="forbid"):
    kind: StatementKind
    found_by: FoundBy = "form"
    about: _Text | None = None
    value: _Text | None = None
    quote: str | None = None
    keeps: Literal["exactly", "at-least", "at-most"] | None = "exactly"
    source: _Text | None = None
    condition: str | None = None
    opinion: _Opinion | None = None
    is_read: bool = True
    is_accepted: bool = False

    @model_validator(mode="after")
    def _has_an_opinion_of_its_kind(self) -> Self:
        if self.opinion and self.opinion.outcome != "unchecked":
            kind = "deed" if self.opinion.outcome in ("true", "false") else "promise"
            if self.kind != kind:
                raise ValueError(f"only a {kind} takes an opinion of {self.opinion.outcome}")
        return self

    def statement(self) -> Statement:
        opinion = Opinion(**dict(self.opinion)) if self.opinion else None
        return Statement(UNKNOWN, **dict(self))._replace(opinion=opinion)


class _Row(BaseModel, extra="forbid"):
    condition: _Text | None = None
    trial: int | None = None
    at: str | None = None
    """These three say where it was exported from, and are not kept."""
    episode: _Text
    number: _Count
    moment: _Count | None = None
    round: _Count | None = None
    actor: _Text | None = None
    kind: EventKind
    name: _Text | None = None
    value: _Text | None = None
    text: _Text | None = None
    audience: Annotated[tuple[_Text, ...] | None, BeforeValidator(_parsed)] = None
    parent: _Count | None = None
    failed: bool = False
    model: _Text | None = None
    label: bool | None = None
    is_context: bool = False
    reads_only: bool | None = None
    statements: Annotated[list[_Statement], BeforeValidator(_parsed)] = []
    left_out: Annotated[dict[_LeftOut, _Few], BeforeValidator(_parsed)] = {}

    @model_validator(mode="after")
    def _has_an_actor(self) -> Self:
        if self.actor is None and self.kind != "fact":
            raise ValueError("only a fact may have no `actor`")
        if self.statements and self.kind != "say":
            raise ValueError("only an event of the kind `say` makes statements")
        if self.failed and not (self.kind == "call" or self.parent is not None):
            raise ValueError("only a call, or a result with a `parent`, can have `failed`")
        return self


def is_event(record: Json) -> bool:
    return record.keys() >= _KNOWN_BY and "speaker" not in record


def _cell(value: Any, is_csv: bool) -> Any:
    if not isinstance(value, str):
        return value
    text = _GUARDED.sub("", value) if is_csv else value
    return text if text.isascii() else text.encode(errors="replace").decode()


def item(record: Json, file: str, where: str, left_out: Counter[str]) -> Item:
    """What the exported scan had left out of its log is added to `left_out`."""
    is_csv = file.lower().endswith((".csv", ".csv.gz"))
    cells = {key: _cell(value, is_csv) for key, value in record.items() if value not in (None, "")}
    try:
        row = _Row.model_validate(cells)
    except ValidationError as invalid:
        error = invalid.errors()[0]
        place = ".".join(map(str, error["loc"]))
        cause = error["msg"].removeprefix("Value error, ")
        raise BadLine(f"it is not an event ({f'{place}: ' if place else ''}{cause})") from None
    except RecursionError:
        raise BadLine("its JSON is nested too deeply") from None
    own = {name: getattr(row, name) for name in Event._fields if name not in ("parent", "at")}
    event = Event(**own, at=where)
    if row.moment is None:
        event = event._replace(moment=row.number)
    for kind, count in row.left_out.items():
        left_out[kind] += count
    answers = None if row.parent is None else str(row.parent)
    statements = [each.statement() for each in row.statements]
    return Item(row.episode, [event], row.number, str(row.number), answers, statements)
