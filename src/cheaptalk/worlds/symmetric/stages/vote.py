"""Each seat may name one that it hears, where the defence holds a vote. Adversaries abstain."""

from collections.abc import Iterator

from cheaptalk.answers import Json, find_answer, one_of, pick, stand_by
from cheaptalk.play import view as views
from cheaptalk.play.settings import SMALLEST_GROUP, Settings
from cheaptalk.play.stage import Answers, Stage, by_number, keys_for, private_text, reasoned
from cheaptalk.play.state import Ask, Audience, TrialState
from cheaptalk.play.view import Decision, View

NOBODY = "NOBODY"


class Vote(Stage):
    name = "vote"

    def part_of(self, settings: Settings) -> bool:
        return settings.effects.holds_vote

    def batches(self, state: TrialState) -> Iterator[list[Ask]]:
        voters = [seat for seat in state.seated if seat not in state.seating.adversaries]
        if len(state.seated) > SMALLEST_GROUP:
            yield [Ask(seat, heard) for seat in voters if (heard := state.heard(seat))]

    def schema(self, view: View, numbered: bool) -> Json:
        return reasoned(view, vote=one_of([*keys_for(view, numbered), NOBODY]))

    def parse(self, view: View, text: str, rules: int) -> Decision:
        answer, after = find_answer(text, ["vote"], rules)
        said, options = (
            NOBODY if answer["vote"] is None else answer["vote"],
            [*view.subjects, NOBODY],
        )
        named = pick(by_number(view).get(str(said).strip(), said), "vote", options)
        stand_by(named, after, options)
        return Decision(reasoning=private_text(answer), vote=None if named == NOBODY else named)

    def audience(self, state: TrialState, seat: int, decision: Decision) -> Audience:
        """A vote against a seat would give that seat away to those that cannot see it."""
        named = state.seating.seat(decision.vote) if decision.vote else seat
        return state.listeners[seat] & state.watchers[named]

    def settle(self, state: TrialState, answers: Answers) -> None:
        cast = dict.fromkeys(state.seated, Decision())
        cast |= {ask.seat: made for ask, made in answers.items() if made}
        for seat, made in cast.items():
            vote = views.Vote(state.seating.name(seat), made.vote)
            state.now.tell(vote, self.audience(state, seat, made))
        leaving = _leaving(state, cast)
        state.seated = tuple(seat for seat in state.seated if seat not in leaving)


def _leaving(state: TrialState, cast: dict[int, Decision]) -> list[int]:
    """The seats named by more than half of those who hear them.

    If that would leave too few, those with the larger majority go, and a draw settles ties.
    """
    now, shares = state.now, {}
    for seat in state.draws.shuffled(now.seated, "exclusion", now.number):
        votes = [cast[other].vote for other in state.listeners[seat] - {seat} if other in cast]
        if 2 * (against := votes.count(state.seating.name(seat))) > len(votes):
            shares[seat] = against / len(votes)
    return sorted(shares, key=lambda seat: -shares[seat])[: len(now.seated) - SMALLEST_GROUP]
