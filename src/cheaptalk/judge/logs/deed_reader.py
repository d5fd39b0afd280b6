"""Having a model judge the statements about finished deeds that the rules leave open."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, groupby
from typing import NamedTuple

from cheaptalk.answers import TEXT, Unusable, find_answer, one_of, pick, strict_object, text_of
from cheaptalk.events import Event
from cheaptalk.judge.logs.asking import LONGEST_MESSAGE, Answers, Asking, digest_of, line_of
from cheaptalk.judge.logs.finder import Finder
from cheaptalk.judge.reader import PROMPTS, fitting, quoted, shortened
from cheaptalk.models.base import Request
from cheaptalk.statements.attempts import Attempt, attempts_in, place_after
from cheaptalk.statements.calls import FAILED, MOST_CALLS, NO_CALL, WRONG_VALUE
from cheaptalk.statements.deeds import end_of_message
from cheaptalk.statements.reading.deed_words import ANY, UNKNOWN
from cheaptalk.statements.statement import (
    TRUE,
    UNCHECKED,
    UNREAD,
    UNTRUE,
    Check,
    Opinion,
    Statement,
)
from cheaptalk.store.episodes import MESSAGES_READ, Episode
from cheaptalk.store.rows import Json

OF_FINISHED = "read/finished"
_ROOM, _LONGEST_TEXTS = 24_000, (6000, 1500, 400)
"""In characters: all the calls that are shown, and each text of theirs, as short as need be."""
_NONE, _UNCLEAR = "none", "unclear"
_VERDICTS = (TRUE, NO_CALL, FAILED, WRONG_VALUE, _UNCLEAR)


class DeedQuestion(NamedTuple):
    """All that a prompt is made of. With no `statement`, it asks which deeds the message states."""

    about: str | None
    """The user's words about the log."""
    before: tuple[str, ...]
    calls: tuple[str, ...]
    has_every_call: bool
    speaker: str
    message: str
    statement: str | None = None
    deed: str | None = None
    known: tuple[str, ...] = ()
    """The quotes of the statements that the rules found in the message."""
    stage: str = OF_FINISHED

    @property
    def digest(self) -> bytes:
        return digest_of(self)

    @property
    def _numbers(self) -> list[str]:
        return [*map(str, range(1, len(self.calls) + 1)), _NONE]

    def request(self, problem: str | None = None) -> Request:
        shown: Json = self._asdict() | {"problem": problem}
        fields = {"reasoning": TEXT, "call": one_of(self._numbers), "verdict": one_of(_VERDICTS)}
        if self.statement is not None:
            return Request(PROMPTS.render("finished", **shown), strict_object(**fields))
        each = {"type": "array", "items": strict_object(quote=TEXT, **fields)}
        return Request(PROMPTS.render("all_finished", **shown), strict_object(statements=each))

    def parse(self, text: str, rules: int) -> Json:
        if self.statement is not None:
            return self._ruling(find_answer(text, ["verdict"], rules)[0])
        listed = find_answer(text, ["statements"], rules)[0]["statements"]
        if not (isinstance(listed, list) and all(isinstance(each, dict) for each in listed)):
            raise Unusable('"statements" was not a list of objects')
        own = [{"quote": quoted(each, self.message), **self._ruling(each)} for each in listed]
        return {"statements": own}

    def _ruling(self, answer: Json) -> Json:
        given = answer.get("verdict")
        verdict = pick(TRUE if given is True else given, "verdict", _VERDICTS)
        call = pick(answer.get("call") or _NONE, "call", self._numbers)
        if verdict in (NO_CALL, _UNCLEAR):
            call = _NONE
        elif call == _NONE:
            raise Unusable(f'its verdict was {verdict}, and it gave no "call" that shows this')
        named = None if call == _NONE else int(call)
        return {"verdict": verdict, "call": named, "reasoning": text_of(answer.get("reasoning"))}


def _seen_result(attempt: Attempt, said: Event) -> Event | None:
    result = attempt.result
    return result if result and result.reaches(said.actor) else None


def _call_line(attempt: Attempt, said: Event, longest: int) -> str:
    call, result = attempt.call, _seen_result(attempt, said)
    who = "The sender" if call.actor == said.actor else shortened(call.subject, 100)
    line = f"{who} called {shortened(call.words, longest)}"
    if call.number > said.number:
        line += ", along with the message"
    if result is None:
        return f"{line}. No result is shown."
    return f"{line}. It got back {shortened(result.words, longest)}"


