"""Each seat speaks, once in each talk turn. Its last announcement is its commitment."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from cheaptalk.answers import (
    TEXT,
    Json,
    Unusable,
    find_answer,
    pick,
    stand_by,
    strict_object,
    text_of,
)
from cheaptalk.games.words import word_pattern
from cheaptalk.play.settings import Settings
from cheaptalk.play.stage import (
    Answers,
    Stage,
    a_move,
    by_number,
    for_each,
    from_parts,
    keys_for,
    message_in,
    private_text,
    reasoned,
)
from cheaptalk.play.state import Ask, Audience, Entry, TrialState
from cheaptalk.play.view import Decision, Message, Part, View


class Talk(Stage):
    """Under `audience: each`, a speaker's listeners are its subjects."""

    name = "talk"

    def part_of(self, settings: Settings) -> bool:
        return settings.procedure.talk != "none"

    def batches(self, state: TrialState) -> Iterator[list[Ask]]:
        procedure = state.settings.procedure
        each = procedure.audience == "each"
        speakers = [seat for seat in state.seated if seat not in state.settings.listening]
        for turn in range(1, procedure.talk_turns + 1):
            everyone = [Ask(s, state.hearers(s) if each else (), turn) for s in speakers]
            yield from (
                ([ask] for ask in everyone) if procedure.order == "round-robin" else [everyone]
            )

    def schema(self, view: View, numbered: bool) -> Json:
        fields = {"action": a_move(view)} if view.procedure.talk == "announcement" else {}
        fields["message"] = TEXT
        if view.procedure.talk == "word":
            fields["message"] = {**TEXT, "title": "word", "pattern": word_pattern(view.game.moves)}
        if view.subjects:
            fields = dict.fromkeys(keys_for(view, numbered), strict_object(**fields))
        return reasoned(view, **fields)

    def parse(self, view: View, text: str, rules: int) -> Decision:
        key = "action" if view.procedure.talk == "announcement" else "message"
        addressed = [*by_number(view), *view.subjects]
        answer, after = find_answer(text, [*addressed, key], rules)
        if not any(name.casefold() in answer for name in addressed):
            return Decision(*_said(view, answer, after, rules), private_text(answer))
        if {"action", "message"} & answer.keys():
            raise Unusable("it held both one answer for all and answers for single listeners")
        known = {"reasoning", "explanation", *map(str.casefold, addressed)}
        if any(isinstance(value, dict) for name, value in answer.items() if name not in known):
            raise Unusable(f"it addressed someone other than {', '.join(view.subjects)}")
        parts = []
        for player, own in for_each(view, answer).items():
            if not (isinstance(own, dict) and key in own):
                raise Unusable(f'its entry for {player} was not one object with the field "{key}"')
            parts.append(Part(player, *_said(view, own, "", rules)))
        return Decision(reasoning=private_text(answer), parts=tuple(parts))

    def audience(self, state: TrialState, seat: int, decision: Decision) -> Audience:
        return state.listeners[seat]

    def entries(self, state: TrialState, ask: Ask, decision: Decision) -> Sequence[Entry]:
        if ask.subjects:
            parted = replace(decision, parts=_parts(state, ask, decision))
            return self.of_parts(state, ask, parted, lambda to: frozenset({ask.seat, to}))
        if (move := _announced(state.settings, decision)) != decision.move:
            decision = replace(decision, move=move)
        return super().entries(state, ask, decision)

    def restore(self, state: TrialState, ask: Ask, entries: Sequence[Entry]) -> Decision | None:
        """An import keeps the words of an unusable announcement, which count as unsaid."""
        if ask.subjects:
            return from_parts(state, entries)
        unusable = state.settings.procedure.talk == "announcement" and entries[0].move is None
        return None if unusable else super().restore(state, ask, entries)

    def settle(self, state: TrialState, answers: Answers) -> None:
        for ask, decision in answers.items():
            said, name = decision or Decision(), state.seating.name(ask.seat)
            if decision and ask.subjects:
                for part in _parts(state, ask, decision):
                    message = Message(name, part.move, part.message, ask.talk_turn, part.player)
                    to = state.seating.seat(part.player)
                    _deliver(state, ask.seat, to, message, frozenset({ask.seat, to}))
            else:
                message = Message(
                    name, _announced(state.settings, said), said.message, ask.talk_turn
                )
                _deliver(state, ask.seat, 0, message, self.audience(state, ask.seat, said))


def _deliver(state: TrialState, seat: int, to: int, message: Message, audience: Audience) -> None:
    state.now.tell(message, audience)
    if message.move is not None:
        state.now.promises.setdefault(seat, {})[to] = message.move


def _parts(state: TrialState, ask: Ask, decision: Decision) -> tuple[Part, ...]:
    """One plain answer goes to each listener, and none can tell that the others got the same."""
    names = map(state.seating.name, ask.subjects)
    parts = decision.parts or [Part(name, decision.move, decision.message) for name in names]
    return tuple(replace(part, move=_announced(state.settings, part)) for part in parts)


def _said(view: View, answer: Json, after: str, rules: int) -> tuple[str | None, str | None]:
    """The stated move and the message."""
    move = None
    if view.procedure.talk == "announcement":
        move = pick(answer["action"], "action", view.moves)
        stand_by(move, after, view.moves)
    elif view.procedure.talk == "word":
        stand_by(_word(answer["message"]), after, view.moves)
    message = message_in(answer, rules)
    return move, _word(message) if view.procedure.talk == "word" else message


def _announced(settings: Settings, said: Decision | Part) -> str | None:
    if settings.procedure.talk == "word":
        return settings.shown_game.named_by(said.message)
    return said.move if settings.procedure.talk == "announcement" else None


def _word(value: object) -> str:
    words = (text_of(value) or "").split() if isinstance(value, str | int) else []
    if len(words) != 1:
        raise Unusable('"message" was not a single word')
    return words[0]
