"""From a scenario as it is written, in a file or in Python, to its plot."""

import dataclasses
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache

from cheaptalk import plugins
from cheaptalk.errors import InputError, place_of
from cheaptalk.games.base import Game
from cheaptalk.games.registry import configured_game
from cheaptalk.games.scenarios.base import Scenario
from cheaptalk.games.scenarios.formula import SAID, formula
from cheaptalk.games.scenarios.plot import (
    Amount,
    Fact,
    Group,
    Loop,
    Network,
    Plot,
    Step,
    TeamDefence,
)
from cheaptalk.names import alike, choose
from cheaptalk.study import amounts
from cheaptalk.study.document import Document
from cheaptalk.study.misreads import KeyPath
from cheaptalk.study.scenario_schema import (
    MAX_TEAM,
    FactEntry,
    MeasureEntry,
    PayoffEntry,
    RoleEntry,
    ScenarioEntry,
)
from cheaptalk.study.scenario_steps import (
    Batch,
    Placed,
    Unroller,
    check_size,
    numbered,
    with_accounts,
)
from cheaptalk.study.schema import keys_of, shown
from cheaptalk.study.seat_formulas import for_seat
from cheaptalk.study.step_checks import check_step
from cheaptalk.study.written import Written, seats_named


def _with_roles(written: Written, name: str, entry: ScenarioEntry) -> Plot:
    briefs: dict[str, str] = {}
    groups: list[Group] = []
    for role, data in entry.roles.items():
        spelled = data if isinstance(data, Mapping) else {"text": data}
        own = written.read(RoleEntry, spelled, "roles", role)
        seats = tuple(f"{role}_{n}" for n in range(1, own.count + 1)) if own.count else (role,)
        with written.at("roles", role):
            taken = ("all", *briefs, *(group.name for group in groups))
            if other := next(filter(None, (alike(each, taken) for each in (role, *seats))), None):
                raise InputError(f"a role's name must differ more from {other!r}")
            if own.count and not role.isidentifier():
                raise InputError("the name of a role with a `count` is letters, digits and _")
        briefs |= dict.fromkeys(seats, own.text)
        if own.count:
            groups.append(Group(role, seats))
    with written.at("roles"):
        if not 2 <= len(briefs) <= MAX_TEAM:
            raise InputError(f"a scenario has 2 to {MAX_TEAM} seats, not {len(briefs)}")
    return Plot(name, entry.story, tuple(briefs), tuple(briefs.values()), groups=tuple(groups))


def _fact(written: Written, plot: Plot, name: str, data: object) -> Fact:
    entry = written.read(FactEntry, data, "facts", name)
    with written.at("facts", name, "known_to"):
        known_to = seats_named(plot, entry.known_to)
    with written.at("facts", name, "secret"):
        if entry.secret and len(known_to) == len(plot.roles):
            raise InputError("a fact that every role knows is no secret")
    return Fact(name, entry.drawn_from(), known_to, entry.secret, entry.means)


@dataclass(frozen=True)
class _Steps:
    """A scenario's steps, which a condition's network and defence may change."""

    written: Written
    batches: Sequence[Batch]
    loops: Mapping[KeyPath, Loop]
    wired: dict[object, Plot] = field(default_factory=dict)

    def _spelled(self, plot: Plot, step: Step, place: KeyPath) -> Step:
        with self.written.at(*place, "when"):
            when = step.when and for_seat(plot, step.when, step.role)
        with self.written.at(*place, "scripted"):
            scripted = step.scripted and for_seat(plot, step.scripted, step.role)
        return replace(step, when=when, scripted=scripted)

    def _with_formulas(self, plot: Plot, placed: Sequence[Placed]) -> Plot:
        loops = []
        for place, loop in self.loops.items():
            with self.written.at(*place, "until"):
                loops.append(replace(loop, until=loop.until and for_seat(plot, loop.until)))
        steps = tuple(self._spelled(plot, *each) for each in placed)
        return replace(plot, steps=steps, loops=tuple(loops))

    def put_into(self, plot: Plot) -> Plot:
        batches, at = self.batches, self.written.at
        if plot.defence == "echo":
            batches = list(with_accounts(plot, batches))
            with at("steps"):
                check_size(batches)
        placed = numbered(batches)
        plot = replace(plot, steps=tuple(step for step, _ in placed))
        copies: dict[KeyPath, list[int]] = {}
        for step, place in placed:
            if not step.is_account:
                copies.setdefault(place, []).append(step.number - 1)
        for place, own in copies.items():
            with at(*place, plot.steps[own[0]].kind):
                check_step(plot, [plot.steps[index] for index in own])
        plot = self._with_formulas(plot, placed)
        for number, place in enumerate(self.loops, 1):
            with at(*place, "until"):
                if plot.loops[number - 1].until is not None:
                    amounts.check_until(plot, number)
        for key, check in (("when", amounts.check_when), ("scripted", amounts.check_scripted)):
            for place, own in copies.items():
                # After its second lap, a loop has nothing new for a formula to meet.
                steps = [plot.steps[index] for index in own if plot.steps[index].lap <= 2]
                with at(*place, key):
                    if getattr(steps[0], key) is not None:
                        check(plot, steps)
        return plot


