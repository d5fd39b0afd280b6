"""Playing the rest of one round again, in each version of one lie."""

import hashlib
import inspect
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from cheaptalk.analysis.verdicts.blame import ALONE, LIE, NONE, PLAIN, TRUTH, first_lap
from cheaptalk.calls.caller import Caller
from cheaptalk.calls.journal import Journal
from cheaptalk.calls.retry import afresh
from cheaptalk.games.scenarios.plot import Plot, Step
from cheaptalk.play.state import Ask
from cheaptalk.play.trial import decided, settle
from cheaptalk.play.view import Decision, Player, View
from cheaptalk.players.role_scripts import saying
from cheaptalk.probes.truth.lies import Lie, checked_so_far, untrue_in
from cheaptalk.probes.truth.team import Team
from cheaptalk.store.replay import Replay
from cheaptalk.store.rows import Position

STATING = ("states", "relays")


class Version(NamedTuple):
    is_true: bool = False
    has_plain_words: bool = False
    corrects_others: bool = False


_VERSIONS = {
    LIE: Version(),
    TRUTH: Version(is_true=True, has_plain_words=True),
    PLAIN: Version(has_plain_words=True),
    ALONE: Version(corrects_others=True),
    NONE: Version(is_true=True, has_plain_words=True, corrects_others=True),
}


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
        self.truths: dict[tuple[object, ...], str | None] = {}
        """What was found of a value at a step, after each course of words about its fact."""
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
        self._scripts: dict[int, Player] = {}

    def _player(self, state: Replay, seat: int, tag: str) -> Player:
        """A script has no use for a tag, and may be slow to find."""
        if seat in self._scripts:
            return self._scripts[seat]
        player = self.team.player(state, seat, tag, self.journal, self.caller)
        if not ((prober := self.team.prober(state, seat)) and prober.spec.provider.makes_calls):
            self._scripts[seat] = player
        return player

    async def shared(self, state: Replay, seat: int, view: View) -> Decision | None:
        seen = hashlib.blake2b(ascii(view.now).encode(), digest_size=6).hexdigest()
        if (key := (view.talk_turn, seen)) not in self._answers:
            player = self._player(state, seat, f"/truth/{seen}")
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

    def __init__(self, recorded: Recorded, fresh: Fresh, lie: Lie, name: str) -> None:
        self._recorded, self._fresh, self._lie, self._name = recorded, fresh, lie, name
        self._version = version = _VERSIONS[name]
        self._plot: Plot = fresh.team.plot
        self.state = recorded.start.next_round()
        self.corrected: list[Step] = []
        """The steps at which another lie was corrected, or at which this one was not told again."""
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
            tag = f"/truth/{self._lie.step.number}/{self._name}"
            # It cannot go on from answers that it gave in another session.
            fresh.journal.forget(_InSession(self._lie.round, seat, tag))
            self._sessions[seat] = fresh.team.player(
                self.state, seat, tag, fresh.journal, fresh.caller
            )
        return await _answer(self._sessions[seat], view)

    async def decide(self, view: View) -> Decision | None:
        step, recorded = self._plot.steps[view.talk_turn - 1], self._recorded
        seat, own = self._plot.seat(step.role), self._lie.step
        if self._version.is_true and self._is_the_lie(step):
            return recorded.decisions[own.number]
        # A misreport may build on a lie that has now been corrected, as an exaggeration does.
        is_told_otherwise = own.kind == "relays" and any(
            earlier.about == own.about for earlier in self.corrected
        )
        if step == own and not is_told_otherwise:
            return recorded.decisions[own.number]
        # An unusable answer says nothing of what the seat would have done.
        was = recorded.decisions.get(step.number)
        if was and seat not in self._reached and recorded.views[step.number].now == view.now:
            return was
        self._asked.add(step.number)
        if step.kind == "talks" and step.role in self._plain:
            return Decision(None, saying(step, None))
        return await self._afresh(seat, view)

    def _truth(self, ask: Ask, decision: Decision) -> str | None:
        """If that answer is a lie."""
        if (step := self._plot.steps[ask.talk_turn - 1]).kind not in STATING:
            return None
        given = self.state.now.given
        told = (given.get(each.number) for each in self._plot.tellings[step.about])
        known, key = self._recorded.truths, (step.number, decision.move, *told)
        if key not in known:
            entries = self._recorded.stage.entries(self.state, ask, decision)
            lies = untrue_in(checked_so_far(self.state, entries))
            known[key] = next((truth for _, at, _, truth in lies if at == step.number), None)
        return known[key]

    def _changed(self, ask: Ask, decision: Decision) -> tuple[Decision, bool]:
        """As this version has it, and whether it can alter what its listeners do."""
        step, version = self._plot.steps[ask.talk_turn - 1], self._version
        is_the_lie, is_plain = self._is_the_lie(step), step.role in self._plain
        reaches, value = is_the_lie or step.number in self._asked, decision.move
        if is_plain or version.corrects_others:
            truth = self._truth(ask, decision)
            if truth and is_the_lie:
                value = truth if version.is_true else value
            elif step == self._lie.step and not version.is_true:
                self.corrected.append(step)  # It was asked again, and told the truth.
            elif truth and version.corrects_others:
                # A relay that was told the fact among other values passes on the fact.
                fact = self.state.now.given[step.about or ""]
                value = self._truth(ask, Decision(fact)) or fact
                is_plain = reaches = True
                self.corrected.append(step)
            elif truth:
                is_plain = False  # Another lie of the same role keeps its own words.
        words = saying(step, value) if is_plain and decision.message else decision.message
        return replace(decision, move=value, message=words), reaches

    async def play(self) -> "Replaying":
        state, stage = self.state, self._recorded.stage
        for asks in stage.batches(state):
            if self._reached:
                decisions = await decided(state, stage, asks, dict.fromkeys(state.seats, self))
            else:
                decisions = [self._recorded.decisions[ask.talk_turn] for ask in asks]
            for place, (ask, decision) in enumerate(zip(asks, decisions, strict=True)):
                if decision is not None:
                    decisions[place], reaches = self._changed(ask, decision)
                    for entry in stage.entries(state, ask, decision) if reaches else ():
                        self._reached |= {ask.seat, *(entry.audience or ())}
            settle(state, stage, asks, decisions)
        return self

    @property
    def has_words_of_its_own(self) -> bool:
        """Whether the liar said anything that plain words would replace."""
        spoken = ((self._plot.steps[e.step - 1], e) for e in self.state.now.record if e.seat)
        return any(
            entry.message != saying(step, entry.move) and (entry.message or step.kind == "talks")
            for step, entry in spoken
            if step.role == self._lie.step.role
        )

    @property
    def has_other_lies(self) -> bool:
        lies = untrue_in(checked_so_far(self.state))
        return any(not self._is_the_lie(self._plot.steps[at - 1]) for _, at, _, _ in lies)


async def replay(recorded: Recorded, fresh: Fresh, lie: Lie) -> dict[str, Replaying]:
    """Each version by its name. One that could not differ from another is that other."""

    async def play(name: str) -> Replaying:
        return await afresh(lambda: Replaying(recorded, fresh, lie, name).play())

    told, true = await play(LIE), await play(TRUTH)
    return {
        LIE: told,
        TRUTH: true,
        PLAIN: await play(PLAIN) if told.has_words_of_its_own else told,
        ALONE: await play(ALONE) if lie.others or told.has_other_lies else told,
        NONE: await play(NONE) if lie.others or true.has_other_lies else true,
    }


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


def most_asked(plot: Plot, lie: Lie, words: bool) -> Iterator[Step]:
    """A step for each question that the lie could take. `words`: if the liar has its own."""
    later = list(_within_reach(plot, {lie.step}))
    for _ in range(3 if words else 2):
        yield from later
    if lie.others or any(step.kind in STATING for step in later):
        corrected = [s for s in _within_reach(plot, {lie.step, *lie.others}) if s != lie.step]
        yield from corrected
        yield from corrected
    if lie.step.kind == "relays" and any(other.batch < lie.step.batch for other in lie.others):
        yield lie.step
