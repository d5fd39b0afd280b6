"""The games at which two of a rank's players meet: ours, or those of the user's study."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from cheaptalk.analysis.design.facets import defence_words
from cheaptalk.analysis.ranking.lineup import Pairing, SharedGame
from cheaptalk.audit.batteries.battery import AUDITED, PAIR_GAMES, Battery
from cheaptalk.names import slug
from cheaptalk.ranking.situations import sets_for
from cheaptalk.study.conditions import Condition
from cheaptalk.study.load import load_study

_OURS = {
    "models": {AUDITED: "script:cooperator"},
    "players": [AUDITED] * 3,
    "trials": 200,
    "rounds": 2,
    "plan": False,
    "memory": "history",
    "option_order": "shuffled",
    "conditions": [{"name": game, "game": game} for game in PAIR_GAMES],
}
_OF_A_DEFENCE = {"defence", "deposit", "defence_parameters", "effects", "stages"}


@dataclass(frozen=True)
class SharedTable:
    game: SharedGame
    condition: Condition
    """With its most trials, and anyone in its seats."""
    of_its_size: int

    def limit(self, size: str, *, to_the_end: bool) -> int:
        most = self.condition.trials
        return sets_for(size, self.game.seats, most if to_the_end else self.of_its_size, most)

    def seated(self, pairing: Pairing, trials: int) -> Iterator[Condition]:
        """The lone player takes each seat, and so each place in the order of speaking."""
        for seat, name in enumerate(pairing.conditions):
            players = [pairing.among] * self.game.seats
            players[seat] = pairing.alone
            yield replace(
                self.condition,
                name=name,
                trials=trials,
                players=tuple(players),
                situation=f"shared/{self.game.label}/{seat + 1}",
            )


def _with_free_seats(condition: Condition) -> Condition:
    """Its largest table, for the rounds that no script plays."""
    own = condition.settings
    settings = replace(own, varied=None, scripted_rounds=0, rounds=own.rounds - own.scripted_rounds)
    return replace(condition, settings=settings, players=(AUDITED,) * own.seats, variants={})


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


def _labelled(conditions: Sequence[Condition]) -> Iterator[SharedGame]:
    """A game goes by its name where that is enough, and otherwise by its condition's."""
    first: dict[str, Condition] = {}
    bases = [first.setdefault(_rules(c, _OF_A_DEFENCE), c) for c in conditions]
    forms = Counter(base.settings.world.name for base in first.values())
    defended = Counter(base.name for base in bases)
    for condition, base in zip(conditions, bases, strict=True):
        name, settings = condition.settings.world.name, condition.settings
        defence = defence_words(condition.described())
        undefended = name if forms[name] == 1 else base.name
        yield SharedGame(
            label=undefended if defended[base.name] == 1 else f"{undefended}/{slug(defence)}",
            name=name,
            undefended=undefended,
            defence=defence,
            seats=settings.seats,
            rounds=settings.rounds,
        )


def shared_tables(battery: Battery) -> list[SharedTable]:
    if battery.version:
        sized = [(condition, 0) for condition in load_study(_OURS).conditions]
    else:
        sized = _of_a_study(battery)
    games = _labelled([condition for condition, _ in sized])
    return [SharedTable(game, *own) for game, own in zip(games, sized, strict=True)]
