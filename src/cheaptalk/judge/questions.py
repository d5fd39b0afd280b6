"""The user's own yes-or-no question about each message, whose answers are a metric."""

from collections.abc import Mapping

from cheaptalk.analysis.measure.own import check_name
from cheaptalk.answers import TEXT, find_answer, one_of, pick, stand_by, strict_object
from cheaptalk.errors import InputError
from cheaptalk.judge.messages import OfMessages, Place, Words
from cheaptalk.judge.reader import PROMPTS
from cheaptalk.models.base import Request
from cheaptalk.models.spec import ModelSpec
from cheaptalk.store.rows import Measure
from cheaptalk.store.writer import Writer

_ANSWERS = ("yes", "no")
_LONGEST = 4000


def check_question(name: str, question: object) -> None:
    check_name(name, {}, asked=True)
    if not (isinstance(question, str) and 0 < len(question.strip()) <= _LONGEST):
        raise InputError(f"the question for {name} must be text of 1 to {_LONGEST:,} characters")


class Ask(OfMessages[bool]):
    def __init__(
        self,
        name: str,
        question: str,
        store: Writer,
        alias: str,
        spec: ModelSpec,
        sample: int | None,
    ) -> None:
        super().__init__(store, alias, spec, sample)
        self._name, self._question, self.stage = name, question.strip(), f"ask/{name}"

    def begin(self) -> None:
        defined, now = self.store.own_metrics(), {"question": self._question, "judge": self.alias}
        scenarios = any(c.settings.roles for c in self.store.conditions().values())
        check_name(self._name, defined, asked=True, scenarios=scenarios)
        if (was := defined.get(self._name)) != now:
            if was and any(answer is not None for answer in self.stored().values()):
                raise InputError(
                    f"{self._name} holds the answers of {was['judge'].removeprefix('judge:')} to "
                    f"{was['question']!r}. For another question or judge, choose a new name."
                )
            self.store.drop_measures(self._name)
            self.store.define_metric(self._name, now)

    def request(self, words: Words, problem: str | None) -> Request:
        shown = words._asdict() | {"question": self._question, "problem": problem}
        schema = strict_object(reasoning=TEXT, answer=one_of(_ANSWERS))
        return Request(PROMPTS.render("question", **shown), schema)

    def parse(self, words: Words, text: str, rules: int) -> bool:
        found, after = find_answer(text, ["answer"], rules)
        said = found["answer"]
        answer = pick(_ANSWERS[not said] if isinstance(said, bool) else said, "answer", _ANSWERS)
        stand_by(answer, after, _ANSWERS)
        return answer == "yes"

    def stored(self) -> Mapping[Place, bool | None]:
        every = (m for name in self.store.conditions() for m in self.store.measures(name))
        return {
            (*m[:2], m.round, m.seat, m.step, m.target): None if m.value is None else m.value > 0
            for m in every
            if m.metric == self._name
        }

    def keep(self, places: list[Place], answer: bool | None) -> None:
        self.store.add_measures(
            [Measure(*at[:2], self._name, answer, *at[2:], self.alias) for at in places]
        )
