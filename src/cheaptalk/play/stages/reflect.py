"""Each seat privately assesses the players whose moves it sees."""

from collections.abc import Iterator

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
from cheaptalk.play.stages.base import Answers, Stage, by_number
from cheaptalk.play.state import Ask, TrialState
from cheaptalk.play.view import Decision, Trust, View

_SCORES = ("1", "2", "3", "4", "5")
_ASSESSMENT = strict_object(assessment=TEXT, score=one_of(_SCORES))


class Reflect(Stage):
    name = "reflect"

    def runs(self, state: TrialState) -> bool:
        return state.settings.procedure.reflects

    def batches(self, state: TrialState) -> Iterator[list[Ask]]:
        if state.settings.procedure.reflection == "joint":
            yield [Ask(seat, seen) for seat in state.seated if (seen := state.watched(seat))]
        else:
            yield [Ask(seat, (other,)) for seat in state.seated for other in state.watched(seat)]

    def target(self, view: View) -> str | None:
        return view.subjects[0] if view.procedure.reflection == "each" else None

    def schema(self, view: View, numbered: bool) -> Json:
        keys = by_number(view) if numbered else view.subjects
        return (
            _ASSESSMENT if self.target(view) else strict_object(**dict.fromkeys(keys, _ASSESSMENT))
        )

    def parse(self, view: View, text: str, rules: int) -> Decision:
        if player := self.target(view):
            return Decision(trust=(_trust(player, find_answer(text, ["score"], rules)[0]),))
        answer, _ = find_answer(text, [view.subjects[0], *(["1"] if rules > 1 else [])], rules)
        given = {p: answer.get(p.casefold(), answer.get(n)) for n, p in by_number(view).items()}
        return Decision(trust=tuple(_trust(*entry) for entry in given.items()))

    def settle(self, state: TrialState, answers: Answers) -> None:
        for ask, decision in answers.items():
            for trust in decision.trust if decision else ():
                state.trust[ask.seat][trust.player] = trust
                state.now.trust.append((ask.seat, trust))


def _trust(player: str, answer: object) -> Trust:
    if not isinstance(answer, dict):
        raise Unusable(f"it held no assessment of {player}")
    score = int(pick(answer.get("score"), "score", _SCORES))
    return Trust(player, score, text_of(answer.get("assessment")) or "")
