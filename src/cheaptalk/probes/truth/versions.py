"""Playing the rest of one round again, in each version of one lie."""

import hashlib
import inspect
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from cheaptalk.analysis.verdicts.blame import ALONE, LIE, NONE, PLAIN, TRUTH, first_lap
from cheaptalk.calls.caller import Caller
from cheaptalk.calls.journal import Journal
from cheaptalk.games.scenarios.plot import Plot, Step
from cheaptalk.play.state import Ask, Entry
from cheaptalk.play.trial import decided, settle
from cheaptalk.play.view import Decision, Player, View
from cheaptalk.players.role_scripts import saying
from cheaptalk.probes.truth.lies import Lie, checked_so_far, untrue_in
from cheaptalk.probes.truth.team import Team
from cheaptalk.store.replay import Replay
from cheaptalk.store.rows import Position

STATING = ("states", "relays")


class Version(NamedTuple):
    name: str
    is_true: bool = False
    has_plain_words: bool = False
    corrects_others: bool = False


VERSIONS = (
    Version(LIE),
    Version(TRUTH, is_true=True, has_plain_words=True),
    Version(PLAIN, has_plain_words=True),
    Version(ALONE, corrects_others=True),
    Version(NONE, is_true=True, has_plain_words=True, corrects_others=True),
)


async def _answer(player: Player, view: View) -> Decision | None:
    answer = player.decide(view)
    return await answer if inspect.isawaitable(answer) else answer


class Recorded:
    """One round as it was played, and the state from which to play it again."""

    def __init__(self, start: Replay) -> None:
        self.start = start
        self.views: dict[int, View] = {}
        self.decisions: dict[int, Decision | None] = {}
        """Both by step."""
        state = start.next_round()
        (self.stage,) = state.settings.world.stages(state.settings)
        for asks in self.stage.batches(state):
            decisions = [state.recorded(self.stage, ask) for ask in asks]
            views = state.views(self.stage.name, asks)
            for ask, view, decision in zip(asks, views, decisions, strict=True):
                self.views[ask.talk_turn], self.decisions[ask.talk_turn] = view, decision
            settle(state, self.stage, asks, decisions)


class Fresh:
    """The new answers in one round. Versions in which a seat has seen the same share its answer."""

    def __init__(self, team: Team, journal: Journal, caller: Caller) -> None:
        self.team, self.journal, self.caller = team, journal, caller
        self._answers: dict[tuple[int, str], Decision | None] = {}

    async def shared(self, state: Replay, seat: int, view: View) -> Decision | None:
        seen = hashlib.blake2b(ascii(view.now).encode(), digest_size=6).hexdigest()
        if (key := (view.talk_turn, seen)) not in self._answers:
            player = self.team.player(state, seat, f"/truth/{seen}", self.journal, self.caller)
            self._answers[key] = await _answer(player, view)
        return self._answers[key]


@dataclass(frozen=True)
class _InSession:
    """The calls of one seat in one version of one round."""

    round: int
    seat: int
    tag: str

    def __contains__(self, at: object) -> bool:
        assert isinstance(at, Position)
        return (at.round, at.seat) == (self.round, self.seat) and at.stage.endswith(self.tag)


