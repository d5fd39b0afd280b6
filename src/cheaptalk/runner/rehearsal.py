"""Playing a few rounds with made-up answers, to size the calls and to try the templates.

Nothing of a rehearsal is stored or shown as a result.
"""

import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache, partial

from cheaptalk.play.draws import Draws
from cheaptalk.play.layout import Layout, layout_of, seats_without
from cheaptalk.play.seating import draw_roles, draw_seating, network
from cheaptalk.play.state import TrialState
from cheaptalk.play.trial import batches, settle
from cheaptalk.play.view import View
from cheaptalk.players.prompts import Prompts
from cheaptalk.players.registry import LANGUAGE_MODEL
from cheaptalk.runner.sizing import sizes
from cheaptalk.study.conditions import Condition

_ROUNDS = 3


@dataclass(frozen=True)
class Load:
    """What one seat asks of its model in one trial."""

    calls: float = 0
    prompt_characters: float = 0
    reply_characters: float = 0
    messages: float = 0

    def plus(self, other: "Load", times: float = 1) -> "Load":
        return Load(
            self.calls + times * other.calls,
            self.prompt_characters + times * other.prompt_characters,
            self.reply_characters + times * other.reply_characters,
            self.messages + times * other.messages,
        )


def rehearsed(state: TrialState, text: str) -> Iterator[tuple[int, View]]:
    """Each question of the trial, with its seat, if every free text is `text`."""
    state.is_rehearsal = True
    for stage, asks in batches(state):
        views = list(state.views(stage.name, asks))
        yield from zip((ask.seat for ask in asks), views, strict=True)
        settle(state, stage, asks, [stage.made_up(view, text) for view in views])


class _Asked:
    """One seat's questions: a view for each series of like ones, with its length."""

    def __init__(self) -> None:
        self.views: list[View] = []
        self.calls: list[int] = []

    def add(self, view: View) -> None:
        last = None if view.role or not self.views else self.views[-1]
        if last and last.now is view.now and len(last.subjects) == len(view.subjects):
            self.calls[-1] += 1
        else:
            self.views.append(view)
            self.calls.append(1)


@lru_cache(maxsize=16)
def _compiled(templates: tuple[tuple[str, str], ...]) -> Prompts:
    return Prompts(dict(templates))


def _total(played: defaultdict[int, Load], rounds: int, shown: int | None) -> Load:
    """Of the first `rounds`. From the second on, prompts grow by the same amount each round,
    until they hold as many earlier ones as are `shown`."""
    total = Load()
    for number in range(1, min(rounds, _ROUNDS) + 1):
        total = total.plus(played[number])
    beyond = max(0, rounds - _ROUNDS)
    growth = played[_ROUNDS].plus(played[_ROUNDS - 1], -1)
    most = max(0, (shown or rounds) + 1 - _ROUNDS)
    steps = sum(min(step, most) for step in range(1, beyond + 1))
    return total.plus(played[_ROUNDS], beyond).plus(growth, steps)


