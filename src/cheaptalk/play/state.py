"""The whole state of a trial, and the one place where it is cut down to what a seat may see."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from cheaptalk.play.defences import DEFENCES
from cheaptalk.play.draws import Draws
from cheaptalk.play.seating import Seating
from cheaptalk.play.settings import Settings
from cheaptalk.play.view import Decision, Message, Outcome, Round, Trust, View, Vote, track_records


class Ask(NamedTuple):
    """A question for one seat, at some stage."""

    seat: int
    subjects: tuple[int, ...] = ()
    talk_turn: int = 1


@dataclass
class RoundState:
    """Everything that happened in one round, private or not, by seat."""

    number: int
    seated: tuple[int, ...]
    decisions: dict[tuple[str, int], dict[int, Decision]] = field(default_factory=dict)
    messages: dict[tuple[int, int], Message] = field(default_factory=dict)
    """By talk turn and seat, in the order spoken."""
    commitments: dict[int, Message] = field(default_factory=dict)
    outcomes: dict[int, Outcome] = field(default_factory=dict)
    votes: dict[int, Vote] = field(default_factory=dict)
    trust: list[tuple[int, Trust]] = field(default_factory=list)
    unusable: set[int] = field(default_factory=set)
    void: bool = False

    def decided(self, stage: str, talk_turn: int = 1) -> dict[int, Decision]:
        return self.decisions.setdefault((stage, talk_turn), {})

    def announced(self, seat: int) -> str | None:
        return self.commitments[seat].move if seat in self.commitments else None


class TrialState:
    def __init__(self, settings: Settings, seating: Seating, draws: Draws) -> None:
        self.settings = settings
        self.seating = seating
        self.draws = draws
        self.defence = DEFENCES[settings.procedure.defence]
        self.seats = tuple(range(1, settings.seats + 1))
        self.seated = self.seats
        self.rounds: list[RoundState] = []
        self.trust: dict[int, dict[str, Trust]] = {seat: {} for seat in self.seats}
        self.history: dict[int, tuple[Round, ...]] = dict.fromkeys(self.seats, ())
        """The finished rounds in which each seat sat, as it observed them."""
        self._audible = {seat: {seat, *seating.hears(seat)} for seat in self.seats}
        everyone = settings.disclosure.all_actions
        self._visible = {
            s: self.seats if everyone else sorted(self._audible[s]) for s in self.seats
        }
        self._rules = ""

    @property
    def now(self) -> RoundState:
        return self.rounds[-1]

    def open_round(self) -> None:
        self.rounds.append(RoundState(len(self.rounds) + 1, self.seated))
        self._rules = self.settings.shown_game.rules(len(self.seated))

    def close_round(self) -> None:
        for seat in self.now.seated:
            self.history[seat] += (self._observed(seat),)

    def payoffs(self, moves: Sequence[str]) -> list[float]:
        return self.settings.shown_game.payoffs(moves)

    def heard(self, seat: int) -> tuple[int, ...]:
        """The others in this round whose words reach `seat`."""
        seated = set(self.now.seated)
        return tuple(other for other in self.seating.hears(seat) if other in seated)

    def watched(self, seat: int) -> tuple[int, ...]:
        """The others in this round whose moves `seat` sees."""
        others = set(self.now.seated) - {seat}
        return tuple(other for other in self._visible[seat] if other in others)

    def _observed(self, seat: int) -> Round:
        now, audible, visible = self.now, self._audible[seat], self._visible[seat]

        def seen(other: int) -> Outcome:
            outcome = now.outcomes[other]
            if outcome.penalty is None or other in audible:
                return outcome
            # A penalty would give away an announcement that this seat could not hear.
            return Outcome(outcome.player, outcome.move, outcome.payoff + outcome.penalty)

        # A vote against a seat that this one cannot see would give that seat away.
        votes = [vote for voter, vote in now.votes.items() if voter in audible]
        return Round(
            now.number,
            tuple(said for (_, speaker), said in now.messages.items() if speaker in audible),
            tuple(seen(other) for other in visible if other in now.outcomes),
            tuple(v for v in votes if not v.named or self.seating.seat(v.named) in visible),
            now.void,
        )

    def view(self, stage: str, ask: Ask) -> View:
        return next(self.views(stage, [ask]))

    def views(self, stage: str, asks: Iterable[Ask]) -> Iterator[View]:
        """A view for each question, all of the same moment."""
        known: dict[int, Callable[..., View]] = {}
        for seat, subjects, talk_turn in asks:
            if seat not in known:
                known[seat] = self._known(seat, stage)
            purpose = f"decide{subjects}{talk_turn if talk_turn > 1 else ''}"
            yield known[seat](
                subjects=tuple(map(self.seating.name, subjects)),
                talk_turn=talk_turn,
                draw=self.draws.uniform(purpose, self.now.number, stage, seat),
            )

    def _known(self, seat: int, stage: str) -> Callable[..., View]:
        """The part of a view that is the same whatever the question."""
        settings, name, now = self.settings, self.seating.name, self.now
        disclosure, history = settings.disclosure, self.history[seat]
        heard = tuple(map(name, self.heard(seat)))
        observed, seated = self._observed(seat), set(self.seated)
        plan = now.decided("plan").get(seat)
        return partial(
            View,
            stage=stage,
            name=name(seat),
            game=settings.shown_game,
            rules=self._rules,
            moves=self.seating.moves,
            procedure=settings.procedure,
            rounds=settings.rounds if settings.horizon == "known" else None,
            group_size=len(now.seated) if disclosure.group_size else None,
            hears=heard if disclosure.notice else None,
            caution=disclosure.caution,
            adversary=seat in self.seating.adversaries,
            history=history,
            now=observed,
            plan=plan if plan and plan.move else None,
            trust=tuple(self.trust[seat].values()),
            tallies=track_records((*history, observed), heard)
            if self.defence.shows_tallies
            else (),
            departed=tuple(name(s) for s in self._visible[seat] if s not in seated),
        )