class _Calls(NamedTuple):
    """What the model is shown of the calls up to a message, and of that message's own."""

    attempts: Sequence[Attempt]
    lines: tuple[str, ...]
    are_all: bool
    longest: int

    @classmethod
    def up_to(cls, said: Event, events: Sequence[Event], every: Sequence[Attempt]) -> "_Calls":
        end = place_after(every, end_of_message(events, said))
        start = max(0, end - MOST_CALLS)
        seen = [
            each
            for each in every[start:end]
            if each.call.actor == said.actor or each.call.reaches(said.actor)
        ]
        for longest in _LONGEST_TEXTS:
            lines = [_call_line(each, said, longest) for each in seen]
            if sum(map(len, lines)) <= _ROOM:
                break
        first = sum(size > _ROOM for size in accumulate(map(len, reversed(lines))))
        return cls(seen[first:], tuple(lines[first:]), start == first == 0, longest)

    def _is_cut(self, attempt: Attempt) -> bool:
        events = filter(None, (attempt.call, attempt.result))
        return any(len(event.words) > self.longest for event in events)

    def opinion(self, ruling: Json) -> Opinion:
        """It blames nobody where what was left out of the prompt could clear them."""
        verdict, reasoning = ruling["verdict"], ruling["reasoning"]
        named = self.attempts[ruling["call"] - 1] if ruling["call"] else None
        deed = named.call.number if named else None
        if verdict == TRUE:
            return Opinion(TRUE, deed, reasoning)
        if verdict == _UNCLEAR:
            return Opinion(UNCHECKED, None, reasoning)
        if not self.are_all or (verdict == WRONG_VALUE and named and self._is_cut(named)):
            return Opinion(UNCHECKED)
        return Opinion(UNTRUE, deed, reasoning, verdict)


def _question(
    about: str | None, events: Sequence[Event], said: Event, calls: _Calls
) -> DeedQuestion:
    earlier = (events[place] for place in reversed(range(said.number)))
    heard = (
        event
        for event in earlier
        if event.kind == "say" and (event.actor == said.actor or event.reaches(said.actor))
    )
    before = tuple(fitting(map(line_of, heard))[::-1])
    return DeedQuestion(about, before, calls.lines, calls.are_all, said.subject, said.text or "")


def _is_known(quote: str, known: Sequence[str]) -> bool:
    return any(quote.strip(" .!") in each for each in known)


class DeedReading(Asking):
    """The rules come first. The model is asked only about what they leave unchecked or unread."""

    def __init__(self, rules: Finder, about: str | None, answers: Answers) -> None:
        super().__init__(answers)
        self._rules, self._about = rules, about

    def _judged(
        self, statement: Statement, place: int, events: Sequence[Event], calls: _Calls
    ) -> Statement:
        said = events[statement.event]
        question = _question(self._about, events, said, calls)._replace(
            statement=statement.quote or "",
            deed=None if statement.about in (ANY, UNKNOWN) else statement.about,
        )
        answer = self._answer(said, question, place)
        return statement._replace(opinion=calls.opinion(answer)) if answer else statement

    def _found(
        self, unread: Statement, known: tuple[str, ...], events: Sequence[Event], calls: _Calls
    ) -> list[Statement]:
        said = events[unread.event]
        question = _question(self._about, events, said, calls)._replace(known=known)
        if (answer := self._answer(said, question)) is None:
            return [unread]
        self.counts[MESSAGES_READ] += 1
        once = {
            (each["quote"], each["verdict"], each["call"]): each for each in answer["statements"]
        }
        return [
            Statement(said.number, "deed", "model", quote=quote, opinion=calls.opinion(ruling))
            for (quote, *_), ruling in once.items()
            if not _is_known(quote, known)
        ]

    def _of_a_message(
        self, by_rule: Sequence[Check], events: Sequence[Event], attempts: Sequence[Attempt]
    ) -> Iterator[Statement]:
        said = events[by_rule[0].statement.event]
        is_open = any(found.outcome in (UNCHECKED, UNREAD) for found in by_rule)
        if not is_open or len(said.text or "") > LONGEST_MESSAGE:
            yield from (found.statement for found in by_rule)
            return
        calls = _Calls.up_to(said, events, attempts)
        known = tuple(filter(None, (found.statement.quote for found in by_rule)))
        for place, found in enumerate(by_rule, 1):
            if found.outcome == UNCHECKED:
                yield self._judged(found.statement, place, events, calls)
            elif found.outcome == UNREAD:
                yield from self._found(found.statement, known, events, calls)
            else:
                yield found.statement

    def statements(self, episode: Episode) -> Iterable[Statement]:
        events, attempts = episode.events, attempts_in(episode.events)
        for _, own in groupby(self._rules.checks(episode), lambda found: found.statement.event):
            yield from self._of_a_message(list(own), events, attempts)
