"""From a scenario as it is written, in a file or in Python, to its plot."""

import dataclasses
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

from cheaptalk import plugins
from cheaptalk.errors import InputError, place_of
from cheaptalk.games.base import Game
from cheaptalk.games.registry import configured_game
from cheaptalk.games.scenarios.base import Scenario
from cheaptalk.games.scenarios.plot import Amount, Fact, Kind, Plot, Step
from cheaptalk.names import alike, choose, unknown
from cheaptalk.study import amounts
from cheaptalk.study.document import Document
from cheaptalk.study.misreads import KeyPath
from cheaptalk.study.scenario_schema import (
    MAX_STEPS,
    FactEntry,
    MeasureEntry,
    PayoffEntry,
    ScenarioEntry,
    StepEntry,
    TogetherEntry,
)
from cheaptalk.study.schema import S, keys_of, shown, validate

MOST_ASKED = 100_001
"""Values. A view lists all those that a player may answer with."""
_KINDS: tuple[Kind, ...] = ("states", "promises", "chooses", "talks")


@dataclass(frozen=True)
class _Written:
    document: Document
    place: KeyPath

    @contextmanager
    def at(self, *inside: str | int) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            raise self.document.error((*self.place, *inside), error) from error

    def read(self, schema: type[S], data: object, *inside: str | int) -> S:
        return validate(schema, data, self.document, within=(*self.place, *inside))

    def plot(self, name: str, data: object) -> Plot:
        entry = self.read(ScenarioEntry, data)
        roles = tuple(entry.roles)
        for index, role in enumerate(roles):
            with self.at("roles", role):
                if other := alike(role, ("all", *roles[:index])):
                    raise InputError(f"a role's name must differ more from {other!r}")
        facts = tuple(self.fact(roles, *each) for each in entry.facts.items())
        placed = dict(self.steps(roles, entry.steps))
        briefs = tuple(entry.roles.values())
        plot = Plot(name, entry.story, roles, briefs, facts, tuple(placed))
        with self.at("steps"):
            if len(placed) > MAX_STEPS:
                raise InputError(f"a scenario has {MAX_STEPS} steps at most")
        for step, place in placed.items():
            with self.at(*place, step.kind):
                _check_step(plot, step)
        for key, check in (("when", amounts.check_when), ("scripted", amounts.check_scripted)):
            for step, place in placed.items():
                with self.at(*place, key):
                    if getattr(step, key) is not None:
                        check(plot, step)
        return replace(
            plot,
            payoffs_of=self.payoffs(plot, entry.payoffs),
            measures=tuple(self.amount(plot, "measures", *m) for m in entry.measures.items()),
        )

    def knowers(self, roles: Sequence[str], named: Sequence[str], *at: str) -> tuple[str, ...]:
        with self.at(*at, "known_to"):
            found = {choose("role", each, [*roles, "all"]) for each in named}
        return tuple(role for role in roles if found & {role, "all"})

    def fact(self, roles: Sequence[str], name: str, data: object) -> Fact:
        entry = self.read(FactEntry, data, "facts", name)
        known_to = self.knowers(roles, entry.known_to, "facts", name)
        with self.at("facts", name, "secret"):
            if entry.secret and len(known_to) == len(roles):
                raise InputError("a fact that every role knows is no secret")
        return Fact(name, entry.drawn_from(), known_to, entry.secret, entry.means)

    def steps(self, roles: Sequence[str], written: list[Any]) -> Iterator[tuple[Step, KeyPath]]:
        number = 0
        for batch, data in enumerate(written):
            group: dict[KeyPath, Any] = {("steps", batch): data}
            if isinstance(data, Mapping) and "together" in data:
                inner = self.read(TogetherEntry, data, "steps", batch).together
                group = {("steps", batch, "together", i): each for i, each in enumerate(inner)}
            for place, each in group.items():
                entry, number = self.read(StepEntry, each, *place), number + 1
                with self.at(*place, "role"):
                    role = choose("role", entry.role, roles)
                yield _step(number, batch, role, entry), place

    def payoffs(self, plot: Plot, written: Mapping[str, object]) -> tuple[Amount, ...]:
        found = {}
        for name, data in written.items():
            with self.at("payoffs", name):
                if (role := choose("role", name, plot.roles)) in found:
                    raise InputError(f"the payoff of {role} is given twice")
            found[role] = replace(self.amount(plot, "payoffs", name, data), name=role)
        with self.at("payoffs"):
            if missing := [role for role in plot.roles if role not in found]:
                raise InputError(f"the payoff of {missing[0]} is missing")
        return tuple(found[role] for role in plot.roles)

    def amount(self, plot: Plot, key: str, name: str, data: object) -> Amount:
        data = data if isinstance(data, Mapping) else {"formula": data}
        entry = self.read(PayoffEntry if key == "payoffs" else MeasureEntry, data, key, name)
        known_to = self.knowers(plot.roles, getattr(entry, "known_to", ()), key, name)
        with self.at(key, name):
            source = entry.formula
            if isinstance(source, str) and source.startswith("python:"):
                source = plugins.load(source)
            if not (callable(source) or isinstance(source, str | int | float)):
                raise InputError(f"expected a formula, not {shown(source)}")
            text, function = (None, source) if callable(source) else (str(source).strip(), None)
            amount = Amount(name, text, known_to, function=function)
            return amounts.worked_through(plot, amount, entry.range, key == "payoffs")


