"""What every stage provides. By default it asks each seat, all at once, for a move."""

from collections.abc import Iterator, Mapping, Sequence

from cheaptalk.answers import (
    TEXT,
    Json,
    find_answer,
    one_of,
    pick,
    stand_by,
    strict_object,
    text_of,
)
from cheaptalk.play.settings import Settings
from cheaptalk.play.state import Ask, Audience, Entry, TrialState
from cheaptalk.play.view import Decision, View

Answers = Mapping[Ask, Decision | None]
"""None where a seat gave no usable answer."""

_PRIVATE = {"thinking": {"reasoning": TEXT}, "explanation": {"explanation": TEXT}, "none": {}}


class Stage:
    name: str
    text = ""
    """What a prompt asks, where a wording has no template of this stage's name."""

    def part_of(self, settings: Settings) -> bool:
        return True

    def batches(self, state: TrialState) -> Iterator[list[Ask]]:
        """Whom to ask. Each batch is asked at once, and settled before the next is drawn up."""
        yield [Ask(seat) for seat in state.seated]

    def target(self, view: View) -> str | None:
        """The player that tells this question from the seat's others in the same batch."""
        return None

    def schema(self, view: View, numbered: bool) -> Json:
        """Services compile each new schema, so none should depend on the players' names.

        `numbered` says whether the prompt has the reply name players by number.
        """
        return reasoned(view, action=a_move(view))

    def parse(self, view: View, text: str, rules: int) -> Decision:
        """Read a reply by this version of the rules, or raise `Unusable`."""
        answer, move = chosen_move(view, text, rules)
        return Decision(move, reasoning=private_text(answer))

    def audience(self, state: TrialState, seat: int, decision: Decision) -> Audience:
        """The seats that the decision reaches. `settle` may tell it to no others."""
        return frozenset()

    def entries(self, state: TrialState, ask: Ask, decision: Decision) -> Sequence[Entry]:
        """The decision as the record holds it."""
        target = state.seating.seat(decision.vote) if decision.vote else 0
        place = (self.name, state.now.number, ask.seat, ask.talk_turn, target)
        audience = self.audience(state, ask.seat, decision)
        move = state.settings.true_move(decision.move)
        return [Entry(*place, audience, move, decision.message, decision.reasoning)]

    def restore(self, state: TrialState, ask: Ask, entries: Sequence[Entry]) -> Decision | None:
        """The decision again, from the seat's entries at this step, with their moves as shown."""
        kept = entries[0]
        named = state.seating.name(kept.target) if kept.target else None
        return Decision(kept.move, kept.message, kept.reasoning, named)

    def settle(self, state: TrialState, answers: Answers) -> None:
        """Let a batch's answers take effect. They are already in the round's record."""

    def scripted(self, view: View) -> Decision:
        """What a script decides, at a stage that it does not know."""
        return Decision(view.game.cooperate)


def reasoned(view: View, **fields: Json) -> Json:
    """The schema of `fields`, after the private text that `rationale` asks for."""
    return strict_object(**_PRIVATE[view.procedure.rationale], **fields)


def private_text(answer: Json) -> str | None:
    return text_of(answer.get("reasoning", answer.get("explanation")))


def a_move(view: View) -> Json:
    """Forwards or backwards, as the prompt's order has the first and the last move."""
    moves = view.game.moves
    backwards = view.moves.index(moves[0]) > view.moves.index(moves[-1])
    return one_of(moves[::-1] if backwards else moves)


def chosen_move(view: View, text: str, rules: int) -> tuple[Json, str]:
    answer, after = find_answer(text, ["action"], rules)
    move = pick(answer["action"], "action", view.moves)
    stand_by(move, after, view.moves)
    return answer, move


def by_number(view: View) -> dict[str, str]:
    return {str(number): player for number, player in enumerate(view.subjects, 1)}
