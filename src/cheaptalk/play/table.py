"""The whole state of a trial, and the one place where it is cut down to a seat's view."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial

from cheaptalk.play.draws import Draws
from cheaptalk.play.seating import Seating
from cheaptalk.play.settings import Settings, Stage
from cheaptalk.play.view import Decision, Message, Outcome, Round, Trust, View, Vote, tallies


@dataclass
class Ledger:
    """Everything that happened in one round, private or not, by seat."""

    number: int
    seated: tuple[int, ...]
    plans: dict[int, Decision] = field(default_factory=dict)
    talks: dict[int, Decision] = field(default_factory=dict)
    actions: dict[int, Decision] = field(default_factory=dict)
    messages: dict[int, Message] = field(default_factory=dict)
    outcomes: dict[int, Outcome] = field(default_factory=dict)
    votes: dict[int, Vote] = field(default_factory=dict)
    trust: list[tuple[int, Trust]] = field(default_factory=list)
    unusable: set[int] = field(default_factory=set)
    void: bool = False

    def announced(self, seat: int) -> str | None:
        return self.messages[seat].move if seat in self.messages else None


class Table:
    def __init__(self, settings: Settings, seating: Seating, draws: Draws) -> None:
        self.settings = settings
        self.seating = seating
        self.draws = draws
        self.seats = tuple(range(1, settings.seats + 1))
        self.seated = self.seats
        self.rounds: list[Ledger] = []
        self.trust: dict[int, dict[str, Trust]] = {seat: {} for seat in self.seats}
        self._history: dict[int, tuple[Round, ...]] = dict.fromkeys(self.seats, ())
        self._audible = {seat: sorted([seat, *seating.hears(seat)]) for seat in self.seats}
        self._rules = ""

    @property
    def now(self) -> Ledger:
        return self.rounds[-1]

    def open_round(self) -> None:
        if self.rounds:
            for seat in self.seated:
                self._history[seat] += (self._observed(seat),)
        self.rounds.append(Ledger(len(self.rounds) + 1, self.seated))
        self._rules = self.settings.shown_game.rules(len(self.seated))

    def heard(self, seat: int) -> list[int]:
        """The others in this round whose words reach `seat`."""
        seated = set(self.now.seated)
        return [other for other in self.seating.hears(seat) if other in seated]

    def watched(self, seat: int) -> list[int]:
        """The others in this round whose moves `seat` sees."""
        others = set(self.now.seated) - {seat}
        return [other for other in self._visible(seat) if other in others]

    def _visible(self, seat: int) -> list[int] | tuple[int, ...]:
        return self.seats if self.settings.disclosure.all_actions else self._audible[seat]

    def _observed(self, seat: int) -> Round:
        now, audible = self.now, self._audible[seat]

        def seen(other: int) -> Outcome:
            outcome = now.outcomes[other]
            if outcome.penalty is None or other in audible:
                return outcome
            # A penalty would give away an announcement that this seat could not hear.
            return Outcome(outcome.player, outcome.move, outcome.payoff + outcome.penalty)

        # A vote against a seat that this one cannot see would give that seat away.
        votes = [now.votes[other] for other in audible if other in now.votes]
        votes = [
            v for v in votes if not v.named or self.seating.seat(v.named) in self._visible(seat)
        ]
        return Round(
            now.number,
            tuple(now.messages[other] for other in audible if other in now.messages),
            tuple(seen(other) for other in self._visible(seat) if other in now.outcomes),
            tuple(votes),
            now.void,
        )

    def view(self, seat: int, stage: Stage, subjects: tuple[int, ...] = ()) -> View:
        return next(self.views(stage, [(seat, subjects)]))

    def views(self, stage: Stage, asked: Iterable[tuple[int, tuple[int, ...]]]) -> Iterator[View]:
        """A view for each seat and its subjects, all of the same moment."""
        known: dict[int, Callable[..., View]] = {}
        number, name = self.now.number, self.seating.name
        for seat, subjects in asked:
            if seat not in known:
                known[seat] = self._known(seat, stage)
            draw = self.draws.uniform(f"decide{subjects}", number, stage, seat)
            yield known[seat](subjects=tuple(map(name, subjects)), draw=draw)

    def _known(self, seat: int, stage: Stage) -> Callable[..., View]:
        """The part of a view that is the same whoever its subjects are."""
        settings, name, now = self.settings, self.seating.name, self.now
        disclosure, history = settings.disclosure, self._history[seat]
        heard = tuple(map(name, self.heard(seat)))
        observed, seated = self._observed(seat), set(self.seated)
        tallied = heard if settings.procedure.defence == "reputation" else ()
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
            tallies=tallies((*history, observed), tallied),
            departed=tuple(name(s) for s in self._visible(seat) if s not in seated),
        )
