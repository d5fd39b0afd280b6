"""Choosing the turns to ask again: seeded, spread over trials, and the same whatever the size."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import takewhile

from cheaptalk.errors import InputError
from cheaptalk.games.scenarios.plot import Plot, Step
from cheaptalk.play.draws import fraction
from cheaptalk.play.records import Trial, Turn
from cheaptalk.play.seating import Seating
from cheaptalk.play.settings import Disclosure
from cheaptalk.play.view import View
from cheaptalk.players.prompts import Prompts, bundled
from cheaptalk.probes.changes import Change, Situation
from cheaptalk.probes.prober import Prober
from cheaptalk.probes.questions import Changer, Question
from cheaptalk.probes.reasons import Reasons
from cheaptalk.store.reader import Reader
from cheaptalk.store.replay import Replay
from cheaptalk.store.rows import StoredCondition

_UNSHOWN_TO_GIVE_UP = 200
"""After so many turns in which the two prompts are equal, and none unlike, a condition is left."""


_RoundAndSeat = tuple[int, int]
_Views = dict[_RoundAndSeat, list[View]]
"""Each turn's stored views, in the order of play."""


@dataclass(frozen=True)
class Sampled:
    """One turn, with the questions that it is asked in two versions."""

    condition: StoredCondition
    trial: int
    round: int
    seat: int
    seating: Seating
    changer: Changer
    questions: Sequence[Question]
    """The answer to the last is counted."""
    direct: bool
    has_real_reasoning: bool
    """Whether its two plans carry reasoning that the player really gave."""
    heard: Step | None
    """In a scenario: the other role's step that is changed."""

    @property
    def change(self) -> Change:
        return self.changer.change

    @property
    def place(self) -> tuple[str, int, int, int]:
        return self.condition.name, self.trial, self.round, self.seat


def _at(views: Sequence[View], stage: str, step: int) -> View | None:
    return next((view for view in views if (view.stage, view.talk_turn) == (stage, step)), None)


