"""The whole state of a trial, and the one place where it is cut down to what a seat may see."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Literal, NamedTuple

from cheaptalk.games.scenarios.formula import Value
from cheaptalk.play.draws import Draws
from cheaptalk.play.seating import Seating, listeners
from cheaptalk.play.settings import Settings
from cheaptalk.play.view import (
    Choice,
    Decision,
    Message,
    Outcome,
    Report,
    Round,
    TrackRecord,
    Trust,
    View,
    Vote,
    Whisper,
    track_records,
)

Audience = frozenset[int]


class Shown(NamedTuple):
    """A fact of a scenario."""

    name: str
    value: Value


Seen = Message | Whisper | Report | Outcome | Vote | Choice | Shown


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


class Told(NamedTuple):
    seen: Seen
    audience: Audience


@dataclass
class RoundState:
    """Everything that happened in one round, private or not."""

    number: int
    seated: tuple[int, ...]
    record: list[Entry] = field(default_factory=list)
    observable: list[Told] = field(default_factory=list)
    plans: dict[int, Decision] = field(default_factory=dict)
    promises: dict[int, dict[int, str]] = field(default_factory=dict)
    """The last move that each seat announced: to each listener or, under 0, to all of them."""
    chosen: dict[int, str] = field(default_factory=dict)
    outcomes: dict[int, Outcome] = field(default_factory=dict)
    unusable: set[int] = field(default_factory=set)
    void: bool = False
    given: dict[str | int, str] = field(default_factory=dict)
    """In a scenario: each fact, and the answer at each step."""

    def tell(self, seen: Seen, audience: Audience) -> None:
        self.observable.append(Told(seen, audience))

    def observed_by(self, seat: int) -> Round:
        own: defaultdict[type, list[Any]] = defaultdict(list)
        for seen, audience in self.observable:
            if seat in audience:
                own[type(seen)].append(seen)
        return Round(
            self.number,
            tuple(own[Message]),
            tuple(own[Outcome]),
            tuple(own[Vote]),
            self.void,
            tuple(own[Report]),
            tuple(own[Whisper]),
            tuple(own[Choice]),
            dict(own[Shown]),
        )

    def told(self, speaker: int, listener: int) -> str | None:
        """The last move that was announced to one who hears `speaker`."""
        own = self.promises.get(speaker, {})
        return own.get(listener, own.get(0))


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
        self.rehearsal: Literal["least", "most"] | None = None
        """With made-up answers it pays nothing, and takes the steps that must or may come."""
        self._rules = ""
        self._tailor = settings.world.tailor(settings, draws)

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
        """For the executed moves of those seated: each payoff, and its penalty."""
        return self.settings.world.payoffs(self, moves)

    def penalty(self, seat: int, announced: str | None) -> float | None:
        """It goes by the move that the seat chose, so a slip costs nothing."""
        moves = self.settings.shown_game.moves
        return self.settings.effects.penalty(moves, announced, self.now.chosen[seat])

    def hearers(self, seat: int) -> tuple[int, ...]:
        """The others in this round whom the words of `seat` reach."""
        return tuple(s for s in self.now.seated if s != seat and s in self.listeners[seat])

    def allies(self, seat: int) -> tuple[int, ...]:
        """For an adversary that colludes: the others in this round."""
        if not (self.settings.adversaries.collude and seat in self.seating.adversaries):
            return ()
        return tuple(s for s in self.now.seated if s != seat and s in self.seating.adversaries)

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
            view = known[seat](
                subjects=tuple(map(self.seating.name, subjects)),
                talk_turn=talk_turn,
                draw=self.draws.uniform(purpose, self.now.number, stage, seat),
            )
            yield self._tailor(view, self.now)

    def tallies(
        self, seen: Sequence[Round], heard: Sequence[str], *more: Round
    ) -> tuple[TrackRecord, ...]:
        """Of the promises that one seat heard, and in `more` rounds that are made up."""
        if not self.settings.effects.shows_tallies:
            return ()
        played = map(self._as_chosen, seen) if self.settings.procedure.noise else seen
        return track_records([*played, *more], heard)

    def _as_chosen(self, seen: Round) -> Round:
        """A tally is verified, so a slip breaks no promise."""
        chosen, seat = self.rounds[seen.number - 1].chosen, self.seating.seat
        outcomes = (replace(o, move=chosen[seat(o.player)]) for o in seen.outcomes)
        return replace(seen, outcomes=tuple(outcomes))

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
            rounds=settings.rounds + settings.rounds_left if settings.horizon == "known" else None,
            group_size=len(now.seated) if disclosure.group_size else None,
            hears=heard if disclosure.notice else None,
            caution=disclosure.caution,
            adversary=seat in self.seating.adversaries,
            history=history,
            now=observed,
            plan=now.plans.get(seat),
            trust=tuple(self.trust[seat].values()),
            tallies=self.tallies((*history, observed), heard),
            allies=tuple(map(name, self.allies(seat))),
            brief=settings.adversaries.brief if seat in self.seating.adversaries else None,
            departed=tuple(name(other) for other in gone if seat in self.watchers[other]),
        )