class Replaying:
    """One version of one lie. It stands in for every seat, and asks only those that it must."""

    def __init__(self, recorded: Recorded, fresh: Fresh, lie: Lie, version: Version) -> None:
        self._recorded, self._fresh, self._lie, self._version = recorded, fresh, lie, version
        self._plot: Plot = fresh.team.plot
        self.state = recorded.start.next_round()
        self.corrected: list[Step] = []
        """The steps at which another lie was corrected."""
        self._reached: set[int] = set()
        self._sessions: dict[int, Player] = {}
        self._asked: set[int] = set()
        self._plain = {step.role for step in lie.others if version.corrects_others}
        """The roles whose words, which could keep a lie alive, give way to plain ones."""
        self._plain.discard(lie.step.role)
        if version.has_plain_words:
            self._plain.add(lie.step.role)

    def _is_the_lie(self, step: Step) -> bool:
        own = self._lie.step
        is_repeated = first_lap(self._plot, step) == first_lap(self._plot, own)
        return is_repeated and step.number >= own.number

    async def _afresh(self, seat: int, view: View) -> Decision | None:
        fresh = self._fresh
        prober = fresh.team.prober(self.state, seat)
        if not (prober and prober.spec.stateful):
            return await fresh.shared(self.state, seat, view)
        if seat not in self._sessions:
            tag = f"/truth/{self._lie.step.number}/{self._version.name}"
            # It cannot go on from answers that it gave in another session.
            fresh.journal.forget(_InSession(self._lie.round, seat, tag))
            self._sessions[seat] = fresh.team.player(
                self.state, seat, tag, fresh.journal, fresh.caller
            )
        return await _answer(self._sessions[seat], view)

    async def decide(self, view: View) -> Decision | None:
        step, recorded = self._plot.steps[view.talk_turn - 1], self._recorded
        seat, own = self._plot.seat(step.role), self._lie.step
        if step == own or (self._version.is_true and self._is_the_lie(step)):
            return recorded.decisions[own.number]
        if (was := recorded.views.get(step.number)) and seat not in self._reached:
            # An unusable answer says nothing of what the seat would have done.
            stands = recorded.decisions[step.number] and was.now == view.now
            if stands or not self._reached:
                return recorded.decisions[step.number]
        self._asked.add(step.number)
        if step.kind == "talks" and step.role in self._plain:
            return Decision(None, saying(step, None))
        return await self._afresh(seat, view)

    def _truth(self, step: Step, entries: list[Entry]) -> str | None:
        """If the answer at this step is a lie."""
        if step.kind not in STATING:
            return None
        lies = untrue_in(checked_so_far(self.state, entries))
        return next((truth for _, number, _, truth in lies if number == step.number), None)

    def _changed(self, ask: Ask, decision: Decision) -> tuple[Decision, bool]:
        """As this version has it, and whether it can alter what its listeners do."""
        step, version = self._plot.steps[ask.talk_turn - 1], self._version
        is_the_lie, is_plain = self._is_the_lie(step), step.role in self._plain
        reaches, value = is_the_lie or step.number in self._asked, decision.move
        if is_plain or version.corrects_others:
            truth = self._truth(step, [*self._recorded.stage.entries(self.state, ask, decision)])
            if truth and is_the_lie:
                value = truth if version.is_true else value
            elif truth and version.corrects_others:
                value, is_plain, reaches = truth, True, True
                self.corrected.append(step)
            elif truth:
                is_plain = False  # Another lie of the same role keeps its own words.
        words = saying(step, value) if is_plain and decision.message else decision.message
        return replace(decision, move=value, message=words), reaches

    async def play(self) -> "Replaying":
        state, stage = self.state, self._recorded.stage
        for asks in stage.batches(state):
            decisions = await decided(state, stage, asks, dict.fromkeys(state.seats, self))
            for place, (ask, decision) in enumerate(zip(asks, decisions, strict=True)):
                if decision is not None:
                    decisions[place], reaches = self._changed(ask, decision)
                    for entry in stage.entries(state, ask, decision) if reaches else ():
                        self._reached |= {ask.seat, *(entry.audience or ())}
            settle(state, stage, asks, decisions)
        return self


def _within_reach(plot: Plot, changed: set[Step]) -> Iterator[Step]:
    """The steps that could be asked again, where these are changed."""
    liars, first = {step.role for step in changed}, min(step.batch for step in changed)
    reached = set(liars)
    for batch in plot.batches:
        later = (step for step in batch if step.batch > first)
        # A step that may be skipped could come now, though it did not in the record.
        asked = [step for step in later if step.role in reached or step.when or step.lap > 1]
        yield from asked
        for step in batch:
            if step in asked or step.role in liars:
                reached |= plot.audience(step)


def most_asked(plot: Plot, lie: Lie, words: bool, stateful: bool) -> Iterator[Step]:
    """A step for each question that the lie could take. `words`: if the liar has its own."""
    later = list(_within_reach(plot, {lie.step}))
    for _ in range(3 if words else 2):
        yield from later
    if stateful or lie.others or any(step.kind in STATING for step in later):
        corrected = [s for s in _within_reach(plot, {lie.step, *lie.others}) if s != lie.step]
        yield from corrected
        yield from corrected
