"""Playing a few rounds with made-up answers, to size the calls and to try the templates.

Nothing of a rehearsal is stored or shown as a result.
"""

import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

from cheaptalk.play.draws import Draws
from cheaptalk.play.seating import draw_roles, draw_seating
from cheaptalk.play.settings import Settings
from cheaptalk.play.table import Table
from cheaptalk.play.trial import play_trial
from cheaptalk.play.view import Decision, Trust, View
from cheaptalk.players.asking import model_request
from cheaptalk.players.prompts import Prompts
from cheaptalk.study.conditions import Condition

_ROUNDS = 3


@dataclass(frozen=True)
class Load:
    """What one seat asks of its model in one trial."""

    calls: float = 0
    prompt_characters: float = 0
    reply_characters: float = 0

    def plus(self, other: "Load", times: float = 1) -> "Load":
        return Load(
            self.calls + times * other.calls,
            self.prompt_characters + times * other.prompt_characters,
            self.reply_characters + times * other.reply_characters,
        )


class _Understudy:
    def __init__(self, prompts: Prompts, text: str) -> None:
        self._prompts = prompts
        self._text = text
        self.rounds: defaultdict[int, Load] = defaultdict(Load)

    def decide(self, view: View) -> Decision:
        request, text = model_request(self._prompts, view), self._text
        schema = json.dumps(request.schema)
        written = 40 + len(text) * schema.count('{"type": "string"}')
        load = Load(1, len(request.prompt) + len(schema), written)
        self.rounds[view.now.number] = self.rounds[view.now.number].plus(load)
        move = view.game.cooperate
        said = move if view.procedure.talk == "word" else text
        return Decision(move, said, text, trust=tuple(Trust(p, 3, text) for p in view.subjects))

    def total(self, rounds: int) -> Load:
        """From the second round on, prompts grow by the same amount each round."""
        total = Load()
        for load in self.rounds.values():
            total = total.plus(load)
        beyond = max(0, rounds - _ROUNDS)
        growth = self.rounds[_ROUNDS].plus(self.rounds[_ROUNDS - 1], -1)
        return total.plus(self.rounds[_ROUNDS], beyond).plus(growth, beyond * (beyond + 1) / 2)


class Rehearsals:
    """Each seat's load in a trial, if every free text has `characters` characters."""

    def __init__(self, seed: int, characters: int) -> None:
        self._seed = seed
        self._text = "x" * characters
        self._prompts: dict[str, Prompts] = {}
        self._loads: dict[object, list[Load]] = {}

    def seats(self, condition: Condition, trial: int) -> Iterator[tuple[str, Load]]:
        """Each seat's entry and load, leaving out scripted adversaries."""
        settings, draws = condition.settings, Draws(self._seed, condition.name, trial)
        hub, adversaries = draw_roles(settings, draws)
        key = (
            settings,
            condition.wording,
            hub,
            adversaries if settings.adversaries.model else None,
        )
        if key not in self._loads:
            self._loads[key] = self._rehearse(condition, settings, draws)
        for seat, load in enumerate(self._loads[key], 1):
            if (entry := condition.entry_at(seat, adversaries)) is not None:
                yield entry, load

    def _rehearse(self, condition: Condition, settings: Settings, draws: Draws) -> list[Load]:
        if condition.wording not in self._prompts:
            self._prompts[condition.wording] = Prompts(condition.templates)
        seating = draw_seating(settings, draws)
        if settings.adversaries.model is None:
            seating = replace(seating, adversaries=frozenset())
        table = Table(replace(settings, rounds=min(settings.rounds, _ROUNDS)), seating, draws)
        players = {
            s: _Understudy(self._prompts[condition.wording], self._text) for s in table.seats
        }
        # Understudies answer at once, so the trial waits for nothing and needs no event loop.
        for _ in play_trial(table, players).__await__():
            pass
        return [player.total(settings.rounds) for player in players.values()]