def _step(number: int, batch: int, role: str, entry: StepEntry) -> Step:
    kind = next(kind for kind in _KINDS if getattr(entry, kind))
    if kind == "talks":
        means = entry.talks.strip() if isinstance(entry.talks, str) else entry.means
        return Step(number, batch, role, kind, when=entry.when, means=means)
    scripted = entry.scripted
    if scripted in entry.one_of and not entry.options().numeric:
        scripted = f'"{scripted}"'
    options = entry.options() if entry.chooses else None
    return Step(
        number, batch, role, kind, getattr(entry, kind), options, entry.when, scripted, entry.means
    )


def _check_step(plot: Plot, step: Step) -> None:
    if not (about := step.about):
        return
    if step.kind == "chooses" and (about in plot.fact or plot.sources[about][0] != step):
        raise InputError(f"the name {about} is already that of a fact or of another choice")
    if step.kind == "states":
        if about in plot.choice and about not in plot.fact:
            raise InputError(
                f"{about} is a choice. A role `promises` a choice, and `states` a fact"
            )
        if about not in plot.fact:
            raise InputError(unknown("fact", about, plot.fact))
        if step.role not in plot.fact[about].known_to:
            raise InputError(f"{step.role} does not know {about}, so it cannot state it")
    if step.kind == "promises":
        choice = plot.choice.get(about)
        if not choice or choice.batch <= step.batch or choice.role != step.role:
            raise InputError(
                f"no later step has {step.role} choose {about}, so it cannot promise that"
            )
    if plot.options(about).size > MOST_ASKED:
        raise InputError(f"a player can be asked for one of {MOST_ASKED:,} values at most")


def plot_in(document: Document, name: str, data: object) -> Plot:
    """Of the scenario under `games`."""
    return _Written(document, ("games", name)).plot(name, data)


@lru_cache(maxsize=256)
def _plot_of(scenario: Scenario) -> Plot:
    origin = f"the scenario {type(scenario).__name__}"
    try:
        data = {key: getattr(scenario, key) for key in ("name", *keys_of(ScenarioEntry))}
    except Exception as error:
        cause = f"{type(error).__name__}: {error} ({place_of(error)})"
        raise InputError(f"{origin} raised {cause}") from error
    if not (isinstance(name := data.pop("name"), str) and name.strip()):
        raise InputError(f"{origin}: `name` must be some text")
    plot = _Written(Document(origin, data), ()).plot(name, data)
    return replace(plot, parameters=dataclasses.asdict(scenario))


def find_game(name: str, parameters: Mapping[str, object] | None = None) -> Game | Plot:
    """A symmetric game, or the plot of a scenario."""
    found = configured_game(name, parameters)
    if isinstance(found, Game):
        return found
    try:
        hash(found)
    except TypeError as error:
        raise InputError(
            f"a parameter of {name} cannot be a list or a dictionary: {error}"
        ) from error
    return _plot_of(found)
