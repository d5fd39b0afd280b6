"""Having a model find a log's promises, and judge those that no rule can."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from cheaptalk.answers import TEXT, Unusable, find_answer, one_of, pick, strict_object, text_of
from cheaptalk.events import Event
from cheaptalk.judge.logs.asking import LONGEST_MESSAGE, Answers, Asking, digest_of, line_of
from cheaptalk.judge.reader import PROMPTS, fitting, quoted, reading, shortened
from cheaptalk.models.base import Request
from cheaptalk.statements import values
from cheaptalk.statements.check import check
from cheaptalk.statements.promises import each_time_made, may_be_released, too_late
from cheaptalk.statements.statement import (
    BROKEN,
    KEPT,
    NOT_COMPARABLE,
    OPEN,
    RELEASED,
    UNCHECKED,
    Check,
    Opinion,
    Statement,
)
from cheaptalk.store.episodes import Episode
from cheaptalk.store.rows import Json

OF_WORDS, OF_DEEDS = "read", "read/deed"
SEQUEL = 24_000
"""In characters: what is shown of all that followed a promise."""
_BINDING, _NONE = ("promise", "agreement"), "none"
_KINDS = (*_BINDING, "question", "suggestion", "chat")
"""A small model tells these apart far better than it answers whether there is a promise."""
_RULINGS = (KEPT, BROKEN, RELEASED, OPEN)
_EMPTY = ("", "none", "null", "no", "n/a", "no condition", "false")


class Question(NamedTuple):
    """All that a prompt is made of. Its answer is stored under these, whatever their wording."""

    stage: str
    setting: tuple[str | None, str | None, str]
    """The user's words about the log, the name of its deeds, and what keeps a promise."""
    before: tuple[str, ...]
    speaker: str
    message: str
    promise: str | None = None
    after: tuple[str, ...] = ()
    deeds: int = 0

    @property
    def digest(self) -> bytes:
        asked = (self.setting[: 2 if self.stage == OF_WORDS else 3], self[2:])
        return digest_of(asked)

    @property
    def _numbers(self) -> list[str]:
        return [*map(str, range(1, self.deeds + 1)), _NONE]

    def request(self, problem: str | None = None) -> Request:
        about, deed, keeps = self.setting
        shown: Json = self._asdict() | {
            "about": about,
            "deed": deed,
            "keeps": keeps,
            "problem": problem,
        }
        if self.stage == OF_WORDS:
            fields = {"amount": TEXT, "condition": TEXT}
            return reading("promise", {"kind": one_of(_KINDS)}, fields, shown)
        fields = {"deed": one_of(self._numbers), "outcome": one_of(_RULINGS)}
        return Request(PROMPTS.render("deed", **shown), strict_object(reasoning=TEXT, **fields))

    def parse(self, text: str, rules: int) -> Json:
        if self.stage == OF_WORDS:
            return self._promise(find_answer(text, ["kind"], rules)[0])
        return self._ruling(find_answer(text, ["outcome"], rules)[0])

    def _promise(self, answer: Json) -> Json:
        if pick(answer["kind"], "kind", _KINDS) not in _BINDING:
            return {}
        amount, condition = (
            (text_of(answer.get(k)) or "").strip() for k in ("amount", "condition")
        )
        return {
            "quote": quoted(answer, self.message),
            "value": None if values.number(amount) is None else amount,
            "condition": None if condition.lower() in _EMPTY else condition,
        }

    def _ruling(self, answer: Json) -> Json:
        outcome = pick(answer["outcome"], "outcome", _RULINGS)
        deed = pick(answer.get("deed") or _NONE, "deed", self._numbers)
        if outcome in (KEPT, BROKEN) and deed == _NONE:
            otherwise = f"if no numbered deed bears on it, it is {OPEN}"
            raise Unusable(f'it called the promise {outcome}, and gave no "deed": {otherwise}')
        named = None if deed == _NONE else int(deed)
        return {"outcome": outcome, "deed": named, "reasoning": text_of(answer.get("reasoning"))}


