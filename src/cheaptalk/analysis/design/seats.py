"""Which seats models held. A gap between them is theirs only if they held the same ones."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from fractions import Fraction

from cheaptalk.names import listed
from cheaptalk.store.settings import StoredSettings

Shares = dict[int, Fraction]
"""By seat: the share of some models' trials that they spent in it."""
Held = dict[str, Counter[int]]
"""For each kind of condition, whoever sits where: how many trials they had in each seat."""


def seats_held(played: Iterable[tuple[StoredSettings, int]], models: Collection[str]) -> Held:
    """From some conditions, each with its trials. A log has no seats, nor has a drawn table."""
    held: defaultdict[str, Counter[int]] = defaultdict(Counter)
    for settings, trials in played:
        if not trials or settings.is_log or (settings.varied and settings.varied.any_seat):
            continue
        adversaries, kind = (
            settings.adversaries,
            settings.model_dump_json(exclude={"players", "facts_of"}),
        )
        is_fixed = adversaries.count and not isinstance(adversaries.seat, str)
        taken = adversaries.seat if is_fixed else ()
        for seat, model in enumerate(settings.players, 1):
            if model in models and seat not in [*taken]:
                held[kind][seat] += trials
    return dict(held)


def _shares(*held: Counter[int]) -> Shares:
    every = sum(held, Counter[int]())
    return {seat: Fraction(every[seat], every.total()) for seat in sorted(every)}


def _in_words(shares: Shares) -> str:
    noun = "seat" if len(shares) == 1 else "seats"
    return f"{noun} {listed(map(str, shares))}"


def unlike_seats(first: str, of_first: Held, second: str, of_second: Held) -> str | None:
    """How the seats of the two differed, if they did."""
    ours, theirs = _shares(*of_first.values()), _shares(*of_second.values())
    if not ours or not theirs:
        return None
    if ours.keys() != theirs.keys():
        return f"{first} held {_in_words(ours)}, while {second} held {_in_words(theirs)}"
    if ours != theirs:
        return f"{first} and {second} did not hold each seat equally often"
    shared = of_first.keys() & of_second.keys()
    if any(_shares(of_first[kind]) != _shares(of_second[kind]) for kind in shared):
        return f"{first} and {second} swapped seats only where other settings changed too"
    return None
