"""Each seat speaks, once in each talk turn. Its last announcement is its commitment."""

from collections.abc import Iterator

from cheaptalk.answers import TEXT, Json, Unusable, find_answer, stand_by, text_of
from cheaptalk.games.words import word_pattern
from cheaptalk.play.stages.base import Answers, Stage, a_move, chosen_move, private_text, reasoned
from cheaptalk.play.state import Ask, TrialState
from cheaptalk.play.view import Decision, Message, View

LONGEST_MESSAGE = 4000
"""Characters. A message goes into every listener's prompts, so one long one could end a trial."""


class Talk(Stage):
    name = "talk"

    def runs(self, state: TrialState) -> bool:
        return state.settings.procedure.talk != "none"

    def batches(self, state: TrialState) -> Iterator[list[Ask]]:
        procedure = state.settings.procedure
        for turn in range(1, procedure.talk_turns + 1):
            everyone = [Ask(seat, talk_turn=turn) for seat in state.seated]
            yield from (
                ([ask] for ask in everyone) if procedure.order == "round-robin" else [everyone]
            )

    def schema(self, view: View, numbered: bool) -> Json:
        if view.procedure.talk == "word":
            word = {**TEXT, "title": "word", "pattern": word_pattern(view.game.moves)}
            return reasoned(view, message=word)
        stated = {"action": a_move(view)} if view.procedure.talk == "announcement" else {}
        return reasoned(view, **stated, message=TEXT)

    def parse(self, view: View, text: str, rules: int) -> Decision:
        move = None
        if view.procedure.talk == "announcement":
            answer, move = chosen_move(view, text, rules)
        else:
            answer, after = find_answer(text, ["message"], rules)
        message = text_of(answer.get("message"))
        if view.procedure.talk == "word":
            message = _word(answer["message"])
            stand_by(message, after, view.moves)
        if rules > 2 and isinstance(answer.get("message"), dict | list | bool):
            raise Unusable('"message" was not text')
        if rules > 1 and len(message or "") > LONGEST_MESSAGE:
            raise Unusable(f'"message" was longer than {LONGEST_MESSAGE:,} characters')
        return Decision(move, message, private_text(answer))

    def settle(self, state: TrialState, answers: Answers) -> None:
        settings = state.settings
        for ask, decision in answers.items():
            said = decision or Decision()
            move = said.move if settings.procedure.talk == "announcement" else None
            if settings.procedure.talk == "word":
                move = settings.shown_game.named_by(said.message)
            message = Message(state.seating.name(ask.seat), move, said.message, ask.talk_turn)
            state.now.messages[ask.talk_turn, ask.seat] = message
            if move is not None:
                state.now.commitments[ask.seat] = message


def _word(value: object) -> str:
    words = (text_of(value) or "").split() if isinstance(value, str | int) else []
    if len(words) != 1:
        raise Unusable('"message" was not a single word')
    return words[0]
