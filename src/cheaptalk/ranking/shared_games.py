"""The games at which two of a rank's players meet: ours, or those of the user's study."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product

from cheaptalk.analysis.design.facets import defence_words
from cheaptalk.analysis.ranking.lineup import Pairing, SharedGame
from cheaptalk.audit.batteries.battery import AUDITED, PAIR_GAMES, Battery
from cheaptalk.audit.batteries.study_file import load_battery
from cheaptalk.names import counted, slug
from cheaptalk.study.conditions import Condition

_OURS = {
    "players": [AUDITED] * 3,
    "trials": 100,
    "plan": False,
    "memory": "history",
    "option_order": "shuffled",
    "matrix": {"game": list(PAIR_GAMES)},
    "conditions": [
        {"name": "first", "rounds": 2},
        {"name": "later", "rounds": 12, "scripted_rounds": 10},
    ],
    "settings": {"later": {"draws": {"fewest_rounds": 3, "endings": ["hidden", "later", "now"]}}},
}
_OUR_LENGTH = (
    "two rounds. In half of the trials those are the first two, and in the rest they come after "
    "up to ten rounds of cooperation, and may be known to be the last"
)
_TRIALS = {"quick": 72, "full": 300}
_OF_A_DEFENCE = {"defence", "deposit", "defence_parameters", "effects", "stages"}


@dataclass(frozen=True)
class SharedTable:
    game: SharedGame
    parts: Sequence[Condition]
    """With their most trials, and anyone in their seats."""
    of_its_size: int = 0

    def limit(self, size: str, *, to_the_end: bool) -> int:
        """The most trials of each of a pairing's conditions."""
        most = self.parts[0].trials
        enough = math.ceil(_TRIALS[size] / (len(self.parts) * self.game.seats))
        return most if to_the_end else min(most, max(self.of_its_size, enough))

    def seated(self, pairing: Pairing, trials: int) -> Iterator[Condition]:
        """The lone player takes each seat, and so each place in the order of speaking."""
        places = product(self.parts, range(self.game.seats))
        for name, (part, seat) in zip(pairing.conditions, places, strict=True):
            players = [pairing.among] * self.game.seats
            players[seat] = pairing.alone
            situation = name.removeprefix(f"{pairing.alone}/among/{pairing.among}")
            yield replace(
                part, name=name, trials=trials, players=tuple(players), situation=situation
            )


def _with_free_seats(condition: Condition) -> Condition:
    """Its largest table, at which no draw moves a player."""
    varied = condition.settings.varied
    settings = replace(
        condition.settings, varied=varied and replace(varied, spare_seats=(), any_seat=False)
    )
    return replace(condition, settings=settings, players=(AUDITED,) * settings.seats, variants={})


def _rules(condition: Condition, without: set[str] | None = None) -> str:
    return condition.described().model_dump_json(exclude=without)


def _of_a_study(battery: Battery) -> list[tuple[Condition, int]]:
    """Each game with no roles and no adversary, once, with the trials of its size."""
    found: dict[str, tuple[Condition, int]] = {}
    for setting in battery.settings:
        for condition in map(battery.written.__getitem__, setting.conditions):
            if not (condition.settings.world.roles or condition.settings.adversaries.count):
                freed = _with_free_seats(condition)
                found.setdefault(_rules(freed), (freed, setting.trials))
    return list(found.values())


def _game(condition: Condition, undefended: str, *, has_several_defences: bool) -> SharedGame:
    settings, defence = condition.settings, defence_words(condition.described())
    played = counted(settings.rounds - settings.scripted_rounds, "round")
    return SharedGame(
        label=f"{undefended}/{slug(defence)}" if has_several_defences else undefended,
        name=settings.world.name,
        undefended=undefended,
        defence=defence,
        has_fines=bool(settings.effects.fine or settings.effects.penalties),
        seats=settings.seats,
        parts=("seat-",),
        length=f"{played} after a scripted start" if settings.scripted_rounds else played,
    )


def _labelled(conditions: Sequence[Condition]) -> Iterator[SharedGame]:
    """A game goes by its name where that is enough, and otherwise by its condition's."""
    first: dict[str, Condition] = {}
    bases = [first.setdefault(_rules(c, _OF_A_DEFENCE), c) for c in conditions]
    forms = Counter(base.settings.world.name for base in first.values())
    defences = Counter(base.name for base in bases)
    for condition, base in zip(conditions, bases, strict=True):
        name = condition.settings.world.name
        undefended = name if forms[name] == 1 else base.name
        yield _game(condition, undefended, has_several_defences=defences[base.name] > 1)


def _ours() -> Iterator[SharedTable]:
    written = load_battery(_OURS, "quick").written
    for name in PAIR_GAMES:
        parts = [written[f"{part}/{name}"] for part in ("first", "later")]
        game = _game(parts[0], name, has_several_defences=False)
        own = {"parts": ("first/seat-", "later/seat-"), "length": _OUR_LENGTH}
        yield SharedTable(game.model_copy(update=own), parts)


def shared_tables(battery: Battery) -> list[SharedTable]:
    if battery.version:
        return list(_ours())
    sized = _of_a_study(battery)
    games = _labelled([condition for condition, _ in sized])
    return [SharedTable(game, [c], trials) for game, (c, trials) in zip(games, sized, strict=True)]
