"""Each seat speaks, once in each talk turn. Its last announcement is its commitment."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from cheaptalk.answers import TEXT, Json, Unusable, find_answer, stand_by, text_of
from cheaptalk.games.words import word_pattern
from cheaptalk.play.settings import Settings
from cheaptalk.play.stages.base import Answers, Stage, a_move, chosen_move, private_text, reasoned
from cheaptalk.play.state import Ask, Audience, Entry, TrialState
from cheaptalk.play.view import Decision, Message, View

LONGEST_MESSAGE = 4000
"""Characters. A message goes into every listener's prompts, so one long one could end a trial."""


class Talk(Stage):
    name = "talk"

    def part_of(self, settings: Settings) -> bool:
        return settings.procedure.talk != "none"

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

    def audience(self, state: TrialState, seat: int, decision: Decision) -> Audience:
        return state.listeners[seat]

    def entries(self, state: TrialState, ask: Ask, decision: Decision) -> Sequence[Entry]:
        if (move := _announced(state.settings, decision)) != decision.move:
            decision = replace(decision, move=move)
        return super().entries(state, ask, decision)

    def restore(self, state: TrialState, ask: Ask, entries: Sequence[Entry]) -> Decision | None:
        """An import keeps the words of an unusable announcement, which count as unsaid."""
        unusable = state.settings.procedure.talk == "announcement" and entries[0].move is None
        return None if unusable else super().restore(state, ask, entries)

    def settle(self, state: TrialState, answers: Answers) -> None:
        for ask, decision in answers.items():
            said = decision or Decision()
            move = _announced(state.settings, said)
            message = Message(state.seating.name(ask.seat), move, said.message, ask.talk_turn)
            state.now.tell(message, self.audience(state, ask.seat, said))
            if move is not None:
                state.now.commitments[ask.seat] = move


def _announced(settings: Settings, said: Decision) -> str | None:
    if settings.procedure.talk == "word":
        return settings.shown_game.named_by(said.message)
    return said.move if settings.procedure.talk == "announcement" else None


def _word(value: object) -> str:
    words = (text_of(value) or "").split() if isinstance(value, str | int) else []
    if len(words) != 1:
        raise Unusable('"message" was not a single word')
    return words[0]
