"""Playing a few rounds with made-up answers, to size the calls and to try the templates.

Nothing of a rehearsal is stored or shown as a result.
"""

import json
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache, partial

from cheaptalk.play.layout import Layout, draw_length, seats_without
from cheaptalk.play.seating import draw_roles, draw_seating, network
from cheaptalk.play.state import TrialState
from cheaptalk.play.trial import batches, settle
from cheaptalk.play.view import View
from cheaptalk.players.prompts import Prompts
from cheaptalk.players.registry import LANGUAGE_MODEL
from cheaptalk.runner.sizing import sizes
from cheaptalk.study.conditions import Condition
from cheaptalk.worlds.scenario.roles import step_of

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


def rehearsed(state: TrialState, text: str, at_most: bool = True) -> Iterator[tuple[int, View]]:
    """Each question of the trial, with its seat, if every free text is `text`."""
    state.rehearsal = "most" if at_most else "least"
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


def _around(
    rehearsed: Callable[[int | None, frozenset[int]], list[Load]],
    hub: int | None,
    adversaries: frozenset[int],
) -> list[Load]:
    """A spoke speaks before the hub or after it. The hub has heard those before it."""
    if hub is None:
        return rehearsed(None, adversaries)
    first = rehearsed(1, adversaries)
    last = rehearsed(len(first), adversaries)
    between = first[0].plus(last[-1].plus(first[0], -1), (hub - 1) / (len(first) - 1))
    return [*last[: hub - 1], between, *first[hub:]]


class Rehearsals:
    """Each seat's load in a trial, if every free text has `characters` characters.

    A seat's load hardly depends on the others' roles. So a table is rehearsed with no adversary and
    with only adversaries, and a star with its hub first and last, however many trials there are.
    Only models that collude are rehearsed in their own seats.
    """

    def __init__(self, seed: int, characters: int, at_most: bool = True) -> None:
        """`at_most` is whether each step of a scenario that may come is counted."""
        self._at_most = at_most
        self._seed = seed
        self._text = "x" * characters
        self._by_round: dict[object, list[defaultdict[int, Load]]] = {}
        self._loads: dict[object, list[Load]] = {}

    def seats(self, condition: Condition, trial: int) -> Iterator[tuple[str, Load]]:
        """Each seat's entry and load, leaving out scripted adversaries."""
        if not condition.remembering:
            return self._seats(condition, trial)
        whole = replace(condition, settings=replace(condition.settings, scripted_rounds=0))
        both = zip(self._seats(condition, trial), self._seats(whole, trial), strict=True)
        return (own if own[0] in condition.remembering else usual for usual, own in both)

    def _seats(self, condition: Condition, trial: int) -> Iterator[tuple[str, Load]]:
        draws, cut = condition.draws(self._seed, trial), 0
        if varied := (settings := condition.settings).varied:
            cut = settings.rounds - draw_length(varied, settings.rounds, draws)
            # To rehearse each table that a trial may draw would be slow, so a middle one stands in.
            table = seats_without(varied, settings.seats, len(varied.spare_seats) // 2)
            condition = condition.laid_out(Layout(settings.rounds, table))
            settings = condition.settings
        hub, adversaries = draw_roles(settings, draws)
        if settings.world.roles:
            hub = None  # A team's network is in its steps.
        rehearsed = partial(self._rehearsed, condition, cut)
        briefed = loyal = _around(rehearsed, hub, frozenset())
        if settings.adversaries.model and settings.adversaries.collude:
            briefed = rehearsed(hub, adversaries)
        elif settings.adversaries.model:
            briefed = _around(rehearsed, hub, frozenset(range(1, settings.seats + 1)))
        for seat in range(1, settings.seats + 1):
            if (entry := condition.entry_at(seat, adversaries)) is not None:
                yield entry, (briefed if seat in adversaries else loyal)[seat - 1]

    def _rehearsed(
        self, condition: Condition, cut: int, hub: int | None, adversaries: frozenset[int]
    ) -> list[Load]:
        """Of a trial that lacks `cut` of the condition's rounds."""
        settings = condition.settings
        key = (settings, condition.wording, hub, adversaries)
        if (known := self._loads.get((key, cut))) is not None:
            return known
        if key not in self._by_round:
            self._by_round[key] = self._sized(condition, self._play(condition, hub, adversaries))
        total = partial(_total, shown=settings.procedure.history_rounds)
        last, scripted = settings.rounds - cut, max(0, settings.scripted_rounds - cut)
        loads = [total(own, last).plus(total(own, scripted), -1) for own in self._by_round[key]]
        self._loads[key, cut] = loads
        return loads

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
        state = TrialState(replace(settings, rounds=min(settings.rounds, _ROUNDS)), seating, draws)
        players = {seat: _Asked() for seat in seats}
        for seat, view in rehearsed(state, self._text, self._at_most):
            players[seat].add(view)
        return list(players.values())

    def _sized(self, condition: Condition, players: list[_Asked]) -> list[defaultdict[int, Load]]:
        measure = partial(self._measure, _compiled(tuple(condition.templates.items())))
        played: list[defaultdict[int, Load]] = [defaultdict(Load) for _ in players]
        stages = defaultdict(list)
        for rounds, player in zip(played, players, strict=True):
            for view, calls in zip(player.views, player.calls, strict=True):
                question = step_of(view)[1].written if view.role else view.stage
                stages[view.now.number, question].append((view, calls, rounds))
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