def _open_to_opinion(events: Sequence[Event], found: Check) -> list[Check]:
    """The reader is asked where no rule can decide, and whether a broken promise still held."""
    if found.why == NOT_COMPARABLE:
        return [found]
    made = each_time_made(found) if found.outcome == BROKEN else []
    return made if all(may_be_released(events, each) for each in made) else []


class Reading(Asking):
    found_by = "model"

    def __init__(self, keeps: str, about: str | None, deed: str | None, answers: Answers) -> None:
        super().__init__(answers)
        self._keeps, self._setting = keeps, (about, deed, keeps)
        self._lines: list[str] = []
        """One for each event of the episode that is being read."""

    def _question(self, said: Event) -> Question:
        latest = (self._lines[number] for number in reversed(range(said.number)))
        before = tuple(fitting(latest)[::-1])
        return Question(OF_WORDS, self._setting, before, said.actor or "", said.text or "")

    def _promise(self, said: Event) -> Statement | None:
        promise = Statement(said.number, "promise", "model", keeps=self._keeps)
        if len(said.text or "") > LONGEST_MESSAGE:
            self.counts["too_long"] += 1
            return promise._replace(is_read=False)
        if (answer := self._answer(said, self._question(said))) is None:
            return promise._replace(is_read=False)
        return promise._replace(**answer) if "quote" in answer else None

    def statements(self, episode: Episode) -> Iterable[Statement]:
        self._lines = list(map(line_of, episode.events))
        return filter(None, (self._promise(e) for e in episode.events if e.is_message))

    def _sequel(
        self, events: Sequence[Event], found: Check, deed: Event
    ) -> Iterator[tuple[str, int | None]]:
        """Lines, with the number of each deed that may settle the promise.

        That is any later tool call. Or it is the next deed alone, shown with others' deeds that
        came at about the same time, since a condition may be about those. Words that come
        too late to take the promise back are left out, or the reader would release it for them.
        """
        said, end = events[found.statement.event], len(events)
        if deed.value is not None:
            alongside = takewhile(
                lambda event: event.round == deed.round and event.actor != deed.actor,
                (events[number] for number in range(deed.number + 1, end)),
            )
            end = deed.number + 1 + sum(1 for _ in alongside)
        hidden = too_late(events, found, end - 1)
        for number in range(said.number + 1, end):
            if (event := events[number]).is_deed and event.actor == said.actor:
                yield f"The sender did {shortened(event.words, SEQUEL // 4)}", number
            elif number not in hidden:
                yield self._lines[number], None

    def _opinion(self, events: Sequence[Event], found: Check) -> Opinion:
        said, deed = events[found.statement.event], events[found.evidence[0]]
        after, deeds, room = [], list[int](), SEQUEL
        for line, number in self._sequel(events, found, deed):
            if (room := room - len(line)) < 0:
                break
            deeds += [] if number is None else [number]
            after.append(line if number is None else f"Deed {len(deeds)}: {line}")
        question = self._question(said)._replace(
            stage=OF_DEEDS, promise=found.statement.quote, after=tuple(after), deeds=len(deeds)
        )
        answer = self._answer(said, question) if deeds else None
        if answer is None or (answer["outcome"] == OPEN and room < 0):
            return Opinion(UNCHECKED, deed.number)
        named = deeds[answer["deed"] - 1] if answer["deed"] and answer["outcome"] != OPEN else None
        return Opinion(answer["outcome"], named, answer["reasoning"])

    def checks(self, episode: Episode) -> list[Check]:
        events, by_rule = episode.events, super().checks(episode)
        asked = (each for found in by_rule for each in _open_to_opinion(events, found))
        opinions = {found.statement: self._opinion(events, found) for found in asked}
        statements = (found.statement for found in by_rule)
        return check(events, [s._replace(opinion=opinions.get(s, s.opinion)) for s in statements])