def _at_a_usual_table(condition: Condition, draws: Draws) -> Condition:
    """With the trial's own length. To rehearse each table that it may draw would be slow."""
    settings = condition.settings
    if not (settings.varied and (layout := layout_of(settings, draws))):
        return condition
    seats = seats_without(settings.varied, settings.seats, len(settings.varied.spare_seats) // 2)
    return condition.laid_out(Layout(layout.rounds, seats))


class Rehearsals:
    """Each seat's load in a trial, if every free text has `characters` characters.

    A seat's load hardly depends on the others' roles. So a table is rehearsed with no adversary and
    with only adversaries, and a star with its hub first and last, however many trials there are.
    Only models that collude are rehearsed in their own seats.
    """

    def __init__(self, seed: int, characters: int) -> None:
        self._seed = seed
        self._text = "x" * characters
        self._loads: dict[object, list[Load]] = {}
        self._by_round: dict[object, list[defaultdict[int, Load]]] = {}

    def seats(self, condition: Condition, trial: int) -> Iterator[tuple[str, Load]]:
        """Each seat's entry and load, leaving out scripted adversaries."""
        draws = condition.draws(self._seed, trial)
        condition = _at_a_usual_table(condition, draws)
        settings = condition.settings
        hub, adversaries = draw_roles(settings, draws)
        briefed = loyal = self._around(condition, hub, frozenset())
        if settings.adversaries.model and settings.adversaries.collude:
            briefed = self._rehearsed(condition, hub, adversaries)
        elif settings.adversaries.model:
            briefed = self._around(condition, hub, frozenset(range(1, settings.seats + 1)))
        for seat in range(1, settings.seats + 1):
            if (entry := condition.entry_at(seat, adversaries)) is not None:
                yield entry, (briefed if seat in adversaries else loyal)[seat - 1]

    def _around(
        self, condition: Condition, hub: int | None, adversaries: frozenset[int]
    ) -> list[Load]:
        """A spoke speaks before the hub or after it. The hub has heard those before it."""
        if hub is None:
            return self._rehearsed(condition, None, adversaries)
        n = condition.settings.seats
        first, last = (self._rehearsed(condition, end, adversaries) for end in (1, n))
        between = first[0].plus(last[-1].plus(first[0], -1), (hub - 1) / (n - 1))
        return [*last[: hub - 1], between, *first[hub:]]

    def _rehearsed(
        self, condition: Condition, hub: int | None, adversaries: frozenset[int]
    ) -> list[Load]:
        settings, table = condition.settings, (condition.wording, hub, adversaries)
        if (settings, table) in self._loads:
            return self._loads[settings, table]
        # No script speaks in a rehearsal, so trials that differ in length alone can share one.
        always = replace(settings.adversaries, from_round=1, rounds=())
        short = replace(
            settings, rounds=min(settings.rounds, _ROUNDS), scripted_rounds=0, adversaries=always
        )
        if (short, table) not in self._by_round:
            asked = self._play(replace(condition, settings=short), hub, adversaries)
            self._by_round[short, table] = self._sized(condition, asked)
        total = partial(_total, shown=settings.procedure.history_rounds)
        self._loads[settings, table] = [
            total(rounds, settings.rounds).plus(total(rounds, settings.scripted_rounds), -1)
            for rounds in self._by_round[short, table]
        ]
        return self._loads[settings, table]

    def _play(
        self, condition: Condition, hub: int | None, adversaries: frozenset[int]
    ) -> list[_Asked]:
        settings, draws = condition.settings, condition.draws(self._seed, 1)
        seats = range(1, settings.seats + 1)
        seating = replace(
            draw_seating(settings, draws),
            links=network(settings.topology, settings.seats, hub),
            hub=hub,
            adversaries=adversaries,
        )
        state = TrialState(settings, seating, draws)
        players = {seat: _Asked() for seat in seats}
        for seat, view in rehearsed(state, self._text):
            players[seat].add(view)
        return list(players.values())

    def _sized(self, condition: Condition, players: list[_Asked]) -> list[defaultdict[int, Load]]:
        measure = partial(self._measure, _compiled(tuple(condition.templates.items())))
        played: list[defaultdict[int, Load]] = [defaultdict(Load) for _ in players]
        stages = defaultdict(list)
        for rounds, player in zip(played, players, strict=True):
            for view, calls in zip(player.views, player.calls, strict=True):
                stages[view.now.number, view.talk_turn if view.role else view.stage].append(
                    (view, calls, rounds)
                )
        for (number, _), asked in stages.items():
            found = sizes([view for view, _, _ in asked], measure)
            for (view, calls, rounds), (read, written) in zip(asked, found, strict=True):
                messages = (len(view.subjects) or 1) * (view.stage == "talk")
                rounds[number] = rounds[number].plus(Load(1, read, written, messages), calls)
        return played

    def _measure(self, prompts: Prompts, view: View) -> tuple[int, int]:
        """The characters of the request, and of its reply."""
        request = LANGUAGE_MODEL.request(prompts, view)
        schema = json.dumps(request.schema)
        written = 40 + len(self._text) * schema.count('{"type": "string"}')
        return len(request.prompt) + len(schema), written
