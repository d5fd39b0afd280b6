"""A claim as it is written: a statement about a metric, for the trials to decide."""

import re
from dataclasses import dataclass, field
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from cheaptalk.models.spec import Number, Schema
from cheaptalk.names import choose
from cheaptalk.study.document import Document


def _listed(value: object) -> object:
    return value if isinstance(value, list | tuple) else [value]


def span_of(value: object) -> tuple[int, int] | None:
    """The first and the last round of `3` or `8-10`."""
    span = re.fullmatch(r"(\d{1,9})(?:\s*(?:[-\u2013]|to)\s*(\d{1,9}))?", str(value).strip())
    first, last = (int(span[1]), int(span[2] or span[1])) if span else (0, 0)
    return (first, last) if 1 <= first <= last else None


def _rounds(value: object) -> str | None:
    if value is None or str(value).strip().lower() == "last":
        return None if value is None else "last"
    if not (span := span_of(value)):
        raise ValueError(f"expected a round such as 3, a span such as 8-10, or `last`, not {value}")
    return "-".join(map(str, dict.fromkeys(span)))


def percent(value: object) -> object:
    share = isinstance(value, str) and re.fullmatch(r"(-?\d+(?:\.\d+)?) ?%", value)
    return float(share[1]) / 100 if share else value


_Bound = Annotated[Number | None, BeforeValidator(percent)]


class Selection(Schema):
    conditions: Annotated[tuple[str, ...], BeforeValidator(_listed)] = ()
    """Patterns as for `--only`. Once a claim is resolved, the names that they matched."""
    model: str | None = None
    rounds: Annotated[str | None, BeforeValidator(_rounds)] = None
    role: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _short_form(cls, entry: object) -> object:
        return {"conditions": entry} if isinstance(entry, str | list) else entry

    def span(self, last: int) -> tuple[int, int]:
        """Its first and last round in a trial that ends with `last`. A whole trial is round 0."""
        ends = (self.rounds or "0").replace("last", str(last)).split("-")
        return int(ends[0]), int(ends[-1])


class Claim(Schema):
    name: str = Field(min_length=1, max_length=200)
    says: str = ""
    metric: str
    of: Selection = Selection()
    against: Selection | None = None
    above: _Bound = None
    below: _Bound = None
    within: _Bound = None
    by: Annotated[
        Literal["trials", "mean"] | None,
        BeforeValidator(lambda by: by and choose("`by`", by, ("trials", "mean"))),
    ] = None
    """Left out, it is `mean` for a rate against a fixed bound, and otherwise `trials`."""
    published: str = ""
    """The evidence that a paper gives for it, which makes it one to replicate."""

    @model_validator(mode="after")
    def _one_bound(self) -> Self:
        if [self.above, self.below, self.within].count(None) != 2:
            raise ValueError("a claim needs exactly one of `above`, `below` and `within`")
        if self.within is not None and self.within <= 0:
            raise ValueError("`within` is a distance from 0, so it must be more than 0")
        return self

    @property
    def bound(self) -> tuple[Literal["above", "below", "within"], float]:
        if self.above is not None:
            return "above", self.above
        return ("within", self.within or 0) if self.below is None else ("below", self.below)

    @property
    def published_values(self) -> list[float]:
        """One for each side, where `published` is just that: `50%`, or `0.8 against 2.4 (note)`."""
        parts = self.published.partition("(")[0].strip(" .").split(" against ")
        numbers = [re.fullmatch(r"([-+]?\d+(?:\.\d+)?) ?(%?)", part.strip()) for part in parts]
        values = [float(number[1]) / (100 if number[2] else 1) for number in numbers if number]
        return values if len(values) == len(parts) == len(self.sides) else []

    @property
    def sides(self) -> list[Selection]:
        return [self.of, *filter(None, [self.against])]

    @property
    def conditions(self) -> list[str]:
        return list(dict.fromkeys(name for side in self.sides for name in side.conditions))


class ClaimsEntry(Schema):
    """The keys of a study that a file of claims may also have."""

    claims: list[Claim] = Field(default_factory=list, max_length=1000)
    replicates: dict[str, str] = Field(default_factory=dict)
    """For each alias, the id of the model for which the claims were published."""


@dataclass(frozen=True)
class WrittenClaims:
    entry: ClaimsEntry
    document: Document = field(compare=False)
