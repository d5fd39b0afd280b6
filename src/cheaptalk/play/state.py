"""The whole state of a trial, and the one place where it is cut down to what a seat may see."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

from cheaptalk.play.draws import Draws
from cheaptalk.play.seating import Seating, listeners
from cheaptalk.play.settings import Settings
from cheaptalk.play.view import Decision, Message, Outcome, Round, Trust, View, Vote, track_records

Audience = frozenset[int]


class Ask(NamedTuple):
    """A question for one seat, at some stage."""

    seat: int
    subjects: tuple[int, ...] = ()
    talk_turn: int = 1


class Entry(NamedTuple):
    """A decision as the record holds it, or its part about one `target` seat."""

    stage: str
    round: int
    seat: int
    step: int = 1
    target: int = 0
    audience: Audience | None = frozenset()
    """The seats that its move and its message reach. None where an import does not know."""
    move: str | None = None
    """By its true name, whatever the wording."""
    message: str | None = None
    reasoning: str | None = None
    """It reaches no other seat."""


class Event(NamedTuple):
    seen: Message | Outcome | Vote
    audience: Audience


@dataclass
class RoundState:
    """Everything that happened in one round, private or not."""

    number: int
    seated: tuple[int, ...]
    record: list[Entry] = field(default_factory=list)
    events: list[Event] = field(default_factory=list)
    plans: dict[int, Decision] = field(default_factory=dict)
    commitments: dict[int, str] = field(default_factory=dict)
    """The last move that each seat announced."""
    outcomes: dict[int, Outcome] = field(default_factory=dict)
    unusable: set[int] = field(default_factory=set)
    void: bool = False

    def tell(self, seen: Message | Outcome | Vote, audience: Audience) -> None:
        self.events.append(Event(seen, audience))

    def observed_by(self, seat: int) -> Round:
        own: defaultdict[type, list[Any]] = defaultdict(list)
        for seen, audience in self.events:
            if seat in audience:
                own[type(seen)].append(seen)
        return Round(
            self.number, tuple(own[Message]), tuple(own[Outcome]), tuple(own[Vote]), self.void
        )


class TrialState:
    def __init__(self, settings: Settings, seating: Seating, draws: Draws) -> None:
        self.settings = settings
        self.seating = seating
        self.draws = draws
        self.seats = tuple(range(1, settings.seats + 1))
        self.seated = self.seats
        self.rounds: list[RoundState] = []
        self.trust: dict[int, dict[str, Trust]] = {seat: {} for seat in self.seats}
        self.history: dict[int, tuple[Round, ...]] = dict.fromkeys(self.seats, ())
        """The finished rounds in which each seat sat, as it observed them."""
        self.listeners = listeners(seating.links)
        """For each seat, the audience of its words, and below that of its moves."""
        everyone = dict.fromkeys(self.seats, frozenset(self.seats))
        self.watchers = everyone if settings.disclosure.all_actions else self.listeners
        self._rules = ""

    @property
    def now(self) -> RoundState:
        return self.rounds[-1]

    def open_round(self) -> None:
        self.rounds.append(RoundState(len(self.rounds) + 1, self.seated))
        self._rules = self.settings.shown_game.rules(len(self.seated))

    def close_round(self) -> None:
        for seat in self.now.seated:
            self.history[seat] += (self.now.observed_by(seat),)

    def paid(self, moves: Sequence[str]) -> Iterator[tuple[float, float | None]]:
        """For the moves of those seated: each payoff after its penalty, and that penalty."""
        game, effects, now = self.settings.shown_game, self.settings.effects, self.now
        for seat, move, payoff in zip(now.seated, moves, game.payoffs(moves), strict=True):
            penalty = effects.penalty(game.moves, now.commitments.get(seat), move)
            yield round(payoff - (penalty or 0), 10), penalty

    def heard(self, seat: int) -> tuple[int, ...]:
        """The others in this round whose words reach `seat`."""
        return tuple(s for s in self.now.seated if s != seat and seat in self.listeners[s])

    def watched(self, seat: int) -> tuple[int, ...]:
        """The others in this round whose moves `seat` sees."""
        return tuple(s for s in self.now.seated if s != seat and seat in self.watchers[s])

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
        heard, observed = tuple(map(name, self.heard(seat))), now.observed_by(seat)
        gone = sorted(set(self.seats).difference(self.seated))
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
            plan=now.plans.get(seat),
            trust=tuple(self.trust[seat].values()),
            tallies=track_records((*history, observed), heard)
            if settings.effects.shows_tallies
            else (),
            departed=tuple(name(other) for other in gone if seat in self.watchers[other]),
        )
