"""The whole round of a scenario. An answer that cannot be used voids it."""

from collections.abc import Iterator, Sequence

from cheaptalk.answers import TEXT, Json, Unusable, find_answer, one_of, stand_by
from cheaptalk.games.mentions import numbers_in
from cheaptalk.games.scenarios.course import Course
from cheaptalk.games.scenarios.plot import Fact, Options, Plot, Step
from cheaptalk.play.stage import Answers, Stage, message_in, private_text, reasoned
from cheaptalk.play.state import Ask, Audience, Entry, RoundState, Shown, TrialState
from cheaptalk.play.view import Choice, Decision, Message, Outcome, View
from cheaptalk.worlds.scenario.roles import step_of

DRAW = "draw"
"""The stage under which the record has the facts. Each fact's `step` is its place in the plot."""
_MOST_LISTED = 250
"""Some services refuse a longer `enum`."""


def _show(state: TrialState, fact: Fact, audience: Audience) -> None:
    state.now.tell(Shown(fact.name, fact.options.value(state.now.given[fact.name])), audience)


def _knowers(plot: Plot, fact: Fact) -> Audience:
    return frozenset(map(plot.seat, fact.known_to))


def _a_value(options: Options) -> Json:
    """Forwards or backwards, as the prompt has the first and the last, so that schemas are few."""
    if options.size > _MOST_LISTED:
        return {"type": "integer"}
    texts = options.texts
    if options.numeric:
        return one_of(texts)
    return one_of(sorted(texts, reverse=texts.index(min(texts)) > texts.index(max(texts))))


def _value_in(answer: Json, after: str, options: Options) -> str:
    if (value := options.spelled(answer["action"])) is None:
        raise Unusable(f'"action" was not {options.words}')
    if not options.numeric:
        stand_by(value, after, options.one_of)
    elif after.strip() and {options.spelled(n) for n in numbers_in(after)} - {
        None,
        value.lstrip("-"),
    }:
        raise Unusable("the text after its JSON named another answer")
    return value


class Steps(Stage):
    """A question's `talk_turn` is the number of its step, and its view's stage is talk or act."""

    name = "steps"

    def __init__(self, plot: Plot) -> None:
        self._plot = plot
        self._course = Course(plot, {})
        """The round in progress."""

    def _audience(self, step: Step) -> Audience:
        return frozenset(map(self._plot.seat, self._course.audience(step)))

    def _message(self, now: RoundState, step: Step, decision: Decision) -> Message:
        carried = {source.number for source in self._course.carried(step)}
        said = (seen for seen, _ in now.observable if isinstance(seen, Message))
        signed = tuple(each for each in said if each.talk_turn in carried) if carried else ()
        words = (step.role, decision.move, decision.message, step.number)
        return Message(*words, about=step.about, signed=signed)

    def batches(self, state: TrialState) -> Iterator[list[Ask]]:
        plot, now, fixed = self._plot, state.now, dict(state.settings.given)
        for number, fact in enumerate(plot.facts, 1):
            drawn = fact.options.drawn(state.draws.uniform(f"fact:{fact.name}", now.number))
            text = state.draws.dealt(fixed[fact.name], "given") if fact.name in fixed else drawn
            now.given[fact.name], knowers = text, _knowers(plot, fact)
            now.record.append(Entry(DRAW, now.number, 0, number, 0, knowers, text))
            _show(state, fact, knowers)
        self._course = Course(plot, now.given)
        if state.rehearsal:
            self._course = Course(plot.rehearsed(state.rehearsal == "most"), now.given)
        for batch in self._course.plot.batches:
            coming = filter(self._course.runs, batch)
            if asks := [Ask(plot.seat(step.role), (), step.number) for step in coming]:
                yield asks
            if now.unusable:
                now.void = True
                return
        for seat, (payoff, _) in zip(now.seated, state.paid(()), strict=True):
            now.outcomes[seat] = Outcome(plot.roles[seat - 1], now.chosen.get(seat, ""), payoff)
            now.tell(now.outcomes[seat], frozenset({seat}))
        for fact in plot.facts:
            if not fact.secret:
                _show(state, fact, frozenset(now.seated) - _knowers(plot, fact))

    def recorded_as(self, state: TrialState, ask: Ask) -> str:
        return self._plot.steps[ask.talk_turn - 1].stage

    def schema(self, view: View, numbered: bool) -> Json:
        plot, step = step_of(view)
        fields = {"action": _a_value(plot.options(step.about))} if step.about else {}
        return reasoned(view, **fields, **({} if step.stage == "act" else {"message": TEXT}))

    def parse(self, view: View, text: str, rules: int) -> Decision:
        plot, step = step_of(view)
        answer, after = find_answer(text, ["action" if step.about else "message"], rules)
        value = _value_in(answer, after, plot.options(step.about)) if step.about else None
        message = None if step.stage == "act" else message_in(answer, rules)
        return Decision(value, message, private_text(answer))

    def made_up(self, view: View, text: str) -> Decision:
        return Decision(next(iter(view.moves), None), text if view.stage == "talk" else None, text)

    def entries(self, state: TrialState, ask: Ask, decision: Decision) -> Sequence[Entry]:
        place = (self.recorded_as(state, ask), state.now.number, ask.seat, ask.talk_turn, 0)
        said = (decision.move, decision.message, decision.reasoning)
        return [Entry(*place, self._audience(self._plot.steps[ask.talk_turn - 1]), *said)]

    def settle(self, state: TrialState, answers: Answers) -> None:
        now = state.now
        for ask, decision in answers.items():
            if decision is None:
                continue
            step, value = self._plot.steps[ask.talk_turn - 1], decision.move
            if value is not None:
                now.given[step.number] = value
            if step.stage == "act" and step.about and value:
                now.chosen[ask.seat] = value
                now.tell(Choice(step.role, step.about, value, step.number), self._audience(step))
            else:
                now.tell(self._message(now, step, decision), self._audience(step))
