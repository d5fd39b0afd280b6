"""A scenario under one condition's network and defence."""

from typing import get_args

from cheaptalk.errors import InputError
from cheaptalk.games.scenarios.plot import Network, Plot, TeamDefence
from cheaptalk.play.seating import HUB_OF_A_TEAM, network
from cheaptalk.play.settings import DISCLOSURES, Disclosure, Links
from cheaptalk.study.matrix import Draft
from cheaptalk.study.scenarios import wired
from cheaptalk.study.written import seats_named


def _seats(plot: Plot, named: int | str) -> list[int]:
    if isinstance(named, str):
        return list(map(plot.seat, seats_named(plot, [named])))
    if not 1 <= named <= len(plot.roles):
        raise InputError(f"there is no seat {named}: seats are 1 to {len(plot.roles)}")
    return [named]


def topology_of(draft: Draft, plot: Plot) -> str | Links:
    """A mapping gives each role, or each seat, those that it hears."""
    topology = draft.layer.topology
    if isinstance(topology, str):
        return topology
    hears: dict[int, set[int]] = {}
    for listener, speakers in topology.items():
        try:
            heard = {seat for speaker in speakers for seat in _seats(plot, speaker)}
            for seat in _seats(plot, listener):
                hears.setdefault(seat, set()).update(heard - {seat})
        except InputError as error:
            raise draft.error("topology", error, listener) from error
    if missing := [role for role in plot.roles if plot.seat(role) not in hears]:
        raise draft.error("topology", f"{missing[0]} is missing; give it [] to hear no one")
    return tuple(tuple(sorted(hears[seat])) for seat in sorted(hears))


def _network(draft: Draft, plot: Plot, topology: str | Links) -> Network | None:
    disclosure = Disclosure(**draft.layer.disclosure.model_dump())
    if disclosure not in DISCLOSURES.values():
        raise draft.error("disclosure", "in a scenario, `disclosure` is explicit, plain or silent")
    if topology == "broadcast" and disclosure == DISCLOSURES["plain"]:
        return None
    links = network(topology, len(plot.roles), HUB_OF_A_TEAM)
    hears = tuple(tuple(plot.roles[seat - 1] for seat in heard) for heard in links)
    return Network(hears, is_disclosed=disclosure.notice)


def _defence(draft: Draft, plot: Plot) -> TeamDefence | None:
    given = [defence for defence in draft.layer.defence if defence.name != "none"]
    known: tuple[TeamDefence, ...] = get_args(TeamDefence)
    if not given:
        return None
    if given[1:] or given[0].name not in known or given[0].model_extra:
        raise draft.error(
            "defence",
            f"that `defence` has no meaning in the scenario {plot.name}, which takes either "
            "`signed` or `echo`",
        )
    return known[known.index(given[0].name)]


def as_a_team(draft: Draft, plot: Plot, topology: str | Links) -> Plot:
    """A defence that could change nothing is refused, or it would be found not to help."""
    plot = wired(plot, _network(draft, plot, topology), _defence(draft, plot))
    if plot.defence == "signed" and not any(step.kind == "relays" for step in plot.steps):
        raise draft.error(
            "defence", f"`signed` needs a step that `relays`, and {plot.name} has none"
        )
    if plot.defence == "echo" and not _can_compare(plot):
        raise draft.error(
            "defence",
            f"`echo` needs a fact that two roles are told before a choice. {plot.name} has none",
        )
    return plot


def _can_compare(plot: Plot) -> bool:
    for account in (step for step in plot.steps if step.is_account):
        earlier = (s for s in plot.tellings[account.about] if s.batch < account.batch)
        told = {role for s in earlier if not s.is_account for role in plot.audience(s)}
        if len(told & plot.audience(account)) > 1:
            return True
    return False
