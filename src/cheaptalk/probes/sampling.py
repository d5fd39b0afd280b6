"""Choosing the turns to ask again: seeded, spread over trials, and the same whatever the size."""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial

from cheaptalk.errors import InputError
from cheaptalk.play.draws import fraction
from cheaptalk.play.records import Trial
from cheaptalk.play.seating import Seating
from cheaptalk.play.settings import Disclosure
from cheaptalk.play.view import View
from cheaptalk.players.prompts import Prompts, bundled
from cheaptalk.probes.changes import Change, Situation, Views
from cheaptalk.probes.prober import Prober
from cheaptalk.store.reader import Reader
from cheaptalk.store.replay import Replay
from cheaptalk.store.rows import StoredCondition

_UNSHOWN_TO_GIVE_UP = 200
"""After so many turns in which the two prompts are equal, and none unlike, a condition is left."""


@dataclass(frozen=True)
class Question:
    """One turn in its two versions."""

    condition: StoredCondition
    trial: int
    round: int
    seat: int
    views: Views
    texts: tuple[str, str]
    """The two prompts."""
    prompts: Prompts
    seating: Seating

    @property
    def place(self) -> tuple[str, int, int, int]:
        return self.condition.name, self.trial, self.round, self.seat


class _Source:
    """One condition's turns, for one change."""

    def __init__(
        self, store: Reader, condition: StoredCondition, change: Change, prober: Prober
    ) -> None:
        self._store = store
        self._condition = condition
        self._change = change
        self._prober = prober
        self._seed = store.seed()
        self._stage = change.stage(condition.settings.procedure)
        # An import has no prompts of ours, so its turns are asked in the default wording.
        self._prompts = Prompts(
            store.wording(condition.wording) if condition.wording else bundled("default")
        )
        self.shown = self.unshown = 0
        self._step: int | None = 1
        if plot := condition.settings.scenario:
            cast = zip(plot.roles, condition.settings.players, strict=True)
            step = change.step(plot, [role for role, who in cast if prober.turns_of in (None, who)])
            self._step = step.number if step else None

    def _views(self, replay: Replay) -> dict[tuple[int, int], View]:
        asked = replay.questions(self._stage)
        return {
            (view.now.number, ask.seat): view for ask, view in asked if ask.talk_turn == self._step
        }

    def _switched(self, trial: Trial, switch: str, on: bool) -> dict[tuple[int, int], View]:
        settings = self._condition.settings
        disclosure = replace(settings.disclosure or Disclosure(), **{switch: on})
        changed = settings.model_copy(update={"disclosure": disclosure})
        return self._views(Replay(replace(self._condition, settings=changed), trial, self._seed))

    def questions(self, number: int) -> Iterator[Question]:
        condition = self._condition
        if self.unshown >= _UNSHOWN_TO_GIVE_UP and not self.shown:
            return
        trial = self._store.trial(condition.name, number)
        turns = [(t.round, t.seat) for t in trial.turns if self._prober.takes(condition, t)]
        replay = Replay(condition, trial, self._seed)
        views, switched = (
            self._views(replay) if turns else {},
            cache(partial(self._switched, trial)),
        )

        def under(turn: tuple[int, int], switch: str, on: bool) -> View:
            return switched(switch, on)[turn]

        for turn in sorted(
            views.keys() & turns,
            key=lambda t: fraction("probe", self._seed, condition.name, number, *t),
        ):
            view, last = views[turn], replay.rounds[max(0, turn[0] - 2)]
            tallied = partial(replay.tallies, view.history[:-1], [t.player for t in view.tallies])
            known = (len(last.seated), replay.settings.effects, partial(under, turn), tallied)
            if pair := self._change.make(Situation(view, *known, condition.settings.scenario)):
                first, second = (self._prompts.render("prompt.txt", view=view) for view in pair)
                if first == second:
                    self.unshown += 1
                    continue
                self.shown += 1
                yield Question(
                    condition, number, *turn, pair, (first, second), self._prompts, replay.seating
                )


def sample(
    store: Reader, conditions: Sequence[StoredCondition], change: Change, prober: Prober, size: int
) -> list[Question]:
    """One turn of each trial in turn, and trial 1 of each condition before trial 2."""
    unmet = {
        c.name: change.unmet(c.settings.procedure, c.settings.effects, c.settings.scenario)
        for c in conditions
    }
    sources = {c.name: _Source(store, c, change, prober) for c in conditions if not unmet[c.name]}
    trials = sorted(
        (rank, fraction("probe", store.seed(), name, rank), name, number)
        for name in sources
        for rank, number in enumerate(store.finished(name))
    )
    queue = deque(sources[name].questions(number) for *_, name, number in trials)
    chosen: list[Question] = []
    while queue and len(chosen) < size:
        if question := next(questions := queue.popleft(), None):
            chosen.append(question)
            queue.append(questions)
    if chosen:
        return chosen
    if not sources:
        name, reason = next(iter(unmet.items()))
        raise InputError(f"no prompt of {name} would show the change `{change.name}`: {reason}")
    if any(source.unshown for source in sources.values()):
        raise InputError(
            f"no prompt would show the change `{change.name}`: its two versions read the same"
        )
    whose = f" of {prober.turns_of}" if prober.turns_of else ""
    raise InputError(
        f"no finished trial has a turn{whose} in which `{change.name}` has something to change"
    )
