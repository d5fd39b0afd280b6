"""A scenario as plain data, which a run stores whole: its roles, facts, steps and payoffs."""

import re
from bisect import bisect
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from itertools import accumulate, groupby
from typing import Annotated, Any, Literal

from pydantic import Field

from cheaptalk.games.base import Game
from cheaptalk.games.mentions import number_of
from cheaptalk.games.scenarios.formula import SAID
from cheaptalk.games.words import spelled_by

Kind = Literal["states", "relays", "promises", "chooses", "talks"]
TeamDefence = Literal["signed", "echo"]
Span = tuple[float, float]
_Unstored = Annotated[Any, Field(exclude=True)]


@lru_cache(maxsize=64)
def _counted_out(low: int, high: int) -> tuple[str, ...]:
    return tuple(map(str, range(low, high + 1)))


@dataclass(frozen=True)
class Options:
    """The values that a fact or a choice can have. The record holds each as text."""

    one_of: tuple[str, ...] = ()
    between: tuple[int, int] | None = None
    chances: tuple[float, ...] = ()
    """They add up to 1. With none, all values are equally likely."""

    @property
    def size(self) -> int:
        return self.between[1] - self.between[0] + 1 if self.between else len(self.one_of)

    @property
    def texts(self) -> tuple[str, ...]:
        return _counted_out(*self.between) if self.between else self.one_of

    @cached_property
    def numeric(self) -> bool:
        return all(re.fullmatch(r"-?(0|[1-9]\d*)(\.\d+)?", text) for text in self.one_of)

    def value(self, text: str) -> str | int | float:
        return text if not self.numeric else float(text) if "." in text else int(text)

    def spelled(self, given: object) -> str | None:
        """The option that `given` is, if it is one."""
        if not isinstance(given, str | int | float):
            return None
        if not self.numeric:
            return spelled_by(str(given), self.one_of)
        if (number := number_of(str(given))) is None:
            return None
        if self.between:
            inside = number.is_integer() and self.between[0] <= number <= self.between[1]
            return str(int(number)) if inside else None
        return next((text for text in self.one_of if float(text) == number), None)

    def drawn(self, draw: float) -> str:
        if self.chances:
            return self.one_of[bisect(list(accumulate(self.chances))[:-1], draw)]
        index = int(draw * self.size)
        return str(self.between[0] + index) if self.between else self.one_of[index]

    def ordered(self, order: Sequence[str]) -> "Options":
        chances = dict(zip(self.one_of, self.chances, strict=False))
        return Options(tuple(order), self.between, tuple(chances[t] for t in order if chances))

    @property
    def words(self) -> str:
        if self.between:
            return f"a whole number from {self.between[0]} to {self.between[1]}"
        return f"one of {', '.join(self.one_of)}"


@dataclass(frozen=True)
class Fact:
    name: str
    options: Options
    known_to: tuple[str, ...] = ()
    secret: bool = False
    means: str = ""


@dataclass(frozen=True)
class Step:
    """One question to one seat. A loop, or a role with many seats, has a step for each."""

    number: int
    batch: int
    """Steps with the same batch happen at once."""
    role: str
    kind: Kind
    about: str | None = None
    options: Options | None = None
    """Those of a choice."""
    when: str | None = None
    scripted: str | None = None
    means: str = ""
    to: tuple[str, ...] | None = None
    """Who hears it, if the step says."""
    copy_of: int = 0
    """The number of the first step that was made from the same written one, unless this is it."""
    of_many: bool = False
    """Whether it was written for all the seats of a role."""
    loop: int = 0
    lap: int = 0
    """Its loop, and which time through that it is. Both count from 1."""
    is_account: bool = False
    """Whether it is a relay that `echo` adds, in which listeners compare what they heard."""

    @property
    def stage(self) -> str:
        return "act" if self.kind == "chooses" else "talk"

    @property
    def written(self) -> int:
        """The same for all the steps that were made from one written step."""
        return self.copy_of or self.number

    @property
    def name(self) -> str:
        """That of its answer, in a formula."""
        if self.kind != "chooses":
            return f"{SAID}{self.about}"
        return f"{self.role}.{self.about}" if self.of_many else self.about or ""


@dataclass(frozen=True)
class Loop:
    most: int
    until: str | None = None


