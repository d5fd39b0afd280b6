"""What each seat was told is passed on to all who hear it, by the seat or by the engine."""

from collections.abc import Iterator, Sequence

from cheaptalk.answers import Json, find_answer, pick
from cheaptalk.play.settings import Settings
from cheaptalk.play.stage import (
    Answers,
    Stage,
    a_move,
    by_number,
    for_each,
    from_parts,
    keys_for,
    private_text,
    reasoned,
)
from cheaptalk.play.state import Ask, Audience, Entry, TrialState
from cheaptalk.play.view import Decision, Part, Report, View


def _told(state: TrialState, seat: int) -> dict[int, str]:
    return {other: move for other in state.heard(seat) if (move := state.now.told(other, seat))}


class Echo(Stage):
    name = "echo"

    def part_of(self, settings: Settings) -> bool:
        return settings.effects.reports is not None

    def batches(self, state: TrialState) -> Iterator[list[Ask]]:
        asked = state.seated if state.settings.effects.reports == "echo" else ()
        yield [Ask(seat, (*told,)) for seat in asked if (told := _told(state, seat))]

    def schema(self, view: View, numbered: bool) -> Json:
        return reasoned(view, **dict.fromkeys(keys_for(view, numbered), a_move(view)))

    def parse(self, view: View, text: str, rules: int) -> Decision:
        answer, _ = find_answer(text, [*by_number(view), *view.subjects], rules)
        given = for_each(view, answer).items()
        parts = tuple(Part(player, pick(move, player, view.moves)) for player, move in given)
        return Decision(reasoning=private_text(answer), parts=parts)

    def audience(self, state: TrialState, seat: int, decision: Decision) -> Audience:
        return state.listeners[seat] - {seat}

    def entries(self, state: TrialState, ask: Ask, decision: Decision) -> Sequence[Entry]:
        audience = self.audience(state, ask.seat, decision)
        return self.of_parts(state, ask, decision, lambda about: audience)

    def restore(self, state: TrialState, ask: Ask, entries: Sequence[Entry]) -> Decision | None:
        return from_parts(state, entries)

    def settle(self, state: TrialState, answers: Answers) -> None:
        name, signed = state.seating.name, state.settings.effects.reports == "signed"
        reported = {ask.seat: made for ask, made in answers.items() if made}
        for seat in state.seated if signed else ():
            parts = (Part(name(other), move) for other, move in _told(state, seat).items())
            reported[seat] = Decision(parts=tuple(parts))
        for seat, made in reported.items():
            audience = self.audience(state, seat, made)
            for part in made.parts:
                state.now.tell(Report(name(seat), part.player, part.move or "", signed), audience)

    def scripted(self, view: View) -> Decision:
        heard = view.now.commitments
        return Decision(parts=tuple(Part(player, heard[player]) for player in view.subjects))
