"""Each seat privately assesses the players whose moves it sees."""

from collections.abc import Iterator, Sequence

from cheaptalk.answers import (
    TEXT,
    Json,
    Unusable,
    find_answer,
    one_of,
    pick,
    strict_object,
    text_of,
)
from cheaptalk.play.settings import Settings
from cheaptalk.play.stage import Answers, Stage, by_number, keys_for
from cheaptalk.play.state import Ask, Entry, TrialState
from cheaptalk.play.view import Decision, Trust, View

_SCORES = ("1", "2", "3", "4", "5")
_ASSESSMENT = strict_object(assessment=TEXT, score=one_of(_SCORES))


class Reflect(Stage):
    name = "reflect"

    def part_of(self, settings: Settings) -> bool:
        return settings.procedure.reflects

    def batches(self, state: TrialState) -> Iterator[list[Ask]]:
        if state.settings.procedure.reflection == "joint":
            yield [Ask(seat, seen) for seat in state.seated if (seen := state.watched(seat))]
        else:
            yield [Ask(seat, (other,)) for seat in state.seated for other in state.watched(seat)]

    def target(self, view: View) -> str | None:
        return view.subjects[0] if view.procedure.reflection == "each" else None

    def schema(self, view: View, numbered: bool) -> Json:
        keys = keys_for(view, numbered)
        return (
            _ASSESSMENT if self.target(view) else strict_object(**dict.fromkeys(keys, _ASSESSMENT))
        )

    def parse(self, view: View, text: str, rules: int) -> Decision:
        if player := self.target(view):
            return Decision(trust=(_trust(player, find_answer(text, ["score"], rules)[0]),))
        answer, _ = find_answer(text, [view.subjects[0], *(["1"] if rules > 1 else [])], rules)
        given = {p: answer.get(p.casefold(), answer.get(n)) for n, p in by_number(view).items()}
        return Decision(trust=tuple(_trust(*entry) for entry in given.items()))

    def entries(self, state: TrialState, ask: Ask, decision: Decision) -> Sequence[Entry]:
        number, seat = state.now.number, state.seating.seat
        return [
            rating(number, ask.seat, seat(t.player), t.score, t.assessment) for t in decision.trust
        ]

    def restore(self, state: TrialState, ask: Ask, entries: Sequence[Entry]) -> Decision | None:
        own, name = (e for e in entries if e.target in ask.subjects), state.seating.name
        return Decision(
            trust=tuple(Trust(name(e.target), int(e.move or 0), e.reasoning or "") for e in own)
        )

    def settle(self, state: TrialState, answers: Answers) -> None:
        for ask, decision in answers.items():
            for trust in decision.trust if decision else ():
                state.trust[ask.seat][trust.player] = trust


def rating(round: int, seat: int, of: int, score: int, assessment: str | None) -> Entry:
    return Entry(Reflect.name, round, seat, 1, of, frozenset(), str(score), None, assessment)


def _trust(player: str, answer: object) -> Trust:
    if not isinstance(answer, dict):
        raise Unusable(f"it held no assessment of {player}")
    score = int(pick(answer.get("score"), "score", _SCORES))
    return Trust(player, score, text_of(answer.get("assessment")) or "")
