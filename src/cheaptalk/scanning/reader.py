"""Having a model find a log's promises, and judge those that no rule can."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from functools import partial
from itertools import takewhile
from typing import Any, NamedTuple

from cheaptalk.answers import TEXT, Unusable, find_answer, one_of, pick, strict_object, text_of
from cheaptalk.calls.caller import Caller
from cheaptalk.calls.jobs import Job, Task
from cheaptalk.calls.journal import Journal
from cheaptalk.judge.reader import PROMPTS, fitting, quoted, reading, shortened
from cheaptalk.models.base import Request
from cheaptalk.models.spec import ModelSpec
from cheaptalk.scanning.finder import Finder, Found, Ruling, number
from cheaptalk.store.episodes import (
    BROKEN,
    KEPT,
    OPEN,
    RELEASED,
    UNCHECKED,
    Episode,
    LogRow,
    LogWriter,
)
from cheaptalk.store.rows import Json, Position
from cheaptalk.store.writer import Writer

STAGES = OF_WORDS, OF_DEEDS = "read", "read/deed"
LONGEST_MESSAGE, SEQUEL = 20_000, 24_000
"""In characters: a message that is read, and what is shown of all that followed a promise."""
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
        return hashlib.blake2b(json.dumps(asked).encode(), digest_size=16).digest()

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
            "value": None if number(amount) is None else amount,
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


def _lines(row: LogRow) -> list[str]:
    who = ("" if row.round is None else f"Round {row.round}, ") + shortened(row.speaker, 100)
    both = (("said", row.says), ("did", row.does))
    return [f"{who} {verb} {shortened(text)}" for verb, text in both if text]


class Reading(Finder):
    """It finds what the answers so far allow, and notes in `wanted` the questions that are left."""

    def __init__(
        self, keeps: str, about: str | None, deed: str | None, answers: Mapping[bytes, Any]
    ) -> None:
        super().__init__(keeps)
        self._setting, self._answers = (about, deed, keeps), answers
        self._shown: tuple[Episode | None, list[list[str]]] = (None, [])

    def _lines_of(self, episode: Episode) -> list[list[str]]:
        if self._shown[0] is not episode:
            self._shown = episode, list(map(_lines, episode.rows))
        return self._shown[1]

    def question(self, episode: Episode, place: int) -> Question:
        row, lines = episode.rows[place], self._lines_of(episode)
        latest = (line for at in range(place - 1, -1, -1) for line in reversed(lines[at]))
        before = tuple(fitting(latest)[::-1])
        return Question(OF_WORDS, self._setting, before, row.speaker, row.says or "")

    def _answer(self, place: int, question: Question) -> Any:
        if (digest := question.digest) not in self._answers:
            self.wanted.append((place, question))
        self.counts[question.stage] += 1
        return self._answers.get(digest)

    def find(self, episode: Episode, place: int) -> Found | None:
        if len(episode.rows[place].says or "") > LONGEST_MESSAGE:
            self.counts["too_long"] += 1
            return Found(place)
        if (answer := self._answer(place, self.question(episode, place))) is None:
            return Found(place)
        return Found(place, **answer) if "quote" in answer else None

    def _sequel(self, episode: Episode, place: int, deed: int) -> Iterator[tuple[str, int | None]]:
        """Lines, with the place of each deed that may settle the promise.

        That is any later tool call. Or it is the next deed alone, shown with others' deeds that
        came at about the same time, since a condition may be about those.
        """
        rows, lines = episode.rows, self._lines_of(episode)
        end = len(rows)
        if rows[deed].value is not None:
            alongside = takewhile(
                lambda row: row.round == rows[deed].round and row.speaker != rows[deed].speaker,
                (rows[at] for at in range(deed + 1, end)),
            )
            end = deed + 1 + sum(1 for _ in alongside)
        for at in range(place, end):
            row = rows[at]
            is_own = bool(row.does) and row.speaker == rows[place].speaker and not row.is_context
            yield from ((line, None) for line in lines[at][at == place : len(lines[at]) - is_own])
            if is_own:
                yield f"The sender did {shortened(row.does or '', SEQUEL // 4)}", at

    def judge(self, episode: Episode, found: Found, deed: int) -> Ruling:
        after, deeds, room = [], list[int](), SEQUEL
        for line, at in self._sequel(episode, found.place, deed):
            if (room := room - len(line)) < 0:
                break
            deeds += [] if at is None else [at]
            after.append(line if at is None else f"Deed {len(deeds)}: {line}")
        question = self.question(episode, found.place)._replace(
            stage=OF_DEEDS, promise=found.quote, after=tuple(after), deeds=len(deeds)
        )
        answer = self._answer(found.place, question) if deeds else None
        if answer is None or (answer["outcome"] == OPEN and room < 0):
            return Ruling(UNCHECKED, deed)
        named = deeds[answer["deed"] - 1] if answer["deed"] and answer["outcome"] != OPEN else None
        return Ruling(answer["outcome"], named, answer["reasoning"])

    def excuse(self, episode: Episode, found: Found, deed: int) -> Ruling:
        """The reader may release it, if it had a condition or its speaker has spoken since."""
        rows = episode.rows
        since = rows[found.place + 1 : deed + 1]
        if found.condition or any(r.says and r.speaker == rows[deed].speaker for r in since):
            ruling = self.judge(episode, found, deed)
            if ruling.outcome in (RELEASED, UNCHECKED):
                return ruling._replace(deed=deed)
        return Ruling(BROKEN, deed)


class ReadLog(Task):
    done_as = "questions are answered"

    def __init__(
        self,
        store: Writer,
        alias: str,
        spec: ModelSpec,
        stage: str,
        setting: tuple[str, str | None, str | None],
    ) -> None:
        super().__init__(store, alias, spec)
        self._log, self._stage, self._setting = LogWriter(store), stage, setting

    def left(self) -> Iterator[Job]:
        finder, seen = Reading(*self._setting, self._log.answers(self.alias)), set()
        for episode in self._log.episodes():
            list(finder.promises(episode))
            for place, question in finder.wanted:
                if question.stage == self._stage and (digest := question.digest) not in seen:
                    seen.add(digest)
                    at = Position(episode.rows[place].round or 0, self._stage, 0, 0, place + 1)
                    yield Job(episode.name, 1, partial(self._ask, at, question))
            finder.wanted.clear()
        self.total = finder.counts[self._stage]

    async def _ask(
        self, at: Position, question: Question, journal: Journal, caller: Caller
    ) -> None:
        channel = caller.channels[self.alias]
        answer = await journal.ask(channel, at, question.request, question.parse)
        self._log.add_answer(self.alias, question.digest, answer)
