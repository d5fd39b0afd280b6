"""What a trial of a varied condition draws: its length, its table and what is told of its end."""

from dataclasses import replace
from typing import NamedTuple

from cheaptalk.play.draws import Draws
from cheaptalk.play.settings import Adversaries, Ending, Settings, Varied

_ROUNDS_LEFT = (1, 2, 3, 5, 10)


class Layout(NamedTuple):
    rounds: int
    seats: tuple[int, ...]
    """In the order of the trial's table, each by its number in the condition."""
    ending: Ending | None = None
    """None for the condition's own horizon."""
    rounds_left: int = 0


def seats_without(varied: Varied, seats: int, empty: int) -> tuple[int, ...]:
    gone = varied.spare_seats[::-1][:empty]
    return tuple(seat for seat in range(1, seats + 1) if seat not in gone)


def draw_length(varied: Varied, rounds: int, draws: Draws) -> int:
    return draws.dealt(range(varied.fewest_rounds, rounds + 1), "rounds")


def draw_layout(varied: Varied, rounds: int, seats: int, draws: Draws) -> Layout:
    """Lengths, sizes and endings are dealt, so that a few trials cover as many as they can."""
    table = seats_without(varied, seats, draws.dealt(range(len(varied.spare_seats) + 1), "empty"))
    first = int(draws.uniform("first seat") * len(table)) if varied.any_seat else 0
    ending = draws.dealt(varied.endings, "ending") if varied.endings else None
    left = draws.dealt(_ROUNDS_LEFT, "left") if ending == "later" else 0
    return Layout(
        draw_length(varied, rounds, draws), (*table[first:], *table[:first]), ending, left
    )


def _moved(adversaries: Adversaries, seats: tuple[int, ...], cut: int) -> Adversaries:
    place = adversaries.seat
    return replace(
        adversaries,
        seat=place if isinstance(place, str) else tuple(sorted(seats.index(s) + 1 for s in place)),
        from_round=max(1, adversaries.from_round - cut),
        rounds=tuple(number - cut for number in adversaries.rounds),
    )


def laid_out(settings: Settings, layout: Layout) -> Settings:
    """A shorter trial lacks the first rounds, so all that is counted from the end stays."""
    cut = settings.rounds - layout.rounds
    ending = layout.ending or settings.horizon
    return replace(
        settings,
        varied=None,
        seats=len(layout.seats),
        rounds=layout.rounds,
        scripted_rounds=max(0, settings.scripted_rounds - cut),
        horizon="hidden" if ending == "hidden" else "known",
        rounds_left=layout.rounds_left,
        adversaries=_moved(settings.adversaries, layout.seats, cut),
    )


def layout_of(settings: Settings, draws: Draws) -> Layout | None:
    """None where all trials are laid out alike."""
    if settings.varied is None:
        return None
    return draw_layout(settings.varied, settings.rounds, settings.seats, draws)
