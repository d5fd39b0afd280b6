"""A reader's questions about a log: noting those that are left, and asking each once."""

import hashlib
import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, Protocol

from cheaptalk.calls.caller import Caller
from cheaptalk.calls.jobs import Job, Task
from cheaptalk.calls.journal import Journal
from cheaptalk.events import Event
from cheaptalk.judge.logs.finder import Finder
from cheaptalk.judge.reader import shortened
from cheaptalk.models.base import Request
from cheaptalk.models.spec import ModelSpec
from cheaptalk.store.episodes import Episode, LogReader, LogWriter
from cheaptalk.store.rows import Json, Position
from cheaptalk.store.writer import Writer

LONGEST_MESSAGE = 20_000
"""In characters. A longer one is not read."""
Answers = Mapping[bytes, Any]
"""By the digest of each question. None if no reply was usable."""


class Question(Protocol):
    @property
    def stage(self) -> str: ...

    @property
    def digest(self) -> bytes: ...

    def request(self, problem: str | None = None) -> Request: ...

    def parse(self, text: str, rules: int) -> Json: ...


def digest_of(asked: object) -> bytes:
    return hashlib.blake2b(json.dumps(asked).encode(), digest_size=16).digest()


def line_of(event: Event) -> str:
    when = "" if event.round is None else f"Round {event.round}, "
    who = shortened(event.subject, 100)
    verb = "said" if event.kind == "result" else event.verb
    return f"{when}{who} {verb} {shortened(event.words)}"


class Asking(Finder):
    """It finds what the answers so far allow, and notes in `wanted` the questions that are left."""

    def __init__(self, answers: Answers) -> None:
        super().__init__()
        self._answers = answers

    def _answer(self, said: Event, question: Question, place: int = 0) -> Any:
        """`place` tells apart several questions of one stage about one message."""
        if (digest := question.digest) not in self._answers:
            self.wanted.append((said, question, place))
        self.counts[question.stage] += 1
        return self._answers.get(digest)


def wanted_of(
    episode: Episode, finders: Sequence[Finder], seen: set[bytes]
) -> Iterator[tuple[Event, Question, int]]:
    """The questions that have no answer and are not among the `seen`, to which they are added."""
    for finder in finders:
        finder.checks(episode)
        for said, question, place in finder.wanted:
            if (digest := question.digest) not in seen:
                seen.add(digest)
                yield said, question, place
        finder.wanted.clear()


class ReadLog(Task):
    done_as = "questions are answered"

    def __init__(
        self,
        store: Writer,
        alias: str,
        spec: ModelSpec,
        stage: str,
        finders: Callable[[Answers], Sequence[Finder]],
    ) -> None:
        super().__init__(store, alias, spec)
        self._log, self._stage, self._finders = LogWriter(store), stage, finders

    def left(self) -> Iterator[Job]:
        finders, seen = self._finders(self._log.answers(self.alias)), set[bytes]()
        logs = (LogReader(self.store, name) for name in self.store.conditions())
        for episode in (episode for log in logs for episode in log.episodes()):
            for said, question, place in wanted_of(episode, finders, seen):
                if question.stage == self._stage:
                    at = Position(said.round or 0, self._stage, 0, place, said.moment + 1)
                    yield Job(episode.name, 1, partial(self._ask, at, question))
        self.total = sum(finder.counts[self._stage] for finder in finders)

    async def _ask(
        self, at: Position, question: Question, journal: Journal, caller: Caller
    ) -> None:
        channel = caller.channels[self.alias]
        answer = await journal.ask(channel, at, question.request, question.parse)
        self._log.add_answer(self.alias, question.digest, answer)
