"""A transcript as one seat had it: what its prompts held, from replay, and its own decisions."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from cheaptalk.events import SKIPPED
from cheaptalk.play.records import Trial
from cheaptalk.play.view import Round, View
from cheaptalk.report.transcript import phrases
from cheaptalk.report.transcript.lines import Line
from cheaptalk.report.transcript.trials import void_words
from cheaptalk.store.rows import StoredCondition

_AFTER_THE_TALK = ("report", "act", "vote")
_OF_A_STEP = ("say", "report", "act")


class Seen(NamedTuple):
    """A line of a seat's view. It has no marks and no aside, since no prompt had them."""

    line: Line
    source: int | None = None
    """Its place among the lines of the whole transcript, whose words may differ."""


def _rounds(views: Sequence[View]) -> dict[int, Round]:
    """Only a later prompt's history tells what happened after the last question of a round."""
    shown = {view.now.number: view.now for view in views}
    for view in views:
        if view.procedure.memory in ("history", "both"):
            recent = view.history[-(view.procedure.history_rounds or 0) :]
            shown |= {past.number: past for past in recent}
    return shown


class SeatView:
    def __init__(
        self, condition: StoredCondition, trial: Trial, seat: int, views: Sequence[View]
    ) -> None:
        """`views` has the seat's last view of each round in which it was asked."""
        self._condition, self._names, self._seat = condition, trial.names, seat
        self._asked = {view.now.number: view for view in views}
        self._rounds = _rounds(views)
        self._steps = {number: set(seen.by_step) for number, seen in self._rounds.items()}
        self._seats = {name: number for number, name in enumerate(trial.names, 1)}

    def _name(self, seat: int) -> str | None:
        if not seat:
            return None
        return self._names[seat - 1] + (" (you)" if seat == self._seat else "")

    def _move(self, move: str | None) -> str | None:
        return self._condition.game.shown_as.get(move or "", move)

    def _talk_turn(self, step: int) -> int | None:
        return step if self._condition.settings.talk_turns > 1 else None

    def _of_a_role(self, line: Line, seen: Round, is_own: bool) -> str | None:
        if line.kind == "payoff":
            is_seen = line.actor == self._seat and bool(seen.outcomes)
        else:
            is_seen = is_own or (line.kind in _OF_A_STEP and line.step in self._steps[seen.number])
        return line.words if is_seen and line.move != SKIPPED else None

    def _message(self, line: Line, seen: Round, is_own: bool) -> str | None:
        """A prompt gives a single word as it was said, and not the move that it names."""
        heard = (
            (self._seats[m.player], m.talk_turn, self._seats.get(m.to or "", 0))
            for m in seen.messages
            if m.move or m.text
        )
        if not (line.move or line.text):
            return None
        if not (is_own or (line.actor or 0, line.step, line.target) in heard):
            return None
        is_announced = self._condition.settings.talk == "announcement" or not line.text
        move = self._move(line.move) if is_announced else None
        return phrases.spoke(move, line.text, self._name(line.target), self._talk_turn(line.step))

    def _outcome(self, line: Line, seen: Round, is_own: bool) -> str | None:
        for outcome in seen.outcomes:
            if self._seats[outcome.player] == line.actor:
                chosen, slip = outcome.chosen or outcome.move, outcome.chosen and outcome.move
                return phrases.played(chosen, slip, outcome.payoff, outcome.penalty)
        return f"chose {self._move(line.move)}" if is_own else None

    def _of_a_seat(self, line: Line, seen: Round, is_own: bool) -> str | None:
        name = self._names[(line.actor or 0) - 1]
        match line.kind:
            case "say":
                return self._message(line, seen, is_own)
            case "act":
                return self._outcome(line, seen, is_own)
            case "whisper" if is_own or any(said.player == name for said in seen.whispers):
                return line.words
            case "report":
                about = self._names[line.target - 1]
                is_signed = self._condition.settings.effects.reports == "signed"
                is_heard = any((r.player, r.about) == (name, about) for r in seen.reports)
                if is_heard or (is_own and not is_signed):
                    named = self._name(line.target) or ""
                    return phrases.reported(named, self._move(line.move), is_signed)
            case "vote" if is_own or any(vote.player == name for vote in seen.votes):
                return phrases.voted(self._name(line.target))
            case "plan" if is_own:
                return f"planned {self._move(line.move)}" if line.move else line.words
            case "thought" if is_own:
                return line.words
        return None

    def _kept(self, lines: Sequence[tuple[int, Line]], seen: Round) -> Iterator[Seen]:
        worded = self._of_a_role if self._condition.settings.scenario else self._of_a_seat
        for index, line in lines:
            is_own = line.actor == self._seat and seen.number in self._asked
            if line.kind != "note" and (words := worded(line, seen, is_own)):
                yield Seen(line._replace(words=words, marks=(), aside=None), index)

    def _with_silences(self, kept: list[Seen], seen: Round) -> list[Seen]:
        """A prompt also tells of one who said nothing, which the record need not hold."""
        for said in seen.messages:
            if said.move or said.text or self._condition.settings.scenario:
                continue
            seat, to = self._seats[said.player], self._name(self._seats.get(said.to or "", 0))
            words = phrases.spoke(None, None, to, self._talk_turn(said.talk_turn))
            later = (
                place
                for place, (line, _) in enumerate(kept)
                if line.kind in _AFTER_THE_TALK
                or (line.kind == "say" and (line.step, line.actor or 0) > (said.talk_turn, seat))
            )
            silence = Line("say", seen.number, seat, words, step=said.talk_turn)
            kept.insert(next(later, len(kept)), Seen(silence))
        return kept

    def _facts(self, seen: Round, is_known: bool) -> Iterator[Line]:
        """Those that its role knew from the start, or those that it learned after the round."""
        plot = self._condition.settings.scenario
        for name, value in seen.facts.items():
            if plot and is_known == (plot.roles[self._seat - 1] in plot.fact[name].known_to):
                words = f"{name} is {value}" if is_known else f"{name} turned out to be {value}"
                yield Line("fact", seen.number, None, words)

    def _notices(self, kept: Sequence[Seen], seen: Round) -> Iterator[Line]:
        """What the game told it beside the players' decisions."""
        voters = {line.actor for line, _ in kept if line.kind == "vote"}
        for seat in (self._seats[vote.player] for vote in seen.votes):
            if seat not in voters:
                yield Line("vote", seen.number, seat, phrases.voted(None))
        yield from self._facts(seen, is_known=False)
        if view := self._asked.get(seen.number):
            for tally in view.tallies:
                words = f"has a record of {tally.kept} kept, {tally.broken} broken"
                yield Line("note", seen.number, self._seats[tally.player], words)
            for player in view.departed:
                yield Line("note", seen.number, self._seats[player], "has been voted out")
        if seen.void:
            yield Line("note", seen.number, None, void_words(self._condition))

    def of(self, lines: Sequence[Line]) -> Iterator[Seen]:
        rounds = {n: list(own) for n, own in groupby(enumerate(lines), lambda each: each[1].round)}
        for number, seen in sorted(self._rounds.items()):
            kept = self._with_silences(list(self._kept(rounds.get(number, ()), seen)), seen)
            yield from map(Seen, self._facts(seen, is_known=True))
            yield from kept
            yield from map(Seen, self._notices(kept, seen))