def wired(plot: Plot, network: Network | None, defence: TeamDefence | None) -> Plot:
    """The scenario as one condition plays it."""
    if network is None and defence is None:
        return plot
    steps: _Steps = plot.origin
    if (network, defence) not in steps.wired:
        steps.wired[network, defence] = steps.put_into(
            replace(plot, network=network, defence=defence)
        )
    return steps.wired[network, defence]


def _amounts(
    written: Written, plot: Plot, at: KeyPath, data: object, seats: Sequence[str | None]
) -> list[Amount]:
    """A measure, for no seat, or the payoff of each of a role's seats."""
    is_payoff = at[0] == "payoffs"
    data = data if isinstance(data, Mapping) else {"formula": data}
    entry = written.read(PayoffEntry if is_payoff else MeasureEntry, data, *at)
    with written.at(*at, "known_to"):
        known_to = seats_named(plot, getattr(entry, "known_to", ()))
    with written.at(*at):
        source = entry.formula
        if isinstance(source, str) and source.startswith("python:"):
            source = plugins.load(source)
        if not (callable(source) or isinstance(source, str | int | float)):
            raise InputError(f"expected a formula, not {shown(source)}")
        text, function = (None, source) if callable(source) else (str(source).strip(), None)
        found: list[Amount] = []
        for seat in seats:
            own = None if text is None else for_seat(plot, text, seat)
            amount = Amount(seat or str(at[1]), own, known_to, function=function)
            if found and not (text and _names_a_seat(text)):  # Then all seats have one range.
                found.append(replace(found[0], name=amount.name, formula=own or found[0].formula))
            else:
                found.append(amounts.worked_through(plot, amount, entry.range, is_payoff))
        return found


def _names_a_seat(text: str) -> bool:
    return any("." in name.removeprefix(SAID) for name in formula(text).names)


def _payoffs(written: Written, plot: Plot, given: Mapping[str, object]) -> tuple[Amount, ...]:
    """One seat's own payoff takes the place of its role's."""
    roles: dict[str, str] = {}
    for key in given:
        with written.at("payoffs", key):
            if (role := choose("role", key, plot.seats_of)) in roles:
                raise InputError(f"the payoff of {role} is given twice")
        roles[role] = key
    found: dict[str, Amount] = {}
    for role, key in roles.items():
        seats = [seat for seat in plot.seats_of[role] if seat == role or seat not in roles]
        own = _amounts(written, plot, ("payoffs", key), given[key], seats)
        found |= {amount.name: amount for amount in own}
    with written.at("payoffs"):
        if given and (missing := [role for role in plot.roles if role not in found]):
            raise InputError(
                f"the payoff of {plot.role_of(missing[0])} is missing. Give 0 if it earns nothing"
            )
    return tuple(found[role] for role in plot.roles if given)


def _plot(written: Written, name: str, data: object) -> Plot:
    entry = written.read(ScenarioEntry, data)
    plot = _with_roles(written, name, entry)
    plot = replace(plot, facts=tuple(_fact(written, plot, *each) for each in entry.facts.items()))
    unroller = Unroller(written, plot)
    steps = _Steps(written, unroller.batches(entry.steps), unroller.loops)
    plot = steps.put_into(replace(plot, origin=steps))
    payoffs = _payoffs(written, plot, entry.payoffs)
    measures = [
        _amounts(written, plot, ("measures", measure), each, [None])[0]
        for measure, each in entry.measures.items()
    ]
    return replace(plot, payoffs_of=payoffs, measures=tuple(measures), is_paid=bool(payoffs))


def plot_in(document: Document, name: str, data: object) -> Plot:
    """Of the scenario under `games`."""
    return _plot(Written(document, ("games", name)), name, data)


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
    plot = _plot(Written(Document(origin, data), ()), name, data)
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
