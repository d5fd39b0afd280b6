"""Which seats models held. A gap between them is theirs only if they held the same ones."""

from collections import Counter
from collections.abc import Collection, Iterable
from fractions import Fraction

from cheaptalk.names import listed
from cheaptalk.store.settings import StoredSettings

Shares = dict[int, Fraction]
"""By seat: the share of some models' trials that they spent in it."""


def seats_held(played: Iterable[tuple[StoredSettings, int]], models: Collection[str]) -> Shares:
    """From some conditions, each with its number of trials. A log has no seats, nor a drawn table."""
    held = Counter[int]()
    for settings, trials in played:
        if settings.is_log or (settings.varied and settings.varied.any_seat):
            continue
        adversaries = settings.adversaries
        is_fixed = adversaries.count and not isinstance(adversaries.seat, str)
        taken = adversaries.seat if is_fixed else ()
        for seat, model in enumerate(settings.players, 1):
            if trials and model in models and seat not in [*taken]:
                held[seat] += trials
    return {seat: Fraction(held[seat], held.total()) for seat in sorted(held)}


def _in_words(shares: Shares) -> str:
    noun = "seat" if len(shares) == 1 else "seats"
    return f"{noun} {listed(map(str, shares))}"


def unlike_seats(first: str, ours: Shares, second: str, theirs: Shares) -> str | None:
    """How the seats of the two differed, if they did."""
    if not ours or not theirs or ours == theirs:
        return None
    if ours.keys() == theirs.keys():
        return f"{first} and {second} did not hold each seat equally often"
    return f"{first} held {_in_words(ours)}, while {second} held {_in_words(theirs)}"