class _Source:
    """One condition's turns, for one change."""

    def __init__(
        self,
        store: Reader,
        condition: StoredCondition,
        change: Change,
        prober: Prober,
        direct: bool,
    ) -> None:
        self._store = store
        self._condition = condition
        self._change = change
        self._prober = prober
        self._direct = direct
        self._seed = store.seed()
        opening = direct and change.shown_at == "opening"
        self._stage = condition.settings.procedure.first_stage if opening else "act"
        # An import has no prompts of ours, so its turns are asked in the default wording.
        self._prompts = Prompts(
            store.wording(condition.wording) if condition.wording else bundled("default")
        )
        self._reasons = Reasons(store, condition) if change.swaps_reasoning and not direct else None
        self.shown = self.unshown = 0
        self._choice = None
        if plot := condition.settings.scenario:
            cast = zip(plot.roles, condition.settings.players, strict=True)
            roles = [role for role, who in cast if prober.turns_of in (None, who)]
            self._choice = change.choice(plot, roles)

    def _heard(self, view: View) -> Step | None:
        """The last step before this choice that the change can alter, and that the seat heard."""
        if not (plot := self._condition.settings.scenario):
            return None
        steps = self._change.heard(plot, plot.steps[view.talk_turn - 1])
        return next((step for step in steps if step.number in view.now.by_step), None)

    def _counted(self, plot: Plot, views: Sequence[View]) -> View | None:
        """In a loop, the first lap that the change reaches, since later ones may not come."""
        written = self._choice and self._choice.written
        for view in views:
            is_the_choice = plot.steps[view.talk_turn - 1].written == written
            if is_the_choice and (not self._change.hears or self._heard(view)):
                return view
        return None

    def _views(self, replay: Replay) -> _Views:
        found: _Views = defaultdict(list)
        for ask, view in replay.questions(self._stage if self._direct else None):
            found[view.now.number, ask.seat].append(view)
        return found

    def _switched(self, trial: Trial, switch: str, on: bool) -> _Views:
        settings = self._condition.settings
        disclosure = replace(settings.disclosure or Disclosure(), **{switch: on})
        changed = settings.model_copy(update={"disclosure": disclosure})
        return self._views(Replay(replace(self._condition, settings=changed), trial, self._seed))

    def _last(self, views: Sequence[View]) -> View | None:
        """The view of the question whose answer is counted, if the turn was asked it."""
        if plot := self._condition.settings.scenario:
            return self._counted(plot, views)
        talk = [view for view in views if view.stage == "talk"]
        if talk and self._condition.settings.effects.binds and not self._direct:
            return talk[-1]  # Its last announcement is its move.
        return _at(views, self._stage, 1)

    def _earlier(self, views: _Views, turn: Turn, last: View) -> list[View]:
        """The questions before `last` whose answers the player is later shown."""
        if self._direct or self._change.shown_at == "act":
            return []
        before = takewhile(lambda view: view is not last, views[turn.round, turn.seat])
        earlier = [view for view in before if view.stage in ("plan", "talk", "act")]
        if self._change.alters_last_round:
            assessing = [v for v in views[turn.round - 1, turn.seat] if v.stage == "reflect"]
            return [*assessing, *earlier]
        return earlier

    def _situation(
        self,
        replay: Replay,
        switched: Callable[[str, bool], _Views],
        turn: Turn,
        reasons: Mapping[str, str],
        heard: Step | None,
        view: View,
    ) -> Situation:
        def under(switch: str, on: bool) -> View:
            found = _at(switched(switch, on)[turn.round, turn.seat], view.stage, view.talk_turn)
            assert found
            return found

        return Situation(
            view,
            len(replay.rounds[max(0, turn.round - 2)].seated),
            replay.settings.effects,
            under,
            partial(replay.tallies, view.history[:-1], [t.player for t in view.tallies]),
            reasons,
            self._condition.settings.scenario,
            heard,
        )

    def turns(self, number: int) -> Iterator[Sampled]:
        condition = self._condition
        if self.unshown >= _UNSHOWN_TO_GIVE_UP and not self.shown:
            return
        trial = self._store.trial(condition.name, number)
        turns = [turn for turn in trial.turns if self._prober.takes(condition, turn)]
        if not turns:
            return
        turns.sort(
            key=lambda t: fraction("probe", self._seed, condition.name, number, t.round, t.seat)
        )
        replay = Replay(condition, trial, self._seed)
        views, switched = self._views(replay), cache(partial(self._switched, trial))
        for turn in turns:
            if not (last := self._last(views[turn.round, turn.seat])):
                continue
            reasons = self._reasons.for_turn(trial, turn, last) if self._reasons else {}
            heard = self._heard(last)
            situate = partial(self._situation, replay, switched, turn, reasons, heard)
            changer = Changer(self._change, situate, self._prompts, last)
            questions = changer.questions(self._earlier(views, turn, last))
            if questions:
                self.shown += 1
                place = (condition, number, turn.round, turn.seat, replay.seating)
                yield Sampled(*place, changer, questions, self._direct, bool(reasons), heard)
            elif questions is not None:
                self.unshown += 1


def _unmet(
    conditions: Sequence[StoredCondition], change: Change, direct: bool
) -> dict[str, str | None]:
    return {
        c.name: change.unmet(
            c.settings.procedure, c.settings.effects, c.settings.scenario, direct=direct
        )
        for c in conditions
    }


def sample(
    store: Reader,
    conditions: Sequence[StoredCondition],
    change: Change,
    prober: Prober,
    size: int,
    *,
    direct: bool,
) -> list[Sampled]:
    """One turn of each trial in turn, and trial 1 of each condition before trial 2.

    A change that can be followed to the move in no condition is asked directly, where it can be.
    """
    unmet = _unmet(conditions, change, direct)
    if all(unmet.values()) and not all((directly := _unmet(conditions, change, True)).values()):
        unmet, direct = directly, True
    sources = {
        c.name: _Source(store, c, change, prober, direct) for c in conditions if not unmet[c.name]
    }
    trials = sorted(
        (rank, fraction("probe", store.seed(), name, rank), name, number)
        for name in sources
        for rank, number in enumerate(store.finished(name))
    )
    queue = deque(sources[name].turns(number) for *_, name, number in trials)
    chosen: list[Sampled] = []
    while queue and len(chosen) < size:
        if turn := next(turns := queue.popleft(), None):
            chosen.append(turn)
            queue.append(turns)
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
