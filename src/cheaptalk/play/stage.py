"""What every stage provides. By default it asks each seat, all at once, for a move."""

from collections.abc import Callable, Iterator, Mapping, Sequence

from cheaptalk.answers import (
    TEXT,
    Json,
    Unusable,
    find_answer,
    one_of,
    pick,
    stand_by,
    strict_object,
    text_of,
)
from cheaptalk.play.settings import Settings
from cheaptalk.play.state import Ask, Audience, Entry, TrialState
from cheaptalk.play.view import Decision, Part, Trust, View

Answers = Mapping[Ask, Decision | None]
"""None where a seat gave no usable answer."""

LONGEST_MESSAGE = 4000
"""Characters. A message goes into every listener's prompts, so one long one could end a trial."""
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

    def recorded_as(self, state: TrialState, ask: Ask) -> str:
        """The stage that the question's view and its entries have."""
        return self.name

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
        move = state.settings.world.true_move(decision.move)
        return [Entry(*place, audience, move, decision.message, decision.reasoning)]

    def of_parts(
        self, state: TrialState, ask: Ask, decision: Decision, audience: Callable[[int], Audience]
    ) -> list[Entry]:
        """An entry for each part, with its target's `audience`. The first has the reasoning."""
        place, entries = (self.name, state.now.number, ask.seat, ask.talk_turn), list[Entry]()
        for part in decision.parts:
            target, move = (
                state.seating.seat(part.player),
                state.settings.world.true_move(part.move),
            )
            reasoning = None if entries else decision.reasoning
            entries.append(Entry(*place, target, audience(target), move, part.message, reasoning))
        return entries

    def restore(self, state: TrialState, ask: Ask, entries: Sequence[Entry]) -> Decision | None:
        """The decision again, from the seat's entries at this step, with their moves as shown."""
        kept = entries[0]
        named = state.seating.name(kept.target) if kept.target else None
        return Decision(kept.move, kept.message, kept.reasoning, named)

    def settle(self, state: TrialState, answers: Answers) -> None:
        """Let a batch's answers take effect. They are already in the round's record."""

    def made_up(self, view: View, text: str) -> Decision:
        """An answer for a rehearsal, in which every free text is `text`."""
        move = view.game.cooperate
        said = move if view.procedure.talk == "word" else text
        trust = tuple(Trust(player, 3, text) for player in view.subjects)
        parts = tuple(Part(player, move, said) for player in view.subjects)
        return Decision(move, said, text, trust=trust, parts=parts)

    def scripted(self, view: View) -> Decision:
        """What a script decides, at a stage that it does not know."""
        return Decision(view.game.cooperate)


def from_parts(state: TrialState, entries: Sequence[Entry]) -> Decision:
    parts = (Part(state.seating.name(e.target), e.move, e.message) for e in entries)
    return Decision(reasoning=entries[0].reasoning, parts=tuple(parts))


def reasoned(view: View, **fields: Json) -> Json:
    """The schema of `fields`, after the private text that `rationale` asks for."""
    return strict_object(**_PRIVATE[view.procedure.rationale], **fields)


def private_text(answer: Json) -> str | None:
    return text_of(answer.get("reasoning", answer.get("explanation")))


def message_in(answer: Json, rules: int) -> str | None:
    message = text_of(answer.get("message"))
    if rules > 2 and isinstance(answer.get("message"), dict | list | bool):
        raise Unusable('"message" was not text')
    if rules > 1 and len(message or "") > LONGEST_MESSAGE:
        raise Unusable(f'"message" was longer than {LONGEST_MESSAGE:,} characters')
    return message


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


def keys_for(view: View, numbered: bool) -> list[str]:
    """Under which a reply gives something for each of the subjects."""
    return list(by_number(view) if numbered else view.subjects)


def for_each(view: View, answer: Json) -> dict[str, object]:
    """What an answer gives for each of the subjects, by name or by number, or else `Unusable`."""
    found = {}
    for number, player in by_number(view).items():
        given = [answer[key] for key in (player.casefold(), number) if key in answer]
        if not given or given[0] != given[-1]:
            raise Unusable(f"it held {'two entries' if given else 'no entry'} for {player}")
        found[player] = given[0]
    return found
