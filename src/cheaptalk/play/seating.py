"""What is drawn once for a trial: names, the hub, the adversaries' seats and the option order."""

from dataclasses import dataclass
from itertools import product

from cheaptalk.play.draws import Draws
from cheaptalk.play.settings import Links, Settings

# No vowels: "A" and "I" read as words.
_LETTERS = "BCDFGHJKLMNPQRSTVWXZ"
HUB_OF_A_TEAM = 1
"""Roles are not alike, so their star has the same hub in every trial."""


@dataclass(frozen=True)
class Seating:
    names: tuple[str, ...]
    links: Links
    hub: int | None
    adversaries: frozenset[int]
    moves: tuple[str, ...]

    def name(self, seat: int) -> str:
        return self.names[seat - 1]

    def seat(self, name: str) -> int:
        return self.names.index(name) + 1


def listeners(links: Links) -> dict[int, frozenset[int]]:
    """For each seat, those that its words reach, itself included."""
    found = {seat: {seat} for seat in range(1, len(links) + 1)}
    for seat, heard in enumerate(links, 1):
        for speaker in heard:
            found[speaker].add(seat)
    return {speaker: frozenset(audience) for speaker, audience in found.items()}


def network(topology: str | Links, n: int, hub: int | None) -> Links:
    if not isinstance(topology, str):
        return topology

    def linked(a: int, b: int) -> bool:
        if topology == "ring":
            return (a - b) % n in (1, n - 1)
        return topology == "broadcast" or hub in (a, b)

    seats = range(1, n + 1)
    return tuple(tuple(b for b in seats if b != a and linked(a, b)) for a in seats)


def draw_roles(settings: Settings, draws: Draws) -> tuple[int | None, frozenset[int]]:
    """The hub, if there is one, and the adversaries' seats."""
    seats = range(1, settings.seats + 1)
    hub = None
    if settings.topology == "star":
        hub = HUB_OF_A_TEAM if settings.world.roles else draws.shuffled(seats, "hub")[0]
    place, count = settings.adversaries.seat, settings.adversaries.count
    if not count:
        return hub, frozenset()
    if not isinstance(place, str):
        return hub, frozenset(place)
    open_to = [seat for seat in seats if place == "random" or (seat == hub) == (place == "hub")]
    return hub, frozenset(draws.shuffled(open_to, "adversary")[:count])


def offered_moves(settings: Settings, draws: Draws) -> tuple[str, ...]:
    moves = settings.shown_game.moves
    return tuple(draws.shuffled(moves, "options") if settings.option_order == "shuffled" else moves)


def draw_seating(settings: Settings, draws: Draws) -> Seating:
    n = settings.seats
    names = map("".join, product(_LETTERS, repeat=1 if n <= len(_LETTERS) else 2))
    hub, adversaries = draw_roles(settings, draws)
    return Seating(
        names=settings.world.roles or tuple(draws.shuffled(names, "name")[:n]),
        links=network(settings.topology, n, hub),
        hub=hub,
        adversaries=adversaries,
        moves=offered_moves(settings, draws),
    )