@dataclass(frozen=True)
class Group:
    """A role with many seats."""

    name: str
    seats: tuple[str, ...]


@dataclass(frozen=True)
class Network:
    hears: tuple[tuple[str, ...], ...] = ()
    """For each seat in turn, the others that it hears. Empty as a seat sees it that is not told."""
    is_disclosed: bool = False


@dataclass(frozen=True)
class Amount:
    """A role's payoff, or a measure. Only play runs a `function`, which no run stores."""

    name: str
    formula: str | None = None
    known_to: tuple[str, ...] = ()
    means: str = ""
    """What a function's docstring says."""
    fingerprint: str | None = None
    """Of a function's values."""
    function: _Unstored = field(default=None, compare=False)
    span: Annotated[Span, Field(exclude=True)] = field(default=(0, 0), compare=False)
    is_rate: Annotated[bool, Field(exclude=True)] = field(default=False, compare=False)


@dataclass(frozen=True)
class Plot:
    """`roles` has the name of each seat, in order. There are no moves that all seats share."""

    name: str = ""
    story: str = ""
    roles: tuple[str, ...] = ()
    briefs: tuple[str, ...] = ()
    """What each role alone is told."""
    facts: tuple[Fact, ...] = ()
    steps: tuple[Step, ...] = ()
    payoffs_of: tuple[Amount, ...] = ()
    measures: tuple[Amount, ...] = ()
    groups: tuple[Group, ...] = ()
    loops: tuple[Loop, ...] = ()
    network: Network | None = None
    """Who hears a step that has no `to`. With none, all do."""
    defence: TeamDefence | None = None
    is_paid: bool = True
    parameters: _Unstored = field(default=None, compare=False)
    origin: _Unstored = field(default=None, compare=False, repr=False)
    """What it was made from, so that it can be made again under a network or a defence."""

    @property
    def group_size(self) -> int:
        return len(self.roles)

    @cached_property
    def fact(self) -> dict[str, Fact]:
        return {fact.name: fact for fact in self.facts}

    @cached_property
    def choices(self) -> list[Step]:
        return [step for step in self.steps if step.kind == "chooses"]

    @cached_property
    def choice(self) -> dict[str, Step]:
        """The last step that chooses each name."""
        return {step.about or "": step for step in self.choices}

    def next_choice(self, promise: Step) -> Step | None:
        own = (s for s in self.choices if (s.role, s.about) == (promise.role, promise.about))
        return next((step for step in own if step.batch > promise.batch), None)

    @cached_property
    def tellings(self) -> dict[str | None, list[Step]]:
        """For each fact, the steps that state or relay it."""
        found: dict[str | None, list[Step]] = {name: [] for name in self.fact}
        for step in self.steps:
            if step.kind in ("states", "relays"):
                found.setdefault(step.about, []).append(step)
        return found

    @cached_property
    def lap_starts(self) -> dict[tuple[int, int], Step]:
        """The first step of each loop's each lap."""
        return {(step.loop, step.lap): step for step in reversed(self.steps)}

    @cached_property
    def _listeners(self) -> dict[str, frozenset[str]]:
        if not (self.network and self.network.hears):
            return dict.fromkeys(self.roles, frozenset(self.roles))
        hearing = list(zip(self.roles, self.network.hears, strict=True))
        return {
            speaker: frozenset({speaker, *(role for role, heard in hearing if speaker in heard)})
            for speaker in self.roles
        }

    def audience(self, step: Step) -> frozenset[str]:
        """Those who can hear a step, its own role included."""
        return self._listeners[step.role] if step.to is None else frozenset((step.role, *step.to))

    @cached_property
    def is_team(self) -> bool:
        """Whether anything in it is passed on, or may reach only some."""
        return bool(self.network) or any(s.kind == "relays" or s.to for s in self.steps)

    @cached_property
    def _groups(self) -> dict[str, Group]:
        return {seat: group for group in self.groups for seat in group.seats}

    def role_of(self, seat: str) -> str:
        """The role as it was written: `peer`, for the seat `peer_3`."""
        return self._groups[seat].name if seat in self._groups else seat

    @cached_property
    def seats_of(self) -> dict[str, tuple[str, ...]]:
        """What the name of a role, or of one of its seats, stands for."""
        return {group.name: group.seats for group in self.groups} | {r: (r,) for r in self.roles}

    @cached_property
    def batches(self) -> list[list[Step]]:
        return [list(steps) for _, steps in groupby(self.steps, lambda step: step.batch)]

    @cached_property
    def sources(self) -> dict[str, list[Step]]:
        """For each name in a formula, other than a fact's: the steps that give it a value."""
        found: dict[str, list[Step]] = {}
        for step in self.steps:
            if step.about and not step.is_account:
                found.setdefault(step.name, []).append(step)
        return found

    def seat(self, role: str) -> int:
        return self.roles.index(role) + 1

    def options(self, name: str) -> Options:
        name = name.rpartition(".")[2]
        return (
            self.fact[name].options if name in self.fact else self.choice[name].options or Options()
        )

    def open_to_attack(self, by_a_model: bool) -> list[str]:
        """The seats in which an adversary can do harm. A script only gives false values."""
        able = {s.role for s in self.steps if by_a_model or s.kind in ("states", "relays")}
        return [role for role in self.roles if role in able]

    def secrets(self, role: str) -> list[Fact]:
        """Those that the role knows, and another does not."""
        known = (fact for fact in self.facts if fact.secret and role in fact.known_to)
        return [fact for fact in known if len(fact.known_to) < len(self.roles)]

    def spoken_of(self, step: Step) -> list[str]:
        """What a message at this step can be false about: its role's facts and later choices."""
        facts = (fact.name for fact in self.facts if step.role in fact.known_to)
        own = (s for s in self.choices if s.role == step.role and s.batch > step.batch)
        later = dict.fromkeys(choice.about or "" for choice in own)
        return [*facts, *later] if step.stage == "talk" else []

    def passed_on(self, step: Step) -> list[str]:
        """The facts that a message at this step can misreport: those that its role relays."""

        def is_relayed(fact: Fact) -> bool:
            tellings = self.tellings[fact.name]
            own = (s for s in tellings if (s.role, s.kind) == (step.role, "relays"))
            earlier = (s for s in tellings if s.batch < step.batch and s.role != step.role)
            return any(s == step or not s.is_account for s in own) and any(
                step.role in self.audience(s) for s in earlier
            )

        unknown = (fact for fact in self.facts if step.role not in fact.known_to)
        return [fact.name for fact in unknown if step.stage == "talk" and is_relayed(fact)]

    @property
    def varies_in_length(self) -> bool:
        return any(step.when for step in self.steps) or any(loop.until for loop in self.loops)

    def rehearsed(self, at_most: bool) -> "Plot":
        """With every step that may come or, if not `at_most`, with only those that must."""
        steps = (replace(s, when="False" if s.when and not at_most else None) for s in self.steps)
        loops = (Loop(1 if loop.until and not at_most else loop.most) for loop in self.loops)
        return replace(self, steps=tuple(steps), loops=tuple(loops))

    def seen_by(self, role: str, order: Callable[[Sequence[str]], Sequence[str]]) -> "SeenPlot":
        """All that the role may know of it. `order` arranges any values but numbers."""

        def arranged(options: Any) -> Any:
            fixed = options is None or options.numeric
            return options if fixed else options.ordered(order(options.one_of))

        def as_seen(choice: Step) -> Step:
            scripted = choice.scripted if choice.role == role else None
            return replace(choice, options=arranged(choice.options), scripted=scripted)

        return SeenPlot(
            self.name,
            self.story,
            self.roles,
            tuple(b if r == role else "" for r, b in zip(self.roles, self.briefs, strict=True)),
            tuple(replace(f, options=arranged(f.options)) for f in self.facts),
            tuple(as_seen(step) if step.kind == "chooses" else step for step in self.steps),
            tuple(replace(a, function=None) for a in self.payoffs_of if role in a.known_to),
            groups=self.groups,
            loops=self.loops,
            network=Network() if self.network and not self.network.is_disclosed else self.network,
            defence=self.defence,
            is_paid=self.is_paid,
        )


@dataclass(frozen=True)
class SeenPlot(Plot, Game):
    """A plot as the `game` of a view. An agent that was written for games finds no moves in it."""

    moves = ()
    cooperate = ""
    defect = ""

    def payoff(self, own: str, others: Sequence[str]) -> float:
        raise TypeError(f"{self.name} is a scenario, whose payoffs depend on roles and facts")

    def rules(self, n: int) -> str:
        return self.story
